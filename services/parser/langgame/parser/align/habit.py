"""What a player tends to pick, whatever the words. It comes before the groups' votes, and reports on them."""

import numpy as np

from langgame.numeric.arrays import grown
from langgame.numeric.compiled import Floats, Ints, compiled
from langgame.parser.align.groups import Context, Feedback
from langgame.parser.align.scores import by_outcome
from langgame.worlds.features import named_features
from langgame.worlds.world import Actions, Scene

FEATURE = named_features(
    size="The action's symbols, up to 16.",
    log_picks="The log of how often the action was picked, up to 50 times.",
    never_picked="Whether the action has hardly ever been picked.",
    log_outcome_prior="The outcome's log probability without the words, at least -9.",
    log_prior_share="The log of the action's share of that probability, at least -9.",
    guess_share="The action's share of its outcome's probability after the groups' votes.",
    outcome_guess="The outcome's probability after the groups' votes.",
    guess_surprise="The log of 1 + minus the action's log probability after the groups' votes.",
)

_SYMBOL_COST = 0.6  # in log probability, for each symbol of an action
_IDLE_COST = 3.0  # in log probability, for an action that changes nothing
_IMAGINED_PICKS = 0.3  # of every action
_HARDLY_PICKED = 0.03  # a pick is shared among the actions that give its outcome


class Habit:
    def __init__(self) -> None:
        self._picks = np.zeros(0)  # by the actions' stable ids

    @property
    def nbytes(self) -> int:
        return self._picks.nbytes

    def priors(self, scene: Scene, sizes: Floats) -> tuple[Floats, Floats]:
        """Each action's log probability, and each outcome's probability.

        Small actions are likelier, and so are those that the player picked.
        """
        found = scene.find(scene.state) if scene.state else None
        idle = -1 if found is None else found
        return _priors(sizes, scene.actions.ids, self._picks, scene.outcome_of, scene.outcomes, idle)

    def features(self, context: Context, rows: Ints, action_guess: Floats, outcome_guess: Floats) -> Floats:
        """The guesses follow the votes: each action's log probability, and each outcome's probability."""
        return _features(
            rows,
            context.scene.outcome_of,
            context.tags.sizes,
            context.scene.actions.ids,
            self._picks,
            context.action_priors,
            context.outcome_priors,
            action_guess,
            outcome_guess,
        )

    def learn(self, actions: Actions, feedback: Feedback) -> None:
        self._picks = grown(self._picks, len(actions.rows))
        _count(self._picks, actions.ids, feedback.rows, feedback.shares)


@compiled
def _count(picks: Floats, ids: Ints, rows: Ints, shares: Floats) -> None:
    for i in range(len(rows)):
        picks[ids[rows[i]]] += shares[i]


@compiled
def _priors(
    sizes: Floats, ids: Ints, picks: Floats, outcome_of: Ints, outcomes: int, idle: int
) -> tuple[Floats, Floats]:
    scores = np.empty(len(ids))
    for row in range(len(ids)):
        if outcome_of[row] < 0:
            scores[row] = -np.inf
            continue
        scores[row] = -_SYMBOL_COST * sizes[row] - _IDLE_COST * (outcome_of[row] == idle)
        picked = picks[ids[row]] if ids[row] < len(picks) else 0.0
        if picked > 0:
            scores[row] += np.log(1.0 + picked / _IMAGINED_PICKS)
    return by_outcome(scores, outcome_of, outcomes)


@compiled
def _features(
    rows: Ints,
    outcome_of: Ints,
    sizes: Floats,
    ids: Ints,
    picks: Floats,
    action_priors: Floats,
    outcome_priors: Floats,
    action_guess: Floats,
    outcome_guess: Floats,
) -> Floats:
    x = np.zeros((len(FEATURE), len(rows)))
    for i in range(len(rows)):
        row = rows[i]
        outcome = outcome_of[row]
        picked = picks[ids[row]] if ids[row] < len(picks) else 0.0
        log_outcome_prior = max(np.log(outcome_priors[outcome]), -9.0)
        x[FEATURE.size, i] = min(sizes[row], 16.0)
        x[FEATURE.log_picks, i] = np.log(_IMAGINED_PICKS + min(picked, 50.0))
        x[FEATURE.never_picked, i] = picked < _HARDLY_PICKED
        x[FEATURE.log_outcome_prior, i] = log_outcome_prior
        x[FEATURE.log_prior_share, i] = max(action_priors[row] - log_outcome_prior, -9.0)
        x[FEATURE.guess_share, i] = np.exp(action_guess[row]) / outcome_guess[outcome]
        x[FEATURE.outcome_guess, i] = outcome_guess[outcome]
        x[FEATURE.guess_surprise, i] = np.log(1.0 - action_guess[row])
    return x
