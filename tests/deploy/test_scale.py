"""Two replicas of each service, on a Redis Cluster of three primaries."""

import asyncio
import random
from contextlib import ExitStack

import pytest

from langgame.client import AsyncClient
from langgame.errors import StateError, UnavailableError
from langgame.learning.learner import Learner, play
from langgame.learning.table import set_up
from langgame.sources.reading import read_records
from tests.deploy.crowd import Crowd
from tests.deploy.faults import broken, wait_until_ready
from tests.deploy.stack import Stack
from tests.games import spoken_turns
from tests.system import wait_for

pytestmark = pytest.mark.timeout(1800)


@pytest.fixture(scope="module")
def stack():
    with Stack("replicas", "cluster") as running:
        yield running


def nodes(stack, role):
    every = [service for service in stack.services() if service.startswith(("redis", "node"))]
    return [node for node in every if stack.redis(node, "role", check=False).startswith(role)]


def crowd_on(stack, players):
    scripts = [player.turns for player in players]
    return Crowd([stack.address, stack.second_address], scripts, size=16, pause=0.2)


def test_play_goes_on_and_nothing_is_lost_while_primaries_and_replicas_are_down(stack, players, tmp_path):
    assert (len(nodes(stack, "master")), len(nodes(stack, "slave"))) == (3, 6)
    with crowd_on(stack, players) as crowd:
        crowd.wait_for_everyone()
        for at, kind in enumerate(["kill", "cut", "pause"]):
            primaries, replicas = nodes(stack, "master"), nodes(stack, "slave")
            with broken(stack, primaries[at], kind):
                wait_for(lambda: any(stack.redis(one, "role").startswith("master") for one in replicas))  # noqa: B023
                crowd.wait_for_everyone()
            wait_for(lambda: "connected" in stack.redis(primaries[at], "role", check=False).split())  # noqa: B023
        for service in ("game", "parser-2", "pragmatics"):
            with broken(stack, service, "kill"):
                crowd.wait_for_everyone()
                wait_for(stack.healthy)
            wait_until_ready(stack, service)
        crowd.audit(stack, tmp_path)


async def test_two_players_racing_on_one_game_through_two_replicas_make_one_history(stack, tmp_path):
    async def race(game, turns):
        nonlocal lost
        for turn in turns:
            await game.say(turn.utterance, state=turn.state, limit=1)
            await asyncio.sleep(chance.choice([0, 0, 0, 0.3]))
            try:
                view = await game.choose(turn.outcome)
                told[view.turns] = turn.utterance, turn.outcome, view.last_rank
            except StateError:  # the other's utterance replaced this one
                lost += 1
            await asyncio.sleep(chance.uniform(0, 0.1))

    told, lost, chance = {}, 0, random.Random(0)
    async with (
        AsyncClient(stack.address, timeout=120) as one,
        AsyncClient(stack.second_address, timeout=120) as two,
    ):
        game = await one.start(learner="full+prag", own_states=True, free_play=True)
        twin = await two.resume(game.id, game.token)
        await asyncio.gather(race(game, spoken_turns(60, 1)), race(twin, spoken_turns(60, 2)))
    assert lost > 0 and len(told) == 120 - lost > 0
    (record,) = [r for r in read_records([stack.export(tmp_path / "log.jsonl")], print) if r.game == game.id]
    offline = play(Learner(set_up("full+prag")), record.turns)
    assert [(turn.utterance, turn.outcome, rank) for turn, *_, rank in offline] == [
        told[at] for at in sorted(told)
    ]


def test_a_turn_that_no_replica_has_is_not_acknowledged(stack):
    with stack.client() as client:
        game, client.timeout = client.start(), 6
        with ExitStack() as faults:
            for node in nodes(stack, "slave"):
                faults.enter_context(broken(stack, node, "pause"))
            with pytest.raises(UnavailableError):  # nor is its retry, which finds it on the primary
                game.say("only the primary has this")
        client.timeout = 120
        assert game.say("again").total


def test_the_cluster_outlasts_its_containers(stack):
    with stack.client() as client:
        game = client.start()
        game.say("before")
        stack.command("down")
        stack.compose.start()
        assert game.choose(1).turns == 1
