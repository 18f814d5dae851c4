"""The two stores' interfaces. Both raise UnavailableError when out of reach, and ExhaustedError when full."""

import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple
from zlib import crc32

from google.protobuf.message import DecodeError

from langgame.errors import ConflictError, DamagedError
from langgame.log.streams import VERSION
from langgame.runtime.batches import Batches
from langgame.runtime.heavy import carry_out
from langgame.v1.events_pb2 import Event, GameStarted

PAGE = 1_000  # events
PAGE_BYTES = 4 * 2**20  # a page of the feed, or of `pages`, ends with the append or event that reaches this
_APPENDS_A_BATCH = 256
_SEAL_BYTES = 4
_LIGHT_EVENTS = 4  # in one append, which is as many as a turn makes
WHOLE_LOG = ""
"""Stands for a stream's name where damage belongs to no one stream."""

DAMAGE_LOGGER = logging.getLogger("langgame.damage")
"""Hears of each damaged stream that was passed over. A command that it has heard from exits with 1."""


class Append(NamedTuple):
    """Serialised events for the end of a stream."""

    stream: str
    after: int  # the number that the stream must end at
    events: list[bytes]
    stamp: bytes = b""
    """What the stream's first event must begin with."""


class Opening(NamedTuple):
    """A stream's first event, and its bytes as they are stored."""

    event: Event
    data: bytes


class Log(ABC):
    """Streams of events, each numbered from 1.

    Damage to one stream costs no other. `damage` describes all that has been met so far, by stream.
    """

    def __init__(self) -> None:
        self._appends = Batches(self._write, most=_APPENDS_A_BATCH)
        self.damage: dict[str, str] = {}

    async def append(self, events: Sequence[Event], *, first: Event | None = None) -> None:
        """Durably add consecutive events of one stream, all or none, if the first is the stream's next.

        With `first`, the stream must also still begin with that event, and not be a later one of its name.
        After an UnavailableError they may or may not be in the log.
        """
        stream = events[0].stream
        after = events[0].number - 1
        data = await carry_out(
            lambda: [event.SerializeToString() for event in events], heavy=len(events) > _LIGHT_EVENTS
        )
        append = Append(stream, after, data, _stamp(first) if first else b"")
        try:
            made = await self._appends.submit(append)
        except DamagedError:  # the whole batch was rolled back, perhaps for another stream's sake
            (made,) = await self._write([append])
        if not made:
            raise ConflictError(f"{stream} is no longer at event {after}: another writer came first")

    async def read(self, stream: str, after: int = 0) -> list[Event]:
        """The stream's events after a number. Raises DamagedError if one of them can't be read."""
        events, whole = await self._read(stream, after)
        if not whole:
            raise DamagedError(self.damage[stream])
        return events

    async def read_sound(self, stream: str, after: int = 0) -> list[Event]:
        """The stream's events after a number, up to the first that can't be read."""
        events, _ = await self._read(stream, after)
        return events

    async def pages(self, stream: str, after: int = 0) -> AsyncIterator[list[Event]]:
        """The stream's events after a number, a few megabytes at a time. Damaged ones are left out."""
        while page := await self._small_page(stream, after):
            yield self._sound((stream, number, data) for number, data in enumerate(page, after + 1))
            after += len(page)

    async def whole_pages(self, stream: str, after: int = 0) -> AsyncIterator[list[Event]]:
        """As `pages`, but it raises DamagedError at an event that can't be read."""
        while page := await self._small_page(stream, after):
            events = self._sound((stream, number, data) for number, data in enumerate(page, after + 1))
            if len(events) < len(page):
                raise DamagedError(self.damage[stream])
            yield events
            after += len(page)

    async def read_around(self, stream: str, after: int = 0) -> list[Event]:
        """The stream's events after a number, with an event of no fact for each that can't be read.

        It is for streams whose events make sense one by one.
        """
        events: list[Event] = []
        while True:
            found, whole = await self._read(stream, after + len(events))
            events += found
            if whole:
                return events
            events.append(Event(stream=stream, number=after + len(events) + 1))

    async def examine(self) -> None:  # noqa: B027
        """Look for damage that reading wouldn't notice. It goes through the whole store, and appends wait."""

    async def opening(self, stream: str) -> Opening | None:
        """How a stream begins. If that is damaged, it gives a substitute by which it can still be erased."""
        for data in await self._page(stream, 0):
            stand_in = Event(stream=stream, game_started=GameStarted(token_hash=sha256(data).hexdigest()))
            return Opening(self._decoded(stream, 1, data) or stand_in, data)
        return None

    def _amended(
        self, stream: str, number: int, data: bytes, change: Callable[[Event], None]
    ) -> bytes | None:
        """The event's new bytes, if the change makes a difference."""
        event = self._decoded(stream, number, data)
        if event is None:
            return None
        change(event)
        if event == Event.FromString(data):
            return None
        event.version = VERSION
        return event.SerializeToString()

    def note_damage(self, stream: str, description: str) -> None:
        if stream not in self.damage:
            self.damage[stream] = description
            DAMAGE_LOGGER.error("%s", description)

    async def _read(self, stream: str, after: int) -> tuple[list[Event], bool]:
        events: list[Event] = []
        while True:
            page = await self._small_page(stream, after + len(events))
            for number, data in enumerate(page, after + len(events) + 1):
                event = self._decoded(stream, number, data)
                if event is None:
                    return events, False
                events.append(event)
            if len(page) < PAGE and sum(map(len, page)) < PAGE_BYTES:
                return events, True

    def _sound(self, stored: Iterable[tuple[str, int, bytes]]) -> list[Event]:
        """The events that can be read, of some given by stream, number and data."""
        return [event for row in stored if (event := self._decoded(*row)) is not None]

    def _decoded(self, stream: str, number: int, data: bytes) -> Event | None:
        """Damaged bytes often still decode, so the event must also be the one that belongs here."""
        try:
            event = Event.FromString(data)
        except (DecodeError, TypeError):
            event = Event()
        if event.stream == stream and event.number == number and event.WhichOneof("fact"):
            return event
        self.note_damage(stream, f"{stream} is damaged: its event {number} can't be read")
        return None

    async def probe(self) -> None:
        """Raise if the store is out of reach."""
        await self._page("", 0)

    @abstractmethod
    async def _write(self, appends: list[Append]) -> list[bool]:
        """Make each append whose stream ends at `after`, and say which were made."""

    @abstractmethod
    async def _page(self, stream: str, after: int) -> list[bytes]:
        """Up to PAGE events."""

    @abstractmethod
    async def _small_page(self, stream: str, after: int) -> list[bytes]:
        """Up to PAGE events, and no more once they come to PAGE_BYTES."""

    @abstractmethod
    def streams(self, prefix: str) -> AsyncIterator[str]:
        """The names of the streams that start with `prefix`."""

    @abstractmethod
    async def feed(self, cursor: str = "") -> tuple[list[Event], str]:
        """Some of the events after a cursor, each stream's in order, and the cursor after them.

        It doesn't wait. The reader has caught up when the cursor comes back unchanged.
        An event that can't be read is left out, and its stream is then in `damage`.
        """

    @abstractmethod
    async def delete(self, opening: Opening) -> None:
        """Remove a stream in one step, if it still begins so."""

    @abstractmethod
    async def amend(self, stream: str, change: Callable[[Event], None]) -> None:
        """Let `change` edit each of a stream's events, and store the edits in one step."""

    @abstractmethod
    async def forget(self, streams: set[str]) -> None:
        """Remove what else names these deleted streams. Later streams of the same names are left whole."""

    @abstractmethod
    async def scrub(self) -> None:
        """Clear all that was deleted from the store's files, while appends go on."""

    async def close(self) -> None:
        await self._appends.finish()


