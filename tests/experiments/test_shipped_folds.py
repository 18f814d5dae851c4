"""The shipped folds stand in for the shipped weights. If a test fails, run benchmarks/refit_folds.py."""

from collections import Counter
from dataclasses import replace

import pytest

from langgame.experiments.fitting.fit import FITTED
from langgame.experiments.fitting.folds import folds_of
from langgame.experiments.fitting.shipped_folds import FOLDS, folds_that_hold_out, shipped_folds
from langgame.experiments.replay import Plan
from langgame.learning.table import kind_of
from langgame.learning.weights import ACTIONS, shipped

# When the folds were fitted: each learner's version, and the sum of its shipped network's hidden weights.
FITTED_BESIDE = {"align": (2, -651.43627), "community": (2, -563.40455)}


@pytest.mark.parametrize("learner", FITTED)
def test_the_folds_are_in_step_with_the_shipped_weights_and_the_learner(learner):
    whole = shipped().models[learner, "blocks"]
    folds = [fold.models[learner, "blocks"] for fold in shipped_folds()]
    found = kind_of(learner).version, float(whole.network(ACTIONS).hidden.sum())
    assert found == pytest.approx(FITTED_BESIDE[learner])
    assert {fold.network(ACTIONS).features for fold in folds} == {whole.network(ACTIONS).features}
    assert Counter(game for fold in folds for game in fold.games) == dict.fromkeys(whole.games, FOLDS - 1)


@pytest.mark.parametrize("turns", [None, 3, 10], ids=["whole", "cut to 3", "cut to 10"])
def test_each_of_the_papers_players_gets_the_fold_that_cross_validation_gives_them(players, turns):
    players = [replace(record, turns=record.turns[:turns]) for record in players]
    names = {record.player for record in players}
    found = folds_that_hold_out(players, Plan(FITTED), dict.fromkeys(FITTED, names))
    assert found == {name: shipped_folds()[fold] for name, fold in folds_of(names, FOLDS).items()}
