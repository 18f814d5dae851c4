"""A text as whole words and runs of letters, for telling it from one that is nearly the same."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import pow
from typing import NamedTuple

from langgame.parser.align.tokens import is_number, unspaced

_MAX_TOKENS = 100
_FULL_WORD = 5  # letters; a shorter word counts for less
_CHARACTER_WEIGHT = 0.4  # of a character of a script without spaces, or of a pair of them
_MARK_WEIGHT = 0.2


class Wording(NamedTuple):
    words: dict[str, float]  # with their weights, in order
    grams: frozenset[str]

    def __deepcopy__(self, memo: object) -> "Wording":
        """It never changes, so snapshots share it."""
        return self


def wording_of(tokens: Sequence[str]) -> Wording:
    """In a script without spaces, each pair of neighbouring characters is a word too.

    >>> wording_of(["go", "north", "!"]).words
    {'go': 0.4, 'north': 1.0, '!': 0.2}
    """
    tokens = tokens[:_MAX_TOKENS]
    pairs = [first + second for first, second in pairwise(tokens) if unspaced(first) and unspaced(second)]
    words = {word: _weight(word) for word in (*tokens, *pairs)}
    return Wording(words, grams_of(words))


def grams_of(words: Iterable[str]) -> frozenset[str]:
    """The words' runs of three letters. A number is one gram, since -18 is nothing like 18."""
    grams = []
    for word in words:
        if is_number(word) or unspaced(word):
            grams.append(word)
        else:
            padded = f" {word} "
            grams += [padded[at : at + 3] for at in range(len(word))]
    return frozenset(grams)


def likeness(first: frozenset[str], second: frozenset[str]) -> float:
    """The cosine of two sets of grams."""
    shared = len(first & second)
    return cosine(shared, len(first), len(second)) if shared else 0.0


def cosine(shared: int, first: int, second: int) -> float:
    """That of two sets with these sizes, which have `shared` members in common."""
    return shared / pow(first * second, 0.5)


def _weight(word: str) -> float:
    if is_number(word):
        return 1.0
    if unspaced(word):
        return _CHARACTER_WEIGHT
    return min(len(word) / _FULL_WORD, 1.0) if word[0].isalpha() else _MARK_WEIGHT
