"""A turn whose feedback hasn't been undone: the one thing that learners learn from."""

from collections.abc import Sequence
from typing import NamedTuple

from langgame.errors import InputError
from langgame.learning.fillings import Values
from langgame.learning.halves import Literal, Ranker, Reading, RejectingLiteral, RejectingRanker
from langgame.protocol import limits
from langgame.protocol.advice import Advice
from langgame.worlds.world import Scene, World


class Turn(NamedTuple):
    """An utterance in a state, and the outcome that the player meant by it."""

    world: World
    state: str
    utterance: str
    outcome: str  # the chosen one; empty in a rejection
    allowed: Sequence[int] = ()  # the ids of the actions on offer; empty means all
    rank: int | None = None  # where the outcome stood in the list that the player saw, if that is known
    taught: bool = False  # given as a known pair, with no list; it counts in no metric
    number: int = 0  # of the feedback's event
    time: float | None = None  # of the feedback, in seconds since 1970
    rejected: bool = False  # the player meant none of the actions on offer
    forgotten: int = 0  # the number of the event from which learners must do without this turn, if any
    values: Values | None = None  # that were meant for the action's typed slots, if the player said
    vector: bytes = b""  # the encoder's for the utterance, in a game of `semantic`
    advice: Advice | None = None  # from the other users of its application
    token_vectors: bytes = b""  # the encoder's, where `semantic` has text slots to fill

    @property
    def is_choice(self) -> bool:
        """Whether the player picked an outcome from a list, which is what accuracy is measured on."""
        return not (self.taught or self.rejected)

    def scene(self) -> Scene:
        return self.world.scene(self.state, self.allowed).with_vector(self.vector, self.token_vectors)

    def chosen_in(self, scene: Scene) -> int | None:
        """The number of the chosen outcome in the turn's scene, if one was chosen and an action gives it."""
        return None if self.rejected else scene.find(self.outcome)


class Example(NamedTuple):
    """What a turn passes from the literal half to the ranking half."""

    reading: Reading
    chosen: int | None  # None in a rejection


def teach(literal: Literal, utterance: str, scene: Scene, chosen: int | None) -> Example | None:
    """Let the literal half learn. Nothing is learned from an outcome that no action on offer gives."""
    if chosen is None:
        return None
    reading = literal.learn(utterance, scene, chosen)
    return None if reading is None else Example(reading, chosen)


def teach_rejection(literal: Literal, utterance: str, scene: Scene) -> Example | None:
    """Let the literal half learn that no action on offer was meant, if it can."""
    reading = literal.reject(utterance, scene) if isinstance(literal, RejectingLiteral) else None
    return None if reading is None else Example(reading, None)


def teach_ranker(ranker: Ranker, example: Example) -> None:
    """Let the ranking half learn from a choice, or from a rejection if it can."""
    if example.chosen is not None:
        ranker.learn(example.reading, example.chosen)
    elif isinstance(ranker, RejectingRanker):
        ranker.reject(example.reading)


def check_utterance(utterance: str) -> str:
    if len(utterance) > limits.UTTERANCE_CHARS:
        raise InputError(
            f"the utterance has {len(utterance):,} characters; the limit is {limits.UTTERANCE_CHARS:,}"
        )
    if not utterance.strip():
        raise InputError("the utterance is empty")
    return utterance
