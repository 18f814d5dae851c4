"""Scrolls through a list that the player then leaves unanswered."""

import pytest

from langgame.errors import InputError
from langgame.game import rules
from langgame.game.progress import Progress
from langgame.log.exported import Stream
from langgame.sources.logged import logged_parts
from langgame.sources.parts import games_in
from langgame.v1.game_pb2 import RestartRequest, SayRequest, SkipRequest
from langgame.web.turns import rows_of
from tests.game.test_fold import GOAL, Script

LEAVINGS = {
    "say": lambda game, scrolls: [rules.ask(game, SayRequest(utterance="b", abandoned_scrolls=scrolls))[1]],
    "skip": lambda game, scrolls: rules.skip(game, SkipRequest(abandoned_scrolls=scrolls)),
    "restart": lambda game, scrolls: rules.restart(game, RestartRequest(abandoned_scrolls=scrolls)),
}


def offered():
    script = Script()
    script.say("a")
    script.add(candidates_offered={"first": GOAL})
    return script


def leave(script, how, scrolls):
    for event in LEAVINGS[how](Progress(script.events), scrolls):
        fact = event.WhichOneof("fact")
        script.add(**{fact: getattr(event, fact)})


@pytest.mark.parametrize(("how", "first_guesses"), [("say", 1), ("skip", 2), ("restart", 2)])
def test_they_count_in_the_score_and_the_record_but_not_in_the_learners_accuracy(how, first_guesses):
    script = offered()
    leave(script, how, 7)
    script.turn("c", rank=0)
    script.turn("d", rank=0)
    script.turn("e", rank=2)
    position = Progress(script.events).position
    assert (position.scrolls, position.correct, position.first_guesses) == (9, 2, first_guesses)
    ((record, _),) = games_in(logged_parts([Stream(script.events, [])], "log"), print)
    assert record.scrolls == 3
    assert {row.utterance: row.abandoned_scrolls for row in rows_of(script.events)}["a"] == 7


@pytest.mark.parametrize("how", LEAVINGS)
def test_they_need_a_list_that_is_long_enough(how):
    with pytest.raises(InputError, match="abandoned_scrolls is 500, but the ranks of the list on offer end"):
        leave(offered(), how, 500)
    script = Script()
    leave(script, how, 7)
    assert Progress(script.events).position.scrolls == 0
