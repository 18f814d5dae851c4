"""`semantic` as an application uses it, and what its log holds."""

import random
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from langgame.embedded import in_memory
from langgame.encoding.shared import VARIABLE
from langgame.errors import InputError, StateError
from langgame.experiments.rows import replay_rows
from langgame.experiments.vectors import encoded
from langgame.learning.learner import Learner, play
from langgame.learning.table import set_up
from langgame.learning.turn import Turn
from langgame.learning.weights import ANY, encode, shipped
from langgame.parser.semantic.mixture import MIXTURE, mixture_network
from langgame.protocol.tree import Tree
from langgame.worlds.custom import world_of
from tests.applications.stores import events_in, verified
from tests.needs import langgame
from tests.tiny_encoder import SYNONYMS, write_encoder

ACTIONS = [english for english, _ in SYNONYMS]


def first(game, text):
    return game.say(text).candidates[0].action


def test_a_word_that_only_the_encoder_knows_works_on_the_first_turn(tiny):
    with in_memory() as client:
        game = client.start(ACTIONS[:3], learner="semantic")
        assert game.rank("ovi").candidates[0].action == "door"
        game.change_actions(add=ACTIONS[3:])
        assert [first(game, finnish) for _, finnish in SYNONYMS] == ACTIONS


def test_a_pick_wins_over_the_encoder_until_it_is_undone(tiny):
    with in_memory() as client:
        game = client.start(ACTIONS, learner="semantic")
        game.say("lamppu")
        game.choose("door")
        assert first(game, "lamppu") == "door"
        game.undo()
        assert first(game, "lamppu") == "lamp"


def test_a_log_verifies_and_replays_without_the_encoder(tiny, tmp_path, monkeypatch):
    data = tmp_path / "data"
    ranks = []
    with in_memory(data) as client:
        game = client.start(ACTIONS, learner="semantic")
        game.teach({"musiikki now": "music"})
        game.say("now please")
        game.reject()
        ranks.append(None)
        for text, action in (("ovi", "door"), ("lamppu please", "heat"), ("lämpö now", "heat")):
            ranks.append([candidate.action for candidate in game.say(text).candidates].index(action))
            game.choose(action)
        blocks = client.start(learner="semantic")
        for _ in range(3):
            blocks.choose(blocks.say("lamp now").candidates[1])

    monkeypatch.setenv(VARIABLE, str(tmp_path / "nowhere"))
    assert [row.rank for row in replay_rows(data, "semantic") if not row.state] == ranks
    assert "semantic" not in {row.learner for row in replay_rows(data)}
    langgame("export", "--data", data, "--anonymous", "-o", tmp_path / "log.jsonl")
    assert (tmp_path / "log.jsonl").read_text().count('"label":"lamp","vector"') == 1
    assert "Lists that match: 7. " in langgame("verify", tmp_path / "log.jsonl").stdout


def test_resuming_encodes_only_the_new_utterance(tiny, tmp_path, monkeypatch):
    with in_memory(tmp_path / "data") as client:
        game = client.start(ACTIONS, learner="semantic")
        game.teach({"ovi now": "door", "lamppu": "heat"})
        before = [candidate.probability for candidate in game.say("ovi please").candidates]

    from langgame.encoding.encoder import Encoder

    texts = []
    encode = Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, text: texts.append(text) or encode(self, text))
    with in_memory(tmp_path / "data") as client:
        again = client.resume(game.id, game.token)
        assert [candidate.probability for candidate in again.say("ovi please").candidates] == before
    assert texts == ["ovi please"]


def test_an_applications_users_follow_its_new_labels(tiny):
    with in_memory() as client:
        application = client.application("home", ACTIONS[:2], learner="semantic")
        game = application.open("user 1")
        assert first(game, "musiikki") == "music"
        application.change_actions(add=ACTIONS[2:])
        assert first(game, "ovi") == first(application.open("user 2"), "ovi") == "door"


def test_users_with_further_actions_share_the_applications_vectors(tiny, tmp_path):
    data = tmp_path / "data"
    with in_memory(data) as client:
        actions = [f"thing {number}" for number in range(40)]
        application = client.application("home", actions, learner="semantic")
        for key, further in (("ann", "door"), ("bo", "music")):
            game = application.open(key, [further])
            assert first(game, dict(SYNONYMS)[further]) == further
    changes = [
        change for event in events_in(data) for change in (event.actions_stored.change, event.actions_changed)
    ]
    labels = [vector.label for change in changes for vector in change.vectors]
    assert sorted(labels) == sorted([*actions, "door", "music"])
    assert verified(data, restored_to=tmp_path / "restored") == 2


