"""The two stores' interfaces. Both raise UnavailableError when out of reach, and ExhaustedError when full."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

from langgame.batches import Batches
from langgame.errors import ConflictError
from langgame.v1.events_pb2 import Event

PAGE = 1_000


class Append(NamedTuple):
    stream: str
    after: int
    events: list[bytes]


class Log(ABC):
    """Streams of events, each numbered from 1."""

    def __init__(self) -> None:
        self._appends = Batches(self._write, most=256)

    async def append(self, events: Sequence[Event]) -> None:
        """Durably add consecutive events of one stream, all or none, if the first is the stream's next.

        After an UnavailableError they may or may not be in the log.
        """
        stream, after = events[0].stream, events[0].number - 1
        data = [event.SerializeToString() for event in events]
        if not await self._appends.submit(Append(stream, after, data)):
            raise ConflictError(f"{stream} is no longer at event {after}: another writer came first")

    async def read(self, stream: str, after: int = 0) -> list[Event]:
        events: list[Event] = []
        while True:
            page = await self._page(stream, after + len(events))
            events += map(Event.FromString, page)
            if len(page) < PAGE:
                return events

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
    def streams(self, prefix: str) -> AsyncIterator[str]:
        """The names of the streams that start with `prefix`."""

    @abstractmethod
    async def feed(self, cursor: str = "") -> tuple[list[Event], str]:
        """Some of the events after a cursor, each stream's in order, and the cursor after them.

        It doesn't wait. The reader has caught up when the cursor comes back unchanged.
        """

    @abstractmethod
    async def delete(self, stream: str) -> None:
        """Remove a stream, and clear what it held from the store's own files."""

    async def close(self) -> None:
        await self._appends.finish()


class Counted(NamedTuple):
    """A game's C and Q, with the place in its stream that they stand for."""

    identity: str  # of the game and its learner's version
    number: int  # the game's last event when they were written
    head: int  # the last feedback in them
    turns: int
    data: bytes


class Counts(ABC):
    """Derived from the log, so losing them costs only time."""

    @abstractmethod
    async def get(self, game: str) -> Counted | None: ...

    @abstractmethod
    async def put(self, counts: dict[str, Counted]) -> None:
        """Store each game's, unless those of a later event with the same identity are there."""

    @abstractmethod
    async def delete(self, game: str) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...
