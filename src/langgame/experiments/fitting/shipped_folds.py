"""Weights that hold out the paper's players, whom the shipped weights have seen, without a new fit.

Each file in `fold_weights/` has the blocks models of `align` and `community`, fitted without a fifth of the
players of Wang, Liang and Manning (2016). `benchmarks/refit_folds.py` writes them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files

from langgame.experiments.fitting.fingerprints import is_held_out
from langgame.experiments.replay import Plan
from langgame.learning.weights import Weights, encode, shipped
from langgame.sources.record import Record

FOLDS = 5


def file_name(fold: int) -> str:
    return f"fold_weights/{fold}.npz"


@cache
def shipped_folds() -> list[Weights]:
    """The shipped weights, with each fold's models in place of their own."""
    folder = files("langgame.experiments.fitting")
    folds = [Weights(folder.joinpath(file_name(fold)).read_bytes()) for fold in range(FOLDS)]
    return [encode({**shipped().models, **fold.models}) for fold in folds]


def folds_that_hold_out(
    records: Sequence[Record], plan: Plan, seen: Mapping[str, set[str]]
) -> dict[str, Weights]:
    """For the players in `seen`, which is by learner, a shipped fold that saw none of their games, if any.

    Games are known by their turns and not by name. A fold stands in for the shipped weights and no others.
    """
    games: dict[str, list[Record]] = {player: [] for players in seen.values() for player in players}
    for record in records:
        if record.player in games:
            games[record.player].append(record)
    found = {player: _fold_for(own, plan, list(seen)) for player, own in games.items()}
    return {player: fold for player, fold in found.items() if fold}


def _fold_for(games: Sequence[Record], plan: Plan, learners: Sequence[str]) -> Weights | None:
    setups = [(game.turns, plan.setup(game, learner)) for game in games for learner in learners]
    if any(setup.weights != shipped() for _, setup in setups):
        return None
    for fold in shipped_folds():
        if all(is_held_out(turns, replace(setup, weights=fold)) for turns, setup in setups):
            return fold
    return None
