import json
import os
import random

import numpy as np
import pytest

from langgame.errors import InputError, LanggameError
from langgame.experiments.contract import check_learner
from langgame.experiments.replay import Row
from langgame.experiments.rows import replay_rows
from langgame.learning import own
from langgame.learning.table import LEARNERS
from tests.games import spoken_turns, study_log
from tests.needs import ROOT, langgame

EXAMPLE = "examples.own_learner:Counting"


class Remembers:
    def __init__(self):
        self.seen = {}

    def score(self, utterance, actions, state):
        return [self.seen.get((utterance, action), 0) for action in actions]

    def learn(self, utterance, actions, state, meant):
        for row in np.flatnonzero(meant):
            self.seen[utterance, actions[row]] = 9


class Unseeded(Remembers):
    def score(self, utterance, actions, state):
        return [random.random() for _ in actions]


class LearnsAsItScores(Remembers):
    def score(self, utterance, actions, state):
        self.seen["calls"] = self.seen.get("calls", 0) + 1
        return [at == self.seen["calls"] for at, _ in enumerate(actions)]


class NeverLearns(Remembers):
    def learn(self, utterance, actions, state, meant):
        pass


class Short(Remembers):
    def score(self, utterance, actions, state):
        return [0]


class AsciiOnly(Remembers):
    def score(self, utterance, actions, state):
        return super().score(utterance.encode("ascii").decode(), actions, state)


@pytest.fixture
def game(tmp_path):
    (tmp_path / "p1.lisp").write_text(study_log(spoken_turns(30)))
    return tmp_path / "p1.lisp"


@pytest.mark.parametrize("learner", [*LEARNERS, EXAMPLE, f"{EXAMPLE}+prag", Remembers])
def test_every_learner_keeps_the_contract(learner):
    check_learner(learner)


@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        (Unseeded, "seed any randomness"),
        (LearnsAsItScores, "score must change nothing"),
        (NeverLearns, "must move up"),
        (Short, "1 numbers for 150 actions"),
        (AsciiOnly, r"failed at test_own_learner.py:\d+: UnicodeEncodeError"),
        (dict, "methods score and learn"),
        ("lab/mine.py:Mine", "write lab.mine:Mine"),
        ("absent:Mine", "No module named 'absent'"),
    ],
)
def test_a_broken_learner_is_told_which_rule_it_breaks(learner, cause):
    with pytest.raises(InputError, match=cause):
        check_learner(learner)


def test_an_own_learner_goes_through_replay_and_the_report_on_several_processes(game, tmp_path):
    options = ["--learner", EXAMPLE, "--set", "brevity=1", "--jobs", 2]
    table = json.loads(langgame("replay", game, *options, "--json", cwd=ROOT).stdout)["learners"]
    shown = langgame("report", game, *options, "-o", tmp_path / "r.html", cwd=ROOT).stdout
    assert table[EXAMPLE]["all"] > 6  # chance is about 2
    assert f"{EXAMPLE}  {table[EXAMPLE]['all']:.1f}" in shown
    assert shown.startswith("Online accuracy:")


def test_an_entry_point_names_a_learner(game, tmp_path):
    (tmp_path / "lab-1.dist-info").mkdir()
    (tmp_path / "lab-1.dist-info" / "METADATA").write_text("Name: lab\nVersion: 1\n")
    (tmp_path / "lab-1.dist-info" / "entry_points.txt").write_text(f"[{own.GROUP}]\ncounting = {EXAMPLE}\n")
    env = os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"}
    assert "counting+prag" in langgame("replay", game, "--learner", "counting+prag", env=env).stdout


def test_neither_a_client_nor_a_log_can_name_code_to_load(memory, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("open(__file__ + '.ran', 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(LanggameError, match="unknown learner"):
        memory.start(learner="planted:Learner")
    log = tmp_path / "log.jsonl"
    langgame("simulate", "--players", 1, "--turns", 2, "-o", log)
    log.write_text(log.read_text().replace('"world"', '"learner":"planted:Learner","world"', 1))
    assert "planted" in log.read_text()
    langgame("report", log, "--learner", "full", "-o", "r.html", cwd=tmp_path)
    langgame("verify", log, cwd=tmp_path, check=False)
    assert not (tmp_path / "planted.py.ran").exists()


def test_replay_is_a_function_whose_rows_are_named_tuples_of_plain_values(game):
    rows = list(replay_rows(game, ["full", EXAMPLE]))
    assert [(row.learner, row.turn) for row in rows[29:31]] == [("full", 30), (EXAMPLE, 1)]
    assert list(json.loads(json.dumps(rows[0]._asdict()))) == list(Row._fields)
