"""The model of what players say.

Its stream and its checkpoint hold references to their utterances, and never a word of them. So erasing a game
leaves none of its words behind, even while this service is down. The model is that of a window over
those utterances, so no amount of play fills it.

Learning loads numba, which doubles the service's memory. So it begins only once the model is asked for, or
a batch of utterances is waiting. A model is the same however its utterances were divided.
"""

import asyncio
import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from langgame.categories.corpora import plain
from langgame.categories.models.model import State
from langgame.categories.service.projection import Projection
from langgame.categories.service.window import Window
from langgame.categories.text import Text
from langgame.errors import ConflictError, InputError
from langgame.log.store import PAGE_BYTES, Log
from langgame.log.streams import GAME, first_block_id, stamped
from langgame.log.tombstones import Tombstones
from langgame.v1.category_events_pb2 import (
    CategoryEvent,
    ModelCreated,
    UtteranceReference,
    UtterancesRead,
)
from langgame.v1.events_pb2 import Event

T = TypeVar("T")

PLAYERS = "players"
SETTINGS = ModelCreated(kind="coarse", categories=20)
BATCH = 10_000  # utterances in one event, about
_SHORT_PAGE = 32  # a page of the feed with fewer events, and small ones, is its end for now
_CHECKPOINT_BYTES = 64 * 2**20  # no window's checkpoint is this large

Reference = tuple[str, int]  # a game's stream, and an event's number


class _Said(NamedTuple):
    """What is kept of an utterance's event while it waits to be heard."""

    time: int  # in nanoseconds since 1970
    text: str

    @staticmethod
    def of(event: Event) -> "_Said":
        return _Said(event.time.ToNanoseconds(), event.utterance_received.utterance)


