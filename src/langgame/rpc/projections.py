"""One half of each game's learner, as the parser and the pragmatics service both hold it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from langgame import limits
from langgame.learning.halves import Setup
from langgame.learning.lineage import Lineage
from langgame.learning.weights import Weights
from langgame.recent import Recent
from langgame.v1.learner_pb2 import Base, LearnerSetup
from langgame.worlds.world import World

T = TypeVar("T")


@dataclass
class Projection(Generic[T]):
    about: LearnerSetup
    lineage: Lineage[T]
    editions: list[World]  # only the parser sees the world


class Projections(Generic[T]):
    def __init__(self, half: Callable[[Setup], T]) -> None:
        self._half = half
        self._weights: dict[str, Weights | None] = {"": None}
        self.held: Recent[Projection[T]] = Recent(limits.GAMES_IN_MEMORY, limits.IDLE_SECONDS)

    def start(self, base: Base) -> Projection[T] | None:
        """Hold a game that has learned nothing yet, unless its weights are lacking."""
        about = LearnerSetup.FromString(base.setup)
        if base.weights:
            weights = Weights(base.weights)
            self._weights.setdefault(weights.digest, weights)
        if about.weights not in self._weights:
            return None
        setup = Setup(about.learner, dict(about.parameters), self._weights[about.weights])
        return self.held.put(base.setup, Projection(about, Lineage(lambda: self._half(setup)), []))

    async def sweep(self) -> None:
        self.held.sweep()
