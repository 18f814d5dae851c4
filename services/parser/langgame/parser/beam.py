"""The paper's beam search: forms are built from the smallest, and each size keeps its best."""

import numpy as np

from langgame.compiled import Flags, Floats, Ints, compiled
from langgame.worlds.forms import forms_of
from langgame.worlds.world import Actions, per_actions


def beam(actions: Actions, scores: Floats) -> Flags:
    """Which actions survive, given a score for each of `forms_of(actions).trees`."""
    forms = forms_of(actions)
    return _search(*_cells(actions), forms.children, scores, actions.beam)[forms.of_action]


@per_actions
def _cells(actions: Actions) -> tuple[Ints, Ints]:
    """The forms by size, with actions apart from their parts, since a part can't stand in for an action."""
    forms = forms_of(actions)
    cell = np.array([2 * tree.size for tree in forms.trees])
    cell[forms.of_action] += 1
    order = np.argsort(cell, kind="stable").astype(np.int32)
    return order, np.cumsum([0, *np.bincount(cell)], dtype=np.int32)


@compiled
def _search(order: Ints, starts: Ints, children: Ints, scores: Floats, width: int) -> Flags:
    kept = np.zeros(len(order), np.bool_)
    built = np.empty(len(order), np.int32)
    costs = np.empty(len(order))
    for cell in range(len(starts) - 1):
        count = 0
        for form in order[starts[cell] : starts[cell + 1]]:
            whole = True
            for child in children[form]:
                whole = whole and (child < 0 or kept[child])
            if whole:
                built[count], costs[count] = form, -np.rint(scores[form] * 1e9)
                count += 1
        for at in np.argsort(costs[:count], kind="mergesort")[:width]:
            kept[built[at]] = True
    return kept
