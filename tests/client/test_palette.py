"""Rejecting, ranking as the user types, forgetting, and which list a pick answers."""

import asyncio
import json
import pickle

import pytest
from google.protobuf.json_format import MessageToDict

from langgame.client import Tree, intent
from langgame.embedded import in_memory, in_memory_async
from langgame.errors import DeniedError, InputError, StateError
from langgame.experiments.replay import Plan
from langgame.experiments.rows import replay_rows
from langgame.experiments.verify import Verdict, verify_game
from langgame.experiments.via import replay_via
from langgame.parser.align.learner import Align
from langgame.sources.importing import events_of
from langgame.sources.reading import read_games
from langgame.v1 import game_pb2, world_pb2

DOOR = ["lock", "unlock", "heater", "radio"]
PROBES = ["ship it", "secure the house", "ship", "weather", "warm"]


def pick(game, utterance, action):
    game.say(utterance)
    return game.choose(action) if action else game.reject()


def first(offer):
    return offer.candidates[0].action


def lists(game):
    offers = [game.say(text) for text in PROBES] + [game.rank(""), game.rank("sh")]
    return [(offer.candidates, offer.none_probability) for offer in offers]


@pytest.mark.parametrize("learner", ["align", "full+prag"])
def test_a_rejection_is_a_turn_that_can_be_undone(client, learner):
    game = client.start(DOOR, learner=learner)
    pick(game, "ship it", "radio")
    before = lists(game)
    view = pick(game, "weather", None)
    assert (view.turns, view.HasField("last_rank"), view.HasField("offer")) == (2, False, False)
    with pytest.raises(StateError):
        game.reject()
    if learner != "align":
        assert [game.say(text).candidates for text in PROBES] == [offer for offer, _ in before[:-2]]
    offer = game.say("weather")
    assert sum(entry.probability for entry in offer.candidates) + offer.none_probability == pytest.approx(1)
    assert game.undo().turns == 1
    assert lists(game) == before


def test_a_rejection_leaves_the_wall_as_it_was(client):
    game = client.start(seed=1)
    wall = game.view.state
    assert pick(game, "sing", None).state == wall
    assert game.rank("si").total == game.rank("").total == game.say("sing").total


def test_a_candidate_answers_only_its_own_list(client):
    game = client.start(DOOR)
    earlier = game.say("open up")
    foreign = client.start(DOOR)
    foreign.say("one")
    same_number = foreign.say("two")
    latest = game.say("secure the house")
    assert same_number.number == latest.number
    for offer in (earlier, earlier.message, same_number, game.rank("unl")):
        for answer in (
            lambda: game.choose(offer.candidates[0]),  # noqa: B023
            lambda: game.choose(0, offer=offer),  # noqa: B023
            lambda: game.choose("lock", offer=offer.list_id),  # noqa: B023
            lambda: game.reject(offer),  # noqa: B023
        ):
            with pytest.raises(StateError):
                answer()
    assert game.choose(pickle.loads(pickle.dumps(latest.candidates[1]))).last_rank == 1
    assert MessageToDict(latest)["utterance"] == "secure the house"


def test_a_rank_or_a_name_never_answers_another_tabs_utterance(client):
    game = client.start(DOOR)
    tab = client.resume(game.id, game.token)
    game.say("open up")
    tab.say("secure the house")
    for look in (game.get, game.change_actions, game.rank):
        look()
        for answer in (lambda: game.choose(0), lambda: game.choose("unlock"), game.reject):
            with pytest.raises(StateError):
                answer()
    assert client.resume(game.id, game.token).choose("lock").turns == 1


def test_a_retried_say_never_returns_another_utterances_offer(client):
    game = client.start(DOOR)
    say = game_pb2.SayRequest(game_id=game.id, command_id="once", utterance="open up")
    request = game_pb2.PlayRequest(token=game.token, say=say)
    assert client.send(request).offer == client.send(request).offer
    game.say("secure the house")
    with pytest.raises(StateError):
        client.send(request)


