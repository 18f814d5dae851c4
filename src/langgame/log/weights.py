"""Fitted weights in the log, each set in a stream named by its hash."""

from contextlib import suppress

from langgame.errors import ConflictError, InputError
from langgame.learning.weights import Weights
from langgame.log.store import Log
from langgame.log.streams import WEIGHTS, stamped
from langgame.v1.events_pb2 import Event, WeightsStored


def weights_from(event: Event) -> Weights:
    weights = Weights(event.weights_stored.data)
    if event.stream != WEIGHTS + weights.digest:
        raise InputError(f"{event.stream}: the weights don't match their hash")
    return weights


class StoredWeights:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._known: dict[str, Weights] = {}

    async def get(self, digest: str) -> Weights | None:
        if digest and digest not in self._known:
            for event in await self._log.read(WEIGHTS + digest):
                self._known[digest] = weights_from(event)
        return self._known.get(digest)

    async def keep(self, weights: Weights) -> None:
        if await self.get(weights.digest) is None:
            event = Event(weights_stored=WeightsStored(data=weights.data))
            with suppress(ConflictError):  # another game stored the same bytes first
                await self._log.append(stamped(WEIGHTS + weights.digest, 0, [event]))
