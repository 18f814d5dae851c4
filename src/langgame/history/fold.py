"""The one fold of a game's events: what turns, tasks and undo mean.

The game service, replay, the dashboard and its CSV all read a game through `Fold`, so they agree.
"""

from functools import cache

from langgame.errors import InputError
from langgame.history.records import (
    REJECTED,
    Feedback,
    Forgotten,
    GameRecord,
    Position,
    Remembered,
    Said,
    Solved,
    Undone,
    abandoned_scrolls_of,
    feedback_from,
    said_from,
)
from langgame.log.streams import seconds_of
from langgame.v1.events_pb2 import Event
from langgame.v1.world_pb2 import Task

_LEAVING_A_LIST = {"utterance_received", "task_skipped", "task_started"}  # these facts can report scrolls


class Fold:
    """Takes a game's events one by one, keeps its `position`, and yields a record for each.

    It needs neither the game's world nor its learner, and each event costs the same however long the game is.
    """

    def __init__(self, first: Event, *, keep_states: bool = True) -> None:
        """Without `keep_states`, positions hold no states or goals, which suits a view of every game."""
        if first.number != 1 or not first.HasField("game_started"):
            raise InputError(f"{first.stream} begins at event {first.number}, without its game_started")
        self.number = first.number  # of the last event taken
        self.position = Position()
        self.active = seconds_of(first)  # when the player last did something, in seconds since 1970
        self._keep_states = keep_states
        self._awaiting: Said | None = None  # the utterance that awaits feedback
        self._before_feedback: list[Position] = []  # one for each feedback or forgetting that is not undone

    def apply(self, event: Event) -> GameRecord | None:
        """Take the stream's next event. It has no record if it only moves the position.

        An event that makes no sense here raises InputError, and changes nothing.
        """
        if event.number != self.number + 1:
            raise InputError(f"{event.stream} goes from event {self.number} to {event.number}")
        time = seconds_of(event)
        fact = event.WhichOneof("fact")
        if fact in _LEAVING_A_LIST and (scrolls := abandoned_scrolls_of(event)):
            self._abandon(scrolls)
        record = self._interpret(event, fact, time)
        self.number += 1
        if isinstance(record, Said):
            self._awaiting = record
        elif fact != "candidates_offered":
            self._awaiting = None
        if time and fact != "token_granted":  # a token is the researcher's doing
            self.active = time
        return record

    def _interpret(self, event: Event, fact: str | None, time: float | None) -> GameRecord | None:
        seconds_taken = time - self.active if time and self.active else None
        match fact:
            case "utterance_received":
                return said_from(event, time=time, seconds_taken=seconds_taken)
            case "candidates_offered":
                self._awaited()
                return event.candidates_offered
            case "feedback_given":
                feedback = feedback_from(event, self._awaited(), time=time, seconds_taken=seconds_taken)
                return self._take(feedback)
            case "feedback_undone":
                return self._undo(event.feedback_undone.number)
            case "phrase_forgotten":
                return self._forget(Forgotten(event.number, tuple(event.phrase_forgotten.numbers)))
            case "task_started":
                self._start_task(event.task_started.task)
                return None
            case "task_completed":
                self._end_task(completed=True)
                return Solved(self.position.head) if self.position.head else None
            case "task_skipped":
                self._end_task(completed=False)
                return None
            case "actions_changed":
                return event.actions_changed
            case "participant":
                return None
            case "token_granted":
                return event.token_granted
            case _:
                raise InputError(f"{fact or 'an event with no fact'} doesn't belong in the middle of a game")

    def _awaited(self) -> Said:
        if self._awaiting is None:
            raise InputError("no utterance awaits this event")
        return self._awaiting

    def _abandon(self, scrolls: int) -> None:
        self.position = self.position._replace(
            scrolls=self.position.scrolls + scrolls,
            abandoned_scrolls=self.position.abandoned_scrolls + scrolls,
            has_scrolled=True,
        )

    def _take(self, feedback: Feedback) -> Feedback:
        self._before_feedback.append(self.position)
        if feedback.is_turn:
            self.position = self._after_turn(feedback)
        else:
            self.position = self.position._replace(head=feedback.number)
        return feedback

    def _after_turn(self, feedback: Feedback) -> Position:
        """In a world with states, the chosen outcome is the next state. Some counts need the turn's rank."""
        now = self.position
        rank = feedback.rank
        state = feedback.outcome if feedback.said.state and self._keep_states else ""
        return now._replace(
            head=feedback.number,
            state=now.state if feedback.kind == REJECTED else state,
            turns=now.turns + 1,
            last_rank=rank,
            ranked=now.ranked + (rank is not None),
            correct=now.correct + (rank == 0),
            first_guesses=now.first_guesses + (rank == 0 and not now.has_scrolled),
            scrolls=now.scrolls + (rank or 0),
            has_scrolled=now.has_scrolled and rank is None,
        )

    def _forget(self, forgotten: Forgotten) -> Forgotten:
        self._before_feedback.append(self.position)
        self.position = self.position._replace(forgotten=forgotten)
        return forgotten

    def _undo(self, number: int) -> Undone | Remembered:
        if not self._before_feedback or number != self.position.undoable:
            raise InputError("the undo names no feedback that stands last")
        forgotten = self.position.forgotten
        self.position = self._before_feedback.pop()
        return Remembered(forgotten.feedback) if forgotten and forgotten.number == number else Undone(number)

    def _start_task(self, task: Task) -> None:
        if not self._keep_states:
            task = _task_without_states(task.number)
        self.position = self.position._replace(task=task, state=task.start, has_scrolled=False)

    def _end_task(self, *, completed: bool) -> None:
        now = self.position._replace(task=None, passed=self.position.passed_after_task)
        if completed:
            self.position = now._replace(completed=now.completed + 1)
        else:
            self.position = now._replace(skipped=now.skipped + 1)


@cache
def _task_without_states(number: int) -> Task:
    return Task(number=number)
