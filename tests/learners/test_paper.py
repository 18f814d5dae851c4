import json

import numpy as np
import pytest

from langgame.bench.plain import PlainLearner
from langgame.learning.halves import Reading
from langgame.learning.learner import Learner, play
from langgame.learning.table import ranking_half, set_up
from langgame.worlds.blocks.world import BLOCKS, BLOCKS_FULL
from tests.games import spoken_turns
from tests.needs import langgame

PAPER = ["memorize", "half", "half+prag", "full", "full+prag"]


def lists(name, turns, **parameters):
    return [ranking.outcomes.tolist() for _, _, ranking, _ in play(Learner(set_up(name, parameters)), turns)]


def test_the_pragmatic_listener_gives_table_2():
    rows = np.arange(3, dtype=np.int32)
    red, cyan = (Reading(rows, rows, np.c_[np.log(p), p]) for p in ([0.8, 0.1, 0.1], [0.6, 0.2, 0.2]))
    # The table has β = 1 and a uniform prior over actions, which a huge α gives.
    listener = ranking_half(set_up("full+prag", {"beta": 1, "alpha": 1e6, "epsilon": 1e-12}))
    listener.learn(red, 0)
    listener.learn(cyan, 1)
    for reading, expected in ((red, [0.46, 0.27, 0.27]), (cyan, [0.24, 0.38, 0.38])):
        ranking = listener.rank(reading)
        assert ranking.probabilities[np.argsort(ranking.outcomes)].round(2).tolist() == expected


def test_pragmatics_makes_a_new_word_less_likely_to_mean_the_known_action():
    scene = BLOCKS.scene("[[2],[0],[2],[1],[0],[3]]")
    red = scene.find("[[],[0],[],[1],[0],[3]]")

    def chance_of_red(learner):
        learner.learn("remove red", scene, red)
        ranking = learner.rank("remove cyan", scene)
        return ranking.probabilities[ranking.outcomes == red].item()

    literal = chance_of_red(Learner(set_up("full", {"eta": 1})))
    assert chance_of_red(Learner(set_up("full+prag", {"eta": 1, "beta": 1}))) < literal


@pytest.mark.parametrize("name", PAPER)
def test_the_fast_learners_give_the_lists_of_the_plain_ones(name, players):
    for player in (players[0], players[40], players[90]):
        assert lists(name, player.turns[:50]) == list(PlainLearner(name).play(player.turns[:50]))


def test_they_agree_under_other_parameters_too():
    turns, parameters = spoken_turns(30), {"eta": 0.7, "alpha": 2, "beta": 1.5, "epsilon": 0.2}
    plain = PlainLearner("full+prag", l1=0.02, **parameters)
    assert lists("full+prag", turns, **parameters, **{"lambda": 0.02}) == list(plain.play(turns))


def test_replay_reproduces_table_4(shared):
    learners = [word for name in PAPER for word in ("--learner", name)]
    done = langgame("replay", shared / "shrdlurn" / "players", *learners, "--json")
    table = json.loads(done.stdout)["learners"]
    rows = {
        name: np.array([row[c] for c in ("top_10", "top_20", "top_50", "all")]) for name, row in table.items()
    }
    assert rows["full"] == pytest.approx([48.6, 47.8, 44.9, 33.3], abs=2)
    assert rows["full+prag"] == pytest.approx([52.8, 49.8, 45.8, 33.8], abs=2)
    assert (rows["memorize"] >= np.array([30.9, 30.6, 28.6, 22.5]) - 1.5).all()
    assert (rows["half"] >= np.array([37.9, 35.9, 34.7, 27.4]) - 1.5).all()
    assert (rows["half+prag"] >= np.array([38.7, 36.7, 35.0, 28.3]) - 1.5).all()
    assert table["full"]["turns"] == 7332
    assert sorted(line.split(".lisp:")[0][-3:] for line in done.stderr.splitlines() if "skipped" in line)[
        ::5
    ] == ["p82", "p99"]
    assert done.stderr.count("skipped") == 6


def test_the_beam_keeps_at_most_100_actions_of_a_size_and_still_learns():
    learner, turns = Learner(set_up("full+prag")), spoken_turns(80, world=BLOCKS_FULL)
    ranks = [rank for *_, rank in play(learner, turns)]
    kept = learner.literal.parse(turns[0].utterance, turns[0].scene()).actions
    assert np.bincount([BLOCKS_FULL.actions.trees[at].size for at in kept]).max() == 100
    assert ranks[40:].count(0) > ranks[:40].count(0)
