"""The job that follows an erasure: it clears the game from the rest of the log, the counts and the files.

Every step can be repeated, and by several processes at once.
"""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from langgame.errors import ConflictError, DamagedError, LanggameError
from langgame.log.backup import PLAYERS_MODEL
from langgame.log.erasure import assignments, delete_stream, record
from langgame.log.location import Location, open_counts
from langgame.log.store import Counts, Log, snapshot_names
from langgame.log.stored_actions import drop_unheld
from langgame.log.streams import ERASURES, GAME, STUDY, fingerprint_of, stamped
from langgame.log.tombstones import Erasure, Tombstones
from langgame.v1.category_events_pb2 import CategoryEvent, GamesForgotten
from langgame.v1.events_pb2 import Event, FilesScrubbed, GameErased, ScrubbingFailed

_GAME_STREAM = re.compile(GAME + r"\S+")


async def scrub(log: Log, tombstones: Tombstones, location: Location, data: Path | None) -> None:
    """Try once to finish every pending erasure. Afterwards each is done, or has its cause."""
    await tombstones.refresh(log)
    if not tombstones.pending:
        return
    try:
        erasures = tombstones.being_removed()
        await _remove(log, tombstones, erasures)
        await log.probe()  # or a data folder that has been moved would be made again
        async with open_counts(location) as counts:
            for erasure in erasures:
                await _erase_counts(log, counts, erasure)
                await _note_removal(log, tombstones, erasure)
            through = tombstones.number
            await log.amend(ERASURES, partial(_blank_erasure, tombstones))
            await counts.scrub()
        await log.scrub()
        if data:
            _drop_checkpoints(data)
        scrubbed = Event(files_scrubbed=FilesScrubbed(through=through))
        await record(log, tombstones, scrubbed, unless=lambda: not tombstones.pending)
    except (LanggameError, OSError) as error:
        await _note_failure(log, tombstones, _GAME_STREAM.sub("a game", str(error)))


async def _remove(log: Log, tombstones: Tombstones, erasures: list[Erasure]) -> None:
    """Delete the games, and take their ids out of all that refers to them, since an id follows from a key."""
    if not erasures:
        return
    for erasure in erasures:
        await delete_stream(log, tombstones, erasure)
    await tombstones.refresh(log)  # whoever deleted a game first has logged its fingerprint
    await drop_unheld(log, tombstones)
    streams = {GAME + erasure.game for erasure in erasures if erasure.game}
    async for study in log.streams(STUDY):
        _, ended = assignments(await log.read_sound(study))
        if ended:
            await log.amend(study, partial(_blank_participant, ended, set(ended.values())))
    with suppress(DamagedError):  # what can be read of that stream is amended all the same
        await _fence_categories(log, erasures[-1].number)
    await log.amend(PLAYERS_MODEL, partial(_drop_references, streams))
    await log.forget(streams)


async def _erase_counts(log: Log, counts: Counts, erasure: Erasure) -> None:
    """Erase the counts and snapshots under the game's id, except those of a later game.

    If the game's first event was damaged, they bear another fingerprint than the erasure does.
    """
    for name in (erasure.game, *snapshot_names(erasure.game)):
        await counts.erase(name, erasure.fingerprint)
        if left := await counts.get(name):
            later = await log.opening(GAME + erasure.game)
            if not (later and fingerprint_of(later.event) == left.fingerprint):
                await counts.erase(name, left.fingerprint)


async def _fence_categories(log: Log, heeded: int) -> None:
    """Move the model's stream on, so that a batch which was read before the erasure can't join it."""
    last = 0
    while last := last + len(await log.read(PLAYERS_MODEL, last)):
        fact = CategoryEvent(games_forgotten=GamesForgotten(erasures=heeded))
        with suppress(ConflictError):
            await log.append(stamped(PLAYERS_MODEL, last, [Event(category=fact)]))
            return


def _blank_participant(ended: dict[int, int], assigned: set[int], event: Event) -> None:
    if event.number in ended:
        event.study.participant_erased.game_id = ""
        event.study.participant_erased.assignment = ended[event.number]
    elif event.number in assigned:
        event.study.participant_assigned.game_id = ""
    elif event.number + 1 in assigned and event.study.HasField("consent_given"):
        event.study.consent_given.game_id = ""
    elif event.study.participant_excluded.reason and event.study.participant_excluded.assignment in assigned:
        event.study.participant_excluded.reason = ""


def _drop_references(streams: set[str], event: Event) -> None:
    """References to a later game of the same id go too. The model then reads that game again."""
    references = event.category.utterances_read.utterances
    for index in reversed(range(len(references))):
        if references[index].stream in streams:
            del references[index]
    if event.category.games_forgotten.streams:
        event.category.games_forgotten.ClearField("streams")


def _blank_erasure(tombstones: Tombstones, event: Event) -> None:
    if event.game_erased.game_id:
        event.game_erased.game_id = ""
    elif (erasure := tombstones.erasures.get(event.number)) and erasure.removed:
        event.erasure_requested.game_id = ""


def _drop_checkpoints(data: Path) -> None:
    """The players' category counts. Their service rebuilds them by itself, but it may be down."""
    for path in (data / "categories").glob("*players.npz*"):
        if path.name == "players.npz" or path.name.startswith(".players.npz."):
            path.unlink(missing_ok=True)


async def _note_removal(log: Log, tombstones: Tombstones, erasure: Erasure) -> None:
    erased = GameErased(request=erasure.number, fingerprint=erasure.fingerprint)
    if not erasure.fingerprint:
        erased.id_hash = erasure.hash_of(erasure.game)
    await record(log, tombstones, Event(game_erased=erased), unless=lambda: erasure.removed > 0)


async def _note_failure(log: Log, tombstones: Tombstones, cause: str) -> None:
    """Log the cause when it changes. If even that fails, only this process knows it."""

    def known() -> bool:
        return all(erasure.cause == cause for erasure in tombstones.pending.values())

    try:
        await record(log, tombstones, Event(scrubbing_failed=ScrubbingFailed(cause=cause)), unless=known)
    except LanggameError:
        for erasure in tombstones.pending.values():
            erasure.cause = cause
