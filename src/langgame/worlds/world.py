"""What a world is. A learner sees only its actions, as trees, and which of them share an outcome."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, wraps
from types import MappingProxyType
from typing import Any, NamedTuple, Self, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from langgame.errors import InputError
from langgame.numeric.compiled import Floats, Ints
from langgame.protocol.slots import Slot, Text
from langgame.protocol.tree import Tree
from langgame.worlds.changes import Action, Change
from langgame.worlds.tags import Tagging

T = TypeVar("T")


class Immutable:
    """An object that never changes, so a snapshot of a learner shares it instead of copying it."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


@dataclass(frozen=True)
class Grounding(Immutable):
    """What a world can tell a learner beyond its trees. Its scenes are GroundedScenes."""

    name: str  # worlds of one name share fitted weights
    values: frozenset[str]  # the symbols that can fill several roles
    roles: tuple[str, ...]  # the symbols that take a value
    glue: frozenset[str]  # the symbols that no word stands for


@dataclass(frozen=True, eq=False)
class Actions(Immutable):
    """A set of actions. Its rows are in the order that breaks ties: by size, then the world's own."""

    trees: tuple[Tree, ...]
    ids: Ints  # by row: small numbers that stay with an action when the set changes
    beam: int = 0  # forms kept per size by a learner that searches; 0 means that all are offered
    grounding: Grounding | None = None
    nbytes: int = 0  # of a client's own set, with the tables that a learner derives from it
    names: tuple[str, ...] = ()  # by row: what the client calls each of its own actions
    vectors: Mapping[str, bytes] = field(default_factory=dict)  # by label, in a game of `semantic`

    @cached_property
    def rows(self) -> Ints:
        """The row of each id, or -1."""
        rows = np.full(self.ids.max(initial=-1) + 1, -1, np.int32)
        rows[self.ids] = np.arange(len(self.ids))
        return rows

    @cached_property
    def typed(self) -> Ints:
        """The rows of the actions that have typed slots."""
        return np.array([row for row, tree in enumerate(self.trees) if tree.slots], np.int32)

    @cached_property
    def take_text(self) -> bool:
        """Whether any action has a text slot."""
        return any(isinstance(slot, Text) for row in self.typed for slot in self.trees[row].slots.values())

    def tree(self, action: int) -> Tree:
        """The tree of the action with that id."""
        return self.trees[int(self.rows[action])]


def per_actions(build: Callable[[Actions], T]) -> Callable[[Actions], T]:
    """Keep a table derived from an action set for as long as the set lives. It must not refer to the set."""
    tables: WeakKeyDictionary[Actions, T] = WeakKeyDictionary()

    @wraps(build)
    def table(actions: Actions) -> T:
        found = tables.get(actions)
        if found is None:
            found = tables[actions] = build(actions)
        return found

    return table


class Scene(Immutable, ABC):
    """A world at one turn. Outcomes are numbered from 0 in the order of their first action."""

    actions: Actions
    state: str  # canonical text; empty in a world without states
    outcome_of: Ints  # by row; -1 for an action that this turn doesn't allow
    outcomes: int  # how many there are
    limited: bool = False  # whether some actions may be left out
    vector: bytes = b""  # the encoder's for the turn's utterance, in a game of `semantic`
    token_vectors: bytes = b""  # and for its tokens, if there are text slots to fill

    def with_vector(self, vector: bytes, token_vectors: bytes = b"") -> Self:
        """The same scene, at a turn whose utterance has those vectors."""
        if vector == self.vector and token_vectors == self.token_vectors:
            return self
        scene = copy(self)
        scene.vector = vector
        scene.token_vectors = token_vectors
        return scene

    @abstractmethod
    def outcome(self, index: int) -> str:
        """An outcome's text."""

    @abstractmethod
    def find(self, outcome: str) -> int | None:
        """An outcome's number, or None if no allowed action gives it."""

    def action_giving(self, outcome: int) -> int:
        """The id of an outcome's first action. One with typed slots is always its outcome's only action."""
        return int(self.actions.ids[(self.outcome_of == outcome).argmax()])

    def slots_of(self, outcome: int) -> Mapping[str, Slot]:
        """The typed slots of an outcome's action."""
        return self.actions.tree(self.action_giving(outcome)).slots


