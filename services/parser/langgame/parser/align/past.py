"""An aligner's last turns. They lie end to end in two arrays, so that one compiled call can realign many."""

import numpy as np

from langgame.numeric.arrays import grown
from langgame.numeric.compiled import Floats, Ints, Longs, compiled
from langgame.parser.align.model1 import PastTurn, realign
from langgame.worlds.tags import Tagging

_KEPT = 64  # turns before the latest
_REALIGN_AGES = (0, _KEPT, 56, 48, 40, 32, 28, 24, 20, 16, 14, 12, 10, 8, 6, 5, 4, 3, 2, 1, 0)
"""A turn is aligned anew when it is so many turns old. The latest comes both first and last."""

_DROPPED_AT_ONCE = 32  # turns

# The columns of the table of turns: where each starts in the two arrays, and then its sizes.
_COLUMNS = 8
_INTS_AT, _FLOATS_AT, _TAGS, _WORDS, _ROLES, _CUES, _ITEMS, _MEMBERS = range(_COLUMNS)

_Store = tuple[Longs, Ints, Floats]  # the table of turns, oldest first, and the two arrays


class Past:
    def __init__(self) -> None:
        self._count = 0
        self._credits = np.ones(_KEPT + _DROPPED_AT_ONCE)  # by turn: how much it counts
        self._turns = np.zeros((len(self._credits) + 1, _COLUMNS), np.int64)  # also where the next will start
        self._ints = np.zeros(1024, np.int32)
        self._floats = np.zeros(512)

    def add(
        self,
        concept_cells: Ints,
        role_cells: Ints,
        tags: Ints,
        items: Ints,
        tagging: Tagging,
        log_priors: Floats,
    ) -> None:
        """Keep a turn in which one of `items` was meant. They have the `tags`, which the cells follow."""
        if self._count == len(self._credits):
            self._drop_oldest()
        inventory, starts, members, weights = tagging
        turn = (concept_cells, role_cells, tags, items)
        every_item = (starts, members, weights, inventory.role_of, log_priors)
        while not _add((self._turns, self._ints, self._floats), self._count, turn, every_item):
            self._ints = grown(self._ints, self._turns[self._count + 1, _INTS_AT])
            self._floats = grown(self._floats, self._turns[self._count + 1, _FLOATS_AT])
        self._count += 1

    def credit_latest(self, credit: float) -> None:
        self._credits[self._count - 1] = credit

    def realign(self, concept_values: Floats, role_values: Floats) -> None:
        """Align the turns that are due, and so change the counts, which are given by cell."""
        store = (self._turns, self._ints, self._floats)
        _realign(store, self._count, self._credits, concept_values, role_values)

    def _drop_oldest(self) -> None:
        ints_at = self._turns[_DROPPED_AT_ONCE, _INTS_AT]
        floats_at = self._turns[_DROPPED_AT_ONCE, _FLOATS_AT]
        self._ints = self._ints[ints_at:].copy()
        self._floats = self._floats[floats_at:].copy()
        self._turns[: _KEPT + 1] = self._turns[_DROPPED_AT_ONCE:]
        self._turns[:, _INTS_AT] -= ints_at
        self._turns[:, _FLOATS_AT] -= floats_at
        self._credits = np.append(self._credits[_DROPPED_AT_ONCE:], np.ones(_DROPPED_AT_ONCE))
        self._count = _KEPT


@compiled
def tags_of(items: Ints, starts: Ints, members: Ints, role_of: Ints) -> tuple[Ints, bool]:
    """The tags that some items have, each once, and whether any of those has a role."""
    tags = np.empty(len(role_of), np.int32)
    seen = np.zeros(len(role_of), np.int32)
    count = 0
    has_roles = False
    for item in items:
        for at in range(starts[item], starts[item + 1]):
            tag = members[at]
            if not seen[tag]:
                seen[tag] = 1
                tags[count] = tag
                count += 1
                has_roles |= role_of[tag] > 0
    return tags[:count], has_roles


