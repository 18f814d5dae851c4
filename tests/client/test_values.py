"""Typed slots, as an application uses them."""

import asyncio
import csv
import json
from datetime import timedelta

import numpy as np
import pytest
from typer.testing import CliRunner

from langgame.cli.main import app
from langgame.client import Duration, Number, Text, Tree, action, intent
from langgame.embedded import in_memory, in_memory_async
from langgame.errors import InputError
from langgame.experiments.rows import replay_rows
from langgame.experiments.verify import Verdict, verify_game
from langgame.learning.learner import Learner, play
from langgame.learning.table import set_up, usual_learners
from langgame.log.anonymous import anonymise
from langgame.sources.commands import read_commands
from langgame.sources.reading import read_games
from langgame.web.turns import rows_of

ACTIONS = {
    "off lamp": intent("off", {"device": "lamp"}),
    "on lamp": intent("on", {"device": "lamp"}),
    "add milk": intent("add", {"item": "milk"}),
    "heat": intent("heat", {"degrees": Number(min=5, max=30)}),
    "pay": intent("pay", {"amount": Number()}),
    "timer": intent("timer", {"length": Duration()}),
    "note": intent("note", {"item": Text()}),
    "remind": intent("remind", {"what": Text()}),
}
PICKS = [
    ("turn off the lamp", "off lamp", None),
    ("heat to 21,5", "heat", {"degrees": 21.5}),
    ("add bread to the list", "note", {"item": "bread"}),
    ("remind me to call mum", "remind", {"what": "call mum"}),
    ("minutnik 5 minut", "timer", {"length": timedelta(minutes=5)}),
    ("turn on the lamp", "on lamp", None),
    ("add brown rice to the list", "note", {"item": "brown rice"}),
    ("turn off the lamp", "off lamp", None),
    ("remind me to water the plants", "remind", {"what": "water the plants"}),
    ("add milk", "add milk", None),
    ("pay 20", "pay", {"amount": 20}),
    ("heat to 18", "heat", {"degrees": 18}),
]


def trained(client, **options):
    game = client.start(ACTIONS, **options)
    for utterance, name, values in PICKS:
        game.say(utterance)
        game.choose(name, values=values)
    return game


@pytest.fixture(scope="module")
def game(client):
    """Tests that share it give no feedback."""
    return trained(client)


@pytest.mark.parametrize(
    ("utterance", "name", "values", "piece"),
    [
        ("heat to ٢٣", "heat", {"degrees": 23}, "٢٣"),
        ("minutnik 45 minut", "timer", {"length": timedelta(minutes=45)}, "45 minut"),
        ("add Oat Milk to the list", "note", {"item": "Oat Milk"}, "Oat Milk"),
        ("add milk to the list", "note", {"item": "milk"}, "milk"),
        ("remind me to turn off the lamp", "remind", {"what": "turn off the lamp"}, "turn off the lamp"),
    ],
)
def test_a_new_value_comes_out_as_typed_and_does_not_choose_the_action(game, utterance, name, values, piece):
    best = game.say(utterance).candidates[0]
    assert (best.action, best.values, best.missing) == (name, values, ())
    assert [utterance[start:end] for start, end in best.spans.values()] == [piece]
    assert best.probability > 0.7
    assert game.rank(utterance).candidates[0].values == values


def test_digits_work_on_the_first_turn(client):
    offer = client.start(ACTIONS).say("heat to 21,5", allowed=["heat"])
    assert offer.candidates[0].values == {"degrees": 21.5}


def test_a_fixed_action_is_not_sure_of_a_longer_request(client):
    game = client.start(ACTIONS)
    game.teach([("add milk to the list", "add milk")] * 3)
    assert game.say("add oat milk to the list").candidates[0].probability < 0.9


@pytest.mark.parametrize(("utterance", "out_of_bounds"), [("heat to", ()), ("heat to 95", ("degrees",))])
def test_a_lacking_value_is_named_and_never_sure(client, utterance, out_of_bounds):
    game = trained(client)
    game.teach([(utterance, "heat")] * 5)
    best = game.say(utterance).candidates[0]
    assert (best.action, best.values, best.missing) == ("heat", {}, ("degrees",))
    assert best.out_of_bounds == out_of_bounds
    assert best.probability <= 0.5


def test_an_ambiguous_number_is_offered_both_ways_and_can_be_picked_by_rank(client):
    game = client.start(ACTIONS)
    game.teach({"pay 20": ("pay", {"amount": 20})})
    offer = game.say("pay 1,500", limit=100)
    probabilities = [candidate.probability for candidate in offer.candidates]
    assert probabilities == sorted(probabilities, reverse=True)
    assert sum(probabilities) + offer.none_probability == pytest.approx(1, abs=0.02)
    assert len(offer.candidates) == offer.total
    assert game.get(limit=3).offer.candidates == offer.candidates[:3]
    assert {candidate.values["amount"] for candidate in offer.candidates[:2]} == {1500, 1.5}
    assert game.choose(1).last_rank == 0
    assert game.say("pay 1,500").candidates[0].values == offer.candidates[1].values


