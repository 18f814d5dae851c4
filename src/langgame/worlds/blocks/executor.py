"""Table 1's semantics. A set of stacks is a bit mask, with the leftmost stack in bit 0.

Nothing here is compiled, since the game service runs it and would otherwise have to load numba.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from langgame.numeric.compiled import Ints, Longs
from langgame.protocol.tree import Tree
from langgame.worlds.blocks.wall import COLOURS, Wall
from langgame.worlds.world import Actions, per_actions

_EMPTY = "-"  # stands for the top of an empty stack
_ALL = len(COLOURS)  # the base sets are `with` each colour, and then `all`

# A change is `STRIDE * stacks + what`, where `what` is the added colour or REMOVED. No change at all is 0.
STRIDE = 8
REMOVED = len(COLOURS)


def changes(actions: Actions, wall: Wall) -> tuple[Ints, Longs]:
    """Each action's outcome number, and each outcome's change."""
    return _changes(actions, "".join([stack[-1:] or _EMPTY for stack in wall]))


def apply(change: int, wall: Wall) -> Wall:
    stacks, what = divmod(change, STRIDE)
    if what == REMOVED:
        return tuple([stack[:-1] if stacks >> at & 1 else stack for at, stack in enumerate(wall)])
    block = str(what)
    return tuple([stack + block if stacks >> at & 1 else stack for at, stack in enumerate(wall)])


def change_between(before: Wall, after: Wall) -> int | None:
    """The one change that turns a wall into another, if there is one."""
    if len(before) != len(after):
        return None
    stacks = 0
    found = None
    for at, old in enumerate(before):
        new = after[at]
        if old != new:
            if old[:-1] == new:
                what = REMOVED
            elif new[:-1] == old:
                what = int(new[-1])
            else:
                return None
            if stacks and what != found:
                return None
            stacks |= 1 << at
            found = what
    return STRIDE * stacks + (found or 0)


@lru_cache(maxsize=2048)
def _changes(actions: Actions, tops: str) -> tuple[Ints, Longs]:
    program = _program(actions)
    bases = [0] * (_ALL + 1)
    for at, top in enumerate(tops):
        if top != _EMPTY:
            bases[int(top)] |= 1 << at
    bases[_ALL] = sum(bases)
    sets = np.concatenate([_sets(actions, base, len(tops)) for base in bases])
    stacks = sets[program.set_of]
    stacks &= program.reach | bases[_ALL]
    return _numbered(np.where(stacks, STRIDE * stacks + program.what, 0))


def _numbered(changes: Longs) -> tuple[Ints, Longs]:
    """Number the distinct changes in the order in which they first come."""
    order = changes.argsort(kind="stable")
    first = order[changes[order].searchsorted(changes)]  # the first row with the same change
    rows = np.bincount(first).nonzero()[0]
    return rows.searchsorted(first).astype(np.int32), changes[rows]


@lru_cache(maxsize=2048)
def _sets(actions: Actions, base: int, width: int) -> Longs:
    """What each chain makes of a base set, in a wall of `width` stacks."""
    sets = []
    for chain in _program(actions).chains:
        stacks = base
        for symbol in reversed(chain):
            if symbol == "not":
                stacks ^= (1 << width) - 1
            elif symbol == "leftmost":
                stacks &= -stacks
            else:  # rightmost
                stacks = 1 << stacks.bit_length() >> 1
        sets.append(stacks)
    return np.array(sets, np.int64)


class _Program(NamedTuple):
    """Actions taken apart. Each set is a chain of `not`, `leftmost` and `rightmost` around a base set."""

    chains: list[tuple[str, ...]]  # each once, with its outermost symbol first
    set_of: Longs  # each action's place among the bases × chains
    what: Longs  # the colour that each adds, or REMOVED
    reach: Longs  # the empty stacks that each can change: all of them or none


@per_actions
def _program(actions: Actions) -> _Program:
    sets = [_base_and_chain(action.children[0]) for action in actions.trees]
    places = {chain: at for at, chain in enumerate(dict.fromkeys(chain for _, chain in sets))}
    set_of = np.array([base * len(places) + places[chain] for base, chain in sets])
    what = np.array(
        [COLOURS.index(act.children[1].symbol) if act.symbol == "add" else REMOVED for act in actions.trees]
    )
    return _Program(list(places), set_of, what, np.where(what == REMOVED, 0, ~0))


def _base_and_chain(stacks: Tree) -> tuple[int, tuple[str, ...]]:
    if stacks.symbol == "all":
        return _ALL, ()
    if stacks.symbol == "with":
        return COLOURS.index(stacks.children[0].symbol), ()
    base, chain = _base_and_chain(stacks.children[0])
    return base, (stacks.symbol, *chain)
