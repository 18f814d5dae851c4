"""The world of a client's own actions. It has no states, and each change to its set makes a new edition."""

import threading
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from weakref import WeakValueDictionary

import numpy as np

from langgame.errors import InputError
from langgame.numeric.compiled import Ints
from langgame.protocol import limits
from langgame.protocol.tree import Tree
from langgame.runtime.recent import Recent
from langgame.worlds.action_index import ActionIndex
from langgame.worlds.changes import DIGEST_BYTES, Action, Change, replacing
from langgame.worlds.world import Actions, Scene, World

_LARGE_BYTES = 500_000  # about 1,500 symbols, whose index takes some milliseconds to make
_SHARED_BYTES = 10_000  # a larger change is counted once, however often it is made
_REMEMBERED_EDITIONS = 50_000
_REFERENCE_BYTES = 8
_MEGABYTE = 10**6

_INDEXES: Recent[ActionIndex] = Recent(
    limits.GAMES_IN_MEMORY, limits.IDLE_SECONDS, budget=limits.TABLES_BYTES
)
"""The indexes in use, by their digests. Editions that have the same actions share one."""

_DIGESTS: Recent[bytes] = Recent(_REMEMBERED_EDITIONS, limits.IDLE_SECONDS)
"""The digest of each edition's index."""

_INDEXES_LOCK = threading.Lock()  # large indexes are made on other threads


class CustomScene(Scene):
    """The actions that one turn allows, with their outcomes numbered from 0."""

    state = ""

    def __init__(self, index: ActionIndex, allowed: Sequence[int]) -> None:
        self._index = index
        self.actions = index.actions
        self.limited = bool(allowed)
        self.outcome_of = index.outcome_of
        # For each of this scene's outcomes, its number in the whole set.
        self._offered: Ints = np.arange(len(index.outcomes), dtype=np.int32)
        if allowed:
            self._limit_to(allowed)
        self.outcomes = len(self._offered)

    def outcome(self, index: int) -> str:
        return self._index.outcomes[self._offered.item(index)]

    def find(self, outcome: str) -> int | None:
        found = np.flatnonzero(self._offered == self._index.outcome_numbers.get(outcome, -1))
        return int(found[0]) if len(found) else None

    def _limit_to(self, allowed: Sequence[int]) -> None:
        rows = np.unique(self.actions.rows[np.asarray(allowed)])
        outcomes = self._index.outcome_of[rows]
        _, first_appearances = np.unique(outcomes, return_index=True)
        self._offered = outcomes[np.sort(first_appearances)]
        renumbered = np.empty(len(self._index.outcomes), np.int32)
        renumbered[self._offered] = np.arange(len(self._offered))
        self.outcome_of = np.full_like(self._index.outcome_of, -1)
        self.outcome_of[rows] = renumbered[outcomes]


_SCENES: WeakValueDictionary[tuple[int, bytes], CustomScene] = WeakValueDictionary()
"""The scenes that something still holds, by their index's identity and the ids that they allow.

A learner that meets the very scene of its last parse needn't parse again to learn from the pick.
"""


class Custom(World):
    """An edition holds only its changes. Its index is built when needed, and can be dropped."""

    name = "custom"
    has_states = False
    shown = 10

    def __init__(self) -> None:
        self._key = b""  # a hash of all the changes
        self._previous_key = b""

    @property
    def actions(self) -> Actions:
        return self._index.actions

    @property
    def slow(self) -> bool:
        with _INDEXES_LOCK:
            return self.large and _INDEXES.get(_DIGESTS.get(self._key)) is None

    def scene(self, state: str, allowed: Sequence[int] = ()) -> CustomScene:
        if state:
            raise InputError("a game on your own actions has no state")
        index = self._index
        if not index.by_row:
            raise InputError("the game has no actions yet")
        key = id(index), np.array(allowed, np.int32).tobytes()
        scene = _SCENES.get(key)
        if scene is None:
            scene = _SCENES[key] = CustomScene(index, allowed)
        return scene

    def names(self, ids: Iterable[int]) -> list[str]:
        actions = self.actions
        return [actions.names[row] for row in actions.rows[list(ids)].tolist()]

    def ids(self, names: Iterable[str]) -> list[int]:
        index = self._index
        return sorted({index.ids[index.named(name).tree.text] for name in names})

    def outcome_of(self, name: str) -> str:
        return self._index.named(name).outcome

    def changed(self, change: Change) -> "Custom":
        edition = Custom()
        edition.changes = (*self.changes, change)
        edition._previous_key = self._key
        edition._key = blake2b(self._key + change.digest, digest_size=DIGEST_BYTES).digest()
        edition.nbytes = self.nbytes + _REFERENCE_BYTES * len(edition.changes)
        if self.shared:
            edition.shared = self.shared
        if change.digest not in self.shared:
            edition.nbytes += change.nbytes
            if change.nbytes > _SHARED_BYTES:
                edition.shared = {**self.shared, change.digest: change.nbytes}
        edition.large = edition.nbytes > _LARGE_BYTES
        return edition

    def replacement(self, actions: Sequence[Action]) -> Change:
        if len({action.name for action in actions}) < len(actions):
            Custom().changed(Change(tuple(actions))).check()  # its refusal names the duplicate
        return replacing(self._index.by_row, actions)

    def check(self) -> None:
        _ = self._index

    def check_size(self) -> None:
        index = self._index
        if index.symbols > limits.SYMBOLS:
            raise InputError(f"the set has {index.symbols:,} symbols in all; the limit is {limits.SYMBOLS:,}")
        if index.actions.nbytes > limits.SET_BYTES:
            raise InputError(
                f"the set would take {index.actions.nbytes // _MEGABYTE:,} MB of memory; the limit is "
                f"{limits.SET_BYTES // _MEGABYTE:,} MB, so give it fewer or shorter symbols and labels"
            )

    @property
    def _index(self) -> ActionIndex:
        with _INDEXES_LOCK:
            if index := _INDEXES.get(_DIGESTS.get(self._key)):
                return index
            previous = _INDEXES.get(_DIGESTS.get(self._previous_key))
        index = ActionIndex(self.changes[-1:], previous) if previous else ActionIndex(self.changes)
        with _INDEXES_LOCK:
            index = _INDEXES.get(index.digest) or _INDEXES.put(index.digest, index)
            _INDEXES.weigh(index.digest, index.nbytes)
            _DIGESTS.put(self._key, index.digest)
        return index


def sweep_indexes() -> None:
    """Let the indexes of idle games leave memory, with all that learners derived from them."""
    with _INDEXES_LOCK:
        _INDEXES.sweep()
        _DIGESTS.sweep()


def world_of(trees: Iterable[Tree]) -> Custom:
    """A world of these actions, in which an action's text is also its name and its outcome.

    >>> world_of([Tree("on"), Tree("off")]).scene("").outcome(0)
    'off'
    """
    return Custom().changed(Change(tuple(Action(tree, tree.text, tree.text) for tree in trees)))
