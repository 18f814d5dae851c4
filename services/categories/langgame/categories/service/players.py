"""The model of what players say. Its stream holds references to their utterances, and never the text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from langgame.categories.corpora import plain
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
_BATCH = 5_000  # utterances in one event, about
_SHORT_PAGE = 32  # a page of the feed with fewer events is its end for now


class Players(Projection):
    def __init__(self, log: Log, folder: Path) -> None:
        super().__init__(log, PLAYERS, folder)

    def _reset(self) -> None:
        super()._reset()
        self._begin(SETTINGS)
        self._read: dict[str, int] = {}  # each game's last utterance that was learned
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
            self._path.unlink(missing_ok=True)
            fact = GamesForgotten(streams=forgotten, erasures=events[-1].number)
            await self._append(CategoryEvent(games_forgotten=fact))
        elif events:
            self._erasures = events[-1].number
            if self._number and erased:  # or a rebuild would blame a later game of the same id
                await self._append(CategoryEvent(games_forgotten=GamesForgotten(erasures=self._erasures)))

    async def _read_feed(self) -> bool:
        """Log and learn one batch, and say whether more is waiting."""
        cursor, bookmark, said = self._cursor, self._bookmark, list[Event]()
        while len(said) < _BATCH:
            before = cursor
            events, cursor = await self._log.feed(before)
            if events:
                bookmark = before, events[0].stream, events[0].number
            said += [
                event
                for event in events
                if event.HasField("utterance_received") and event.number > self._read.get(event.stream, 0)
            ]
            if cursor == before or 0 < len(events) < _SHORT_PAGE:
                break
        if said:
            references = [UtteranceReference(stream=event.stream, number=event.number) for event in said]
            opening = [
                CategoryEvent(model_created=SETTINGS),
                CategoryEvent(games_forgotten=GamesForgotten(erasures=self._erasures)),
            ]
            await self._append(
                *([] if self._number else opening),
                CategoryEvent(utterances_read=UtterancesRead(utterances=references)),
                text=self._text(event.utterance_received.utterance for event in said),
            )
        self._cursor, self._bookmark = cursor, bookmark
        return len(said) >= _BATCH

    async def _apply(self, events: list[Event]) -> None:
        await self._advance(events, None)

    async def _advance(self, events: Sequence[Event], text: Text | None) -> None:
        """Without `text`, the utterances are fetched. Forgetting a game rebuilds the model from nothing."""
        if self._number and any(event.category.games_forgotten.streams for event in events):
            self._path.unlink(missing_ok=True)
            self._reset()
            events = await self._log.read(self._stream)
        forgotten = {
            game: event.number for event in events for game in event.category.games_forgotten.streams
        }
        references = [
            (reference.stream, reference.number)
            for event in events
            for reference in event.category.utterances_read.utterances
            if event.number > forgotten.get(reference.stream, 0)
        ]
        await super()._advance(events, self._text(await self._fetch(references)) if text is None else text)
        self._read.update(references)
        self._erasures = max(self._erasures, *(event.category.games_forgotten.erasures for event in events))

    async def _fetch(self, references: list[tuple[str, int]]) -> list[str]:
        """The utterances. Those of a game that is being erased may be gone already."""
        places: dict[str, dict[int, int]] = defaultdict(dict)
        for place, (stream, number) in enumerate(references):
            places[stream][number] = place
        utterances = [""] * len(references)
        for stream, wanted in places.items():
            for event in await self._log.read(stream, max(0, min(wanted) - 1)):
                if event.number in wanted:
                    utterances[wanted[event.number]] = event.utterance_received.utterance
        return utterances

    def _text(self, utterances: Iterable[str]) -> Text:
        return Text.of(plain.sentences(utterances, self.reading))

    def _progress(self) -> object:
        return self._number, self._bookmark

    def _notes(self) -> dict[str, Any]:
        return {
            **super()._notes(),
            "read": self._read,
            "erasures": self._erasures,
            "bookmark": self._bookmark,
        }

    async def _recall(self, notes: dict[str, Any]) -> None:
        cursor, stream, number = notes["bookmark"]
        try:
            events, _ = await self._log.feed(cursor)
        except InputError:
            events = []
        if any((event.stream, event.number) == (stream, number) for event in events):
            self._cursor, self._bookmark = cursor, (cursor, stream, number)
        self._read, self._erasures = notes["read"], notes["erasures"]
        await super()._recall(notes)
