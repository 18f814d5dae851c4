"""Which of a game's work may take long, and so is kept off the event loop."""

from collections.abc import Sequence
from itertools import accumulate

from google.protobuf.message import Message

from langgame.history.game import Asked, History
from langgame.learning.turn import Turn
from langgame.v1.events_pb2 import Event
from langgame.v1.game_pb2 import ChooseRequest, RankRequest, RejectRequest, SayRequest
from langgame.worlds.world import World

# Each is a few milliseconds' work at most.
_LIGHT_BYTES = 4_000
_LIGHT_EVENTS = 400
_LIGHT_ENTRIES = 200  # of a list, or of the actions that a turn allows

_TURN_REQUESTS = (SayRequest, RankRequest, ChooseRequest, RejectRequest)


def is_heavy_request(request: Message, world: World) -> bool:
    """Any request but a turn's may go through all of a large world's actions."""
    if world.large:
        entries = max(getattr(request, "limit", 0), getattr(request, "rank", 0))
        if world.slow or entries > _LIGHT_ENTRIES or not isinstance(request, _TURN_REQUESTS):
            return True
    return request.ByteSize() > _LIGHT_BYTES  # last, since measuring a large request takes long itself


def is_heavy_turn(turn: Asked | Turn | None, shown: int = 0) -> bool:
    """Whether it may take long to make a turn's scene, or to describe `shown` entries of its list."""
    if turn is None or not turn.world.large:
        return False
    return turn.world.slow or max(len(turn.allowed), shown) > _LIGHT_ENTRIES


def are_heavy_events(events: Sequence[Event], game: History | None = None) -> bool:
    """`game` is as it was before them, unless they begin it."""
    if len(events) > _LIGHT_EVENTS:
        return True
    changes = [event.actions_changed for event in events if event.HasField("actions_changed")]
    if game and game.world.large:
        return bool(changes) or game.world.slow or is_heavy_turn(game.asked) or _are_long(events)
    return _are_long(changes)


def _are_long(messages: Sequence[Message]) -> bool:
    """It stops measuring at the limit."""
    return any(total > _LIGHT_BYTES for total in accumulate(message.ByteSize() for message in messages))
