"""A set of actions is stored and held once, and goes with the last user who had it."""

import asyncio
import json
import math

import pytest

from langgame.embedded import in_memory
from langgame.errors import InputError
from langgame.log.erasure import erase
from langgame.log.location import open_log
from langgame.log.scrubbing import scrub
from langgame.log.stored_actions import Holds, drop_unheld
from langgame.log.tombstones import Tombstones
from langgame.protocol.tree import Tree
from langgame.runtime.recent import Recent
from langgame.sources.restoring import restore_log
from langgame.v1.events_pb2 import ActionsChanged, ErasureRequested, Event
from langgame.worlds.changes import Action
from langgame.worlds.custom import Custom
from tests.applications.stores import events_in, exported, files_hold, verified
from tests.system import Redis


def actions(word, count=200):
    return [f"{word} {number}" for number in range(count)]


def log_bytes(folder):
    return sum(event.ByteSize() for event in events_in(folder))


def erase_game(folder, game):
    async def run():
        async with open_log(folder) as log:
            tombstones = Tombstones()
            erasure = await erase(log, tombstones, game)
            await scrub(log, tombstones, folder, folder)
            assert erasure.done, erasure.cause

    asyncio.run(run())


@pytest.mark.parametrize("way", ["application", "key"])
def test_a_further_user_costs_under_two_kilobytes_of_log(tmp_path, way):
    with in_memory(tmp_path) as client:
        home = client.application("home", actions("lamp"))
        opener = home.open if way == "application" else lambda key: client.start(actions("lamp"), key=key)
        opener("first")
        before = log_bytes(tmp_path)
        game = opener("second")
        assert log_bytes(tmp_path) - before < 2_000
        assert game.say("lamp 7").candidates[0].action == "lamp 7"


def test_alternating_between_two_sets_stores_nothing_more_of_them(tmp_path):
    with in_memory(tmp_path / "data") as client:

        def alternate():
            for word in ("lamp", "fan"):
                game = client.start(actions(word), key="a")
                game.say(f"{word} 3")
                game.choose(f"{word} 3")

        alternate()
        alternate()
        before = log_bytes(tmp_path / "data")
        alternate()
        assert log_bytes(tmp_path / "data") - before < 2_000
    assert verified(tmp_path / "data", restored_to=tmp_path / "copy") == 6


def test_alternating_between_two_sets_holds_nothing_more_of_them():
    sets = [[Action(Tree(name), name, name) for name in actions(word)] for word in ("lamp", "fan")]
    worlds = [Custom()]
    for turn in range(6):
        worlds.append(worlds[-1].changed(worlds[-1].replacement(sets[turn % 2])))
    assert worlds[6].actions is worlds[4].actions
    assert worlds[6].nbytes - worlds[4].nbytes < 1_000


def test_a_part_that_items_share_is_weighed_once():
    held = Recent(10, math.inf)
    for key in "ab":
        held.put(key, key)
        held.weigh(key, 1_010, {"set": 1_000})
    assert held.nbytes == 1_020
    held.drop("a")
    assert held.nbytes == 1_010
    held.drop("b")
    assert held.nbytes == 0


@pytest.mark.parametrize("restored", [False, True])
def test_a_set_goes_with_the_last_user_who_had_it(tmp_path, restored):
    folder = tmp_path / "data"
    with in_memory(folder) as client:
        first, second = (client.start(actions("Zaphod"), key=key).id for key in "ab")
    if restored:
        verified(folder, restored_to=tmp_path / "copy")
        folder = tmp_path / "copy"
    erase_game(folder, first)
    with in_memory(folder) as client:
        assert client.start(key="b").say("Zaphod 7").candidates[0].action == "Zaphod 7"
    erase_game(folder, second)
    assert not files_hold(folder, "Zaphod")


def test_a_users_further_actions_and_key_go_with_them_and_can_come_back(tmp_path):
    with in_memory(tmp_path) as client:
        home = client.application("home", actions("lamp"))
        for _ in range(2):
            home.open("Arthur", actions("Zaphod")).say("x")
            assert files_hold(tmp_path, "Zaphod")
            assert home.erase("Arthur").done
            assert not files_hold(tmp_path, "Zaphod")
            assert not files_hold(tmp_path, "Arthur")


