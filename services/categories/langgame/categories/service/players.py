"""The model of what players say.

Its stream and its checkpoint hold references to their utterances, and never a word of them. So erasing a game
leaves none of its words behind, even while this service is down.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from langgame.categories.corpora import plain
from langgame.categories.models.model import State
from langgame.categories.service.projection import Projection
from langgame.categories.text import Text
from langgame.errors import InputError
from langgame.log.store import Log
from langgame.log.streams import ERASURES, GAME
from langgame.v1.category_events_pb2 import (
    CategoryEvent,
    GamesForgotten,
    ModelCreated,
    UtteranceReference,
    UtterancesRead,
)
from langgame.v1.events_pb2 import Event

PLAYERS = "players"
SETTINGS = ModelCreated(kind="coarse", categories=20)
BATCH = 10_000  # utterances in one event, about
_SHORT_PAGE = 32  # a page of the feed with fewer events is its end for now

Reference = tuple[str, int]  # a game's stream, and an event's number


class Players(Projection):
    def __init__(self, log: Log, folder: Path) -> None:
        super().__init__(log, PLAYERS, folder)

    def _reset(self) -> None:
        super()._reset()
        self._begin(SETTINGS)
        self._read: dict[str, int] = {}  # each game's last utterance that was learned
        self._origins: list[Reference] = []  # the utterances that brought new words
        self._awaited: dict[str, int] = {}  # a game's first utterance that a restore has yet to bring
        self._erasures = 0  # the last event of that stream that was heeded
        self._cursor = ""
        # A cursor means nothing in another store, so it is kept with an event that must follow it.
        self._bookmark = "", "", 0

    async def follow(self) -> None:
        """Learn what has been said since the last call."""

        async def nothing() -> None:
            pass

        await self.exclusively(nothing)

    def _check_exists(self) -> None:
        """It always does, though its stream starts only with the first utterance."""

    async def _catch_up(self) -> None:
        await super()._catch_up()
        await self._heed_erasures()
        while await self._read_feed():
            await self._heed_erasures()

    async def _heed_erasures(self) -> None:
        events = await self._log.read(ERASURES, self._erasures)
        erased = {GAME + event.game_erased.game_id for event in events if event.HasField("game_erased")}
        if forgotten := sorted(erased & self._read.keys()):
            fact = GamesForgotten(streams=forgotten, erasures=events[-1].number)
            await self._append(CategoryEvent(games_forgotten=fact))
        elif self._number and erased:  # or a rebuild would blame a later game of the same id
            await self._append(CategoryEvent(games_forgotten=GamesForgotten(erasures=events[-1].number)))
        elif events:
            self._erasures = events[-1].number

    async def _read_feed(self) -> bool:
        """Log and learn one batch, and say whether more is waiting."""
        cursor, bookmark, said = self._cursor, self._bookmark, list[Event]()
        while len(said) < BATCH:
            before = cursor
            events, cursor = await self._log.feed(before)
            if events:
                bookmark = before, events[0].stream, events[0].number
            for event in events:
                if event.HasField("utterance_received"):
                    if event.number > self._read.get(event.stream, 0):
                        said.append(event)
                    elif event.number == self._awaited.get(event.stream):
                        await self._rebuild()
                        return True
            if cursor == before or 0 < len(events) < _SHORT_PAGE:
                break
        if said:
            await self._take(_as_spoken(said))
        self._cursor, self._bookmark = cursor, bookmark
        return len(said) >= BATCH

    async def _take(self, said: list[Event]) -> None:
        references = [UtteranceReference(stream=event.stream, number=event.number) for event in said]
        opening = [
            CategoryEvent(model_created=SETTINGS),
            CategoryEvent(games_forgotten=GamesForgotten(erasures=self._erasures)),
        ]
        await self._append(
            *([] if self._number else opening),
            CategoryEvent(utterances_read=UtterancesRead(utterances=references)),
            sentences=self._split(event.utterance_received.utterance for event in said),
        )

    async def _rebuild(self) -> None:
        self._path.unlink(missing_ok=True)
        self._reset()
        await self._apply(await self._log.read(self._stream))

    async def _apply(self, events: Sequence[Event], sentences: list[list[str]] | None = None) -> None:
        forgotten = {
            game: event.number for event in events for game in event.category.games_forgotten.streams
        }
        if self._number and forgotten:
            await self._rebuild()
            return
        references = [
            (reference.stream, reference.number)
            for event in events
            for reference in event.category.utterances_read.utterances
            if event.number > forgotten.get(reference.stream, 0)
        ]
        if sentences is None:
            found = await self._fetch(references)
            sentences = self._split(found.get(reference, "") for reference in references)
            for reference in references:
                if reference not in found:
                    self._awaited.setdefault(*reference)
        origins, heard = [], {word for words in sentences for word in words if word in self.model.words}
        for reference, words in zip(references, sentences, strict=True):
            if not heard.issuperset(words):
                heard.update(words)
                origins.append(reference)
        await self._advance(events[-1], Text.of(sentences))
        self._origins += origins
        self._read.update(references)
        self._erasures = max(self._erasures, *(event.category.games_forgotten.erasures for event in events))

    async def _fetch(self, references: list[Reference]) -> dict[Reference, str]:
        """The utterances that are there. Their game may be half erased, or half restored."""
        numbers: dict[str, set[int]] = defaultdict(set)
        for stream, number in references:
            numbers[stream].add(number)
        return {
            (stream, event.number): event.utterance_received.utterance
            for stream, wanted in numbers.items()
            for event in await self._log.read(stream, max(0, min(wanted) - 1))
            if event.number in wanted
        }

    def _split(self, utterances: Iterable[str]) -> list[list[str]]:
        return plain.sentences(utterances, self.reading)

    def _progress(self) -> object:
        return self._number, self._bookmark

    def _notes(self) -> State:
        return super()._notes() | {
            "words": len(self.model.words),  # their number, in the place of their spellings
            "origins": self._origins,
            "read": self._read,
            "awaited": self._awaited,
            "erasures": self._erasures,
            "bookmark": self._bookmark,
        }

    async def _recall(self, state: State) -> None:
        origins = [(stream, number) for stream, number in state["origins"]]
        found = await self._fetch(origins)
        sentences = self._split(found.get(origin, "") for origin in origins)
        words = list(dict.fromkeys(word for sentence in sentences for word in sentence))
        if len(found) < len(origins) or len(words) != state["words"]:
            raise InputError(f"{self._path}: it draws on a game that is gone")
        cursor, stream, number = state["bookmark"]
        try:
            events, _ = await self._log.feed(cursor)
        except InputError:
            events = []
        await super()._recall(state | {"words": words})
        if any((event.stream, event.number) == (stream, number) for event in events):
            self._cursor, self._bookmark = cursor, (cursor, stream, number)
        self._origins, self._read = origins, state["read"]
        self._awaited, self._erasures = state["awaited"], state["erasures"]


def _as_spoken(said: list[Event]) -> list[Event]:
    """By time, so that the order doesn't depend on when the partitions were read. Each game keeps its own."""
    games = defaultdict(list)
    for event in said:
        games[event.stream].append(event)
    return list(heapq.merge(*games.values(), key=lambda event: event.time.ToNanoseconds()))
