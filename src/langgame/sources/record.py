"""A recorded game, whatever it was read from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from langgame.learning.turn import Turn
from langgame.learning.weights import Weights


@dataclass(frozen=True)
class Record:
    player: str
    turns: Sequence[Turn]  # those whose feedback stands
    learner: str = ""  # the one that it was played with, if it was played here
    parameters: Mapping[str, float] = field(default_factory=dict)
    weights: Weights | None = None  # those that it was played with
    game: str = ""
    study: str = ""
    condition: str = ""
    simulated: bool = False

    @property
    def scrolls(self) -> float | None:
        """The mean that the source recorded."""
        ranks = [turn.rank for turn in self.turns if turn.rank is not None]
        return sum(ranks) / len(ranks) if ranks else None