@pytest.mark.parametrize("options", [{"anonymous": True}, {"prefix": "game/"}])
def test_every_export_of_games_has_their_actions(tmp_path, options):
    with in_memory(tmp_path / "data") as client:
        client.application("home", actions("lamp")).open("Arthur", actions("fan")).say("fan 3")
    verified(tmp_path / "data", restored_to=tmp_path / "copy", **options)
    streams = {event.stream.partition("/")[0] for event in events_in(tmp_path / "copy")}
    assert streams >= {"game", "application", "actions"}
    assert files_hold(tmp_path / "copy", "Arthur") == ("anonymous" not in options)


def test_a_restore_counts_every_stream_of_the_export(tmp_path):
    with in_memory(tmp_path / "data") as client:
        client.start(actions("lamp"))
    path = exported(tmp_path / "data", tmp_path / "log.jsonl")
    streams = len({json.loads(line)["stream"] for line in path.read_text().splitlines()})
    counts = [asyncio.run(restore_log(path, tmp_path / "copy", lambda: None)) for _ in range(2)]
    assert counts == [(streams, 0), (0, streams)]


def test_a_file_without_a_games_actions_is_refused_with_the_place(tmp_path):
    with in_memory(tmp_path / "data") as client:
        client.start(actions("lamp"))
    path = exported(tmp_path / "data", tmp_path / "log.jsonl")
    path.write_text(
        "".join(line for line in path.read_text().splitlines(True) if "actions_stored" not in line)
    )
    with pytest.raises(InputError, match=r"log.jsonl:3: the game's actions are in actions/"):
        asyncio.run(restore_log(path, tmp_path / "copy", lambda: None))


@pytest.fixture(params=["sqlite", "redis"])
def location(request, tmp_path):
    if request.param == "sqlite":
        yield tmp_path
    else:
        with Redis(tmp_path) as redis:
            yield redis.url


def erased(*fingerprints):
    requests = [ErasureRequested(fingerprint=fingerprint) for fingerprint in fingerprints]
    return Tombstones(Event(number=at, erasure_requested=one) for at, one in enumerate(requests, 1))


def test_a_hold_that_races_with_a_drop_always_keeps_the_change(location):
    change = ActionsChanged(removed=["x"])

    async def race():
        async with open_log(location) as log:
            replicas = Holds(log), Holds(log)
            await replicas[0].add("ab", change, "0")
            for holder in range(1, 12):
                adding = asyncio.create_task(replicas[holder % 2].add("ab", change, str(holder)))
                dropping = asyncio.create_task(drop_unheld(log, erased(*map(str, range(holder)))))
                if holder % 3 == 0:
                    await dropping
                await asyncio.gather(adding, dropping)
                events = await log.read("actions/ab")
                assert events[0].actions_stored.change == change
                assert events[-1].actions_held.fingerprint == str(holder)
            await drop_unheld(log, erased(*map(str, range(12))))
            assert not await log.read("actions/ab")

    asyncio.run(race())


def test_a_start_that_failed_long_ago_does_not_keep_a_set(monkeypatch):
    async def drop():
        async with open_log(None) as log:
            for holder in ("erased", "never started"):
                await Holds(log).add("ab", ActionsChanged(removed=["x"]), holder)
            await drop_unheld(log, erased("erased"))
            assert await log.read("actions/ab")
            monkeypatch.setattr("langgame.log.stored_actions._STARTING_SECONDS", -10)
            await drop_unheld(log, erased("erased"))
            assert not await log.read("actions/ab")

    asyncio.run(drop())


def test_an_export_says_when_a_games_actions_are_lost(tmp_path, caplog):
    async def lose():
        async with open_log(tmp_path) as log:
            (stream,) = [stream async for stream in log.streams("actions/")]
            await log.delete(await log.opening(stream))

    with in_memory(tmp_path) as client:
        client.start(actions("lamp"))
    asyncio.run(lose())
    exported(tmp_path, tmp_path / "log.jsonl")
    assert "which is missing or damaged" in caplog.text