@pytest.mark.parametrize("learner", ["align", "full+prag"])
def test_rank_completes_names_labels_and_the_users_phrases(client, learner):
    lamp = Tree("light.17", label=["Desk Lamp", "Lesegerät"])
    game = client.start({name: name for name in DOOR} | {"x": lamp}, learner=learner)
    game.teach({"включи музыку": "radio", "打开暖气": "heater", "문 잠가": "lock", "open sesame": "unlock"})
    meant = {"HE": "heater", "unl": "unlock", "la": "x", "desk l": "x", "lesegera": "x", "вкл": "radio"}
    meant |= {"муз": "radio", "打": "heater", "暖": "heater", "무": "lock", "open s": "unlock"}
    for text, action in meant.items():
        offer = game.rank(text)
        assert (text, first(offer)) == (text, action)
        probabilities = [entry.probability for entry in offer.candidates]
        assert probabilities == sorted(probabilities, reverse=True)
        assert probabilities[0] <= 0.5
        assert sum(probabilities) + offer.none_probability == pytest.approx(1)
    assert first(game.rank("l", allowed=["radio", "x"])) == "x"
    assert game.rank("open sesame").candidates == game.say("open sesame").candidates


def test_rank_completes_a_word_in_a_sentence_that_was_never_said(client):
    actions = {f"{v} {d}": intent(v, {"device": d}) for v in ("on", "off") for d in ("lamp", "fan", "radio")}
    game = client.start(actions)
    game.teach({"valo päälle": "on lamp", "valo pois": "off lamp", "tuuletin päälle": "on fan"})
    assert first(game.rank("tuuletin po")) == "off fan"


def test_the_letters_of_a_word_share_one_parse_until_anything_else_changes(client, monkeypatch):
    game = client.start(DOOR)
    pick(game, "secure the house", "lock")
    asked = []
    parse = Align.parse
    monkeypatch.setattr(Align, "parse", lambda *given: asked.append(given[1]) or parse(*given))

    def is_as_if_fresh(text, **options):
        offer = game.rank(text, **options)
        game.rank("something else")
        return offer.candidates == game.rank(text, **options).candidates

    for text in ("now s", "now se", "now sec", "now secure", "now secure "):
        game.rank(text)
    assert asked == ["now secure"]
    assert is_as_if_fresh("now secu")
    assert is_as_if_fresh("now secu", allowed=["radio", "unlock"])
    game.rank("now secu")
    game.teach([("now secure", "radio")])
    assert is_as_if_fresh("now secu")
    game.undo()
    assert is_as_if_fresh("now secu")
    game.change_actions(remove=["lock"])
    assert is_as_if_fresh("now secu")


@pytest.mark.parametrize("allowed", [None, ["lock", "radio"]])
def test_a_turn_on_own_actions_is_parsed_once(client, monkeypatch, allowed):
    game = client.start(DOOR)
    parsed = []
    parse = Align._parse
    monkeypatch.setattr(Align, "_parse", lambda *given: parsed.append(given[1]) or parse(*given))
    game.say("secure the house", allowed=allowed)
    game.choose("lock")
    game.say("next")
    assert parsed.count("secure the house") == 1


def test_a_phrase_that_begins_another_is_not_sure(client):
    game = client.start(DOOR)
    game.teach([("door", "unlock"), ("door shut", "lock")] * 5)
    best = game.rank("door").candidates[0]
    assert best.action == "unlock"
    assert best.probability <= 0.5


def test_rank_gives_habits_and_leaves_no_trace(client):
    game = client.start(DOOR)
    twin = client.start(DOOR)
    for played in (game, twin):
        played.teach([("a", "radio"), ("b", "unlock"), ("c", "radio"), ("d", "heater")])
        played.undo()
    offer = game.say("warm")
    assert [entry.action for entry in game.rank("", limit=2).candidates] == ["radio", "unlock"]
    game.rank("wa")
    assert game.get().offer == offer
    game.choose(offer.candidates[2])
    pick(twin, "warm", offer.candidates[2].action)
    assert lists(game) == lists(twin)
    game.change_actions(remove=["radio"])
    assert "radio" not in [entry.action for entry in game.rank().candidates]
    for odd in ("\u0301", "_", "\u200b", "a " * 500):
        assert game.rank(odd).total == 3
    with pytest.raises(InputError, match="limit"):
        game.rank("x" * 1001)


