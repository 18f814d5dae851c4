"""A model as the projection of its stream, with a checkpoint that only saves time."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from langgame.categories import models, saved
from langgame.categories.corpora import Reading
from langgame.categories.text import Text
from langgame.errors import ConflictError, ExistsError, InputError, NotFoundError
from langgame.log.place import private_folder
from langgame.log.store import Log
from langgame.log.streams import CATEGORIES, stamped
from langgame.v1.category_events_pb2 import CategoryEvent, ModelCreated, SentencesLearned
from langgame.v1.events_pb2 import Event

T = TypeVar("T")

CHECKPOINT_SECONDS = 30.0  # at least; saving never takes over a hundredth of the time


class Projection:
    """Only `exclusively` may touch the model. Its work runs on a thread, so that calls are still answered."""

    def __init__(self, log: Log, name: str, folder: Path) -> None:
        self.name = name
        self._log, self._stream, self._path = log, CATEGORIES + name, folder / f"{name}.npz"
        self._lock = asyncio.Lock()
        self._opened = False
        self._due = time.monotonic() + CHECKPOINT_SECONDS
        self._reset()

    def _reset(self) -> None:
        self.settings = ModelCreated()
        self.model = models.create("words")  # until the stream says otherwise
        self._number = 0  # of the last event applied
        self._time = 0  # of that event, which tells this stream from another of the same name
        self._saved: object = None

    @property
    def reading(self) -> Reading:
        return Reading(keep_case=self.settings.keep_case, tokenized=self.settings.tokenized)

    async def exclusively(self, work: Callable[[], Awaitable[T]]) -> T:
        """Catch up with the log, then work. A caller that goes away can't leave the model half changed."""

        async def whole() -> T:
            async with self._lock:
                await self._catch_up()
                return await work()

        return await asyncio.shield(whole())

    async def ask(self, question: Callable[[], T]) -> T:
        async def work() -> T:
            self._check_exists()
            return await asyncio.to_thread(question)

        return await self.exclusively(work)

    async def create(self, settings: ModelCreated) -> None:
        async def work() -> None:
            if not self._number:
                await self._append(CategoryEvent(model_created=settings))
            elif settings != self.settings:
                raise ExistsError(f"the model {self.name} exists, with other settings")

        await self.exclusively(work)

    async def learn(self, sentences: list[list[str]], after: int | None) -> None:
        async def work() -> None:
            if after not in (None, self.model.sentences):
                raise ConflictError(
                    f"the model {self.name} has {self.model.sentences} sentences, not {after}"
                )
            text = Text.of(sentences)
            self.model.check_room(text)
            event = CategoryEvent(sentences_learned=SentencesLearned(sentences=map(" ".join, sentences)))
            await self._append(event, text=text)

        await self.exclusively(work)

    async def checkpoint(self, *, now: bool = False) -> None:
        """Save the model if it has changed and the time has come."""

        async def work() -> None:
            started, progress = time.monotonic(), self._progress()
            if self._number and progress != self._saved:
                private_folder(self._path.parent)
                await asyncio.to_thread(saved.save, self.model, self._path, private=True, notes=self._notes())
                self._saved = progress
            self._due = started + max(CHECKPOINT_SECONDS, 100 * (time.monotonic() - started))

        if now or (time.monotonic() >= self._due and self._progress() != self._saved):
            await self.exclusively(work)

    def _check_exists(self) -> None:
        if not self._number:
            raise NotFoundError(f"there is no category model {self.name}; make it with CreateModel")

    async def _catch_up(self) -> None:
        if not self._opened:
            await self._resume()
            self._opened = True
        if events := await self._log.read(self._stream, self._number):
            await self._apply(events)

    async def _append(self, *facts: CategoryEvent, text: Text | None = None) -> None:
        """Log the facts and then apply them. `text` is what they teach."""
        events = stamped(self._stream, self._number, [Event(category=fact) for fact in facts])
        await self._log.append(events)
        await self._advance(events, text)

    async def _apply(self, events: list[Event]) -> None:
        for event in events:
            await self._advance([event], Text.of(map(str.split, event.category.sentences_learned.sentences)))

    async def _advance(self, events: Sequence[Event], text: Text | None) -> None:
        if not self._number:
            self._begin(events[0].category.model_created)
        if text:
            await asyncio.to_thread(self.model.learn, text)
        self._number, self._time = events[-1].number, events[-1].time.ToNanoseconds()

    def _begin(self, settings: ModelCreated) -> None:
        self.model = models.create(settings.kind, settings.categories or None)
        self.settings, self.model.keep_case = settings, settings.keep_case

    def _progress(self) -> object:
        return self._number

    def _notes(self) -> dict[str, Any]:
        return {
            "langgame": version("langgame"),
            "number": self._number,
            "time": self._time,
            "settings": self.settings.SerializeToString().hex(),
        }

    async def _recall(self, notes: dict[str, Any]) -> None:
        self.settings = ModelCreated.FromString(bytes.fromhex(notes["settings"]))
        self._number, self._time = notes["number"], notes["time"]

    async def _resume(self) -> None:
        """Take up the checkpoint if it is whole, of this release and of this log. Otherwise drop it."""
        for draft in self._path.parent.glob(f".{self._path.name}.*.part"):  # left by a kill
            draft.unlink(missing_ok=True)
        try:
            model, notes = await asyncio.to_thread(saved.load_with_notes, self._path)
        except FileNotFoundError:
            return
        except InputError as error:
            logging.getLogger(__name__).warning("%s; rebuilding it from the log", error)
        else:
            if notes.get("langgame") == version("langgame"):
                events = await self._log.read(self._stream, notes["number"] - 1)
                if events and events[0].time.ToNanoseconds() == notes["time"]:
                    await self._recall(notes)
                    self.model, self._saved = model, self._progress()
                    return
        self._path.unlink(missing_ok=True)
