"""An application's users: their actions, their games, and the log that they leave."""

import asyncio

import pytest

from langgame.client import Number, intent
from langgame.embedded import in_memory, in_memory_async
from langgame.errors import DeniedError, InputError, NotFoundError
from tests.applications.stores import events_in, verified

LAMPS = ["lamp on", "lamp off"]


@pytest.fixture
def home(client, request):
    return client.application(f"home-{hash(request.node.name) % 10**9}", LAMPS)


def offered(game):
    return sorted(candidate.action for candidate in game.say("x", limit=100).candidates)


def test_a_key_opens_the_same_user_again_and_no_other(client, home):
    home.open("a").teach({"hell": "lamp on", "dunkel": "lamp off"})
    assert home.open("a").say("dunkel").candidates[0].probability > 0.8
    assert home.open("b").say("dunkel").candidates[0].probability < 0.8
    others = client.application("office", LAMPS).open("a"), client.start(LAMPS, key="a")
    assert home.open("a").id not in [game.id for game in others]
    assert home.open("a").view.application == home.name


def test_a_change_reaches_old_and_new_users_and_keeps_what_was_learned(home):
    old = home.open("old")
    old.teach({"hell": "lamp on"})
    home.change_actions(add=["fan on", "fan off"])
    home.change_actions(remove=["lamp off", "fan off"])
    assert old.rank("fa").candidates[0].action == "fan on"
    assert offered(old) == offered(home.open("new")) == ["fan on", "lamp on"]
    assert old.say("hell").candidates[0].action == "lamp on"


def test_a_list_on_offer_can_still_be_answered_after_a_change(home):
    game = home.open("a")
    game.say("dunkel")
    home.change_actions(remove=["lamp off"])
    assert game.choose("lamp off").turns == 1


def test_further_actions_are_one_users_own(home):
    assert offered(home.open("a", ["call Oma"])) == ["call Oma", *sorted(LAMPS)]
    assert offered(home.open("a")) == ["call Oma", *sorted(LAMPS)]
    assert offered(home.open("a", ["call Opa"])) == ["call Opa", *sorted(LAMPS)]
    assert offered(home.open("b")) == sorted(LAMPS)
    game = home.open("a")
    with pytest.raises(InputError, match="none of the user's further actions"):
        game.change_actions(remove=["lamp on"])
    game.change_actions(replace=True)
    assert offered(game) == sorted(LAMPS)


def test_a_further_action_gives_way_to_the_applications_of_its_name(home):
    game = home.open("a", ["fan on", "call Oma"])
    home.change_actions(add={"fan on": intent("fan", {"speed": Number()})})
    assert set(offered(game)) == {"call Oma", "fan on", *LAMPS}
    assert game.say("fan 3", allowed=["fan on"]).candidates[0].values == {"speed": 3}


def test_what_is_left_out_stays_and_a_repeat_logs_nothing(client):
    made = client.application("shop", LAMPS, origins=["HTTPS://Shop.example:443/"], learner="full")
    assert list(made.view.origins) == ["https://shop.example"]
    assert client.application("shop", LAMPS).view == client.application("shop").view == made.view
    assert not client.application("shop", token=made.token, origins=[]).view.origins
    assert made.open(7).view.learner == "full"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "My Home"}, "1 to 64"),
        ({"actions": []}, "at least one action"),
        ({"actions": ["on", "on"]}, "duplicate"),
        ({"learner": "nobody"}, "unknown learner"),
        ({"origins": ["*"]}, "no origin"),
        ({"origins": ["https://*.example"]}, "no origin"),
        ({"origins": ["https://a.example/page"]}, "no origin"),
        ({"origins": ["a.example"]}, "no origin"),
    ],
)
def test_a_bad_application_is_refused_and_not_created(client, options, message):
    with pytest.raises(InputError, match=message):
        client.application(**{"name": "bad", "actions": LAMPS, **options})
    with pytest.raises(NotFoundError, match="give its actions"):
        client.application("bad")


def test_an_erased_user_starts_anew_and_their_old_token_is_dead(client, home):
    game = home.open("a")
    game.teach({"hell": "lamp on"})
    assert home.erase("a").done
    assert not home.open("a").view.can_undo
    with pytest.raises(DeniedError):
        client.resume(game.id, game.token)


def test_an_offer_is_automatic_only_when_it_is_sure_and_whole(client):
    game = client.application("heat", {"off": "off", "heat": intent("heat", {"to": Number()})}).open("a")
    game.teach({"aus": "off", "warm": "heat"})
    assert game.say("aus", act_above=0.9).automatic
    assert not game.say("aus").automatic
    assert not game.say("quux", act_above=0.9).automatic
    assert not game.say("warm", act_above=0.5).automatic


def test_a_user_learns_the_same_when_others_came_between_a_list_and_its_answer(client, monkeypatch):
    monkeypatch.setattr("langgame.parser.models._UNRESTED_GAMES", 1)
    large = client.application("large", [f"lamp {number}" for number in range(1_500)])
    interrupted = large.open("interrupted")
    alone = large.open("alone")
    interrupted.say("hell")
    alone.say("hell")
    for game in (alone, interrupted):
        game.choose("lamp 7")
    assert alone.say("hell bitte").candidates == interrupted.say("hell bitte").candidates


def test_the_asynchronous_client_has_the_same_calls():
    async def play():
        async with in_memory_async() as client:
            home = await client.application("home", LAMPS)
            await home.change_actions(add=["fan on"])
            offer = await (await home.open("a")).say("fan")
            return offer.candidates[0].action, (await home.erase("a")).done

    assert asyncio.run(play()) == ("fan on", True)


def test_a_change_is_one_event_whatever_the_number_of_users(tmp_path):
    with in_memory(tmp_path) as client:
        home = client.application("home", LAMPS)
        for key in range(20):
            home.open(key)
        before = len(events_in(tmp_path))
        home.change_actions(add=["fan on"])
        assert len(events_in(tmp_path)) == before + 1


def test_users_go_on_after_a_restart_and_verify_after_a_restore(tmp_path):
    with in_memory(tmp_path / "data") as client:
        home = client.application("home", LAMPS)
        game = home.open("a", [f"call friend {number}" for number in range(60)])
        for added in ("fan on", "fan off"):
            game.say("hell")
            game.choose("lamp on")
            home.change_actions(add=[added])
        client.application("unused", LAMPS)
    with in_memory(tmp_path / "data") as client:
        assert client.application("home").open("a").say("hell").total == 64
    assert verified(tmp_path / "data", restored_to=tmp_path / "copy") == 3
    with in_memory(tmp_path / "copy") as client:
        assert client.application("home").open("a").say("hell").candidates[0].action == "lamp on"
        assert client.application("unused").view.actions == 2
