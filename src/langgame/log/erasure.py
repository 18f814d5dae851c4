"""Erasing a game: the one exception to appending."""

from pathlib import Path

from langgame.errors import ConflictError, NotFoundError
from langgame.log.store import Counts, Log
from langgame.log.streams import ERASURES, GAME, STUDY, keyed_id, stamped
from langgame.v1.events_pb2 import ErasureRequested, Event, GameErased
from langgame.v1.study_events_pb2 import ParticipantErased, StudyEvent


async def erase(log: Log, counts: Counts, game: str) -> None:
    """The request is logged first, so that an erasure that is cut short can be finished."""
    events = await log.read(GAME + game)
    if game not in await unfinished(log):
        if not events:
            raise NotFoundError(f"there is no game {game[:80]!r}")
        await _note(log, ERASURES, Event(erasure_requested=ErasureRequested(game_id=game)))
    if events and (study := events[0].game_started.study) and await log.read(STUDY + study):
        fact = StudyEvent(participant_erased=ParticipantErased(game_id=game))
        await _note(log, STUDY + study, Event(study=fact))
    await counts.delete(game)
    await log.delete(GAME + game)
    await _note(log, ERASURES, Event(game_erased=GameErased(game_id=game)))


async def find(log: Log, who: str, study: str | None = None) -> dict[str, str]:
    """The games with that key, or that id or player in any letter case, each with its study."""
    wanted, keyed = who.strip().casefold(), keyed_id(who)
    games = dict.fromkeys(await unfinished(log) & {wanted}, "")
    async for stream in log.streams(GAME):
        for first in (await log.read(stream))[:1]:
            game, started = stream.removeprefix(GAME), first.game_started
            named = game == keyed or (wanted and wanted in (game.casefold(), started.player.casefold()))
            if named and study in (None, started.study):
                games[game] = started.study
    if not games:
        where = "" if study is None else f" in the study {study[:80]!r}"
        raise NotFoundError(f"no game{where} has the player, key or id {who[:80]!r}")
    return games


def drop_snapshots(data: Path) -> None:
    """The players' category counts. Their service rebuilds them by itself, but it may be down."""
    for path in (data / "categories").glob("*players.npz*"):
        if path.name == "players.npz" or path.name.startswith(".players.npz."):
            path.unlink(missing_ok=True)


async def unfinished(log: Log) -> set[str]:
    games = set()
    for event in await log.read(ERASURES):
        if event.HasField("erasure_requested"):
            games.add(event.erasure_requested.game_id)
        else:
            games.discard(event.game_erased.game_id)
    return games


async def _note(log: Log, stream: str, event: Event) -> None:
    last = 0
    while True:
        last += len(await log.read(stream, last))
        try:
            return await log.append(stamped(stream, last, [event]))
        except ConflictError:
            continue
