"""A game's events as a row for each utterance: the dashboard's CSV, and its view of one game."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime

from langgame.log.streams import GAME, seconds_of
from langgame.v1.events_pb2 import Event


@dataclass(slots=True)
class Row:
    study: str
    condition: str
    player: str
    game: str
    learner: str
    simulated: int
    turn: int | None = None  # from 1, among those that stand, as replay numbers them
    status: str = "no_feedback"  # or accepted, undone, taught
    level: int | None = None
    task: int | None = None
    utterance: str = ""
    state: str = ""
    goal: str = ""
    top_state: str = ""
    outcome: str = ""
    rank: int | None = None
    steps: int | None = None
    grid: int | None = None
    solved: int | None = None
    said_at: str = ""
    chosen_at: str = ""
    seconds_to_say: float | None = None
    seconds_to_choose: float | None = None


COLUMNS = [field.name for field in fields(Row)]


def rows_of(events: Sequence[Event]) -> list[Row]:
    started, name = events[0].game_started, events[0].stream.removeprefix(GAME)
    about = started.study, started.condition, started.player, name, started.learner, int(started.simulated)
    rows: list[Row] = []
    standing: list[Row] = []
    level, task, goal, before = 0, 0, "", None
    for event in events:
        fact, now = event.WhichOneof("fact"), seconds_of(event)
        waited = round(now - before, 3) if now and before else None
        if fact != "token_granted":
            before = now
        if fact == "task_started":
            begun = event.task_started.task
            level, task, goal = begun.level, begun.number, begun.goal
        elif fact == "utterance_received":
            row = Row(*about, level=level or None, task=task or None, goal=goal)
            row.utterance, row.state = event.utterance_received.utterance, event.utterance_received.state
            row.said_at, row.seconds_to_say = _time(now), waited
            rows.append(row)
        elif fact == "candidates_offered":
            rows[-1].top_state = event.candidates_offered.first
        elif fact == "feedback_given":
            row, given = rows[-1], event.feedback_given
            row.status, row.outcome = "taught" if given.taught else "accepted", given.outcome
            row.rank = given.rank if given.HasField("rank") else None
            row.steps = given.steps if given.HasField("steps") else None
            row.grid, row.solved = int(given.grid), 0
            row.chosen_at, row.seconds_to_choose = _time(now), waited
            standing.append(row)
        elif fact == "feedback_undone":
            row = standing.pop()
            row.status, level, task, goal = "undone", row.level or 0, row.task or 0, row.goal
        elif fact in ("task_completed", "task_skipped"):
            level, task, goal = 0, 0, ""
            if fact == "task_completed" and standing:
                standing[-1].solved = 1
    for turn, row in enumerate((row for row in rows if row.status == "accepted"), 1):
        row.turn = turn
    return rows


def _time(seconds: float | None) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds") if seconds else ""
