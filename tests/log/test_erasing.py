"""Erasing a game and scrubbing the files, on both back ends."""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
import redis

from langgame.errors import ConflictError, ExistsError, NotFoundError
from langgame.log import backup
from langgame.log.erasure import erase, record
from langgame.log.exported import write_events
from langgame.log.location import open_counts, open_log
from langgame.log.scrubbing import scrub
from langgame.log.store import StoredCounts
from langgame.log.streams import ERASURES, GAME, VERSION, fingerprint_of, keyed_id, stamped
from langgame.log.tombstones import Tombstones, read_tombstones
from langgame.rpc.tokens import new_token
from langgame.sources.restoring import restore_log
from langgame.v1.events_pb2 import ErasureRequested, Event, GameErased, GameStarted, UtteranceReceived
from tests.log.test_stores import fed, said
from tests.needs import ROOT
from tests.studies.test_erasure import holders
from tests.system import Redis, wait_for

ID = keyed_id("user 42")
STREAM = GAME + ID
READABLE = ("--rdbcompression", "no")


async def play(log, word, game=ID, turns=3):
    """Log a new game, and return its events."""
    opening = Event(game_started=GameStarted(world="blocks", token_hash=new_token()))
    await log.append(stamped(GAME + game, 0, [opening]))
    events = [
        Event(utterance_received=UtteranceReceived(utterance=word, state="[[1]]")) for _ in range(turns)
    ]
    await log.append(stamped(GAME + game, 1, events))
    return await log.read(GAME + game)


async def scrubbed(log, place, folder):
    """Try to scrub, as a process that has just started, and return the causes of what is still pending."""
    await scrub(log, Tombstones(), place, folder)
    return [erasure.cause for erasure in (await read_tombstones(log)).pending.values()]


def counted(events):
    return StoredCounts(f"{fingerprint_of(events[0])}:1", len(events), 1, 1, b"counts")


def saved(path, events):
    with path.open("wb") as file:
        write_events(file, events)
    return path


def is_settled(replica):
    writing = replica["aof_rewrite_in_progress"] or replica["aof_rewrite_scheduled"]
    return replica["master_link_status"] == "up" and not writing


async def test_neither_the_words_nor_the_id_are_in_any_file(log, counts, place, tmp_path):
    events = await play(log, "zanzibar", turns=600)
    kept = await play(log, "timbuktu", "kept", turns=3_000)
    await counts.put({ID: counted(events), "kept": counted(kept)})
    await erase(log, Tombstones(), ID)
    assert await scrubbed(log, place, tmp_path) == []
    await counts.put({ID: counted(events)})  # as a learner that hasn't heard yet does
    assert holders(tmp_path, "zanzibar", ID) == []
    assert (await counts.get(ID), await counts.get("kept")) == (None, counted(kept))
    assert [event for event in (await fed(log))[0] if event.stream != ERASURES] == kept
    assert [name async for name in log.streams(GAME)] == ["game/kept"]
    with pytest.raises(NotFoundError):
        await erase(log, Tombstones(), ID)


async def test_a_later_game_under_the_key_outlives_the_job_a_repeat_and_a_stale_writer(
    log, counts, place, tmp_path
):
    old = await play(log, "zanzibar")
    await erase(log, Tombstones(), ID)
    later = await play(log, "timbuktu")
    await counts.put({ID: counted(later)})
    with pytest.raises(ConflictError):
        await log.append(said(STREAM, len(old), "zanzibar"), first=old[0])
    await erase(log, Tombstones(), ID, fingerprint=fingerprint_of(old[0]))
    assert await scrubbed(log, place, tmp_path) == []
    assert [event for event in (await fed(log))[0] if event.stream == STREAM] == later
    assert await counts.get(ID) == counted(later)
    await log.append(said(STREAM, len(later), "more"), first=later[0])


async def test_a_request_alone_hides_a_game_and_no_reader_misses_what_follows(log, place, tmp_path):
    events = await play(log, "zanzibar")
    request = Event(erasure_requested=ErasureRequested(game_id=ID, fingerprint=fingerprint_of(events[0])))
    await record(log, Tombstones(), request, unless=lambda: False)
    await log.append(said(STREAM, len(events), "zanzibar"))
    _, cursor = await fed(log)
    assert [stream[0].stream async for stream in backup.export(log)] == [ERASURES]
    assert await scrubbed(log, place, tmp_path) == []
    assert (await fed(log, cursor))[0] == await log.read(ERASURES, 1)
    assert holders(tmp_path, "zanzibar", ID) == []


async def test_appends_and_erasures_go_on_while_two_processes_scrub(log, place, tmp_path):
    await play(log, "timbuktu " * 50, "kept", turns=5_000)
    for game in ("first", "second"):
        await play(log, f"zq{game}", game)
    await erase(log, Tombstones(), "first")
    last = 5_001
    async with open_log(place) as other:
        jobs = asyncio.gather(scrubbed(log, place, tmp_path), scrubbed(other, place, tmp_path))
        while not jobs.done() or last < 5_010:
            await log.append(said("game/kept", last, "more"))
            last += 1
            if last == 5_005:
                await erase(log, Tombstones(), "second")
        await jobs
    assert await scrubbed(log, place, tmp_path) == []
    assert holders(tmp_path, "zqfirst", "zqsecond") == []
    assert [event.number for event in (await fed(log))[0] if event.stream == "game/kept"] == [
        *range(1, last + 1)
    ]