@pytest.mark.parametrize("learner", ["align", "full+prag"])
def test_a_forgotten_phrase_is_as_if_never_said_live_after_a_restart_and_in_replay(tmp_path, learner):
    turns = [
        ("Ship it!", "unlock"),
        ("warm", "heater"),
        ("ship it", None),
        ("ship  it", "lock"),
        ("ship", "radio"),
    ]
    with in_memory(tmp_path) as client:
        game = client.start(DOOR, key="user", learner=learner)
        twin = client.start(DOOR, learner=learner)
        ranks = [pick(game, *turn).last_rank for turn in turns]
        for turn in (turns[1], turns[4]):
            pick(twin, *turn)
        before = lists(game)
        game.forget("ship it")
        assert lists(game) == lists(twin) != before
        game.undo()
        assert lists(game) == before
        number = game.forget("SHIP IT").number
        assert game.forget("ship it").number == number
        ranks.append(pick(game, "ship it", "heater").last_rank)
        pick(twin, "ship it", "heater")
        expected = lists(twin)
        offer = game.say("ship it")
        ranks.append(game.choose("radio").last_rank)
        pick(twin, "ship it", "radio")
        assert lists(game) == lists(twin)
    with in_memory(tmp_path) as client:
        game = client.start(key="user")
        game.undo()
        assert lists(game) == expected
        pick(game, "ship it", "radio")
    rows = [row for row in replay_rows(tmp_path, learner) if row.game == game.id]
    assert [row.rank for row in rows] == [*ranks[:2], None, *ranks[3:]]
    assert [row.turn for row in rows if row.rejected] == [3]
    assert rows[-1].probability == offer.candidates[0].probability
    verdict = Verdict()
    for record, events in read_games([tmp_path], print):
        verify_game(record, events, verdict)
    assert verdict.same
    assert (verdict.faults, verdict.unchecked) == (0, 0)


def test_a_game_without_undo_forgets_nothing(client):
    start = game_pb2.StartRequest(rules=world_pb2.Rules(no_undo=True))
    token = "a-token-of-enough-letters"
    game = client.resume(client.send(game_pb2.PlayRequest(token=token, start=start)).id, token)
    with pytest.raises(DeniedError):
        game.forget("red")


def test_labels_survive_the_wire_and_have_a_limit(client):
    wire = world_pb2.Intent(name="x", labels={"x": "lamp"}, synonyms={"x": {"labels": ["torch"]}})
    game = client.start([world_pb2.Action(intent=wire), "a", intent("y", {}, {"y": ["fan", "blower"]})])
    assert [first(game.rank(text)) for text in ("lam", "tor", "blo")] == ["x", "x", "y"]
    with pytest.raises(InputError, match="33 labels; the limit is 32"):
        client.start([Tree("x", label=map(str, range(33)))])


def test_replay_through_a_server_rejects_and_forgets_at_the_same_turns(server, tmp_path):
    with in_memory(tmp_path) as client:
        game = client.start(DOOR)
        for turn in [("ship it", "unlock"), ("weather", None), ("ship it", "unlock")]:
            pick(game, *turn)
        game.forget("ship it")
        pick(game, "ship it", "radio")
    ((record, _),) = read_games([tmp_path], print)
    ((live,),) = replay_via(server.address, [record], Plan(["align"], rows=True), jobs=1)
    assert live.rows == list(replay_rows(tmp_path, "align"))
    with server.client() as remote:
        game = remote.start(DOOR)
        assert first(game.rank("he")) == "heater"
        assert pick(game, "weather", None).number + 1 == game.forget("weather").number


def test_the_asynchronous_client_has_the_same_calls():
    async def play():
        async with in_memory_async() as client:
            game = await client.start(DOOR)
            await game.say("weather")
            assert first(await game.rank("he")) == "heater"
            number = (await game.reject()).number
            assert (await game.forget("weather")).number == number + 1

    asyncio.run(play())


def test_a_null_action_in_a_commands_file_is_a_rejection(tmp_path):
    path = tmp_path / "commands.jsonl"
    lines = [("rain?", None), ("hell", "on"), ("dunkel", "off")]
    path.write_text("".join(json.dumps({"utterance": said, "action": meant}) + "\n" for said, meant in lines))
    rows = list(replay_rows(path, "align"))
    assert [(row.turn, row.rejected, row.rank is None) for row in rows[:2]] == [
        (1, True, True),
        (2, False, False),
    ]
    ((record, _),) = read_games([path], print)
    assert sum(event.feedback_given.rejected for event in events_of(record)) == 1
    for line, cause in (
        ('{"utterance": "a", "action": null}', "no actions"),
        ('{"utterance": "a"}', "needs"),
    ):
        path.write_text(line)
        with pytest.raises(InputError, match=cause):
            list(replay_rows(path, "align"))