def test_a_value_that_is_not_in_the_utterance_teaches_the_action_alone(client):
    game = client.start(ACTIONS)
    game.teach([("the usual", "note", {"item": "tea"}), ("brr", "heat", {"degrees": 24})])
    best = game.say("the usual").candidates[0]
    assert best.action == "note"
    assert best.values != {"item": "tea"}
    assert best.probability < 0.9
    guessed = game.say("brr").candidates[0]  # it may be a word for 24
    assert guessed.action == "heat"
    assert guessed.probability < 0.9


def test_a_phrase_that_only_looks_like_a_template_can_be_taught(client):
    game = trained(client)
    game.teach({"add light to the list": "on lamp"})
    assert game.say("add light to the list").candidates[0].action == "on lamp"
    assert game.say("add tea to the list").candidates[0].action == "note"


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("heat", {"degrees": "warm"}, "'degrees' must be a number"),
        ("heat", {"degrees": True}, "'degrees' must be"),
        ("heat", {"degrees": np.True_}, "'degrees' must be"),
        ("heat", {"degrees": np.timedelta64(21, "m")}, "'degrees' must be"),
        ("heat", {"degrees": float("nan")}, "'degrees' must be"),
        ("heat", {"degrees": 10**400}, "'degrees' must be"),
        ("heat", {"degrees": 31}, "'degrees' must be at most 30"),
        ("heat", {"room": "hall"}, "no typed slot 'room'"),
        ("heat", [21], "must be a dictionary"),
        ("timer", {"length": 300}, "'length' must be a timedelta"),
        ("timer", {"length": timedelta.max}, "'length' is longer"),
        ("note", {"item": "x" * 1001}, "'item' must have at most"),
        ("off lamp", {"device": "fan"}, "no typed slot 'device'"),
    ],
)
def test_a_bad_value_is_refused_by_name_and_nothing_is_logged(game, name, values, cause):
    number = game.say("anything").number
    with pytest.raises(InputError, match=cause):
        game.choose(name, values=values)
    with pytest.raises(InputError, match=f"pair 2: .*{cause}"):
        game.teach([("lamp", "on lamp"), ("anything", name, values)])
    assert game.get().number == number


@pytest.mark.parametrize("number", [np.int64, np.uint8, np.float32])
def test_numpy_numbers_serve_as_values_and_as_bounds(client, number):
    slots = {"degrees": Number(min=number(5), max=number(30))}
    game = client.start(
        {"heat": intent("heat", slots), "note": intent("note", {"item": Text(max_length=np.int64(9))})}
    )
    game.say("heat to 21")
    with pytest.raises(InputError, match="at most 30"):
        game.choose("heat", values={"degrees": number(31)})
    game.choose("heat", values={"degrees": number(21)})
    assert game.say("heat to 21").candidates[0].values == {"degrees": 21}


def test_bad_slots_are_refused(client):
    with pytest.raises(InputError, match="16 typed slots, not 17"):
        intent("form", {f"field {number}": Text() for number in range(17)})
    with pytest.raises(InputError, match=r"needs Number\(\)"):
        intent("heat", {"degrees": Number})
    with pytest.raises(InputError, match="can't share its outcome"):
        client.start([action(ACTIONS["heat"], outcome="warm"), action(Tree("fire"), outcome="warm")])
    with pytest.raises(InputError, match="only an action's root"):
        client.start([Tree("twice", (ACTIONS["heat"],))])


def test_new_bounds_keep_what_was_learned(client):
    game = trained(client)
    game.change_actions({**ACTIONS, "heat": intent("heat", {"degrees": Number(max=20)})}, replace=True)
    best = game.say("heat to 21,5").candidates[0]
    assert (best.action, best.out_of_bounds) == ("heat", ("degrees",))


@pytest.mark.parametrize("learner", usual_learners())
def test_every_learner_reads_values(client, learner):
    best = trained(client, learner=learner).say("remind me to turn off the lamp").candidates[0]
    assert (best.action, best.values) == ("remind", {"what": "turn off the lamp"})


def test_forgetting_unlearns_a_unit_and_undo_brings_it_back(client):
    game = trained(client)
    before = game.say("minutnik 45 minut").candidates
    game.forget("minutnik 5 minut")
    forgotten = game.say("minutnik 45 minut", allowed=["timer"]).candidates[0]
    assert forgotten.probability < 0.9
    game.undo()
    assert game.say("minutnik 45 minut").candidates == before


