"""A long game's snapshots in the counts store, from which its learner goes on after a restart or an undo.

Both halves are saved at one head, in one record. A game has two records and writes them in turn, so an undo
that cancels the later one finds the earlier.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import NamedTuple

from langgame.errors import LanggameError
from langgame.log.location import Location, open_counts
from langgame.log.store import Counts, Log, StoredCounts, snapshot_names
from langgame.log.streams import GAME
from langgame.protocol import limits
from langgame.v1.events_pb2 import Event

FIRST_TURNS = 512  # a shorter game replays in a moment, and stores nothing
LEAST_SAVING = 64  # turns; it isn't worth loading a snapshot to replay fewer

_LEAST_SPACING = 128  # turns
_BYTES_A_TURN = 25_000  # larger snapshots are further apart, which keeps their cost per turn flat
_LENGTH_BYTES = 4
_READ_SECONDS = 3.0  # that a turn waits for a record, before the game is replayed without it


class Snapshot(NamedTuple):
    """Both halves of a learner in one state. Only the half that made a part can read it."""

    head: int
    turns: int  # how many feedbacks are in it
    literal: bytes
    ranker: bytes

    @property
    def nbytes(self) -> int:
        return len(self.literal) + len(self.ranker)


class SnapshotStore:
    """Opens the counts store when a game first needs it. A failure costs only time, so it is just logged."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._counts: Counts | None = None
        self._opening = asyncio.Lock()
        self._opened = AsyncExitStack()
        self._writes: dict[str, asyncio.Task[None]] = {}  # those under way, by the record's name

    async def get(self, name: str) -> StoredCounts | None:
        try:
            return await asyncio.wait_for(self._get(name), _READ_SECONDS)
        except TimeoutError:
            logging.getLogger(__name__).warning("a snapshot can't be read: the store is slow")
        except (LanggameError, OSError) as error:
            logging.getLogger(__name__).warning("a snapshot can't be read: %s", error)
        return None

    def put_soon(self, name: str, record: StoredCounts) -> None:
        """Write in the background, unless the store is so slow that the last write hasn't ended."""
        if name not in self._writes:
            self._writes[name] = asyncio.create_task(self._put(name, record))

    async def close(self) -> None:
        await asyncio.gather(*self._writes.values())
        await self._opened.aclose()

    async def _get(self, name: str) -> StoredCounts | None:
        if name in self._writes:
            await asyncio.wait([self._writes[name]])
        return await (await self._open()).get(name)

    async def _put(self, name: str, record: StoredCounts) -> None:
        try:
            await (await self._open()).put({name: record})
        except (LanggameError, OSError) as error:
            logging.getLogger(__name__).warning("a snapshot can't be written: %s", error)
        finally:
            del self._writes[name]

    async def _open(self) -> Counts:
        async with self._opening:
            if self._counts is None:
                self._counts = await self._opened.enter_async_context(open_counts(self._location))
            return self._counts


class Snapshots:
    """One game's snapshots, and when the next is due."""

    def __init__(self, store: SnapshotStore, log: Log, game: str, identity: str) -> None:
        self._store = store
        self._log = log
        self._stream = GAME + game
        self._identity = identity
        self._names = snapshot_names(game)  # the one to write next comes first
        self.due = FIRST_TURNS  # the number of turns from which the next is to be taken

    async def latest(self, epoch: int, stands: Callable[[int], object]) -> Snapshot | None:
        """The epoch's latest snapshot whose head still `stands`. The next write leaves it in place."""
        records = {
            name: record
            for name in self._names
            if (record := await self._store.get(name))
            and stands(record.head)
            and await self._is_of_this_log(record, epoch)
        }
        if not records:
            self.due = FIRST_TURNS
            return None
        name = max(records, key=lambda name: records[name].head)
        snapshot = _snapshot_in(records[name])
        self._keep(name, snapshot)
        return snapshot

    def save(self, snapshot: Snapshot, *, epoch: int, last: Event) -> None:
        """`last` is the game's last event."""
        name = self._names[0]
        data = len(snapshot.ranker).to_bytes(_LENGTH_BYTES, "little") + snapshot.ranker + snapshot.literal
        record = StoredCounts(
            self._identity_at(last, epoch), last.number, snapshot.head, snapshot.turns, data
        )
        self._store.put_soon(name, record)
        self._keep(name, snapshot)

    def postpone(self, turns: int) -> None:
        """Note that no snapshot could be taken at so many turns. Trying may cost as much as the largest."""
        self.due = turns + _spacing(limits.SNAPSHOT_BYTES)

    def _identity_at(self, last: Event, epoch: int) -> str:
        """A log that is put back from a backup gives the numbers of its lost events to others, later on."""
        return f"{self._identity}+{epoch}@{last.time.ToNanoseconds()}"

    async def _is_of_this_log(self, record: StoredCounts, epoch: int) -> bool:
        async for events in self._log.whole_pages(self._stream, record.number - 1):
            return record.identity == self._identity_at(events[0], epoch)
        return False

    def _keep(self, name: str, snapshot: Snapshot) -> None:
        self._names.remove(name)
        self._names.append(name)
        self.due = snapshot.turns + _spacing(snapshot.nbytes)


def _spacing(nbytes: int) -> int:
    """The turns from a snapshot of that size to the next."""
    return max(_LEAST_SPACING, nbytes // _BYTES_A_TURN)


def _snapshot_in(record: StoredCounts) -> Snapshot:
    end = _LENGTH_BYTES + int.from_bytes(record.data[:_LENGTH_BYTES], "little")
    return Snapshot(record.head, record.turns, record.data[end:], record.data[_LENGTH_BYTES:end])
