"""Erasing a game: the one exception to appending."""

from langgame.errors import ConflictError, NotFoundError
from langgame.log.store import Counts, Log
from langgame.log.streams import ERASURES, GAME, stamped
from langgame.v1.events_pb2 import ErasureRequested, Event, GameErased


async def erase(log: Log, counts: Counts, game: str) -> None:
    """The request is logged first, so that an erasure that is cut short can be finished."""
    if game not in await unfinished(log):
        if not await log.read(GAME + game):
            raise NotFoundError(f"there is no game {game[:80]!r}")
        await _note(log, Event(erasure_requested=ErasureRequested(game_id=game)))
    await counts.delete(game)
    await log.delete(GAME + game)
    await _note(log, Event(game_erased=GameErased(game_id=game)))


async def unfinished(log: Log) -> set[str]:
    games = set()
    for event in await log.read(ERASURES):
        if event.HasField("erasure_requested"):
            games.add(event.erasure_requested.game_id)
        else:
            games.discard(event.game_erased.game_id)
    return games


async def _note(log: Log, event: Event) -> None:
    while True:
        try:
            return await log.append(stamped(ERASURES, len(await log.read(ERASURES)), [event]))
        except ConflictError:
            continue