async def test_restore_refuses_an_erased_game_even_once_its_id_is_gone(log, place, tmp_path):
    path = saved(tmp_path / "backup.jsonl", await play(log, "zanzibar"))
    await erase(log, Tombstones(), ID)
    assert await scrubbed(log, place, tmp_path) == []
    with pytest.raises(ExistsError, match="was erased from this store"):
        await restore_log(path, place, lambda: None)


@pytest.mark.parametrize("got_as_far_as", ["the request", "the deletion", "the end"])
@pytest.mark.parametrize("returns", [False, True])
async def test_an_erasure_of_version_1_takes_only_its_own_game(log, place, tmp_path, got_as_far_as, returns):
    old = await play(log, "zanzibar")
    await log.append(stamped(ERASURES, 0, [Event(erasure_requested=ErasureRequested(game_id=ID))]))
    later = []
    if got_as_far_as != "the request":
        await log.delete(await log.opening(STREAM))
        if got_as_far_as == "the end":
            await log.append(stamped(ERASURES, 1, [Event(game_erased=GameErased(game_id=ID))]))
        later = await play(log, "timbuktu") if returns else []
    assert await scrubbed(log, place, tmp_path) == []
    assert await log.read(STREAM) == later
    assert holders(tmp_path, "zanzibar", *([] if later else [ID])) == []
    with pytest.raises(ExistsError):
        await restore_log(saved(tmp_path / "backup.jsonl", old), place, lambda: None)


async def test_a_study_of_version_1_loses_its_erased_participants_id(log, place, tmp_path):
    await restore_log(ROOT / "tests" / "samples" / "study-v1.jsonl", place, lambda: None)
    assert await scrubbed(log, place, tmp_path) == []
    assert holders(tmp_path, "8165fcc09eb49eac76927ac0") == []
    assert (await log.read("study/two-learners"))[-1].study.participant_erased.assignment == 5


async def test_a_data_folder_of_version_1_is_scrubbed_and_then_states_the_new_version(tmp_path):
    data = shutil.copytree(ROOT / "tests" / "samples" / "data-v1", tmp_path / "data")
    async with open_log(data) as log:
        before = [stream async for stream in backup.export(log, prefix=GAME)]
        await play(log, "zanzibar")
        await erase(log, Tombstones(), ID)
        assert await scrubbed(log, data, data) == []
        assert [stream async for stream in backup.export(log, prefix=GAME)] == before
    with closing(sqlite3.connect(data / "log.sqlite")) as db:
        assert db.execute("SELECT * FROM pragma_user_version, pragma_integrity_check").fetchall() == [
            (VERSION, "ok")
        ]


async def test_scrubbing_waits_for_room_and_does_not_fill_the_disk(tmp_path, monkeypatch):
    async with open_log(tmp_path) as log:
        await play(log, "zanzibar")
        await erase(log, Tombstones(), ID)
        with monkeypatch.context() as patch:
            patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
            assert await scrubbed(log, tmp_path, tmp_path) == ["scrubbing needs 17 MB of free disk"]
        assert await scrubbed(log, tmp_path, tmp_path) == []


async def test_an_old_snapshot_and_a_plain_replica_are_scrubbed_or_else_it_is_pending(tmp_path):
    settings = (*READABLE, "--repl-diskless-sync-delay", "0")
    with Redis(tmp_path / "primary", *settings) as primary, redis.Redis("127.0.0.1", primary.port) as client:
        async with open_log(primary.url) as log:
            await play(log, "zanzibar")
        client.save()
        primary.stop()
        primary.start()
        replica = Redis(tmp_path / "replica", *settings, "--replicaof", "127.0.0.1", str(primary.port))
        with replica:
            wait_for(lambda: holders(replica.folder, "zanzibar"), what="the replica's copy")
            with redis.Redis("127.0.0.1", replica.port) as copy:  # or the kill would leave a draft
                wait_for(lambda: is_settled(copy.info()), what="the replica's files")
        wait_for(lambda: not client.info()["connected_slaves"], what="the replica to go")
        async with open_log(primary.url) as log:
            await erase(log, Tombstones(), ID)
            (cause,) = await scrubbed(log, primary.url, tmp_path)
            assert "has lost its replica" in cause
            with replica:
                wait_for(lambda: client.info().get("slave0", {}).get("state") == "online", what="the replica")
                assert await scrubbed(log, primary.url, tmp_path) == []
                assert holders(tmp_path, "zanzibar", ID) == []


async def test_a_user_who_may_not_rewrite_the_files_is_told_so(tmp_path):
    with Redis(tmp_path, *READABLE) as server, redis.Redis("127.0.0.1", server.port) as client:
        client.execute_command("ACL SETUSER default -bgrewriteaof")
        async with open_log(server.url) as log, open_counts(server.url):
            await play(log, "zanzibar")
            await erase(log, Tombstones(), ID)
            (cause,) = await scrubbed(log, server.url, tmp_path)
            assert "refuses BGREWRITEAOF" in cause
            client.execute_command("ACL SETUSER default +bgrewriteaof")
            assert await scrubbed(log, server.url, tmp_path) == []


async def test_damage_to_the_game_or_to_the_categories_stream_stops_no_erasure(tmp_path):
    async with open_log(tmp_path) as log:
        await play(log, "zanzibar")
        await log.append(said(backup.PLAYERS_MODEL, 0, "anything"))
        for name in ("log.sqlite", "categories.sqlite"):
            with closing(sqlite3.connect(tmp_path / name, isolation_level=None)) as db:
                db.execute("UPDATE events SET data = x'ff' WHERE number = 1")
        await erase(log, Tombstones(), ID)
        assert await scrubbed(log, tmp_path, tmp_path) == []
    assert holders(tmp_path, "zanzibar", ID) == []
