"""What the fold makes of a game's events. Views read these records, and not the events."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from langgame.protocol.advice import Advice, advice_from
from langgame.protocol.slots import Value
from langgame.protocol.value_messages import given_in
from langgame.v1.events_pb2 import ActionsChanged, CandidatesOffered, Event, TokenGranted
from langgame.v1.world_pb2 import Task

ACCEPTED = "accepted"
"""The kind of feedback in which the player picked an outcome."""

REJECTED = "rejected"
"""The kind of feedback in which the player meant none of the actions. It is a turn with no rank."""

TAUGHT = "taught"
"""The kind of feedback that came as a known pair, with no list. It counts in no metric."""


class Position(NamedTuple):
    """Where a game stands. It is all that an undo puts back."""

    head: int = 0  # the event number of the last feedback that is not undone, or 0
    forgotten: "Forgotten | None" = None  # the last forgetting that is not undone
    task: Task | None = None  # the one under way
    state: str = ""
    passed: int = 0  # how many of the game's scheduled tasks are completed or skipped
    completed: int = 0  # tasks of any kind
    skipped: int = 0
    turns: int = 0  # without taught pairs
    ranked: int = 0  # turns whose rank is known; an imported turn may have none
    correct: int = 0  # turns in which the first outcome was picked
    first_guesses: int = 0  # those of them that didn't come after scrolling through an earlier list
    scrolls: int = 0  # the sum of the ranks, and the abandoned scrolls
    abandoned_scrolls: int = 0  # through lists that the player left unanswered
    has_scrolled: bool = False  # whether there are any since the last turn, or the task's start
    last_rank: int | None = None

    @property
    def epoch(self) -> int:
        """The event number of the last forgetting that is not undone, or 0."""
        return self.forgotten.number if self.forgotten else 0

    @property
    def undoable(self) -> int:
        """The number of the event that an undo would cancel, or 0."""
        return max(self.head, self.epoch)

    @property
    def passed_after_task(self) -> int:
        """What `passed` becomes when the task under way ends. A task outside the schedule adds nothing."""
        return (self.task.number if self.task else 0) or self.passed

    def is_past(self, tasks: int) -> bool:
        """Whether a schedule of so many tasks is finished. A game with none never is."""
        return 0 < tasks <= self.passed


class Said(NamedTuple):
    """An utterance."""

    utterance: str
    state: str
    allowed: Sequence[str]  # the names of the actions that the turn is limited to, if it is limited
    time: float | None  # in seconds since 1970
    seconds_taken: float | None  # since the game's previous event
    vector: bytes = b""  # the encoder's, in a game of `semantic`
    advice: Advice | None = None  # from the other users of its application
    token_vectors: bytes = b""  # the encoder's, where `semantic` has text slots to fill


class Feedback(NamedTuple):
    """The player's answer to what an utterance meant."""

    number: int  # of its event
    kind: str  # ACCEPTED, REJECTED or TAUGHT
    said: Said
    outcome: str
    rank: int | None  # where the outcome stood in the list, from 0, if that is known
    steps: int | None  # that the player really scrolled, if the client counted them
    grid: bool  # whether the outcome was picked from a grid
    time: float | None  # in seconds since 1970
    seconds_taken: float | None  # since the game's previous event
    values: Mapping[str, Value] | None = None  # that were meant for typed slots, if the player said

    @property
    def is_turn(self) -> bool:
        """Whether it moves the game on and counts in the metrics."""
        return self.kind != TAUGHT


class Undone(NamedTuple):
    """A feedback is cancelled, and so is all that happened to the tasks after it."""

    number: int  # of that feedback's event


class Forgotten(NamedTuple):
    """Learners must do without some feedback from here on. It still counts in the metrics."""

    number: int  # of this event
    feedback: Sequence[int]  # the numbers of its events


class Remembered(NamedTuple):
    """A forgetting is cancelled."""

    feedback: Sequence[int]  # the numbers of the events that learners get back


class Solved(NamedTuple):
    """A feedback reached its task's goal."""

    number: int  # of that feedback's event


GameRecord = (
    Said
    | CandidatesOffered
    | Feedback
    | Undone
    | Forgotten
    | Remembered
    | Solved
    | ActionsChanged
    | TokenGranted
)
"""Three facts need no interpreting, so their messages are their records."""


def abandoned_scrolls_of(event: Event) -> int:
    """How far the player scrolled in the list that this event left unanswered."""
    return (
        event.utterance_received.abandoned_scrolls
        or event.task_skipped.abandoned_scrolls
        or event.task_started.abandoned_scrolls
    )


def said_from(event: Event, *, time: float | None, seconds_taken: float | None = None) -> Said:
    received = event.utterance_received
    return Said(
        utterance=received.utterance,
        state=received.state,
        allowed=tuple(received.allowed) if received.allowed else (),
        advice=advice_from(received),
        vector=received.vector,
        token_vectors=received.token_vectors,
        time=time,
        seconds_taken=seconds_taken,
    )


def feedback_from(
    event: Event, said: Said, *, time: float | None, seconds_taken: float | None = None
) -> Feedback:
    given = event.feedback_given
    return Feedback(
        number=event.number,
        kind=REJECTED if given.rejected else TAUGHT if given.taught else ACCEPTED,
        said=said,
        outcome=given.outcome,
        rank=given.rank if given.HasField("rank") else None,
        steps=given.steps if given.HasField("steps") else None,
        grid=given.grid,
        values=given_in(given),
        time=time,
        seconds_taken=seconds_taken,
    )
