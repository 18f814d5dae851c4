"""The events that start a game."""

from langgame.errors import InputError
from langgame.game.own_actions import changing
from langgame.game.tasks import checked_task, free_task, new_seed, scheduled_task, starting
from langgame.history.actions import change_from
from langgame.learning.halves import Setup
from langgame.learning.table import kind_of
from langgame.protocol import limits
from langgame.v1.events_pb2 import ActionsChanged, Event, GameStarted
from langgame.v1.game_pb2 import StartRequest
from langgame.worlds.table import DEFAULT_WORLD, OWN_ACTIONS_WORLD, world_named
from langgame.worlds.world import World


def requested_world(request: StartRequest) -> World:
    return world_named(request.world or (OWN_ACTIONS_WORLD if request.actions else DEFAULT_WORLD))


def opening(request: StartRequest, setup: Setup, token_hash: str) -> list[Event]:
    if len(request.player) > limits.NAME_CHARS:
        raise InputError(f"the player's name is longer than {limits.NAME_CHARS} characters")
    if len(request.tasks) > limits.TASKS:
        raise InputError(f"the game has {len(request.tasks):,} tasks; the limit is {limits.TASKS:,}")
    world = requested_world(request)
    started = GameStarted(
        player=request.player,
        world=world.name,
        learner=setup.learner,
        learner_version=kind_of(setup.learner).version,
        parameters=setup.parameters,
        weights=setup.weights.digest if setup.weights else "",
        seed=request.seed if request.HasField("seed") else new_seed(),
        rules=request.rules,
        token_hash=token_hash,
        simulated=request.simulated,
    )
    if request.tasks and request.rules.free_play:
        raise InputError("free play has no tasks")
    if request.tasks and not world.has_states:
        raise InputError(f"a game of {world.name} has no tasks")
    events = changing(world, change_from(ActionsChanged(added=request.actions))) if request.actions else []
    for number, task in enumerate(request.tasks, 1):
        try:
            if not task.goal:
                raise InputError("it has no goal")
            checked = checked_task(world, task.start, task.goal, level=task.level or 1, number=number)
        except InputError as error:
            raise InputError(f"task {number}: {error}") from None
        started.tasks.append(checked)
    if world.has_states:
        events += starting(scheduled_task(started, 0) or free_task(started, 0))
    return [Event(game_started=started), *events]
