"""Loading an exported log into a store."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from langgame.errors import ExistsError, InputError
from langgame.log.exported import read_streams
from langgame.log.place import Place, open_log
from langgame.log.store import PAGE, Log
from langgame.log.streams import ERASURES, GAME, WEIGHTS
from langgame.log.weights import weights_from
from langgame.sources.logged import checked_history
from langgame.v1.events_pb2 import Event


async def restore_log(path: Path, place: Place, advance: Callable[[], None]) -> tuple[int, int]:
    """Check the whole file, then load it. Returns how many streams were added, and how many were there."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    async with open_log(place) as log:
        erased = {GAME + event.game_erased.game_id: event for event in await log.read(ERASURES)}
        new, held = set(), 0
        for stream in read_streams(path):
            first = stream.events[0]
            if first.stream.startswith(GAME):
                checked_history(stream, str(path))
            elif first.stream.startswith(WEIGHTS):
                weights_from(first)
            try:
                if await _is_new(log, stream.events, erased.get(first.stream)):
                    new.add(first.stream)
                else:
                    held += 1
            except ExistsError as error:
                raise ExistsError(f"{path}:{stream.lines[0]}: {error}; nothing was restored") from None

        appends, waiting = [], 0
        for events, _ in read_streams(path):
            if events[0].stream in new:
                appends.append(asyncio.ensure_future(log.append(events)))
                waiting += len(events)
            if waiting > 10 * PAGE:
                await asyncio.gather(*appends)
                appends, waiting = [], 0
            advance()
        await asyncio.gather(*appends)
    return len(new), held


async def _is_new(log: Log, events: list[Event], erasure: Event | None) -> bool:
    name = events[0].stream
    held = await log.read(name)
    if erasure and not held and events[0].time.ToNanoseconds() < erasure.time.ToNanoseconds():
        raise ExistsError(f"{name} was erased from this store")
    if held and held != events and not name.startswith(WEIGHTS):  # weights are equal by their name
        differing = next((a.number for a, b in zip(held, events, strict=False) if a != b), 0)
        lengths = f"it has {len(held)} events there and {len(events)} here"
        raise ExistsError(
            f"{name} is in the store, but {f'event {differing} differs' if differing else lengths}"
        )
    return not held
