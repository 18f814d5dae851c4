"""A long game goes on from its stored snapshots, with the lists of a full replay."""

# A fixture is imported.
# ruff: noqa: F401

import asyncio
import os
import pickle
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from functools import cache
from random import Random

import numpy as np
import pytest

from langgame.bench.games import long_game
from langgame.client import Duration, Number, Text, intent
from langgame.embedded import in_memory
from langgame.game import learner as remote
from langgame.game import snapshots
from langgame.learning import own
from langgame.learning.table import LEARNERS
from langgame.log.erasure import erase
from langgame.log.location import COUNTS_FILE, LOG_FILE, open_counts
from langgame.log.store import snapshot_names
from langgame.log.streams import fingerprint_of
from langgame.log.tombstones import Tombstones
from langgame.parser import models
from langgame.parser.pickling import pickled, unpickled
from langgame.protocol import limits
from langgame.rpc import snapshots as headers
from langgame.v1.game_pb2 import Candidate
from tests.damage.harm import spoil_event
from tests.log.test_erasing import ID, STREAM, play, scrubbed
from tests.needs import langgame
from tests.semantic.conftest import tiny
from tests.studies.test_erasure import holders
from tests.system import Redis, System, wait_for

BUILT_IN = list(LEARNERS)
SPACING = 8
TURNS = 30
ACTIONS = {
    "lamp": intent("on", {"device": "lamp"}, labels={"lamp": "lamp"}),
    "music": intent("on", {"device": "music"}, labels={"music": "music"}),
    "heat": intent("heat", {"degrees": Number()}),
    "timer": intent("timer", {"length": Duration()}),
    "note": intent("note", {"item": Text()}),
}
DOOR = {"door": intent("open", {"device": "door"}, labels={"door": "door"})}


@pytest.fixture
def often(monkeypatch):
    """Snapshots from a game's eighth turn on."""
    for module in (snapshots, remote):
        monkeypatch.setattr(module, "FIRST_TURNS", SPACING)
    monkeypatch.setattr(remote, "LEAST_SAVING", 1)
    monkeypatch.setattr(snapshots, "_spacing", lambda _: SPACING)


@pytest.fixture
def learned(monkeypatch):
    """The turns that any parser in this process has learned from."""
    turns = []
    take = models._take
    monkeypatch.setattr(models, "_take", lambda game, turn: turns.append(turn.number) or take(game, turn))
    return turns


@cache
def blocks_turns():
    return long_game(TURNS + 10).turns


def in_blocks(game, numbers):
    """Play those turns, and return their lists."""
    lists = []
    for number in numbers:
        turn = blocks_turns()[number]
        lists.append(list(game.say(turn.utterance, state=turn.state).candidates))
        game.choose(Candidate(outcome=turn.outcome))
    return lists


def at_home(game, numbers):
    """The same with values, rejections, limited turns, completions and a change of actions."""
    lists = []
    for number in numbers:
        random = Random(number)
        amount = random.randrange(2, 30)
        item = random.choice(["milk", "rye bread", "green tea"])
        text, action, values = [
            (f"lamppu {random.choice(['now', 'please'])}", "lamp", None),
            (f"lämpö {amount}", "heat", {"degrees": amount}),
            (f"wake me in {amount} min", "timer", {"length": timedelta(minutes=amount)}),
            (f"buy {item} now", "note", {"item": item}),
            (f"musiikki {item}", "music", None),
            (f"nothing {item}", None, None),
        ][number % 6]
        if number == TURNS - 10:
            game.change_actions(add=DOOR)
        if number == TURNS - 3:
            game.change_actions(remove=list(DOOR))
        lists.append(list(game.rank(text[:4]).candidates))
        offer = game.say(text, **({"allowed": [action, "music"]} if action == "lamp" else {}))
        lists.append([*offer.candidates, offer.none_probability])
        if action:
            game.choose(action, values=values)
        else:
            game.reject()
    return lists


def started(data, learner="align", playing=at_home):
    with in_memory(data) as client:
        if playing is at_home:
            game = client.start(ACTIONS, learner=learner)
        else:
            game = client.start(free_play=True, own_states=True, learner=learner)
        playing(game, range(TURNS))
    return game


