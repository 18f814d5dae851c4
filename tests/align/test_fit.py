"""`langgame fit`, and what tells a held-out figure from another."""

import csv
import json
from hashlib import sha256

import pytest

from langgame.experiments.fitting.fingerprints import is_held_out
from langgame.experiments.fitting.fit import Fitter
from langgame.experiments.fitting.folds import held_out_weights
from langgame.learning.table import set_up
from langgame.learning.weights import read_weights
from langgame.sources.reading import read_records
from langgame.sources.record import Record
from tests.games import play, spoken_turns, study_log
from tests.needs import ROOT, langgame
from tests.system import System


def game(number):
    """Three players say "trio", and two say "duo"."""
    word = "trio" if number < 3 else "duo"
    return [turn._replace(utterance=f"{turn.utterance} {word}") for turn in spoken_turns(12, seed=number)]


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    for number in range(5):
        (folder / f"p{number}.lisp").write_text(study_log(game(number)))
    return folder


@pytest.fixture(scope="module")
def weights(logs, tmp_path_factory):
    path = tmp_path_factory.mktemp("weights") / "weights.npz"
    langgame("fit", logs, "-o", path)
    return path


def test_the_same_games_in_any_order_give_the_same_bytes(logs, weights, tmp_path):
    langgame("fit", *sorted(logs.iterdir(), reverse=True), "-o", tmp_path / "again.npz")
    assert (tmp_path / "again.npz").read_bytes() == weights.read_bytes()


def test_a_word_enters_the_prior_only_if_three_players_used_it(weights):
    words = read_weights(weights).models["community", "blocks"].prior.words
    assert ("tri" in words, "duo" in words) == (True, False)


def test_one_player_with_three_games_is_one_player():
    fitted = Fitter([Record("ann", game(number)) for number in range(3)]).weights(["community"], None)
    assert fitted.models["community", "blocks"].prior.words == ()


def test_every_output_of_replay_marks_games_that_the_weights_were_fitted_on(logs, weights, tmp_path):
    replay = ["replay", logs, "--weights", weights, "--learner", "align", "--learner", "full"]
    table = langgame(*replay, "--turns", tmp_path / "turns.csv").stdout.splitlines()
    assert ["not held out" in line for line in table[1:3]] == [True, False]
    with (tmp_path / "turns.csv").open(newline="") as file:
        marks = {(row["learner"], row["held_out"].lower()) for row in csv.DictReader(file)}
    assert marks == {("align", "false"), ("full", "true")}
    rows = json.loads(langgame(*replay, "--json").stdout)["learners"]
    assert [rows[name]["held_out"] for name in ("align", "full")] == [False, True]


def test_folds_give_held_out_figures(logs):
    done = langgame("replay", logs, "--learner", "align", "--folds", 2, "--json")
    assert json.loads(done.stdout)["learners"]["align"]["held_out"]


def test_a_players_fold_owes_nothing_to_that_player():
    records = [Record(f"p{number}", game(number)) for number in range(4)]
    changed = [Record("p0", game(9)), *records[1:]]
    first, second = (held_out_weights(games, ["community"], 2) for games in (records, changed))
    assert first["p0"].digest == second["p0"].digest
    assert first["p1"].digest != second["p1"].digest


@pytest.mark.parametrize("learner", ["align", "community"])
def test_the_shipped_weights_know_their_games_even_when_reordered_or_cut(shared, players, learner):
    setup, turns = set_up(learner), players[3].turns
    commands = next(read_records([shared / "commands" / "ru.jsonl"], print)).turns
    assert [is_held_out(t, setup) for t in (turns, turns[::-1], turns[:20], commands)] == [False] * 4
    assert is_held_out(spoken_turns(50), setup)


def test_a_game_records_its_weights_and_keeps_them_on_a_server_with_others(logs, weights, tmp_path, memory):
    turns = spoken_turns(8, seed=7)
    with System(tmp_path, "--weights", weights) as system, system.client() as client:
        lists = play(live := client.start(own_states=True, free_play=True), turns[:4])
        marked = langgame("replay", logs, "--learner", "align", "--via", system.address).stdout
    assert lists != play(memory.start(own_states=True, free_play=True), turns[:4])
    assert "not held out" in marked
    with System(tmp_path) as system, system.client() as client:
        play(client.resume(live.id), turns[4:])
    langgame("export", *system.store, "-o", tmp_path / "log.jsonl")
    assert sha256(weights.read_bytes()).hexdigest() in (tmp_path / "log.jsonl").read_text()
    assert "Not checkable: 0. Faults: 0." in langgame("verify", tmp_path / "log.jsonl").stdout


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:999], lambda data: b"text\n"])
def test_damaged_weights_get_one_line(logs, weights, tmp_path, damage):
    (tmp_path / "bad.npz").write_bytes(damage(weights.read_bytes()))
    done = langgame("replay", logs, "--weights", tmp_path / "bad.npz", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "bad.npz: these are no weights" in done.stderr


def test_weights_of_format_1_open_and_are_refused_if_they_do_not_fit_the_learner(logs):
    sample = ROOT / "tests" / "samples" / "weights-v1.npz"
    assert read_weights(sample).models["community", "blocks"].prior.words == ("rot",)
    done = langgame("replay", logs, "--learner", "community", "--weights", sample, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
