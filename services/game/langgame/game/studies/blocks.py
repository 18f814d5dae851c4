"""Starting the game of one of a participant's blocks."""

from collections.abc import Sequence

from langgame.game.tasks import new_seed
from langgame.history.design import BlockPlan
from langgame.history.game import History
from langgame.history.study import Assignment
from langgame.v1.events_pb2 import Event, FeedbackGiven, UtteranceReceived
from langgame.v1.game_pb2 import StartRequest
from langgame.v1.study_events_pb2 import Seat
from langgame.v1.world_pb2 import Rules, Task
from langgame.worlds.table import world_named


def seat_of(assignment: Assignment, position: int, *, language: str, seconds_allowed: float | None) -> Seat:
    return Seat(
        assignment=assignment.number,
        position=position,
        block=assignment.plans()[position - 1].name,
        questionnaires_first=len(assignment.version.design(assignment.condition).asked_before(position)),
        seconds_allowed=seconds_allowed,
        language=language,
    )


def start_of(plan: BlockPlan, *, player: str, simulated: bool) -> StartRequest:
    seed = new_seed() if plan.seed is None else plan.seed
    return StartRequest(
        player=player,
        world=plan.world,
        learner=plan.learner,
        parameters=plan.parameters,
        seed=seed,
        tasks=_tasks(plan, seed),
        simulated=simulated,
        rules=Rules(no_undo=not plan.aids.undo, no_skip=not plan.aids.skip),
    )


def lessons_from(events: Sequence[Event]) -> list[Event]:
    """All that a game's learner has learned, as known pairs for the learner of the next block."""
    history = History(events[0])
    for event in events[1:]:
        history.apply(event)
    lessons = []
    for turn in history.turns:
        lessons.append(
            Event(utterance_received=UtteranceReceived(utterance=turn.utterance, state=turn.state))
        )
        lessons.append(Event(feedback_given=FeedbackGiven(outcome=turn.outcome, taught=True)))
    return lessons


def _tasks(plan: BlockPlan, seed: int) -> list[Task]:
    """Empty if the game has all of the seed's."""
    if not plan.task_range:
        return plan.tasks
    first, last = plan.task_range
    if plan.tasks:
        return plan.tasks[first - 1 : last]
    dealt = [world_named(plan.world).task(seed, index) for index in range(first - 1, last)]
    return [Task(start=task.start, goal=task.goal, level=task.level) for task in dealt]