def test_no_cache_keeps_the_label_of_an_erased_users_action(tiny, monkeypatch):
    from langgame.encoding.encoder import Encoder

    texts = []
    encode = Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, text: texts.append(text) or encode(self, text))
    with in_memory() as client:
        application = client.application("home", ACTIONS, learner="semantic")
        for _ in range(2):
            application.open("ann", ["call Oma"]).say("ovi")
            application.erase("ann")
    assert texts.count("call Oma") == 2


def test_a_game_refuses_another_encoder(tiny, tmp_path, monkeypatch):
    with in_memory() as client:
        game = client.start(ACTIONS, learner="semantic")
        write_encoder(tmp_path / "other", seed=1)
        monkeypatch.setenv(VARIABLE, str(tmp_path / "other"))
        with pytest.raises(StateError, match="another encoder"):
            game.say("ovi")


def test_other_learners_go_on_without_the_encoder(tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(tmp_path / "nowhere"))
    with in_memory() as client:
        with pytest.raises(InputError, match="set LANGGAME_ENCODER"):
            client.start(ACTIONS, learner="semantic")
        assert first(client.start(ACTIONS), "door") == "door"


def test_replaying_a_file_without_vectors_encodes_it(tiny, tmp_path):
    lines = [
        f'{{"utterance": "{finnish} {at}", "action": "{english}"}}'
        for at in "ab"
        for english, finnish in SYNONYMS
    ]
    (tmp_path / "commands.jsonl").write_text("\n".join(lines))
    rows = list(replay_rows(tmp_path / "commands.jsonl", ["align", "semantic"]))
    align, semantic = (
        [row.probability for row in rows if row.learner == name] for name in ("align", "semantic")
    )
    assert align != semantic


def misleading_turns():
    """Each utterance has its own word for the action, and a vector that is any action's label's."""
    chance = random.Random(0)
    vectors = {action: chance.randbytes(32) for action in ACTIONS}
    world = world_of([Tree(action, label=action) for action in ACTIONS])
    own_words = dict(zip(ACTIONS, ("zib", "kwu", "fyx", "gav"), strict=True))
    meant = chance.choices(ACTIONS, k=120)
    turns = [Turn(world, "", f"{own_words[action]} {at}", action) for at, action in enumerate(meant)]
    return encoded(turns, lambda text: vectors.get(text) or vectors[chance.choice(ACTIONS)])


def test_vectors_that_mislead_lose_their_say():
    ranks = [rank for *_, rank in play(Learner(set_up("semantic")), misleading_turns())]
    assert ranks[40:] == [0] * 80


def test_weights_that_were_fitted_on_fewer_features_still_serve():
    models = dict(shipped().models)
    mixture = mixture_network(["vectors.align", "vectors.centroid"], np.ones(2), np.eye(2))
    models["semantic", ANY] = replace(models["semantic", ANY], networks={MIXTURE: mixture})
    ranks = [rank for *_, rank in play(Learner(set_up("semantic", None, encode(models))), misleading_turns())]
    assert ranks[40:] == [0] * 80


def test_ranking_changes_nothing_and_a_copy_is_independent():
    def scores(learner, turns):
        return [ranking.scores.tolist() for _, _, ranking, _ in play(learner, turns)]

    turns = misleading_turns()[:30]
    expected = scores(Learner(set_up("semantic")), turns)
    learner = Learner(set_up("semantic"))
    for turn in turns[:15]:
        learner.rank(turns[-1].utterance, turns[-1].scene())
        learner.take(turn, turn.scene())
    copy = deepcopy(learner)
    assert scores(learner, turns[15:]) == scores(copy, turns[15:]) == expected[15:]


@pytest.mark.slow
def test_with_english_labels_finnish_works_on_the_first_turn(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)
    requests = {
        "sytytä valot": "turn on the lights",
        "soita musiikkia": "play music",
        "lukitse ovi": "lock the door",
    }
    with in_memory() as client:
        game = client.start([*requests.values(), "set an alarm", "weather forecast"], learner="semantic")
        assert {text: first(game, text) for text in requests} == requests


@pytest.mark.slow
def test_a_served_game_gives_the_lists_of_one_in_memory(server, memory):
    def lists(client):
        game = client.start(["turn on the lights", "play music", "lock the door"], learner="semantic")
        assert first(game, "lukitse ovi") == "lock the door"
        game.choose("lock the door")
        return [candidate.probability for candidate in game.say("soita musiikkia").candidates]

    with server.client() as client:
        assert lists(client) == lists(memory)
