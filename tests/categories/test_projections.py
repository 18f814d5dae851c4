"""The service's models as projections of the log, on SQLite, Redis and Redis Cluster."""

import asyncio
import shutil
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import pytest
import redis

from langgame.categories import models
from langgame.categories.service import players
from langgame.categories.service.catalogue import Catalogue
from langgame.categories.text import Text
from langgame.errors import NotFoundError, UnavailableError
from langgame.log import erasure
from langgame.log.location import open_log
from langgame.log.scrubbing import scrub
from langgame.log.streams import GAME, stamped
from langgame.log.tombstones import Tombstones
from langgame.v1.category_events_pb2 import ModelCreated
from langgame.v1.events_pb2 import Event, GameStarted, UtteranceReceived
from tests.categories.texts import toy_lines, whole_state
from tests.system import Redis, free_port, wait_for

LINES = toy_lines(120)
SECRET = "zanzibarite"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Three nodes, and a client of each."""
    with ExitStack() as stack:
        clients = []
        for start, end in pairwise([0, 5_000, 10_000, 16_384]):
            bus = free_port()
            node = Redis(
                tmp_path_factory.mktemp("node"), "--cluster-enabled", "yes", "--cluster-port", str(bus)
            )
            clients.append(stack.enter_context(redis.Redis("127.0.0.1", stack.enter_context(node).port)))
            clients[-1].execute_command("CLUSTER ADDSLOTSRANGE", start, end - 1)
            clients[0].execute_command("CLUSTER MEET", "127.0.0.1", node.port, bus)
        wait_for(lambda: all(c.execute_command("CLUSTER INFO")["cluster_state"] == "ok" for c in clients))
        yield node.url, clients


@pytest.fixture(params=["sqlite", "redis", "cluster"])
def place(request, tmp_path):
    if request.param == "sqlite":
        yield tmp_path / "data"
    elif request.param == "redis":
        with Redis(tmp_path / "redis") as server:
            yield server.url
    else:
        url, clients = request.getfixturevalue("cluster")
        for client in clients:
            client.flushall()
        yield url


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "checkpoints"


async def say(log, game, utterance):
    last = len(await log.read(GAME + game))
    events = [Event(utterance_received=UtteranceReceived(utterance=utterance))]
    await log.append(stamped(GAME + game, last, [Event(game_started=GameStarted())] * (not last) + events))


async def chatter(log, lines):
    for number, line in enumerate(lines):
        await say(log, f"game-{number % 7}", line)


async def erase(log, place, game):
    tombstones = Tombstones()
    await erasure.erase(log, tombstones, game)
    await scrub(log, tombstones, place, Path("no data folder"))
    assert not tombstones.pending


async def state(catalogue, name="players"):
    projection = catalogue.get(name)
    return await projection.ask(lambda: whole_state(projection.model))


def offline(lines, kind=players.SETTINGS.kind, categories=players.SETTINGS.categories):
    model = models.create(kind, categories)
    model.learn(Text.of(map(str.split, lines)))
    return whole_state(model)


def files_with(word, folder):
    return [path for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


@pytest.mark.parametrize("checkpoint", ["kept", "deleted", "damaged"])
async def test_a_restart_ends_with_the_model_of_an_undisturbed_run(log, folder, checkpoint):
    first = Catalogue(log, folder)
    await first.get("own").create(ModelCreated(kind="fine"))
    for part in (LINES[:30], LINES[30:60]):
        await first.checkpoint(now=True)
        await chatter(log, part)
        await first.players.follow()
        await first.get("own").learn([line.split() for line in part], None)
    await chatter(log, LINES[60:])
    assert len(list(folder.iterdir())) == 2
    if checkpoint == "deleted":
        shutil.rmtree(folder)
    for path in folder.glob("*") if checkpoint == "damaged" else []:
        path.write_bytes(path.read_bytes()[:-200])
    second = Catalogue(log, folder)
    assert await state(second) == offline(LINES)
    assert await state(second, "own") == offline(LINES[:60], "fine", None)


async def test_learning_waits_for_a_question_or_a_batch(log, folder, monkeypatch):
    monkeypatch.setattr(players, "BATCH", 60)
    unasked, asked = Catalogue(log, folder), Catalogue(log, folder)
    await chatter(log, LINES[:30])
    await unasked.players.follow()
    assert unasked.players.model.sentences == 0
    assert await state(asked) == offline(LINES[:30])
    await chatter(log, LINES[30:60])
    await unasked.players.follow()
    assert whole_state(unasked.players.model) == offline(LINES[:60])


async def test_a_checkpoint_saves_learning_again(log, folder, monkeypatch):
    await chatter(log, LINES)
    await Catalogue(log, folder).checkpoint(now=True)
    expected = offline(LINES)
    monkeypatch.delattr(models.Model, "learn")
    assert await state(Catalogue(log, folder)) == expected


async def test_a_checkpoint_of_another_log_is_dropped(log, folder):
    async with open_log(None) as other:
        await say(other, "game-0", "something else")
        await Catalogue(other, folder).checkpoint(now=True)
    await chatter(log, LINES)
    await Catalogue(log, folder / "elsewhere").players.follow()
    assert await state(Catalogue(log, folder)) == offline(LINES)


async def test_a_backlog_is_read_in_batches_with_each_utterance_once(log, folder, monkeypatch):
    monkeypatch.setattr(players, "BATCH", 500)
    said = [Event(utterance_received=UtteranceReceived(utterance=f"w{n}")) for n in range(2_500)]
    await asyncio.gather(*(log.append(stamped(f"{GAME}{n}", 0, [event])) for n, event in enumerate(said)))
    learned = await state(Catalogue(log, folder))
    assert (learned["sentences"], len(learned["words"])) == (2_500, 2_500)
    assert sum(e.category.HasField("utterances_read") for e in await log.read("categories/players")) > 1
    assert await state(Catalogue(log, folder)) == learned


async def test_neither_the_models_stream_nor_its_checkpoint_holds_a_players_word(log, folder):
    await say(log, "private", f"the {SECRET} sees a dog")
    catalogue = Catalogue(log, folder)
    await catalogue.checkpoint(now=True)
    assert SECRET in (await state(catalogue))["words"]
    assert SECRET not in str(await log.read("categories/players"))
    assert (folder / "players.npz").exists()
    assert files_with(SECRET, folder) == []


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize("utterance", [f"the {SECRET} sees a dog", "dog dog the"])
async def test_an_erased_game_is_as_if_never_heard(log, place, folder, tmp_path, restarted, utterance):
    await chatter(log, LINES[:50])
    await say(log, "private", utterance)
    await chatter(log, LINES[50:])
    catalogue = Catalogue(log, folder)
    await catalogue.checkpoint(now=True)
    await erase(log, place, "private")
    assert files_with(SECRET, tmp_path) == []
    assert await state(Catalogue(log, folder) if restarted else catalogue) == offline(LINES)
    assert not (folder / "players.npz").exists()
    assert await state(Catalogue(log, folder)) == offline(LINES)


@pytest.mark.parametrize("heard", [False, True])
async def test_a_new_game_with_an_erased_ones_id_is_learned(log, place, folder, heard):
    catalogue = Catalogue(log, folder)
    await say(log, "other", "a cup")
    await catalogue.players.follow()
    await say(log, "again", SECRET)
    if heard:
        await catalogue.checkpoint(now=True)
    await erase(log, place, "again")
    await say(log, "again", "the dog")
    assert await state(catalogue) == offline(["a cup", "the dog"])
    assert await state(Catalogue(log, folder)) == offline(["a cup", "the dog"])


async def test_games_restored_after_the_models_stream_are_learned_when_they_come(log, folder):
    async with open_log(None) as old:
        await chatter(old, LINES)
        await Catalogue(old, folder / "old").players.follow()
        streams = [await old.read(name) async for name in old.streams("")]
    catalogue = Catalogue(log, folder)
    assert streams[0][0].stream == "categories/players"
    for events in streams:
        await log.append(events)
        await catalogue.checkpoint(now=True)
    assert await state(catalogue) == offline(LINES)


async def taught(catalogue, lines):
    await catalogue.own("mine").create(ModelCreated(kind="delta-h"))
    await catalogue.own("mine").learn([line.split() for line in lines], None)
    await catalogue.checkpoint(now=True)


async def test_a_deleted_models_text_leaves_every_file_and_its_name_is_free(log, folder, tmp_path):
    catalogue = Catalogue(log, folder)
    other_process = Catalogue(log, folder)
    await taught(catalogue, [*LINES, f"a {SECRET}"])
    await state(other_process, "mine")
    assert files_with(SECRET, tmp_path)
    await catalogue.own("mine").delete()
    await catalogue.checkpoint(now=True)
    assert files_with(SECRET, tmp_path) == []
    assert SECRET not in str(await log.read("categories/mine"))
    assert await catalogue.names() == ["players"]
    with pytest.raises(NotFoundError):
        await other_process.own("mine").learn([["late"]], None)
    await taught(catalogue, LINES[:9])
    assert await catalogue.names() == ["mine", "players"]
    for reader in (catalogue, other_process, Catalogue(log, folder / "empty")):
        assert await state(reader, "mine") == offline(LINES[:9], "delta-h", None)


async def test_a_deletion_that_was_cut_short_is_finished_by_repeating_it(log, folder, tmp_path, monkeypatch):
    async def unavailable(*_):
        raise UnavailableError("the store is down")

    await taught(Catalogue(log, folder), [SECRET])
    with monkeypatch.context() as patch:
        patch.setattr(log, "amend", unavailable)
        with pytest.raises(UnavailableError):
            await Catalogue(log, folder).own("mine").delete()
    await Catalogue(log, folder).own("mine").delete()
    assert files_with(SECRET, tmp_path) == []