def continued(data, game, playing=at_home, *, undos=0):
    with in_memory(data) as client:
        game = client.resume(game.id, game.token)
        for _ in range(undos):
            game.undo()
        return playing(game, range(TURNS, TURNS + 6)), list(game.get(meanings=True).meanings)


def without_snapshots(data):
    copy = shutil.copytree(data, data.with_name("replayed"))
    (copy / COUNTS_FILE).unlink()
    return copy


@pytest.mark.parametrize("playing", [in_blocks, at_home])
@pytest.mark.parametrize("learner", BUILT_IN)
def test_every_learner_gives_the_lists_of_a_full_replay(learner, playing, tmp_path, often, learned, request):
    if LEARNERS[learner].encoded:
        request.getfixturevalue("tiny")
    data = tmp_path / "data"
    game = started(data, learner, playing)
    replayed = without_snapshots(data)
    for undos in (0, SPACING):  # so many cancel the later snapshot
        (replayed / COUNTS_FILE).unlink(missing_ok=True)
        expected = continued(replayed, game, playing, undos=undos)
        learned.clear()
        assert continued(data, game, playing, undos=undos) == expected
        assert len(learned) <= SPACING + 6


def test_a_forgotten_phrase_does_not_come_back_from_a_snapshot(tmp_path, often, learned):
    data = tmp_path / "data"
    game = started(data)
    before = shutil.copy(data / COUNTS_FILE, tmp_path)
    with in_memory(data) as client:
        client.resume(game.id, game.token).forget("lamppu now")
    shutil.copy(before, data)
    assert continued(without_snapshots(data), game) == continued(data, game)
    learned.clear()
    continued(data, game)
    assert len(learned) <= SPACING + 6


def test_a_log_that_is_put_back_from_a_backup_takes_no_snapshot_of_its_lost_turns(tmp_path, often, learned):
    data = tmp_path / "data"
    with in_memory(data) as client:
        game = client.start(ACTIONS)
    backup = shutil.copy(data / LOG_FILE, tmp_path)

    def pick(action, *, turns):
        with in_memory(data) as client:
            resumed = client.resume(game.id, game.token)
            for number in range(turns):
                resumed.say(f"lamppu {number}")
                resumed.choose(action)

    pick("lamp", turns=4 * SPACING + 2)
    shutil.copy(backup, data)
    pick("music", turns=3 * SPACING)  # these take the numbers of the lost events
    expected = continued(without_snapshots(data), game)
    learned.clear()
    assert continued(data, game) == expected
    assert len(learned) <= SPACING + 6


def test_a_store_that_does_not_answer_costs_only_a_replay(tmp_path, often, monkeypatch):
    async def never(*_):
        await asyncio.Event().wait()

    data = tmp_path / "data"
    game = started(data)
    expected = continued(without_snapshots(data), game)
    monkeypatch.setattr(snapshots, "_READ_SECONDS", 0.01)
    monkeypatch.setattr(snapshots.SnapshotStore, "_get", never)
    assert continued(data, game) == expected


