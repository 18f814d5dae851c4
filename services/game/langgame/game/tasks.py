"""Which task comes next."""

from langgame.errors import InputError
from langgame.v1.events_pb2 import Event, GameStarted, TaskStarted
from langgame.v1.world_pb2 import Task
from langgame.worlds.blocks import curriculum
from langgame.worlds.blocks.wall import parse_wall, wall_text


def checked_task(start: str, goal: str, level: int = 0, number: int = 0) -> Task:
    """A client's task, with its walls in their one spelling."""
    first, last = parse_wall(start), parse_wall(goal) if goal else None
    if last and len(last) != len(first):
        raise InputError(
            f"the goal has {len(last)} stacks and the start {len(first)}, so it can't be reached"
        )
    if last == first:
        raise InputError("the goal is the same as the start")
    return Task(start=wall_text(first), goal=wall_text(last) if last else "", level=level, number=number)


def scheduled_task(started: GameStarted, index: int) -> Task | None:
    """The game's own task at `index`, from 0, if it has one."""
    if started.rules.free_play or index >= (len(started.tasks) or curriculum.TASKS):
        return None
    if started.tasks:
        return started.tasks[index]
    start, goal, level = curriculum.task(started.seed, index)
    return Task(start=start, goal=goal, level=level, number=index + 1)


def free_task(started: GameStarted, index: int) -> Task:
    return Task(start=curriculum.free_wall(started.seed, index))


def starting(task: Task | None) -> list[Event]:
    return [Event(task_started=TaskStarted(task=task))] if task else []
