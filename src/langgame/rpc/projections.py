"""One half of each game's learner, as the parser and the pragmatics service both hold it."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from langgame.learning.halves import Setup
from langgame.learning.phrases import Picks
from langgame.learning.snapshots import SNAPSHOTS, Undoable
from langgame.learning.weights import Weights
from langgame.protocol import limits
from langgame.rpc.snapshots import Saved, Seal
from langgame.runtime.heavy import carry_out
from langgame.runtime.recent import Recent
from langgame.v1.learner_pb2 import Base, LearnerSetup
from langgame.worlds.custom import sweep_indexes
from langgame.worlds.world import World

_GAME_BYTES = 5_000  # of one that has learned nothing


class Weighed(Protocol):
    """A model that says how much memory it takes."""

    @property
    def nbytes(self) -> int:
        """The memory that a snapshot would take."""


T = TypeVar("T", bound=Weighed)


@dataclass
class Projection(Generic[T]):
    """What a service holds of one game. All of it can be rebuilt from the log."""

    about: LearnerSetup
    half: Undoable[T]
    editions: list[World]  # the world after each change to its actions; only the parser has them
    world_bytes: int = 0  # of the editions, and of the tables of the set in use
    shared: Mapping[Any, int] = field(default_factory=dict)  # the parts of those that other games may have
    epoch: int = 0  # the event of the last forgetting that the half has taken into account
    picks: Picks = field(default_factory=Picks)  # for search as you type; only the parser has any
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def nbytes(self) -> int:
        models = self.half.model.nbytes + self.half.snapshot_bytes
        return _GAME_BYTES + self.world_bytes + self.picks.nbytes + models

    def enter(self, epoch: int) -> None:
        """Start again if a phrase has been forgotten, or that has been undone, since the last call."""
        if epoch != self.epoch:
            self.epoch = epoch
            self.half.restart()

    def learned(self, head: int) -> None:
        """Note one more feedback. Snapshots get only the room that the game's budget leaves."""
        nbytes = self.half.model.nbytes
        copies = (limits.GAME_BYTES - self.world_bytes) // (_GAME_BYTES + nbytes)
        self.half.learned(head, snapshots=max(0, min(copies - 1, SNAPSHOTS)), nbytes=nbytes)


class Projections(ABC, Generic[T]):
    """The games that a service has in memory, by their serialised LearnerSetup."""

    def __init__(self, half: Callable[[Setup], T], package: str) -> None:
        """`half` makes a model that has learned nothing, and `package` holds its code."""
        self._seal = Seal(package)
        self._half = half
        self._weights: dict[str, Weights | None] = {"": None}  # by hash
        self.held: Recent[Projection[T]] = Recent(
            limits.GAMES_IN_MEMORY, limits.IDLE_SECONDS, budget=limits.HELD_BYTES
        )

    def start(self, base: Base) -> Projection[T] | None:
        """Hold a game that has learned nothing yet, unless its weights are lacking."""
        about = LearnerSetup.FromString(base.setup)
        if base.weights:
            weights = Weights(base.weights)
            self._weights.setdefault(weights.digest, weights)
        if about.weights not in self._weights:
            return None
        setup = Setup(about.learner, dict(about.parameters), self._weights[about.weights])
        return self.held.put(base.setup, Projection(about, Undoable(lambda: self._half(setup)), []))

    def snapshot(self, game: Projection[T], base: Base) -> bytes:
        """The game's present state, which `base` names, for the store. It is empty if there can be none."""
        data = self._dump(game)
        if data is None or len(data) > limits.SNAPSHOT_BYTES:
            return b""
        return self._seal.close(base, Saved(game.half.turns, data))

    async def restore(self, game: Projection[T], base: Base) -> None:
        """Go to the state in the call's snapshot, unless that doesn't fit. The game is then left as it is."""
        saved = self._seal.open(base)
        if saved is None:
            return
        try:
            model = await carry_out(lambda: self._load(game, saved.data), heavy=True)
        except Exception as error:  # its message could quote a player
            logging.getLogger(__name__).warning("a snapshot can't be loaded: %s", type(error).__name__)
            return
        game.enter(base.epoch)
        game.half.adopt(model, head=base.head, turns=saved.turns)

    async def sweep(self) -> None:
        self.held.sweep()
        sweep_indexes()

    @abstractmethod
    def _dump(self, game: Projection[T]) -> bytes | None:
        """All that the game's half has learned, if that can be stored."""

    @abstractmethod
    def _load(self, game: Projection[T], data: bytes) -> T:
        """The model that `_dump` was given. Whatever else it saved goes back into `game`."""
