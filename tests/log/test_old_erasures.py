"""Erasures that 0.1.0 asked for or finished, and what they mean for other games and for backups."""

import asyncio

import pytest

from langgame.embedded import in_memory
from langgame.errors import ExistsError, InputError, NotFoundError
from langgame.log import backup
from langgame.log.erasure import delete_stream, erase
from langgame.log.location import open_log
from langgame.log.streams import ERASURES, GAME, fingerprint_of, stamped
from langgame.log.tombstones import Tombstones, read_tombstones
from langgame.sources.exporting import export_log
from langgame.sources.restoring import restore_log
from langgame.v1.events_pb2 import ErasureRequested, Event, GameErased, GameStarted
from tests.log.test_erasing import ID, STREAM, play, saved, scrubbed
from tests.log.test_stores import said
from tests.needs import ROOT
from tests.system import System


def old_erasure(*, finished):
    events = [Event(erasure_requested=ErasureRequested(game_id=ID))]
    return stamped(ERASURES, 0, events + [Event(game_erased=GameErased(game_id=ID))] * finished)


def elsewhere(game, *, timed=True):
    """A game of another store. An imported one has no time."""
    return stamped(GAME + game, 0, [Event(game_started=GameStarted(world="blocks"))], timed=timed)


async def restore(folder, events, place):
    return await restore_log(saved(folder / "restored.jsonl", events), place, lambda: None)


async def games(log):
    return [stream async for stream in backup.export(log, prefix=GAME)]


async def test_a_finished_erasure_takes_no_game_of_a_store_that_it_is_merged_into(log, place, tmp_path):
    kept = await play(log, "timbuktu")
    await restore(tmp_path, old_erasure(finished=True), place)
    assert await games(log) == [kept]
    assert await scrubbed(log, place, tmp_path) == []
    assert await games(log) == [kept]


async def test_a_file_with_a_finished_erasure_and_a_game_of_its_id_is_restored_whole(log, place, tmp_path):
    kept = elsewhere(ID)
    await restore(tmp_path, kept + old_erasure(finished=True), place)
    assert await games(log) == [kept]


async def test_restore_refuses_erasures_that_would_take_a_stored_game(log, place, tmp_path):
    kept = await play(log, "timbuktu")
    async with open_log(None) as other:
        await other.append(kept)
        await erase(other, Tombstones(), ID)
        by_fingerprint = await other.read(ERASURES)
    for erasures in (old_erasure(finished=False), by_fingerprint):
        with pytest.raises(ExistsError, match="would erase"):
            await restore(tmp_path, erasures, place)
    assert await games(log) == [kept]


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("job_has_run", [True, False])
async def test_restore_refuses_the_erased_game_and_no_other(log, place, tmp_path, timed, job_has_run):
    erased = elsewhere(ID, timed=timed)
    other = elsewhere("other", timed=timed)
    await log.append(old_erasure(finished=True))
    if job_has_run:
        assert await scrubbed(log, place, tmp_path) == []
    with pytest.raises(ExistsError, match="erased a game of that id"):
        await restore(tmp_path, erased, place)
    assert await restore(tmp_path, other + elsewhere(ID), place) == (2, 0)


async def test_export_replaces_a_backup_of_the_erased_game_but_not_of_a_lost_one(log, place, tmp_path):
    erased = saved(tmp_path / "erased.jsonl", elsewhere(ID))
    lost = saved(tmp_path / "lost.jsonl", elsewhere("other"))
    await log.append(old_erasure(finished=True))
    assert await scrubbed(log, place, tmp_path) == []
    await export_log(place, erased, lambda: None)
    assert ID not in erased.read_text()
    with pytest.raises(InputError, match="game/other"):
        await export_log(place, lost, lambda: None)


async def test_export_keeps_a_backup_with_more_turns_of_a_namesake_that_is_stored(log, place, tmp_path):
    kept = await play(log, "timbuktu")
    longer = saved(tmp_path / "longer.jsonl", kept + said(STREAM, len(kept), "more"))
    await log.append(old_erasure(finished=True))
    with pytest.raises(InputError, match=STREAM):
        await export_log(place, longer, lambda: None)


async def test_a_game_that_is_still_there_leaves_a_fingerprint_whoever_deletes_it(log, place, tmp_path):
    events = await play(log, "zanzibar")
    await log.append(old_erasure(finished=False))
    tombstones = await read_tombstones(log)
    await delete_stream(log, tombstones, tombstones.erasures[1])
    assert await scrubbed(log, place, tmp_path) == []
    erasure = (await read_tombstones(log)).erasures[1]
    assert (erasure.fingerprint, erasure.id_hash) == (fingerprint_of(events[0]), "")


async def test_a_game_that_a_file_holds_with_its_pending_erasure_leaves_a_fingerprint(log, place, tmp_path):
    events = elsewhere(ID)
    await restore(tmp_path, events + old_erasure(finished=False), place)
    assert await log.read(STREAM) == []
    assert (await read_tombstones(log)).erasures[1].fingerprint == fingerprint_of(events[0])


async def test_an_old_export_is_already_in_its_own_store_after_the_job(log, place, tmp_path):
    sample = ROOT / "tests" / "samples" / "study-v1.jsonl"
    added, _ = await restore_log(sample, place, lambda: None)
    assert await scrubbed(log, place, tmp_path) == []
    assert await restore_log(sample, place, lambda: None) == (0, added)


def test_in_memory_takes_no_turn_for_a_game_whose_erasure_was_cut_short(tmp_path):
    async def ask():
        async with open_log(tmp_path) as log:
            await log.append(old_erasure(finished=False))

    async def exported_after_the_job():
        async with open_log(tmp_path) as log:
            assert await scrubbed(log, tmp_path, tmp_path) == []
            return str(await games(log))

    options = {"key": "user 42", "learner": "full", "world": "blocks"}
    with in_memory(tmp_path) as client:
        game = client.start(**options)
        game.say("zanzibar")
        asyncio.run(ask())
        with pytest.raises(NotFoundError):
            game.say("zanzibar")
        client.start(**options).say("timbuktu")
    exported = asyncio.run(exported_after_the_job())
    assert "timbuktu" in exported
    assert "zanzibar" not in exported


def test_a_server_has_deleted_such_a_game_before_its_first_call(tmp_path):
    system = System(tmp_path)

    async def prepare():
        async with open_log(system.data) as log:
            await play(log, "zanzibar", turns=1)
            await log.append(old_erasure(finished=False))

    asyncio.run(prepare())
    with system, system.client() as client, pytest.raises(NotFoundError):
        client.resume(ID, system.admin_token)
