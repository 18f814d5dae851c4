"""Outcomes' texts, put together from pieces that walls share, since a live turn writes about fifty."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter

from langgame.worlds.blocks.executor import REMOVED, apply
from langgame.worlds.blocks.wall import Wall, wall_text

_KEPT = REMOVED + 1


def pieces_of(wall: Wall) -> list[str]:
    """An empty text, and then all that each stack can become."""
    pieces = [""]
    for stack in wall:
        pieces += _futures(stack)
    return pieces


def outcome_text(change: int, pieces: Sequence[str]) -> str:
    """
    >>> outcome_text(8 * 0b110 + REMOVED, pieces_of(("2", "10", "3")))
    '[[2],[1],[]]'
    """
    return f"[{','.join(_picker(change, len(pieces))(pieces))[1:-1]}]"


@lru_cache(maxsize=4096)
def _futures(stack: str) -> list[str]:
    return [wall_text(apply(change, (stack,)))[1:-1] for change in (*range(8, 8 + _KEPT), 0)]


@lru_cache(maxsize=16384)
def _picker(change: int, pieces: int) -> Callable[[Sequence[str]], Sequence[str]]:
    """The empty piece stands at both ends, or the getter would give no tuple for a wall of one stack."""
    stacks, what = divmod(change, 8)
    starts = range(1, pieces, _KEPT + 1)
    return itemgetter(
        0, *[start + (what if stacks >> at & 1 else _KEPT) for at, start in enumerate(starts)], 0
    )
