"""That a game stays inside its budget of memory, and that its heavy work holds up no other game."""

import asyncio
import threading
import tracemalloc
from random import Random
from string import ascii_lowercase

import numpy as np
import pytest

from langgame.client import intent
from langgame.embedded import in_memory
from langgame.errors import InputError, StateError
from langgame.game import learner as remote
from langgame.game import progress
from langgame.learning.learner import Learner
from langgame.learning.table import set_up
from langgame.log.location import open_log
from langgame.log.store import PAGE_BYTES
from langgame.log.streams import stamped
from langgame.parser import models
from langgame.protocol import limits
from langgame.protocol.tree import Tree
from langgame.runtime.heavy import carry_out
from langgame.runtime.recent import Recent
from langgame.v1.events_pb2 import Event
from langgame.worlds.changes import Action, Change
from langgame.worlds.custom import Custom

NAMES = [f"action {number}" for number in range(40)]
SMALL_BUDGET = 3 * 10**6


def noise(count):
    random = Random(0)
    return ["".join(random.choices(ascii_lowercase + " " * 6, k=1000)) for _ in range(count)]


def added(names):
    return Change(tuple(Action(Tree(name), name, name) for name in names))


def listed(game, utterance):
    return [(candidate.action, candidate.probability) for candidate in game.say(utterance).candidates]


@pytest.mark.parametrize("name", ["full+prag", "half", "align"])
def test_a_learner_stops_growing_at_the_budget_and_goes_on_learning(name, monkeypatch):
    monkeypatch.setattr(limits, "GAME_BYTES", SMALL_BUDGET)
    scene, texts = Custom().changed(added(NAMES)).scene(""), noise(200)
    Learner(set_up(name)).learn("compile first", scene, 0)
    tracemalloc.start()
    learner = Learner(set_up(name))
    learner.learn("hello", scene, 3)
    for number, text in enumerate(texts):
        learner.learn(text, scene, number % len(NAMES))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert SMALL_BUDGET / 4 < held < SMALL_BUDGET
    for _ in range(8):
        learner.learn("hello", scene, 7)
    assert learner.rank("hello", scene).outcomes[0] == 7


def test_a_set_that_was_only_asked_about_takes_no_room_from_the_next(monkeypatch):
    monkeypatch.setattr(limits, "GAME_BYTES", SMALL_BUDGET)
    first = Custom().changed(added(NAMES))
    passing = first.changed(added([f"passing {number}" for number in range(200)]))
    last = first.changed(added([f"last {number}" for number in range(200)])).scene("")
    live, replayed = Learner(set_up("full")), Learner(set_up("full"))
    for learner in (live, replayed):
        learner.learn(noise(1)[0] + " hello", first.scene(""), 0)
    live.rank("hello", passing.scene(""))
    for learner in (live, replayed):
        learner.learn(noise(1)[0] + " hello", last, last.find("last 1"))
    assert live.literal.nbytes < SMALL_BUDGET
    assert np.array_equal(live.rank("hello", last).scores, replayed.rank("hello", last).scores)


def test_snapshots_count_toward_the_budget_and_undo_works_without_them(monkeypatch):
    monkeypatch.setattr(limits, "GAME_BYTES", SMALL_BUDGET)
    sizes, consult = [], models._consult
    monkeypatch.setattr(
        models, "_consult", lambda held, game, *rest: (consult(held, game, *rest), sizes.append(game.nbytes))
    )
    with in_memory() as client:
        game = client.start(NAMES, learner="full+prag")
        game.teach({"hello": NAMES[1], **dict.fromkeys(noise(140), NAMES[0])})
        before = listed(game, "hello")
        game.choose(NAMES[5])
        assert listed(game, "hello") != before
        game.undo()
        assert listed(game, "hello") == before
    assert SMALL_BUDGET / 2 < max(sizes) <= SMALL_BUDGET


def test_the_idlest_games_leave_when_the_total_is_passed():
    held = Recent(10, 900, budget=100)
    for name in "abc":
        held.put(name, name)
        held.weigh(name, 30)
    held.get("a")
    held.weigh("c", 60)
    assert (list(held), held.nbytes) == (["a", "c"], 90)
    held.weigh("c", 500)
    assert list(held) == ["c"]


def test_a_set_past_the_total_of_symbols_is_refused_but_a_stored_one_opens(tmp_path, monkeypatch):
    actions = {name: intent(name, {"room": "hall"}) for name in NAMES}
    with in_memory(tmp_path) as client:
        client.start(actions, key="old")
    monkeypatch.setattr(limits, "SYMBOLS", 100)
    with in_memory(tmp_path) as client:
        with pytest.raises(InputError, match="120 symbols in all; the limit is 100"):
            client.start(actions)
        assert client.start(actions, key="old").say("hello").total == len(NAMES)


def test_a_full_game_takes_no_more_in_bulk_but_plays_on(monkeypatch):
    monkeypatch.setattr(limits, "GAME_BYTES", 100_000)
    with in_memory() as client:
        game = client.start(NAMES, learner="memorize")
        with pytest.raises(StateError, match="can be played on"):
            game.teach(dict.fromkeys(noise(100), NAMES[0]))
        game.say("hello")
        game.choose(NAMES[2])
        assert game.say("hello").candidates[0].action == NAMES[2]


def test_a_game_whose_texts_have_left_memory_gives_the_same_lists(tmp_path, monkeypatch):
    texts = noise(30)
    with in_memory(tmp_path) as client:
        game = client.start(NAMES, key="long", learner="memorize")
        game.teach(dict(zip(texts[:10], NAMES, strict=False)))
        for text, name in zip(texts[10:], NAMES[10:], strict=False):
            game.say(text, allowed=[name, NAMES[0], NAMES[1]])
            game.choose(NAMES[0])
            game.undo()
            game.say(text, allowed=[name, NAMES[0], NAMES[1]])
            game.choose(name)
        expected = [listed(game, text) for text in texts]
    monkeypatch.setattr(progress, "_TEXT_SHARE", 5_000 / limits.GAME_BYTES)
    recalled, recall = [], remote.recall
    monkeypatch.setattr(
        remote,
        "recall",
        lambda *arguments: recalled.append(arguments[1].textless_turns) or recall(*arguments),
    )
    with in_memory(tmp_path) as client:
        game = client.start(NAMES, key="long")
        assert [listed(game, text) for text in texts] == expected
    assert recalled == [26]


def test_a_log_of_large_events_is_read_whole_in_short_pages(tmp_path):
    async def read():
        async with open_log(tmp_path) as log:
            events = [Event(utterance_received={"utterance": "x" * (PAGE_BYTES // 2)}) for _ in range(5)]
            await log.append(stamped("game/large", 0, events))
            return [len(page) async for page in log.whole_pages("game/large")], await log.read(
                "game/large"
            ) == events

    assert asyncio.run(read()) == ([2, 2, 1], True)


def test_a_cancelled_call_waits_for_its_heavy_work():
    async def cancel():
        begun, may_end = threading.Event(), threading.Event()
        call = asyncio.create_task(carry_out(lambda: (begun.set(), may_end.wait(60)), heavy=True))
        await asyncio.to_thread(begun.wait)
        call.cancel()
        for _ in range(10):
            await asyncio.sleep(0)
        waited = not call.done()
        may_end.set()
        await asyncio.wait([call])
        return waited, call.cancelled()

    assert asyncio.run(cancel()) == (True, True)