def test_the_asynchronous_client_takes_values():
    async def main():
        async with in_memory_async() as client:
            game = await client.start(ACTIONS)
            await game.say("heat to 19")
            await game.choose("heat", values={"degrees": 19})
            return (await game.say("heat to 22")).candidates[0]

    assert asyncio.run(main()).values == {"degrees": 22}


def test_live_play_gives_the_offline_lists_and_values_after_a_restart_and_an_undo(tmp_path):
    live = []
    for picks in (PICKS[:7], PICKS[7:]):
        with in_memory(tmp_path) as client:
            game = client.start(ACTIONS, key="user")
            game.say("note to self 7")
            game.choose("note", values={"item": "self 7"})
            game.undo()
            for utterance, name, values in picks:
                offer = game.say(utterance, limit=100)
                live.append([(one.outcome, one.values, one.probability) for one in offer.candidates])
                game.choose(name, values=values)

    [(record, events)] = read_games([tmp_path], pytest.fail)
    learner = Learner(set_up("align"))
    offline = []
    for turn, scene, ranking, _ in play(learner, record.turns):
        listing, _ = learner.listing(turn.utterance, scene, ranking)
        typed = scene.actions.ids[scene.actions.typed].tolist()
        fillings = {one: learner.filler.fill(turn.utterance, scene, one, varied=False) for one in typed}
        offline.append(
            [
                (scene.outcome(ranking.outcomes[place]), filling.values if filling else {}, probability)
                for place, filling, probability in listing.head(100, fillings)
            ]
        )
    assert live == offline
    assert [row.values for row in rows_of(events)][4:6] == ['{"what": "call mum"}', '{"length": 300.0}']

    verdict = Verdict()
    verify_game(record, events, verdict)
    assert verdict == Verdict(same=len(PICKS) + 2)
    offered = [event.candidates_offered for event in events if event.HasField("candidates_offered")]
    offered[-1].values_digest = "0" * 16
    verify_game(record, events, verdict)
    assert "the values for 'heat to 18' differ" in verdict.first_fault


def test_an_anonymous_export_keeps_only_texts_that_the_utterance_has_and_still_verifies(tmp_path):
    with in_memory(tmp_path) as client:
        game = trained(client)
        game.teach([("the usual", "note", {"item": "pills for Mrs X"})])
        game.say("the usual")
    [(record, events)] = read_games([tmp_path], pytest.fail)
    anonymise(events, {})
    assert "Mrs X" not in str(events)
    verdict = Verdict()
    verify_game(record, events, verdict)
    assert verdict == Verdict(same=len(PICKS) + 1)


def commands_file(folder, *lines):
    path = folder / "commands.jsonl"
    path.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    return path


def test_replay_scores_the_values_of_a_commands_file_and_of_its_import(tmp_path):
    items = ["bread", "brown rice", "tea", "green apples", "oat milk"]
    lines = [
        {"utterance": f"add {item} to the list", "action": "add", "values": {"item": item}} for item in items
    ]
    path = commands_file(tmp_path, *lines, {"utterance": "hello", "action": None})
    table = tmp_path / "turns.csv"
    result = CliRunner().invoke(app, ["replay", str(path), "--learner", "align", "--turns", str(table)])
    assert "values" in result.stdout.splitlines()[0]
    rights = [row["values_right"] for row in csv.DictReader(table.read_text().splitlines())]
    assert [rights[0], *rights[-2:]] == ["False", "True", ""]

    log = tmp_path / "log.jsonl"
    assert CliRunner().invoke(app, ["import", str(path), "-o", str(log)]).exit_code == 0
    assert [str(row.values_right) for row in replay_rows(log, "align")][:-1] == rights[:-1]


@pytest.mark.parametrize(("values", "cause"), [({"n": 5}, "'n' must be text"), (["x"], "must be an object")])
def test_bad_values_in_a_commands_file_are_refused_with_their_line(tmp_path, values, cause):
    path = commands_file(tmp_path, {"utterance": "take 5", "action": "take", "values": values})
    with pytest.raises(InputError, match=f"commands.jsonl:1: .*{cause}"):
        list(replay_rows(path, "align"))


def test_a_commands_file_may_leave_a_slot_empty_and_compose_accents_otherwise(tmp_path):
    values = {"genre": " mu\u0301sica", "artist": None, "album": ""}
    path = commands_file(tmp_path, {"utterance": "pon m\xfasica", "action": "play", "values": values})
    assert read_commands(path, pytest.fail).turns[0].values == {"genre": "m\xfasica"}