class GroundedScene(Scene):
    feature_meanings: Mapping[str, str]  # by name, those of actions and then those of outcomes

    @abstractmethod
    def effects(self) -> Tagging:
        """What each outcome changes."""

    @abstractmethod
    def action_features(self, rows: Ints) -> Floats:
        """Features × the actions in `rows`."""

    @abstractmethod
    def outcome_features(self, outcomes: Ints, past: Sequence[tuple[Self, int]]) -> Floats:
        """Features × some outcomes, given the last few scenes and their picks, oldest first."""


class Task(NamedTuple):
    """A state to start from, and one to reach."""

    start: str
    goal: str
    level: int = 1


class World(Immutable, ABC):
    """All that the game's rules, the log and the learners know of a world.

    Every world has `actions` and `scene`. One with states adds `checked_state` and `free_state`, and may add
    tasks. One whose actions come from a client overrides the last group of methods. Whatever a world can't
    take, it refuses with an InputError. `worlds.executed.ExecutedWorld` is the easiest to build on.
    """

    name: str
    has_states = True  # without states there are no tasks, and an outcome leads nowhere
    task_count = 0  # how many tasks a game has, unless it brings its own
    shown = 0  # how many entries of a list are sent to a client that sets no limit; 0 means all
    large = False  # whether a scene, or the tables behind it, can take long to make
    nbytes = 0  # the memory that a game needs to describe the world
    shared: Mapping[bytes, int] = MappingProxyType({})  # the parts of `nbytes` that other games may have too
    changes: tuple[Change, ...] = ()  # those that a client has made to the actions

    @property
    @abstractmethod
    def actions(self) -> Actions:
        """All that can be done. It must be the same object each time, since learners cache by it."""

    @property
    def slow(self) -> bool:
        """Whether its next scene may take long. That of a large world doesn't if its tables are at hand."""
        return self.large

    @abstractmethod
    def scene(self, state: str, allowed: Sequence[int] = ()) -> Scene:
        """The world in a state, limited to the actions with the ids in `allowed`, if there are any."""

    def names(self, ids: Iterable[int]) -> list[str]:
        """What a client calls the actions with these ids."""
        trees = self.actions.trees
        rows = self.actions.rows
        return [trees[row].text for row in rows[list(ids)].tolist()]

    # States and tasks.

    def checked_state(self, state: str) -> str:
        """The one spelling of a state. Text that is no state, or is past the world's limits, is refused."""
        raise InputError(f"a game of {self.name} has no states")

    def free_state(self, seed: int, index: int) -> str:
        """A state to play in with no goal. The same arguments must always give the same one."""
        raise InputError(f"a game of {self.name} has no states")

    def task(self, seed: int, index: int) -> Task:
        """The task at `index`, from 0 to below `task_count`. The same arguments must give the same one."""
        raise InputError(f"a game of {self.name} has no tasks")

    def check_task(self, start: str, goal: str) -> None:
        """Refuse a client's task whose goal plainly can't be reached. Both states have been checked."""

    # Actions that a client brings.

    def ids(self, names: Iterable[str]) -> list[int]:
        """The ids of the client's actions with these names, in order and each once."""
        if list(names):
            raise self._no_own_actions()
        return []

    def outcome_of(self, name: str) -> str:
        """The outcome of the client's action with that name."""
        raise self._no_own_actions()

    def changed(self, change: Change) -> "World":
        """The world's next edition. This one stays as it is, for the turns that were played in it."""
        raise self._no_own_actions()

    def replacement(self, actions: Sequence[Action]) -> Change:
        """The least change that makes `actions` the whole set."""
        raise self._no_own_actions()

    def check(self) -> None:
        """Refuse an edition whose changes add a duplicate, remove what isn't there, or add too many."""

    def check_size(self) -> None:
        """Refuse an edition that is too large. Only new ones are checked, so that any stored game opens."""

    def _no_own_actions(self) -> InputError:
        return InputError(
            f'a game of {self.name} has no actions of the client\'s own; those need the world "custom"'
        )
