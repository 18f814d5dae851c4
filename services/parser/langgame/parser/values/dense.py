"""Weights on the vectors that the encoder of `semantic` gave an utterance's words.

A slot's weights are the sum of its kind's and its name's. An action's own would have too few picks to go by.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from langgame.encoding.tokens import sums_within
from langgame.errors import InputError
from langgame.numeric.compiled import Floats, compiled
from langgame.parser.values.features import FIRST, INSIDE, LAST, WHOLE
from langgame.parser.values.weights import DAMPING, KIND, NAME, Owners
from langgame.parser.values.words import Words

LENGTH = 8.0  # of a word's vector, where each hashed feature is 1
NEIGHBOUR = 0.7  # what the vector of the word beside a value is scaled by
RATE = 0.02
MOST_OWNERS = 256  # later names have their kind's weights alone
BEFORE, AFTER = WHOLE, WHOLE + 1  # a word's roles, after being inside a value, its first word and its last
_ROLES = AFTER + 1
_STORED_LENGTH = 127

WordVectors = NDArray[np.int8]  # a direction for each word; zeros for one past the encoder's length
_Table = NDArray[np.float32]  # the weights and their sums of squared gradients, by role and component


def word_vectors(words: Words, token_vectors: bytes) -> WordVectors:
    """Give each word the direction of its tokens together."""
    sums = sums_within(token_vectors, words.places).astype(np.float64)
    lengths = np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1.0)
    directions: WordVectors = np.rint(sums * (_STORED_LENGTH / lengths)).astype(np.int8)
    return directions


class DenseWeights:
    """Scores the words of a value, and those beside it, and learns by AdaGrad."""

    def __init__(self) -> None:
        self._tables: dict[int, _Table] = {}  # by owner

    @property
    def nbytes(self) -> int:
        """The memory that it holds."""
        return sum(table.nbytes for table in self._tables.values())

    def add_scores(self, parts: Floats, vectors: WordVectors, owners: Owners, slots: Iterable[int]) -> None:
        """Add to the scores of the parts for those slots."""
        length, width = vectors.shape
        if next((table.shape[2] for table in self._tables.values()), width) != width:
            raise InputError("the game's token vectors differ in length, so they aren't all from one encoder")
        scaled = vectors * (LENGTH / _STORED_LENGTH)
        for owner, owned in _slots_by_owner(owners, slots).items():
            if owner in self._tables:
                _add_roles(parts, self._tables[owner][0] @ scaled.T, np.array(owned), length)

    def update(self, gradients: Floats, vectors: WordVectors, owners: Owners, slots: Iterable[int]) -> None:
        """Take a step along the gradients of the parts' scores."""
        length, width = vectors.shape
        scaled = vectors * (LENGTH / _STORED_LENGTH)
        for owner, owned in _slots_by_owner(owners, slots).items():
            if owner not in self._tables and len(self._tables) < MOST_OWNERS:
                self._tables[owner] = np.zeros((2, _ROLES, width), np.float32)
            if owner in self._tables:
                _step(self._tables[owner], _by_role(gradients, np.array(owned), length) @ scaled)


def _slots_by_owner(owners: Owners, slots: Iterable[int]) -> dict[int, list[int]]:
    owned: dict[int, list[int]] = {}
    for slot in slots:
        for level in (KIND, NAME):
            owned.setdefault(int(owners.hashes[owners.of_slot[slot, level]]), []).append(slot)
    return owned


@compiled
def _add_roles(parts: Floats, scores: Floats, slots: NDArray[np.int64], length: int) -> None:
    """`scores` are by role and word."""
    for slot in slots:
        for word in range(length):
            for block in (INSIDE, FIRST, LAST):
                parts[block * length + word, slot] += scores[block, word]
            if word:
                parts[FIRST * length + word, slot] += NEIGHBOUR * scores[BEFORE, word - 1]
                parts[LAST * length + word - 1, slot] += NEIGHBOUR * scores[AFTER, word]


@compiled
def _by_role(gradients: Floats, slots: NDArray[np.int64], length: int) -> Floats:
    """Turn the gradients of the parts' scores into those of the scores that `_add_roles` takes."""
    totals = np.zeros((_ROLES, length))
    for slot in slots:
        for word in range(length):
            for block in (INSIDE, FIRST, LAST):
                totals[block, word] += gradients[block * length + word, slot]
            if word:
                totals[BEFORE, word - 1] += NEIGHBOUR * gradients[FIRST * length + word, slot]
                totals[AFTER, word] += NEIGHBOUR * gradients[LAST * length + word - 1, slot]
    return totals


@compiled
def _step(table: _Table, gradients: Floats) -> None:
    for role in range(_ROLES):
        for component in range(gradients.shape[1]):
            gradient = gradients[role, component]
            table[1, role, component] += gradient * gradient
            table[0, role, component] += RATE * gradient / np.sqrt(DAMPING + table[1, role, component])
