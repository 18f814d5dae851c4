"""That a large set's work leaves the event loop when it may be long, and only then."""

import threading
from types import SimpleNamespace

import pytest

from langgame.embedded import in_memory
from langgame.game import offers
from langgame.game.effort import is_heavy_request
from langgame.parser import models
from langgame.worlds import custom

NAMES = [f"action {number}" for number in range(1_500)]


@pytest.fixture
def home():
    with in_memory() as client:
        yield client.application("home", NAMES)


def watch(monkeypatch, owner, name):
    """Return a list that notes, for each call, whether it is on a thread for heavy work."""
    calls = []
    work = getattr(owner, name)

    def watched(*arguments, **options):
        calls.append(threading.current_thread().name.startswith("heavy"))
        return work(*arguments, **options)

    monkeypatch.setattr(owner, name, watched)
    return calls


def test_only_a_long_list_is_described_on_another_thread(home, monkeypatch):
    game = home.open("user")
    game.say("first")
    heavy = watch(monkeypatch, offers, "describe")
    game.rank("ac")
    game.say("action")
    game.rank("ac", limit=1_000)
    game.say("action", limit=1_000)
    game.say("action", allowed=NAMES[:1_000])
    assert heavy == [False, False, True, True, True]


@pytest.mark.parametrize("call", ["say", "rank"])
def test_an_index_is_never_made_on_the_event_loop(home, monkeypatch, call):
    game = home.open("user", [f"own {call}"])
    game.say("first")
    game.choose(NAMES[0])
    heavy = watch(monkeypatch, custom, "ActionIndex")
    home.change_actions(add=[f"new {call}"])
    getattr(game, call)("second")
    monkeypatch.setattr(custom, "_INDEXES", custom.Recent(10, 60))
    getattr(game, call)("third")
    assert len(heavy) >= 2 and all(heavy)


@pytest.mark.parametrize(
    ("phrase", "is_heavy"), [("light", False), ("灯" * 200, True)], ids=["short", "long"]
)
def test_long_phrases_are_searched_on_another_thread(monkeypatch, phrase, is_heavy):
    monkeypatch.setattr(models, "_LIGHT_PICKS_BYTES", 5_000)
    with in_memory() as client:
        game = client.start(NAMES)
        for name in NAMES[:3]:
            game.say(phrase)
            game.choose(name)
        game.rank("ac")
        heavy = watch(monkeypatch, models, "complete")
        game.rank("act")
    assert heavy == [is_heavy]


def test_a_large_worlds_teaching_is_heavy_without_being_measured():
    class Unmeasured:
        def ByteSize(self):
            raise AssertionError("measuring a large request holds up the event loop")

    assert is_heavy_request(Unmeasured(), SimpleNamespace(large=True, slow=False))
