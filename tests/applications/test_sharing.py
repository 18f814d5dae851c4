"""The users of an application learn from each other, and from nothing that is one user's alone."""

import json
import random

import pytest

from langgame.client import Text, intent
from langgame.embedded import in_memory
from langgame.errors import InputError
from langgame.experiments.replay import Plan, replay_games
from langgame.learning.sharing.lessons import Lesson
from langgame.learning.sharing.pupil import Pupil
from langgame.learning.sharing.votes import Votes
from langgame.sources.reading import read_records
from tests.applications.stores import exported, files_hold, verified
from tests.needs import langgame
from tests.system import System

ACTIONS = ["a", "b", "c", "d", "e"]


@pytest.fixture
def home(client, request):
    return client.application(f"home-{hash(request.node.name) % 10**9}", ACTIONS, shared=True)


def teach(application, pairs, users=range(3)):
    for user in users:
        application.open(user).teach(pairs)


def listed(offer):
    return [(candidate.action, candidate.probability) for candidate in offer.candidates]


def first(game, text):
    return game.say(text).candidates[0].action


def test_a_word_counts_once_three_users_have_used_it(home):
    new = home.open("new")
    alone = listed(new.say("zap")), listed(new.rank("zap"))
    teach(home, [("zap", "d")] * 5, users=range(2))
    assert (listed(new.say("zap")), listed(new.rank("zap"))) == alone
    teach(home, {"zap": "d"}, users=[2])
    assert first(new, "zap it now") == new.rank("zap").candidates[0].action == "d"
    assert not new.get(meanings=True).meanings


def test_nothing_is_shared_unless_asked_for_or_between_applications(client, home):
    private = client.application("private", ACTIONS)
    alone = listed(private.open("new").say("zap"))
    teach(private, {"zap": "d"})
    assert listed(private.open("new").say("zap")) == listed(home.open("new").say("zap")) == alone
    client.application("private", shared=True)
    assert first(private.open("new"), "zap") == "d"
    client.application("private", shared=False)
    assert listed(private.open("new").say("zap")) == alone


def test_own_picks_overrule_within_two_turns(home):
    teach(home, {"zap": "d", "zap it": "d", "zap that": "d", "pling": "a"}, users=range(12))
    game = home.open("new")
    for text in ("zap", "zap it"):
        game.say(text)
        game.choose("b")
        assert first(game, text) == "b"
    assert [first(game, "zap that"), first(game, "pling")] == ["b", "a"]
    assert first(home.open("other"), "zap that") == "d"


def test_one_user_cannot_redirect_the_rest(home):
    teach(home, {"zap the thing": "d"}, users=range(2))
    ways = ["zap the thing", "zap", "the thing", "zap zap", "thing zap", "the zap"]
    home.open("loud").teach([(text, "b") for text in ways * 50])
    assert [first(home.open("new"), text) for text in ways] == ["d"] * len(ways)


def test_nothing_is_done_on_other_users_word(home):
    teach(home, {"zap": "d", "pling": "a"}, users=range(20))
    game = home.open("new")
    offer = game.say("zap", act_above=0.3)
    assert offer.candidates[0].action == "d"
    assert 0.5 < offer.candidates[0].probability < 0.9
    assert not offer.automatic
    assert sum(share for _, share in listed(offer)) + offer.none_probability == pytest.approx(1)
    game.choose("d")
    assert game.say("zap", act_above=0.9).automatic


def test_values_and_further_actions_stay_with_their_user(client):
    shop = client.application("shop", [intent("add", {"item": Text()}), "a", "b"], shared=True)
    new = shop.open("new")
    alone = [listed(new.say(text)) for text in ("kumquat", "oma", "secret")]
    for user in range(4):
        game = shop.open(user, ["call Oma"])
        add = next(one.action for one in game.say("x").candidates if one.action.startswith("add"))
        game.teach([("fetch kumquat", add, {"item": "kumquat"}), ("oma", "call Oma"), ("secret", add)])
    assert [listed(new.say(text)) for text in ("kumquat", "oma", "secret")] == alone
    offer = new.say("fetch pears")
    assert offer.candidates[0].action == add
    assert "kumquat" not in str([one.values for one in [*offer.candidates, *new.rank("fetch k").candidates]])
    assert first(shop.open("own", ["pear tree"]), "fetch the pear tree") == "pear tree"


def test_undo_and_forget_take_a_vote_back(home):
    new = home.open("new")
    alone = listed(new.say("zap"))
    teach(home, {"zap": "d"})
    third = home.open(2)
    third.forget("zap")
    assert listed(new.say("zap")) == alone
    third.undo()
    assert first(new, "zap") == "d"
    third.undo()
    assert listed(new.say("zap")) == alone


