"""Looking into a data folder."""

import asyncio

from langgame.experiments.verify import Verdict, verify_game
from langgame.log import backup
from langgame.log.exported import read_streams, write_events
from langgame.log.location import open_log
from langgame.sources.logged import logged_parts
from langgame.sources.parts import games_in
from langgame.sources.restoring import restore_log


def events_in(folder):
    """Every event in the store, with those that an export leaves out."""

    async def read():
        async with open_log(folder, create=False) as log:
            streams = [stream async for stream in log.streams("")]
            return [event for stream in streams for event in await log.read(stream)]

    return asyncio.run(read())


def exported(folder, path, **options):
    async def write():
        async with open_log(folder, create=False) as log:
            with path.open("wb") as file:
                async for events in backup.export(log, **options):
                    write_events(file, events)

    asyncio.run(write())
    return path


def verified(folder, *, restored_to, **options):
    """Export a folder and restore it, and count the lists of the export that come out the same."""
    path = exported(folder, restored_to.with_suffix(".jsonl"), **options)
    asyncio.run(restore_log(path, restored_to, lambda: None))
    verdict = Verdict()
    for record, events in games_in(logged_parts(read_streams(path), str(path)), print):
        verify_game(record, events, verdict)
    assert not verdict.faults, verdict.first_fault
    return verdict.same


def files_hold(folder, text):
    return any(text.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())
