"""The names of streams, and what is stamped on an event before it joins one."""

import time
from collections.abc import Sequence
from hashlib import sha256

from langgame.v1.events_pb2 import Event

VERSION = 10  # of the log's format

GAME = "game/"
STUDY = "study/"
CATEGORIES = "categories/"
WEIGHTS = "weights/"
APPLICATION = "application/"
ACTIONS = "actions/"
ERASURES = "erasures"

PREVIEW = "preview"  # how the id begins of a game that is kept only in memory


def game_id(source: str) -> str:
    """The id that follows from a token's hash or a key, so that a repeated start finds the same game."""
    return sha256(source.encode()).hexdigest()[:24]


def keyed_id(key: str) -> str:
    """The id of the game that an application opens by its own key."""
    return game_id(f"key {key}")


def user_id(application: str, key: str) -> str:
    """The id of the game of an application's user. An application's name has no space."""
    return game_id(f"user {application} {key}")


def block_id(first: str, position: int) -> str:
    """The id of a participant's game, from that of their first game, which has position 1."""
    return f"{first}-{position}" if position > 1 else first


def first_block_id(game: str) -> str:
    """The id of a participant's first game, from that of any of their games."""
    return game.partition("-")[0]


def fingerprint_of(first: Event) -> str:
    """A name for the game that begins with this event, which no later game of the same id shares.

    It can't be worked out from a key or a participant's id, since the token's hash is random.
    """
    started = first.game_started
    source = f"{first.stream} {first.time.ToNanoseconds()} {started.token_hash} {started.seed}"
    return sha256(source.encode()).hexdigest()[:24]


def stamped(stream: str, after: int, events: Sequence[Event], *, timed: bool = True) -> Sequence[Event]:
    """Make `events` the ones that follow number `after`."""
    seconds, micros = divmod(time.time_ns() // 1000, 10**6)
    for number, event in enumerate(events, after + 1):
        event.version = VERSION
        event.stream = stream
        event.number = number
        if timed:
            event.time.seconds = seconds
            event.time.nanos = micros * 1000
    return events


def seconds_of(event: Event) -> float | None:
    """The event's time in seconds since 1970, if it has one."""
    stamp = event.time
    return stamp.seconds + stamp.nanos / 1e9 or None
