"""A piece of a source that any process can read by itself."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

from langgame.log.store import DAMAGE_LOGGER
from langgame.sources.record import Record
from langgame.v1.events_pb2 import Event

Warn = Callable[[str], None]

Game = tuple[Record, Sequence[Event]]
"""A game with its events, if its source has any."""


class Part(Protocol):
    """A file or a game's stream that is still to be parsed and checked, and that is cheap to pickle."""

    @property
    def turns(self) -> int:
        """A guess at its number of turns, by which work is shared out."""

    def games(self, warn: Warn, damaged: Warn) -> list[Game]:
        """`warn` is told of examples that are skipped, and `damaged` of a store's game that is left out."""


def games_in(parts: Iterable[Part], warn: Warn) -> Iterator[Game]:
    for part in parts:
        yield from part.games(warn, note_damage)


def note_damage(cause: str) -> None:
    DAMAGE_LOGGER.error("%s; the stream is left out", cause)
