"""Encoding a command's texts, so that the log records all that `semantic` takes from the encoder."""

import asyncio
import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import TypeVar

from langgame.encoding.shared import VARIABLE, shared_encoder
from langgame.errors import InputError, StateError
from langgame.game.progress import Progress
from langgame.history.game import Asked
from langgame.learning.labels import labels_of, spelled_out, unencoded_labels
from langgame.learning.table import kind_of
from langgame.protocol import limits
from langgame.runtime.heavy import carry_out
from langgame.v1.events_pb2 import Event, GameStarted

_THREADS = 2
_BATCH = 8  # texts; other games' texts get their turn between two batches

_Encoded = TypeVar("_Encoded")
_EncodeUtterance = Callable[[str], tuple[bytes, bytes]]  # gives its vector, and any of its tokens


class Vectors:
    """For the games of other learners it does nothing.

    It has threads of its own, so that a download holds up only the games that need the encoder.
    """

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, "encoder")

    def preload(self) -> None:
        """If the operator has named an encoder, begin to load it before any game asks."""

        def load() -> None:
            try:
                shared_encoder()
            except InputError as error:
                logging.getLogger(__name__).warning("%s", error)

        if os.environ.get(VARIABLE):
            self._threads.submit(load)

    async def open(self, events: Sequence[Event]) -> None:
        """Name the encoder in the first event of a new game, and put vectors in any lessons."""
        started = events[0].game_started
        if kind_of(started.learner).encoded:
            encoder = await asyncio.wrap_future(self._threads.submit(shared_encoder))
            started.encoder = encoder.fingerprint
            await self._record(started, events, _sentence_alone)

    async def added_to(self, game: Progress, asked: Asked) -> Asked:
        """An utterance that won't be logged, with its vectors."""
        if not (game.started.encoder and asked.utterance.strip()):
            return asked
        [(vector, tokens)] = await self._encode(game.started, [asked.utterance], _utterance_encoder(game))
        return asked._replace(vector=vector, token_vectors=tokens)

    async def record(self, game: Progress, events: Sequence[Event]) -> None:
        """Put the vectors in each of the events' utterances."""
        if game.started.encoder:
            await self._record(game.started, events, _utterance_encoder(game))

    async def _record(self, started: GameStarted, events: Sequence[Event], encode: _EncodeUtterance) -> None:
        said = [event.utterance_received for event in events if event.HasField("utterance_received")]
        if len(said) > limits.ENCODED_PAIRS:
            raise InputError(
                f"the call has {len(said):,} pairs; under semantic the limit is {limits.ENCODED_PAIRS:,}"
            )
        vectors = await self._encode(started, [message.utterance for message in said], encode)
        for message, (vector, tokens) in zip(said, vectors, strict=True):
            message.vector = vector
            message.token_vectors = tokens

    async def of_labels(self, game: Progress) -> list[Event]:
        """The events that record the vectors of a game's new labels.

        Those of a user's further actions come in an event of their own, so that the application's are stored
        once for all its users. Only an application's are cached, since others may name a person's contacts.
        """
        started = game.started
        world = game.world
        if not (started.encoder and world.changes):
            return []
        labels = await carry_out(lambda: unencoded_labels(world.actions), heavy=world.large)
        if not labels:
            return []
        own = await carry_out(partial(_own_labels, game), heavy=world.large)
        common = partial(_cached_label_vector, started.encoder) if started.application else _label_vector
        groups = (
            ([label for label in labels if label not in own], common),
            ([label for label in labels if label in own], _label_vector),
        )
        return [await self._labelled(started, group, vector_of) for group, vector_of in groups if group]

    async def _labelled(
        self, started: GameStarted, labels: Sequence[str], vector_of: Callable[[str], bytes]
    ) -> Event:
        event = Event()
        for label, vector in zip(labels, await self._encode(started, labels, vector_of), strict=True):
            event.actions_changed.vectors.add(label=label, vector=vector)
        return event

    async def _encode(
        self, started: GameStarted, texts: Sequence[str], vector_of: Callable[[str], _Encoded]
    ) -> list[_Encoded]:
        def batch(start: int) -> list[_Encoded]:
            if shared_encoder().fingerprint != started.encoder:
                raise StateError(
                    "this game was started with another encoder, whose vectors can't be compared with "
                    f"this one's; set {VARIABLE} back, or start a new game"
                )
            return [vector_of(text) for text in texts[start : start + _BATCH]]

        vectors = []
        for start in range(0, len(texts), _BATCH):
            vectors += await asyncio.wrap_future(self._threads.submit(batch, start))
        return vectors


def _own_labels(game: Progress) -> set[str]:
    """The labels that only a user's further actions have."""
    own = {action.tree.text: action.tree for action in game.further_actions.values()}
    others = (tree for tree in game.world.actions.trees if tree.text not in own)
    return set(labels_of(own.values())).difference(labels_of(others))


def _utterance_encoder(game: Progress) -> _EncodeUtterance:
    """Utterances are never cached, since a cache would keep a person's words after their erasure."""
    world = game.world
    return _with_tokens if world.changes and world.actions.take_text else _sentence_alone


def _sentence_alone(utterance: str) -> tuple[bytes, bytes]:
    return shared_encoder().encode(utterance), b""


def _with_tokens(utterance: str) -> tuple[bytes, bytes]:
    return shared_encoder().encode_with_tokens(utterance)


def _label_vector(label: str) -> bytes:
    return shared_encoder().encode(spelled_out(label))


@lru_cache(maxsize=2 * limits.ENCODED_LABELS)
def _cached_label_vector(fingerprint: str, label: str) -> bytes:
    """An application's users have the same labels, so they are encoded once for each encoder."""
    return _label_vector(label)
