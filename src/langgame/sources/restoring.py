"""Loading an exported log into a store."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from langgame.errors import ExistsError, InputError
from langgame.history.actions import change_message
from langgame.history.shelf import Shelf
from langgame.history.weights import weights_from
from langgame.log.backup import PLAYERS_MODEL
from langgame.log.erasure import identify
from langgame.log.exported import read_streams
from langgame.log.location import Location, open_log
from langgame.log.store import PAGE, Log
from langgame.log.stored_actions import Holds, stored_in
from langgame.log.streams import ACTIONS, ERASURES, GAME, STUDY, WEIGHTS, fingerprint_of
from langgame.log.tombstones import Tombstones, read_tombstones
from langgame.sources.logged import checked_history, shelve
from langgame.v1.events_pb2 import Event


async def restore_log(path: Path, location: Location, advance: Callable[[], None]) -> tuple[int, int]:
    """Check the whole file, then load it. Returns how many streams were added, and how many were there."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    async with open_log(location) as log:
        erased = await read_tombstones(log)
        erased_in_file = Tombstones()
        shelf = Shelf()
        new = set()
        absent_sets = set()
        held = 0
        for stream in read_streams(path):
            first = stream.events[0]
            shelve(stream, str(path), shelf)
            if first.stream.startswith(ACTIONS):  # it is stored with the first game that holds it
                if await log.opening(first.stream):
                    held += 1
                else:
                    absent_sets.add(first.stream)
                continue
            if first.stream.startswith(GAME):
                checked_history(stream, str(path), shelf)
            elif first.stream.startswith(WEIGHTS):
                weights_from(first)
            elif first.stream == ERASURES:
                erased_in_file = Tombstones(stream.events)
            try:
                if await _is_new(log, stream.events, erased):
                    new.add(first.stream)
                    if first.stream == ERASURES:
                        await _check_spares_stored_games(log, erased_in_file)
                else:
                    held += 1
            except ExistsError as error:
                raise ExistsError(f"{path}:{stream.lines[0]}: {error}; nothing was restored") from None

        holds = Holds(log)
        messages = {digest: change_message(change) for digest, change in shelf.stored.items()}
        used_sets = set()
        left_out = []
        appends = []
        waiting = 0
        for events, _ in read_streams(path):
            if erased_in_file.covers(events[0]):  # it was erased while the export ran
                new.discard(events[0].stream)
                left_out.append(events[0])
            if events[0].stream in new:
                for digest in stored_in(events):
                    await holds.add(digest, messages[digest], fingerprint_of(events[0]))
                    used_sets.add(ACTIONS + digest)
                appends.append(asyncio.ensure_future(log.append(events)))
                waiting += len(events)
            if waiting > 10 * PAGE:
                await asyncio.gather(*appends)
                appends = []
                waiting = 0
            advance()
        await asyncio.gather(*appends)
        await _identify_erased(log, left_out)
    return len(new) + len(absent_sets & used_sets), held


async def _identify_erased(log: Log, firsts: list[Event]) -> None:
    """Give version 1's requests the fingerprints of their games, which only the file holds."""
    tombstones = await read_tombstones(log)
    for erasure in tombstones.being_removed():
        for first in filter(erasure.covers, firsts):
            await identify(log, tombstones, erasure, first)


async def _is_new(log: Log, events: list[Event], erased: Tombstones) -> bool:
    name = events[0].stream
    held = await log.read(name)
    if erased.covers(events[0]):
        raise ExistsError(f"{name} was erased from this store")
    if not held and name.startswith(GAME) and erased.may_cover(events[0]):
        raise ExistsError(
            f"{name} began before langgame 0.1.0 erased a game of that id from this store; "
            "if it is another game, restore it into a new store"
        )
    if erased.erasures and _is_held_amended(events, held):
        return False
    for event, stored in zip(events, held, strict=False):
        event.version = stored.version  # a game that is imported again differs in nothing else
    if held and held != events and not name.startswith(WEIGHTS):  # weights are equal by their name
        differing = next((a.number for a, b in zip(held, events, strict=False) if a != b), 0)
        lengths = f"it has {len(held)} events there and {len(events)} here"
        raise ExistsError(
            f"{name} is in the store, but {f'event {differing} differs' if differing else lengths}"
        )
    return not held


def _is_held_amended(events: list[Event], held: list[Event]) -> bool:
    """Whether the store has these events, but for the ids that scrubbing takes out of such a stream."""
    name = events[0].stream
    if not (name in (ERASURES, PLAYERS_MODEL) or name.startswith(STUDY)) or len(held) < len(events):
        return False
    return all(
        event.HasField("time") and event.time == stored.time
        for event, stored in zip(events, held, strict=False)
    )


async def _check_spares_stored_games(log: Log, erased_in_file: Tombstones) -> None:
    """Refuse erasures that would hide or delete a game of the store, since restoring only adds."""
    async for name in log.streams(GAME):
        opening = await log.opening(name)
        if opening and erased_in_file.covers(opening.event):
            raise ExistsError(
                f"the file's erasures would erase {name}, which the store holds; use a new store"
            )