def _stamp(event: Event) -> bytes:
    """An event's first bytes, up to its time: fields are written in the order of their numbers."""
    time = event.time if event.HasField("time") else None
    return Event(
        version=event.version, stream=event.stream, number=event.number, time=time
    ).SerializeToString()


class StoredCounts(NamedTuple):
    """A game's C and Q, or a snapshot, as opaque bytes, with how far into its stream they reach."""

    identity: str  # the game's fingerprint, a colon, and a hash of what made the counts
    number: int  # the game's last event when they were written
    head: int  # the event number of the last feedback in them
    turns: int  # how many feedbacks are in them
    data: bytes

    @property
    def fingerprint(self) -> str:
        return self.identity.partition(":")[0]

    def sealed(self) -> "StoredCounts":
        """As they are stored, with a checksum before the data. Damaged counts would give wrong lists."""
        checksum = crc32(self.data, crc32(repr(self[:-1]).encode()))
        return self._replace(data=checksum.to_bytes(_SEAL_BYTES, "little") + self.data)

    def unsealed(self) -> "StoredCounts | None":
        """None if they are damaged, or of version 1, which had no checksum."""
        if not isinstance(self.data, bytes):
            return None
        counts = self._replace(data=self.data[_SEAL_BYTES:])
        return counts if counts.sealed() == self else None


def snapshot_names(game: str) -> list[str]:
    """The names of a game's snapshots in the counts store. Its counts are under its id."""
    return [f"snapshot-1/{game}", f"snapshot-2/{game}"]


class Counts(ABC):
    """Derived from the log, so losing them costs only time."""

    @abstractmethod
    async def get(self, game: str) -> StoredCounts | None: ...

    @abstractmethod
    async def put(self, counts: dict[str, StoredCounts]) -> None:
        """Store each game's, unless it is erased, or has those of a later event with the same identity."""

    @abstractmethod
    async def erase(self, game: str, fingerprint: str) -> None:
        """Delete a game's counts, and refuse them from now on. Those of a later game of that id stay."""

    @abstractmethod
    async def scrub(self) -> None:
        """Clear all that was deleted from any file that the counts don't share with the log."""

    @abstractmethod
    async def close(self) -> None: ...