class Players(Projection):
    def __init__(self, log: Log, folder: Path) -> None:
        super().__init__(log, PLAYERS, folder)
        self._tombstones = Tombstones()
        self._erasures = 0  # the last event that erased a game, or said that the references to one are gone
        self._hidden: set[str] = set()  # the streams whose references have yet to go
        self._wanted = False  # whether anyone has asked for the model, or to save it
        self._heard = 0  # utterances, by this process

    def _reset(self) -> None:
        super()._reset()
        self.settings = SETTINGS
        self._window = Window(self._split)
        self._model_start: int | None = None  # how many utterances had left the window when it was begun
        self._learned = 0  # how many of the window's utterances the model has
        # The number and time of each game's last utterance that was read, unless it is behind the horizon.
        self._read: dict[str, tuple[int, int]] = {}
        self._awaited: dict[str, int] = {}  # a game's first utterance that a restore has yet to bring
        self._cursor = ""
        # A cursor means nothing in another store, so it is kept with an event that must follow it.
        self._bookmark = "", "", 0

    @property
    def _is_learning(self) -> bool:
        return self._wanted or self._heard >= BATCH

    async def ask(self, question: Callable[[], T]) -> T:
        self._wanted = True
        return await super().ask(question)

    async def follow(self) -> None:
        """Take in what has been said since the last call."""

        async def nothing() -> None:
            pass

        await self.exclusively(nothing)

    async def checkpoint(self, *, now: bool = False) -> None:
        """A checkpoint names games, so one that an erasure overtook is deleted at once."""
        self._wanted |= now
        if self._is_learning:
            await super().checkpoint(now=now)
        async with self._lock:
            await self._heed_erasures()

    def _check_exists(self) -> None:
        """It always does, though its stream starts only with the first utterance."""

    async def _catch_up(self) -> None:
        waiting = True
        while waiting:
            await self._heed_erasures()
            await super()._catch_up()
            with suppress(ConflictError):  # an erasure or another replica came first, so read again
                waiting = await self._read_feed()
        if self._is_learning:
            await asyncio.to_thread(self._learn_window)

    async def _heed_erasures(self) -> bool:
        """Begin again if an erasure has changed what the model's stream means, and say whether one has."""
        known = self._tombstones.number
        await self._tombstones.refresh(self._log)
        if self._tombstones.number == known:
            return False
        erasures = self._tombstones.erasures.values()
        latest = max((erasure.removed or erasure.number for erasure in erasures), default=0)
        if latest == self._erasures:
            return False
        self._erasures = latest
        self._hidden = {GAME + erasure.game for erasure in self._tombstones.being_removed()}
        if self._opened:
            self._path.unlink(missing_ok=True)
            self._reset()
        return True

    async def _read_feed(self) -> bool:
        """Log and hear one batch, and say whether more is waiting."""
        cursor = self._cursor
        bookmark = self._bookmark
        said: dict[Reference, _Said] = {}
        while len(said) < BATCH:
            before = cursor
            events, cursor = await self._log.feed(before)
            if events:
                bookmark = before, events[0].stream, events[0].number
            for event in events:
                if event.HasField("utterance_received") and event.stream not in self._hidden:
                    if self._is_new(event):
                        said[event.stream, event.number] = _Said.of(event)
                    elif event.number == self._awaited.get(event.stream):
                        await self._rebuild()
                        return True
            if cursor == before or _is_short(events):
                break
        if fresh := await self._without_repeats(said):
            await self._take(fresh)
        self._cursor = cursor
        self._bookmark = bookmark
        return len(said) >= BATCH

    async def _without_repeats(self, said: dict[Reference, _Said]) -> dict[Reference, _Said]:
        """A study's continuing block begins with the turns of the block before, which were heard there."""
        unread = {stream for stream, _ in said if stream not in self._read}
        starts = {stream: await self._start_of_play(stream) for stream in unread}
        return {
            (stream, number): one for (stream, number), one in said.items() if number > starts.get(stream, 0)
        }

    async def _start_of_play(self, stream: str) -> int:
        """The number of the event that starts a later block's first task, or 0 for any other game."""
        game = stream.removeprefix(GAME)
        if first_block_id(game) == game:
            return 0
        number = 0
        async for page in self._log.pages(stream, 0):
            for event in page:
                if event.number == 1 and event.game_started.seat.position <= 1:
                    return 0
                if event.HasField("task_started"):
                    return event.number
                number = event.number
        return number  # a restore has yet to bring the rest

    def _is_new(self, event: Event) -> bool:
        """An utterance is new if it hasn't been read, and is later than all that have left the window."""
        last, _ = self._read.get(event.stream, (0, 0))
        return event.number > last and event.time.ToNanoseconds() > self._window.horizon

    async def _take(self, said: dict[Reference, _Said]) -> None:
        references = [UtteranceReference(stream=stream, number=number) for stream, number in _as_spoken(said)]
        if not self._number:
            await self._append(CategoryEvent(model_created=SETTINGS))
        # Any later erasure moves the stream on, so that this append either fails or is amended.
        if await self._heed_erasures():
            raise ConflictError("a game was erased while its utterances were read")
        event = Event(category=CategoryEvent(utterances_read=UtterancesRead(utterances=references)))
        await self._log.append(stamped(self._stream, self._number, [event]))
        await asyncio.to_thread(self._hear, event, _references(event), said)

    async def _rebuild(self) -> None:
        self._path.unlink(missing_ok=True)
        self._reset()
        await self._read_stream()

    async def _read_stream(self) -> None:
        """A page at a time, since the stream grows with all that is ever said."""
        async for page in self._log.pages(self._stream, self._number):
            await self._apply(page)
        # Pages leave damaged events out. Any at the end must still be counted, for the stream to go on.
        await self._apply(await self._log.read_around(self._stream, self._number))

    async def _apply(self, events: Sequence[Event], sentences: list[list[str]] | None = None) -> None:
        for event in events:
            references = [
                (stream, number) for stream, number in _references(event) if stream not in self._hidden
            ]
            await asyncio.to_thread(self._hear, event, references, await self._fetch(references))

    def _hear(self, event: Event, references: list[Reference], found: dict[Reference, _Said]) -> None:
        """Apply one event of the model's stream to the window."""
        now = event.time.ToNanoseconds()
        departed = self._window.departed
        self._heard += len(references)
        for stream, number in references:
            if said := found.get((stream, number)):
                time = min(said.time, now)  # or one wrong clock would put the horizon past all new play
                self._window.hear(stream, number, time=time, text=said.text)
                self._read[stream] = number, time
            else:
                self._awaited.setdefault(stream, number)
                self._read[stream] = number, now
        if self._window.departed != departed:
            horizon = self._window.horizon
            self._read = {game: (last, time) for game, (last, time) in self._read.items() if time > horizon}
        self._number = event.number
        self._time = now

    def _learn_window(self) -> None:
        """A model can't unlearn, so it begins again when utterances have left the window."""
        if self._model_start != self._window.departed:
            self._begin(SETTINGS)
            self._model_start = self._window.departed
            self._learned = 0
        if text := Text.of(self._split(heard.text) for heard in self._window.held[self._learned :]):
            self.model.learn(text)
        self._learned = len(self._window.held)

    async def _fetch(self, references: list[Reference]) -> dict[Reference, _Said]:
        """The utterances that are there. Their game may be half erased, or half restored."""
        numbers: dict[str, set[int]] = defaultdict(set)
        for stream, number in references:
            numbers[stream].add(number)
        found: dict[Reference, _Said] = {}
        for stream, wanted in numbers.items():
            async for page in self._log.pages(stream, max(0, min(wanted) - 1)):
                found |= {(stream, event.number): _Said.of(event) for event in page if event.number in wanted}
                if page and page[-1].number >= max(wanted):
                    break
        return found

    def _split(self, utterance: str) -> list[str]:
        return plain.sentences([utterance], self.reading)[0]

    def _progress(self) -> object:
        return self._number, self._bookmark

    def _notes(self) -> State:
        return super()._notes() | {
            "words": len(self.model.words),  # their number, in the place of their spellings
            "window": [(heard.stream, heard.number, heard.time) for heard in self._window.held],
            "horizon": self._window.horizon,
            "departed": self._window.departed,
            "read": self._read,
            "awaited": self._awaited,
            "erasures": self._erasures,
            "bookmark": self._bookmark,
        }

    async def _resume(self) -> None:
        with suppress(FileNotFoundError):
            if self._path.stat().st_size > _CHECKPOINT_BYTES:  # reading it would pass the memory budget
                self._path.unlink()
        await super()._resume()

    async def _recall(self, state: State) -> None:
        if "window" not in state:
            raise InputError(f"{self._path}: it is of an earlier release")
        if state["erasures"] != self._erasures:
            raise InputError(f"{self._path}: a game has been erased since")
        found = await self._fetch([(stream, number) for stream, number, _ in state["window"]])
        window = Window(self._split)
        window.horizon = state["horizon"]
        window.departed = state["departed"]
        for stream, number, time in state["window"]:
            if said := found.get((stream, number)):
                window.hear(stream, number, time=time, text=said.text)
        words = list(dict.fromkeys(word for heard in window.held for word in self._split(heard.text)))
        if len(window.held) != len(state["window"]) or len(words) != state["words"]:
            raise InputError(f"{self._path}: it draws on a game that is gone")
        cursor, stream, number = state["bookmark"]
        try:
            events, _ = await self._log.feed(cursor)
        except InputError:
            events = []
        await super()._recall(state | {"words": words})
        if any((event.stream, event.number) == (stream, number) for event in events):
            self._cursor = cursor
            self._bookmark = (cursor, stream, number)
        self._window = window
        self._model_start = window.departed
        self._learned = len(window.held)
        self._read = state["read"]
        self._awaited = state["awaited"]


def _is_short(page: list[Event]) -> bool:
    return 0 < len(page) < _SHORT_PAGE and sum(event.ByteSize() for event in page) < PAGE_BYTES


def _references(event: Event) -> list[Reference]:
    return [(one.stream, one.number) for one in event.category.utterances_read.utterances]


def _as_spoken(said: dict[Reference, _Said]) -> list[Reference]:
    """By time, so that the order doesn't depend on when the partitions were read. Each game keeps its own."""
    games = defaultdict(list)
    for stream, number in said:
        games[stream].append((stream, number))
    return list(heapq.merge(*games.values(), key=lambda reference: said[reference].time))
