"""Arithmetic on the log scores of actions. An action that the turn doesn't allow scores minus infinity."""

import numpy as np

from langgame.numeric.compiled import Floats, Ints, compiled

_TIE = 1e-9  # scores that differ by less are equal
_FAR_BEHIND = -36.0  # an action this far below the best gets `_LEAST_MASS`, so no outcome's probability is 0
_LEAST_MASS = 2e-16
_BEST_OF_OUTCOME_BONUS = 1000.0
_OUTCOME_DISCOUNT = 0.7  # how much of its outcome's best score is taken off an action that isn't that best


@compiled
def squash(x: float) -> float:
    """sign(x) · log(1 + |x|)"""
    return float(np.log(1.0 + x) if x >= 0 else -np.log(1.0 - x))


@compiled
def by_outcome(scores: Floats, outcome_of: Ints, outcomes: int) -> tuple[Floats, Floats]:
    """The log softmax of the actions, and the probability of each outcome."""
    best = -np.inf
    for score in scores:
        best = max(best, score)

    masses = np.zeros(outcomes)
    total = 0.0
    for row in range(len(scores)):
        if outcome_of[row] >= 0:
            mass = np.exp(scores[row] - best) if scores[row] - best > _FAR_BEHIND else _LEAST_MASS
            masses[outcome_of[row]] += mass
            total += mass
    for outcome in range(outcomes):
        masses[outcome] /= total

    logs = np.empty(len(scores))
    log_total = best + np.log(total)
    for row in range(len(scores)):
        logs[row] = scores[row] - log_total
    return logs, masses


@compiled
def log_softmax(scores: Floats) -> Floats:
    return by_outcome(scores, np.zeros(len(scores), np.int32), 1)[0]


@compiled
def best(scores: Floats, count: int) -> Ints:
    """The rows of the `count` best allowed actions, in order, and as many again that tie with them."""
    cut = _least_of_best(scores, count)
    rows = np.empty(2 * count, np.int32)
    found = 0
    ties = 0
    for row in range(len(scores)):
        if scores[row] >= cut - _TIE and scores[row] > -np.inf:
            tied = scores[row] <= cut + _TIE
            ties += tied
            if ties <= count or not tied:
                rows[found] = row
                found += 1
    return rows[:found]


@compiled
def _least_of_best(scores: Floats, count: int) -> float:
    """The least of the `count` highest scores, or minus infinity if there are fewer."""
    pool = scores.copy()  # its first `size` scores are those that the answer can still be
    size = len(pool)
    while size >= count:
        pivot = pool[size // 2]
        above = 0
        equal = 0
        for at in range(size):
            above += pool[at] > pivot
            equal += pool[at] == pivot
        if above < count <= above + equal:
            return float(pivot)
        keeps_above = above >= count
        if not keeps_above:
            count -= above + equal
        kept = 0
        for at in range(size):
            score = pool[at]
            pool[kept] = score
            kept += score > pivot if keeps_above else score < pivot
        size = kept
    return -np.inf


@compiled
def likeliest_giving(outcome: int, scores: Floats, outcome_of: Ints, count: int) -> tuple[Ints, Floats]:
    """The `best` of the actions that give an outcome, and the softmax of their scores."""
    giving = np.empty(len(scores))
    for row in range(len(scores)):
        giving[row] = scores[row] if outcome_of[row] == outcome else -np.inf
    rows = best(giving, count)
    for i in range(len(rows)):
        giving[i] = scores[rows[i]]
    shares = log_softmax(giving[: len(rows)])
    for i in range(len(rows)):
        shares[i] = np.exp(shares[i])
    return rows, shares


@compiled
def shortlisted(votes: Floats, outcome_of: Ints, outcomes: int, count: int) -> tuple[Ints, Floats, Floats]:
    """The rows of the shortlist, and then what `by_outcome` makes of the votes."""
    logs, probabilities = by_outcome(votes, outcome_of, outcomes)
    return best(_shortlist_keys(logs, outcome_of, outcomes), count), logs, probabilities


@compiled
def _shortlist_keys(scores: Floats, outcome_of: Ints, outcomes: int) -> Floats:
    """Keys for a shortlist, in which each outcome's best action comes before any second best."""
    tops = np.empty(outcomes)
    for outcome in range(outcomes):
        tops[outcome] = -np.inf
    for row in range(len(scores)):
        if outcome_of[row] >= 0:
            tops[outcome_of[row]] = max(tops[outcome_of[row]], scores[row])

    keys = np.empty(len(scores))
    for row in range(len(scores)):
        top = tops[outcome_of[row]]
        if scores[row] >= top - _TIE:
            keys[row] = scores[row] + _BEST_OF_OUTCOME_BONUS
        else:
            keys[row] = scores[row] - _OUTCOME_DISCOUNT * top
    return keys
