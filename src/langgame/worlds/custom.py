"""A world of a client's own actions. It has no states, and every change to its set makes a new edition."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from hashlib import blake2b

import numpy as np

from langgame import limits
from langgame.compiled import Ints
from langgame.errors import InputError
from langgame.worlds.tree import Tree
from langgame.worlds.world import Actions, Scene, World


@dataclass(frozen=True, slots=True)
class Action:
    tree: Tree
    name: str  # the client's handle on it
    outcome: str

    @property
    def spelling(self) -> tuple[str, ...]:
        """Everything about it, labels included, which equality leaves out."""
        return self.tree.text, self.name, self.outcome, *[node.label for node in self.tree.nodes()]


@dataclass(frozen=True)
class Change:
    """Removals, by name, come first: so removing and adding an action in one change replaces it."""

    added: tuple[Action, ...] = ()
    removed: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> bytes:
        added = [action.spelling for action in self.added]
        return blake2b(ascii((added, self.removed)).encode(), digest_size=16).digest()


def check_tree(tree: Tree) -> Tree:
    """Depth is checked where a tree is decoded, before it is built."""
    if tree.size > limits.TREE_NODES:
        raise InputError(f"the action has {tree.size} symbols; the limit is {limits.TREE_NODES}")
    for node in tree.nodes():
        if max(len(node.symbol), len(node.label)) > limits.NAME_CHARS:
            raise InputError(f"a symbol or label is longer than {limits.NAME_CHARS} characters")
    if not tree.symbol:
        raise InputError("the action has no symbol or intent")
    return tree


class _Table:
    """The set that a run of changes leaves, from nothing or from the set `before` them."""

    def __init__(self, changes: Iterable[Change], before: "_Table | None" = None) -> None:
        self.by_name: dict[str, Action] = dict(before.by_name) if before else {}
        present = {action.tree.text for action in self.by_name.values()}
        # By text, so an action that comes back keeps what was learned of it.
        self.ids: dict[str, int] = dict(before.ids) if before else {}
        for change in changes:
            for name in change.removed:
                if name not in self.by_name:
                    raise InputError(f"can't remove {name[:80]!r}: the game has no such action")
                present.remove(self.by_name.pop(name).tree.text)
            for at, action in enumerate(change.added, 1):
                if action.tree.text in present or action.name in self.by_name:
                    twice = action.tree.text if action.tree.text in present else f"the name {action.name!r}"
                    raise InputError(f"action {at} is a duplicate: {twice} is in the set already")
                present.add(action.tree.text)
                self.by_name[action.name] = action
            for text in sorted(action.tree.text for action in change.added):
                self.ids.setdefault(text, len(self.ids))
        if len(self.by_name) > limits.ACTIONS:
            raise InputError(f"the set has {len(self.by_name):,} actions; the limit is {limits.ACTIONS:,}")
        if len(self.ids) > limits.ACTIONS_EVER:
            raise InputError(f"a game can have {limits.ACTIONS_EVER:,} distinct actions over its life")
        # By text, not by first appearance, which in a file of examples would give answers away.
        self.by_row = sorted(self.by_name.values(), key=lambda action: (action.tree.size, action.tree.text))
        trees = tuple(action.tree for action in self.by_row)
        self.actions = Actions(trees, np.array([self.ids[tree.text] for tree in trees], np.int32))
        self.numbers: dict[str, int] = {}
        self.outcome_of = np.array(
            [self.numbers.setdefault(action.outcome, len(self.numbers)) for action in self.by_row], np.int32
        )
        self.outcomes = list(self.numbers)


class _Tables:
    """The latest used, shared by all games that have the same set."""

    _KEPT_ACTIONS, _OVERHEAD = 500_000, 100

    def __init__(self) -> None:
        self._tables: OrderedDict[bytes, _Table] = OrderedDict()
        self._size = 0

    def get(self, key: bytes) -> _Table | None:
        table = self._tables.pop(key, None)
        if table:
            self._tables[key] = table
        return table

    def put(self, key: bytes, table: _Table) -> _Table:
        while self._tables and self._size > self._KEPT_ACTIONS:
            self._size -= len(self._tables.popitem(last=False)[1].ids) + self._OVERHEAD
        self._tables[key], self._size = table, self._size + len(table.ids) + self._OVERHEAD
        return table


_TABLES = _Tables()


class CustomScene(Scene):
    state = ""

    def __init__(self, table: _Table, allowed: Sequence[int]) -> None:
        self._table, self.actions, self.outcome_of = table, table.actions, table.outcome_of
        self._kept: Ints = np.arange(len(table.outcomes), dtype=np.int32)
        if allowed:
            rows = np.unique(self.actions.rows[np.asarray(allowed)])
            outcomes = table.outcome_of[rows]
            self._kept = outcomes[np.sort(np.unique(outcomes, return_index=True)[1])]
            renumbered = np.empty(len(table.outcomes), np.int32)
            renumbered[self._kept] = np.arange(len(self._kept))
            self.outcome_of = np.full_like(table.outcome_of, -1)
            self.outcome_of[rows] = renumbered[outcomes]
        self.outcomes, self.limited = len(self._kept), bool(allowed)

    def outcome(self, index: int) -> str:
        return self._table.outcomes[int(self._kept[index])]

    def find(self, outcome: str) -> int | None:
        found = np.flatnonzero(self._kept == self._table.numbers.get(outcome, -1))
        return int(found[0]) if len(found) else None


def _chained(key: bytes, change: Change) -> bytes:
    return blake2b(key + change.digest, digest_size=16).digest()


class Custom(World):
    """An edition holds only its changes; its tables are built when needed and can be dropped."""

    name = "custom"

    def __init__(self, changes: tuple[Change, ...] = (), last_key: bytes | None = None) -> None:
        self.changes = changes
        self._last_key = reduce(_chained, changes[:-1], b"") if last_key is None else last_key
        self._key = reduce(_chained, changes[-1:], self._last_key)

    def changed(self, change: Change) -> "Custom":
        return Custom((*self.changes, change), self._key)

    @property
    def _table(self) -> _Table:
        if table := _TABLES.get(self._key):
            return table
        last = _TABLES.get(self._last_key)
        return _TABLES.put(self._key, _Table(self.changes[-1:], last) if last else _Table(self.changes))

    def check(self) -> None:
        """Refuse duplicates, removals of what isn't there, and a set past the limits."""
        _ = self._table

    @property
    def actions(self) -> Actions:
        return self._table.actions

    @property
    def by_row(self) -> Sequence[Action]:
        return self._table.by_row

    def named(self, name: str) -> Action:
        action = self._table.by_name.get(name)
        if action is None:
            raise InputError(f"the game has no action {name[:80]!r}")
        return action

    def ids(self, names: Iterable[str]) -> list[int]:
        ids = self._table.ids
        return sorted({ids[self.named(name).tree.text] for name in names})

    def names(self, ids: Iterable[int]) -> list[str]:
        table = self._table
        return [table.by_row[table.actions.rows[number]].name for number in ids]

    def scene(self, state: str, allowed: Sequence[int] = ()) -> CustomScene:
        if state:
            raise InputError("a game on your own actions has no state")
        if not self.by_row:
            raise InputError("the game has no actions yet")
        return CustomScene(self._table, allowed)