def test_a_removed_action_is_not_advised(home):
    teach(home, {"zap": "d"})
    assert first(home.open("new"), "zap") == "d"
    home.change_actions(add=["f"], remove=["d"])
    assert "d" not in dict(listed(home.open("new").say("zap")))


def test_an_erased_user_leaves_nothing_and_the_rest_still_verify(tmp_path, client):
    def fill(application):
        teach(application, {"zap": "d", "pling": "a"}, users=range(2))
        teach(application, {"pling": "a"}, users=[2])

    def lists(application):
        return [listed(application.open("probe").say(text)) for text in ("zap", "pling", "pling zap")]

    never = client.application("never", ACTIONS, shared=True)
    fill(never)
    teach(never, {"pling": "a"}, users=["new"])
    data = tmp_path / "data"
    with in_memory(data) as stored:
        home = stored.application("home", ACTIONS, shared=True)
        fill(home)
        home.open("leaver").teach({"zap xylograph": "d", "pling": "b"})
        game = home.open("new")
        assert first(game, "zap") == "d"
        game.choose("d")
        assert first(game, "pling") == "a"
        game.choose("a")
        game.forget("zap")
        assert home.erase("leaver").done
        assert lists(home) == lists(never)
    assert not files_hold(data, "xylograph")
    assert not files_hold(data, "leaver")
    with in_memory(data) as restarted:
        assert lists(restarted.application("home")) == lists(never)
    assert verified(data, restored_to=tmp_path / "restored") == 8
    records = read_records([exported(data, tmp_path / "all.jsonl")], pytest.fail)
    ranks = {one.player: one.ranks for (one,) in replay_games(records, Plan(["align"]))}
    assert ranks["new"] == [0, 0]


def test_a_server_shares_and_erases(tmp_path):
    with System(tmp_path) as system, system.client() as client:
        home = client.application("home", ACTIONS, shared=True)
        new = home.open("new")
        alone = listed(new.say("zap"))
        teach(home, {"zap": "d"})
        assert first(new, "zap") == "d"
        home.erase(0)
        assert listed(new.say("zap")) == alone


def test_votes_that_are_taken_back_leave_no_trace():
    chance = random.Random(1)
    votes = Votes()
    kept = Votes()
    for number in range(300):
        user = chance.choice("uvwx")
        lesson = Lesson(0, tuple(chance.sample("abcdefg", 3)), chance.randrange(4), votes=True)
        votes.add(user, number, lesson)
        if chance.random() < 0.2:
            votes.remove(user, number)
        elif user != "x":
            kept.add(user, number, lesson)
    votes.drop("x")
    assert votes.tallies == kept.tallies


def commands(tmp_path, lines):
    path = tmp_path / "commands.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def test_a_commands_file_gives_each_user_a_game(tmp_path):
    pairs = {"zap": "d", "pling": "b", "whoosh": "c"}
    lines = [{"user": user, "utterance": text, "action": pairs[text]} for user in range(4) for text in pairs]
    records = read_records([commands(tmp_path, lines)], pytest.fail)
    ranks = {one.player: one.ranks for (one,) in replay_games(records, Plan(["align"]))}
    assert ranks["0"] == ranks["1"] == ranks["2"] != [0, 0, 0] == ranks["3"]


def test_an_imported_commands_file_keeps_its_advice(tmp_path):
    def advice(path):
        return [turn.advice for record in read_records([path], pytest.fail) for turn in record.turns]

    path = commands(tmp_path, [{"user": user, "utterance": "zap", "action": "d"} for user in range(4)])
    langgame("import", path, "-o", tmp_path / "log.jsonl")
    assert any(advice(path))
    assert advice(tmp_path / "log.jsonl") == advice(path)


@pytest.mark.parametrize(("user", "cause"), [(None, "every line"), ([1], "whole number")])
def test_a_line_with_a_bad_user_is_named(tmp_path, user, cause):
    lines = [{"user": name, "utterance": "zap", "action": "d"} for name in ("ann", user)]
    with pytest.raises(InputError, match=f"commands.jsonl:2: .*{cause}"):
        list(read_records([commands(tmp_path, lines)], pytest.fail))


def test_the_lessons_studied_in_a_turn_do_not_grow_with_the_users(tmp_path, monkeypatch):
    studied = []
    monkeypatch.setattr(Pupil, "_take", lambda *given: studied.append(given))
    lines = [{"user": n // 5, "utterance": f"w{n % 5}", "action": ACTIONS[n % 5]} for n in range(900)]
    counts = []
    for length in (300, 900):
        studied.clear()
        list(read_records([commands(tmp_path, lines[:length])], pytest.fail))
        counts.append(len(studied))
    assert 0 < (counts[1] - counts[0]) / 600 <= 6
