"""Features that say how an action is put, beyond what it does to a wall. None names a colour."""

import numpy as np

from langgame.numeric.compiled import Floats, Ints, Longs, compiled
from langgame.worlds.blocks.executor import REMOVED
from langgame.worlds.blocks.move_features import CAP
from langgame.worlds.blocks.wall import COLOURS
from langgame.worlds.features import named_features
from langgame.worlds.world import Actions, per_actions

# Counts of stacks stop at `CAP`.
FEATURE = named_features(
    has_add="Whether the action has the symbol add.",
    has_not="Whether the action has the symbol not.",
    has_leftmost="Whether the action has the symbol leftmost.",
    has_rightmost="Whether the action has the symbol rightmost.",
    has_all="Whether the action has the symbol all.",
    adds_selected_colour="Whether it adds the colour by which it selects stacks.",
    tops_of_selected_colour="How many stacks are topped by the colour by which it selects.",
    tops_of_added_colour="How many stacks are topped by the colour that it adds.",
)

# The columns of `summaries_of`.
_SYMBOLS = ("add", "not", "leftmost", "rightmost", "all")
_ADD, _NOT, _LEFTMOST, _RIGHTMOST, _ALL, _SELECTED_COLOUR = range(len(_SYMBOLS) + 1)


@per_actions
def summaries_of(actions: Actions) -> Ints:
    """For each action, whether it has each of `_SYMBOLS`, and then the colour by which it selects, or -1."""
    rows = []
    for tree in actions.trees:
        nodes = {node.symbol: node for node in tree.nodes()}
        selected = COLOURS.index(nodes["with"].children[0].symbol) if "with" in nodes else -1
        rows.append([*(symbol in nodes for symbol in _SYMBOLS), selected])
    return np.array(rows, np.int32)


@compiled
def features(summaries: Ints, rows: Ints, outcome_of: Ints, changes: Longs, tops: Ints) -> Floats:
    """Features × the actions in `rows`. `changes` are by outcome."""
    topped = np.zeros(REMOVED + 1)  # how many stacks, by colour; the last cell, for -1 and REMOVED, stays 0
    for top in tops:
        if top >= 0:
            topped[top] = min(topped[top] + 1, CAP)

    x = np.empty((len(FEATURE), len(rows)))
    for i in range(len(rows)):
        row = rows[i]
        stacks, what = divmod(changes[outcome_of[row]], 8)
        added = what if stacks else REMOVED
        selected = summaries[row, _SELECTED_COLOUR]
        x[FEATURE.has_add, i] = summaries[row, _ADD]
        x[FEATURE.has_not, i] = summaries[row, _NOT]
        x[FEATURE.has_leftmost, i] = summaries[row, _LEFTMOST]
        x[FEATURE.has_rightmost, i] = summaries[row, _RIGHTMOST]
        x[FEATURE.has_all, i] = summaries[row, _ALL]
        x[FEATURE.adds_selected_colour, i] = selected == added
        x[FEATURE.tops_of_selected_colour, i] = topped[selected]
        x[FEATURE.tops_of_added_colour, i] = topped[added]
    return x
