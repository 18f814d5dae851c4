"""Outcomes' texts, put together from pieces that walls share, since a live turn writes about fifty."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter

from langgame.worlds.blocks.executor import REMOVED, STRIDE, apply
from langgame.worlds.blocks.wall import Wall, wall_text

_UNCHANGED = REMOVED + 1  # a stack's pieces are: with each colour added, with its top removed, and unchanged


def pieces_of(wall: Wall) -> list[str]:
    """All that each stack can become, with the sign before it, and then the sign that ends a wall."""
    pieces = []
    for at, stack in enumerate(wall):
        pieces += _pieces_of_stack("," if at else "[", stack)
    return [*pieces, "]"]


def outcome_text(change: int, pieces: Sequence[str]) -> str:
    """
    >>> outcome_text(STRIDE * 0b110 + REMOVED, pieces_of(("2", "10", "3")))
    '[[2],[1],[]]'
    """
    return "".join(_picker(change, len(pieces))(pieces))


@lru_cache(maxsize=4096)
def _pieces_of_stack(sign: str, stack: str) -> list[str]:
    changes = (*range(STRIDE, STRIDE + _UNCHANGED), 0)
    return [sign + wall_text(apply(change, (stack,)))[1:-1] for change in changes]


@lru_cache(maxsize=16384)
def _picker(change: int, pieces: int) -> Callable[[Sequence[str]], Sequence[str]]:
    stacks, what = divmod(change, STRIDE)
    end = pieces - 1
    starts = range(0, end, _UNCHANGED + 1)
    chosen = [start + (what if stacks >> at & 1 else _UNCHANGED) for at, start in enumerate(starts)]
    return itemgetter(*chosen, end)
