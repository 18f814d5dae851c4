"""Games in an event log, exported or in a store."""

import math
import pickle
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from langgame.errors import InputError
from langgame.files.reading import located
from langgame.history.game import History
from langgame.history.records import Feedback, Said
from langgame.history.shelf import Shelf
from langgame.history.weights import weights_from
from langgame.learning.table import LEARNERS
from langgame.learning.turn import check_utterance
from langgame.learning.weights import Weights
from langgame.log import backup
from langgame.log.exported import Stream
from langgame.log.location import open_log
from langgame.log.streams import GAME, WEIGHTS
from langgame.runtime.background import blocking
from langgame.runtime.recent import Recent
from langgame.sources.parts import Game, Warn, note_damage
from langgame.sources.record import Record
from langgame.v1.events_pb2 import ActionsChanged
from langgame.worlds.changes import Change

_EVENTS_OF_TURN = 3
_KEPT_CHANGES = 32
_PICKLED: Recent[bytes] = Recent(_KEPT_CHANGES, math.inf)


def stored_streams(location: Path | str, prefix: str = "") -> Iterator[Stream]:
    async def streams() -> AsyncGenerator[Stream, None]:
        async with open_log(location, create=False) as log:
            await log.examine()
            async for events in backup.export(log, prefix=prefix):
                yield Stream(events, [])

    return blocking(streams())


@dataclass(frozen=True)
class LoggedGame:
    """A game's stream, with what it needs of the streams before it."""

    stream: Stream
    source: str
    referred: Mapping[int, Change]
    weights: Weights | None  # those that it was started with

    @property
    def turns(self) -> int:
        return len(self.stream.events) // _EVENTS_OF_TURN

    def games(self, warn: Warn, damaged: Warn) -> list[Game]:
        try:
            history = _checked_history(self.stream, self.source, self.referred)
        except InputError as error:
            if self.stream.lines:  # a file can be put right
                raise
            damaged(str(error))
            return []
        return [(_record(history, self.weights), self.stream.events)]


class _Referred(dict[int, Change]):
    """Many games refer to one large change, so each process pickles or unpickles it only once."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, ({number: _pickled(change) for number, change in self.items()},)


def _pickled(change: Change) -> bytes:
    return _PICKLED.get(change.digest) or _PICKLED.put(change.digest, pickle.dumps(change))


_unpickled = lru_cache(_KEPT_CHANGES)(pickle.loads)


def _unpacked(changes: Mapping[int, bytes]) -> dict[int, Change]:
    return {number: _unpickled(data) for number, data in changes.items()}


def logged_parts(streams: Iterable[Stream], source: str) -> Iterator[LoggedGame]:
    weights: dict[str, Weights] = {}
    shelf = Shelf()
    for stream in streams:
        first = stream.events[0]
        try:
            if first.stream.startswith(WEIGHTS):
                weights[first.stream.removeprefix(WEIGHTS)] = weights_from(first)
            elif first.stream.startswith(GAME):
                referred = _Referred(_referred(stream, shelf))
                yield LoggedGame(stream, source, referred, weights.get(first.game_started.weights))
            else:
                shelve(stream, source, shelf)
        except InputError as error:
            if stream.lines:  # a file can be put right
                raise
            note_damage(str(error))


def shelve(stream: Stream, source: str, shelf: Shelf) -> None:
    """Keep a stream that games refer to for their actions. Any other is passed over."""
    with located(f"{source}:{stream.lines[0]}" if stream.lines else f"{source}: {stream.events[0].stream}"):
        shelf.take(stream.events)


def checked_history(stream: Stream, source: str, shelf: Shelf | None = None) -> History:
    """A file may have been edited, so each turn is checked as the game service would have."""
    return _checked_history(stream, source, _referred(stream, shelf) if shelf else {})


def _referred(stream: Stream, shelf: Shelf) -> dict[int, Change]:
    return shelf.referred(stream.events, application=stream.events[0].game_started.application)


def _checked_history(stream: Stream, source: str, referred: Mapping[int, Change]) -> History:
    event = stream.events[0]
    try:
        history = History(event, referred)
        for event in stream.events[1:]:
            record = history.apply(event)
            if isinstance(record, Said) and history.asked:
                check_utterance(history.asked.utterance)
                scene = history.asked.scene()
            elif isinstance(record, Feedback):
                history.turns[-1].chosen_in(scene)
            elif isinstance(record, ActionsChanged):
                history.world.check()
    except InputError as error:
        where = stream.lines[event.number - 1] if stream.lines else f" {event.stream}, event {event.number}"
        raise InputError(f"{source}:{where}: {error}") from None
    return history


def _record(history: History, weights: Weights | None) -> Record:
    started = history.started
    return Record(
        player=started.player or history.id,
        turns=history.turns,
        learner=started.learner,
        parameters=dict(started.parameters),
        weights=weights if started.learner in LEARNERS and history.weights else None,
        game=history.id,
        study=started.study,
        condition=started.condition,
        simulated=started.simulated,
        abandoned_scrolls=history.position.abandoned_scrolls,
        referred=history.referred,
    )