@compiled
def _int_bounds(sizes: Longs) -> tuple[int, int, int, int, int, int]:
    """Where each of a turn's arrays of whole numbers starts, and then where the last one ends."""
    concept_cells = sizes[_INTS_AT]
    role_cells = concept_cells + (sizes[_TAGS] + 1) * (sizes[_WORDS] + 1)
    role_of = role_cells + sizes[_ROLES] * sizes[_CUES]
    starts = role_of + sizes[_TAGS]
    members = starts + sizes[_ITEMS] + 1
    return concept_cells, role_cells, role_of, starts, members, members + sizes[_MEMBERS]


@compiled
def _float_bounds(sizes: Longs) -> tuple[int, int, int, int]:
    """The same for its arrays of floats."""
    weights = sizes[_FLOATS_AT]
    log_priors = weights + sizes[_MEMBERS]
    aligned = log_priors + sizes[_ITEMS]
    return weights, log_priors, aligned, aligned + sizes[_TAGS] * sizes[_WORDS]


@compiled
def _turn(store: _Store, number: int) -> PastTurn:
    """A turn's arrays, as views of the store's."""
    turns, ints, floats = store
    sizes = turns[number]
    concept_cells, role_cells, role_of, starts, members, ints_end = _int_bounds(sizes)
    weights, log_priors, aligned, floats_end = _float_bounds(sizes)
    return PastTurn(
        concept_cells=ints[concept_cells:role_cells].reshape((sizes[_TAGS] + 1, sizes[_WORDS] + 1)),
        role_cells=ints[role_cells:role_of].reshape((sizes[_ROLES], sizes[_CUES])),
        role_of=ints[role_of:starts],
        starts=ints[starts:members],
        members=ints[members:ints_end],
        weights=floats[weights:log_priors],
        log_priors=floats[log_priors:aligned],
        aligned=floats[aligned:floats_end].reshape((sizes[_TAGS], sizes[_WORDS])),
    )


@compiled
def _add(
    store: _Store,
    number: int,
    meant: tuple[Ints, Ints, Ints, Ints],
    every_item: tuple[Ints, Ints, Floats, Ints, Floats],
) -> bool:
    """Enter a turn in the table. If the arrays, which end in zeros, have room, write it and return True."""
    turns, ints, floats = store
    concept_cells, role_cells, tags, items = meant
    starts, members, weights, role_of, log_priors = every_item
    size = 0
    for item in items:
        size += starts[item + 1] - starts[item]
    sizes = turns[number]
    sizes[_TAGS] = len(tags)
    sizes[_WORDS] = concept_cells.shape[1] - 1
    sizes[_ROLES] = role_cells.shape[0]
    sizes[_CUES] = role_cells.shape[1]
    sizes[_ITEMS] = len(items)
    sizes[_MEMBERS] = size
    ints_end = _int_bounds(sizes)[-1]
    floats_end = _float_bounds(sizes)[-1]
    turns[number + 1, _INTS_AT] = ints_end
    turns[number + 1, _FLOATS_AT] = floats_end
    if ints_end > len(ints) or floats_end > len(floats):
        return False

    turn = _turn(store, number)
    _copy(concept_cells, turn.concept_cells)
    _copy(role_cells, turn.role_cells)
    end = 0
    for i in range(len(items)):
        for at in range(starts[items[i]], starts[items[i] + 1]):
            tag = 0  # its number within the turn
            while tags[tag] != members[at]:
                tag += 1
            turn.role_of[tag] = role_of[members[at]]
            turn.members[end] = tag
            turn.weights[end] = weights[at]
            end += 1
        turn.starts[i + 1] = end
        turn.log_priors[i] = log_priors[items[i]]
    return True


@compiled
def _copy(source: Ints, target: Ints) -> None:
    """A loop compiles much sooner than an assignment to a slice."""
    for row in range(source.shape[0]):
        for column in range(source.shape[1]):
            target[row, column] = source[row, column]


@compiled
def _realign(store: _Store, count: int, credits: Floats, concept_values: Floats, role_values: Floats) -> None:
    for age in _REALIGN_AGES:
        number = count - 1 - age
        if number >= 0:
            realign(concept_values, role_values, _turn(store, number), credits[number])
