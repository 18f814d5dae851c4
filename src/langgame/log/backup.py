"""Copying a log out of a store, even a running one."""

from collections.abc import AsyncIterator

from langgame.log.store import Log
from langgame.log.streams import CATEGORIES, ERASURES, GAME, STUDY, WEIGHTS, game_id
from langgame.v1.events_pb2 import Event

_PLAYERS_MODEL = CATEGORIES + "players"


async def export(log: Log, *, anonymous: bool = False) -> AsyncIterator[list[Event]]:
    """Each stream whole. A stream is read before those that it refers to, so no reference dangles."""
    weights = {""}
    for prefix in (CATEGORIES, GAME, STUDY, ERASURES):
        async for name in log.streams(prefix):
            if anonymous and name in (_PLAYERS_MODEL, ERASURES):  # nothing but games' ids
                continue
            if events := await log.read(name):
                if (digest := events[0].game_started.weights) not in weights:
                    weights.add(digest)
                    if stored := await log.read(WEIGHTS + digest):
                        yield stored
                if anonymous:
                    _anonymise(events)
                yield events


def _anonymise(events: list[Event]) -> None:
    # The id of a game that was opened by a key follows from the key, which could be guessed.
    token_hash = events[0].game_started.token_hash
    for event in events:
        if token_hash:
            event.stream = GAME + game_id(token_hash)
        if event.HasField("game_started"):
            event.game_started.player = event.game_started.token_hash = ""
        elif event.HasField("token_granted"):
            event.token_granted.token_hash = ""