def flip_a_byte(data, monkeypatch):
    with closing(sqlite3.connect(data / COUNTS_FILE)) as counts, counts:
        for name, stored in counts.execute("SELECT game, data FROM counts").fetchall():
            damaged = bytearray(stored)
            damaged[len(stored) // 2] ^= 1
            counts.execute("UPDATE counts SET data = ? WHERE game = ?", (damaged, name))


def overwrite_the_file(data, monkeypatch):
    (data / COUNTS_FILE).write_bytes(b"no database" * 1000)


def raise_the_format(data, monkeypatch):
    monkeypatch.setattr(headers, "VERSION", headers.VERSION + 1)


def change_the_code(data, monkeypatch):
    read = headers.Path.read_bytes
    edited = lambda path: read(path) + b"#" * (path.name == "loglinear.py")  # noqa: E731
    monkeypatch.setattr(headers.Path, "read_bytes", edited)


@pytest.mark.parametrize("harm", [flip_a_byte, overwrite_the_file, raise_the_format, change_the_code])
def test_a_snapshot_that_does_not_fit_is_ignored_and_replaced(harm, tmp_path, often, learned, monkeypatch):
    data = tmp_path / "data"
    game = started(data)
    expected = continued(without_snapshots(data), game)
    harm(data, monkeypatch)
    learned.clear()
    assert continued(data, game) == expected
    assert len(learned) == TURNS + 6
    learned.clear()
    continued(data, game)
    assert len(learned) <= SPACING + 6


def test_a_short_game_stores_nothing(tmp_path):
    started(tmp_path)
    assert not (tmp_path / COUNTS_FILE).exists()


def test_a_learner_past_the_limit_stores_nothing_and_plays_on(tmp_path, often, monkeypatch):
    monkeypatch.setattr(limits, "SNAPSHOT_BYTES", 1_000)
    started(tmp_path)
    assert not (tmp_path / COUNTS_FILE).exists()


def test_a_researchers_own_learner_stores_nothing(tmp_path, often, monkeypatch):
    class Indifferent:
        def score(self, utterance, actions, state):
            return [0] * len(actions)

        def learn(self, utterance, actions, state, meant):
            pass

    for name in ("indifferent", "indifferent+prag"):  # so that they are taken out again
        monkeypatch.setitem(LEARNERS, name, None)
        monkeypatch.setitem(own.OWN, name, None)
    own.register("indifferent", Indifferent)
    started(tmp_path, "indifferent+prag")
    assert not (tmp_path / COUNTS_FILE).exists()


@pytest.mark.parametrize("named", [os.getcwd, np.ndarray, np.load, models.Models, unpickled, getattr])
def test_loading_refuses_all_that_is_not_listed(named):
    with pytest.raises(pickle.UnpicklingError, match="isn't listed"):
        unpickled(pickle.dumps(named), [], None)


def test_arrays_keep_their_type_and_layout():
    arrays = [np.arange(6.0).reshape(2, 3).T, np.arange(6, dtype=np.int32)[::2], np.zeros((0, 2), np.bool_)]
    for array, loaded in zip(arrays, unpickled(pickled(arrays, [], None), [], None), strict=True):
        np.testing.assert_array_equal(loaded, array, strict=True)
        assert (loaded.flags.fnc, loaded.flags.writeable) == (array.flags.fnc, True)


@pytest.mark.parametrize("is_damaged", [False, True])
async def test_a_write_that_races_with_an_erasure_leaves_nothing(log, place, tmp_path, is_damaged):
    first, *_, last = await play(log, "zanzibar")
    store = snapshots.SnapshotStore(place)
    stored = snapshots.Snapshots(store, log, ID, f"{fingerprint_of(first)}:1")

    async def write(epoch):
        stored.save(snapshots.Snapshot(4, 1, b"zanzibar" * 5_000, b"counts"), epoch=epoch, last=last)
        return await stored.latest(epoch, bool)

    assert await write(epoch=0)
    assert await write(epoch=3)
    if is_damaged:  # the game's fingerprint can then no longer be worked out
        spoil_event(place, STREAM, 1)
    await erase(log, Tombstones(), ID)
    causes, *_ = await asyncio.gather(scrubbed(log, place, tmp_path), write(3), write(3))
    assert (causes, await write(epoch=3)) == ([], None)
    await store.close()
    assert holders(tmp_path, "zanzibar", ID) == []


def test_served_snapshots_outlive_a_kill_and_are_erased_while_the_services_are_down(place, tmp_path):
    async def stored():
        async with open_counts(place) as counts:
            return [record for name in snapshot_names(game.id) if (record := await counts.get(name))]

    phrases = {f"zanzibar {number}": ["lamp", "music"][number % 2] for number in range(600)}
    system = System(tmp_path, redis=place if isinstance(place, str) else None)
    with system, system.client() as client:
        game = client.start(ACTIONS)
        game.teach(phrases)
        expected = game.rank("zanzibar 7 now").candidates
        (first,) = wait_for(lambda: asyncio.run(stored()), what="a snapshot")
        assert b"zanzibar" in first.data
        for name in ("parser", "pragmatics", "game"):
            system.service(name).kill()
        assert game.rank("zanzibar 7 now").candidates == expected
        at_home(game, range(2))
        assert asyncio.run(stored()) == [first]  # a full replay would have written another
        game.forget("zanzibar 7")
        game.rank("zanzibar")
        wait_for(lambda: asyncio.run(stored()) != [first], what="a snapshot without the phrase")
    langgame("erase", game.id, *system.store)
    assert asyncio.run(stored()) == []
    assert holders(tmp_path, "zanzibar") == []
