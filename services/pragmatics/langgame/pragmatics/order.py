"""From scored actions to the list of outcomes."""

import numpy as np

from langgame.numeric.compiled import Floats, Ints, compiled

_SCORE_SCALE = 1e9  # a score times this is rounded to a whole number, which is its key


@compiled
def order(
    actions: Ints, outcomes: Ints, scores: Floats, masses: Floats, summed: bool
) -> tuple[Ints, Ints, Floats, Floats]:
    """The fields of a Ranking, given each action's log score and a mass in proportion to exp(score).

    An outcome scores as its best action does or, if `summed`, as all of them together. Scores are compared at
    9 decimals, and a tie goes to the earlier row.
    """
    count = outcomes.max() + 1
    best = np.full(count, -1, np.int32)  # the row of each outcome's best action
    keys = np.empty(count)
    mass = np.zeros(count)
    for z in range(len(outcomes)):
        y = outcomes[z]
        key = np.rint(scores[z] * _SCORE_SCALE)
        mass[y] += masses[z]
        if best[y] < 0 or key > keys[y]:
            best[y] = z
            keys[y] = key

    # An entry for each outcome on offer, in the order of the best actions' rows.
    rows = np.empty(count, np.int32)
    costs = np.empty(count)
    entries = 0
    for z in range(len(outcomes)):
        y = outcomes[z]
        if best[y] == z:
            if summed and mass[y] > masses[z] > 0:
                keys[y] = np.rint((scores[z] + np.log(mass[y] / masses[z])) * _SCORE_SCALE)
            rows[entries] = z
            costs[entries] = -keys[y]
            entries += 1

    ranked_outcomes = np.empty(entries, np.int32)
    ranked_actions = np.empty(entries, np.int32)
    ranked_scores = np.empty(entries)
    probabilities = np.empty(entries)
    total = mass.sum()
    for rank, entry in enumerate(_cheapest_first(costs[:entries])):
        y = outcomes[rows[entry]]
        ranked_outcomes[rank] = y
        ranked_actions[rank] = actions[rows[entry]]
        ranked_scores[rank] = keys[y] / _SCORE_SCALE
        probabilities[rank] = mass[y] / total
    return ranked_outcomes, ranked_actions, ranked_scores, probabilities


@compiled
def _cheapest_first(costs: Floats) -> Ints:
    """A stable argsort that doesn't sort the entries that tie with the majority, as in a large set."""
    # Boyer and Moore's vote finds the majority's cost if there is one. Any other cost would do, more slowly.
    usual = 0.0
    lead = 0
    for cost in costs:
        if not lead:
            usual = cost
        lead += 1 if cost == usual else -1

    unusual_entries = np.empty(len(costs), np.int32)
    unusual_costs = np.empty(len(costs))
    unusual = 0
    cheaper = 0
    for entry in range(len(costs)):
        if costs[entry] != usual:
            unusual_entries[unusual] = entry
            unusual_costs[unusual] = costs[entry]
            unusual += 1
            cheaper += costs[entry] < usual

    result = np.empty(len(costs), np.int32)
    tied = 0
    for entry in range(len(costs)):
        if costs[entry] == usual:
            result[cheaper + tied] = entry
            tied += 1
    for rank, at in enumerate(np.argsort(unusual_costs[:unusual], kind="mergesort")):
        result[rank if rank < cheaper else rank + tied] = unusual_entries[at]
    return result
