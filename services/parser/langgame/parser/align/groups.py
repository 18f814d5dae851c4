"""A feature group is one source of evidence on what an utterance means, with its own memory of the game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import log
from typing import Protocol

from langgame.numeric.compiled import Floats, Ints
from langgame.parser.align.tags import TreeTags
from langgame.parser.align.vocabulary import Text
from langgame.worlds.tags import Tagging
from langgame.worlds.world import Scene

MAX_CREDITED_ACTIONS = 12  # of those that give a chosen outcome, the likeliest so many are learned from

_TRUST_DECAY = 0.95  # the share of a group's record that lasts a turn
_MAX_GAIN = 3.0  # in log probability, so that no single turn decides the trust


@dataclass(slots=True)
class Context:
    """All that a group is told of a turn before its feedback."""

    text: Text
    scene: Scene
    tags: TreeTags
    effects: Tagging | None  # what each outcome changes, in the grounded variant
    action_priors: Floats  # each action's log probability, whatever the words
    outcome_priors: Floats  # each outcome's probability, whatever the words


@dataclass(slots=True)
class Feedback:
    """What the player chose."""

    outcome: int
    rows: Ints  # the likeliest actions that give the outcome
    shares: Floats  # the posterior probability of each of those
    corrects: bool  # the player went back, said the last turn's words again, and picked another outcome


@dataclass(slots=True)
class Observation:
    """What one group makes of a turn. Its features of actions come before its features of outcomes."""

    features: (
        Callable[[Ints, Ints], Floats] | None
    )  # from shortlisted rows and their outcomes to features × rows
    learn: Callable[[Feedback], None]
    vote: Floats | None = None  # by action: a log score that helps to choose the shortlist
    outcome_features: Callable[[Ints], Floats] | None = None  # from distinct outcomes to features × outcomes


class FeatureGroup(Protocol):
    @property
    def nbytes(self) -> int:
        """The memory of all that grows with the game."""

    def describe(self, context: Context) -> Mapping[str, str]:
        """What each feature means, by its name, in the order of the rows that `observe` gives."""

    def observe(self, context: Context) -> Observation:
        """Look at a turn. Only the observation's `learn` may change what the group computes."""


class Trust:
    """How much a group has lately raised the log probability of the chosen outcome."""

    def __init__(self) -> None:
        self.value = 0.0
        self._gain = 0.0
        self._turns = 0.0

    def update(self, probability: float, prior: float) -> None:
        """The group gave the chosen outcome `probability`, where it had `prior` without the words."""
        gain = max(-_MAX_GAIN, min(_MAX_GAIN, log(probability / prior)))
        self._gain = _TRUST_DECAY * self._gain + gain
        self._turns = _TRUST_DECAY * self._turns + 1.0
        self.value = self._gain / (self._turns + 1.0)
