"""The turns whose texts a long game has left to the log, read again for a learner that lacks them."""

from collections.abc import Sequence
from functools import partial

from langgame.errors import UnavailableError
from langgame.game.progress import Progress
from langgame.history.game import turn_from
from langgame.history.records import feedback_from, said_from
from langgame.learning.turn import Turn
from langgame.log.store import Log
from langgame.log.streams import GAME
from langgame.runtime.heavy import carry_out
from langgame.v1.events_pb2 import Event

_EVENTS_A_TURN = 3  # at most: the utterance, its list and the feedback


async def recall(log: Log, game: Progress, start: int) -> list[Turn]:
    """One or more of the game's turns from index `start` on, with their texts."""
    events: list[Event] = []
    number = game.turns[start].number
    async for page in log.whole_pages(GAME + game.id, number - _EVENTS_A_TURN):
        events += page
        if events[-1].number >= number:
            turns = game.turns[start : start + len(events)]
            return await carry_out(partial(_with_texts, turns, events), heavy=True)
    raise UnavailableError("the game has left the log; try again")


def _with_texts(turns: Sequence[Turn], events: Sequence[Event]) -> list[Turn]:
    """As many of the turns as these consecutive events cover."""
    whole = []
    for turn in turns:
        index = turn.number - events[0].number
        if index >= len(events):
            break
        had_list = events[index - 1].HasField("candidates_offered")
        said = said_from(events[index - 2] if had_list else events[index - 1], time=None)
        recalled = turn_from(feedback_from(events[index], said, time=turn.time), turn.world)
        whole.append(recalled._replace(forgotten=turn.forgotten))
    return whole
