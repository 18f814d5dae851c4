"""Which task comes next: one that the game brought, or else the world's."""

import secrets

from langgame.errors import InputError
from langgame.v1.events_pb2 import Event, GameStarted, TaskStarted
from langgame.v1.world_pb2 import Task
from langgame.worlds.table import world_named
from langgame.worlds.world import World

_SEED_BITS = 32


def new_seed() -> int:
    """For a game whose tasks nobody chose."""
    return secrets.randbits(_SEED_BITS)


def checked_task(world: World, start: str, goal: str, *, level: int = 0, number: int = 0) -> Task:
    """A client's task, with each state in its one spelling. An empty goal means free play."""
    start = world.checked_state(start)
    if goal:
        goal = world.checked_state(goal)
        world.check_task(start, goal)
    if goal == start:
        raise InputError("the goal is the same as the start")
    return Task(start=start, goal=goal, level=level, number=number)


def task_count(started: GameStarted) -> int:
    """How many tasks the game has. With none it never ends."""
    if started.rules.free_play:
        return 0
    return len(started.tasks) or world_named(started.world).task_count


def scheduled_task(started: GameStarted, index: int) -> Task | None:
    """The game's task at `index`, from 0, if it has one."""
    if index >= task_count(started):
        return None
    if started.tasks:
        return started.tasks[index]
    task = world_named(started.world).task(started.seed, index)
    return Task(start=task.start, goal=task.goal, level=task.level, number=index + 1)


def free_task(started: GameStarted, index: int) -> Task:
    """A state to play in, with no goal."""
    return Task(start=world_named(started.world).free_state(started.seed, index))


def starting(task: Task | None, *, abandoned_scrolls: int = 0) -> list[Event]:
    """The event that starts the task, if there is one."""
    return [Event(task_started=TaskStarted(task=task, abandoned_scrolls=abandoned_scrolls))] if task else []
