"""Features that say how natural a move on a wall is. None names a colour.

A set of stacks is a bit mask. A change is `8 * stacks + what`, where `what` is the added colour or REMOVED.
"""

import numpy as np

from langgame.numeric.compiled import Floats, Ints, Longs, compiled
from langgame.worlds.blocks.executor import REMOVED
from langgame.worlds.features import named_features

# Counts of stacks and of levels stop at `CAP`.
FEATURE = named_features(
    # The stacks that change.
    changes_nothing="Whether no stack changes.",
    changes_one="Whether just one stack changes.",
    changed_stacks="How many stacks change.",
    changed_share="The share of the stacks that change.",
    changes_first="Whether the first stack changes.",
    changes_last="Whether the last stack changes.",
    changes_all="Whether every stack changes.",
    boundaries="How often a stack that changes stands beside one that doesn't.",
    symmetric="Whether the stacks that change lie symmetrically.",
    colours_touched="How many colours top the stacks that change.",
    colours_split="How many of those colours also top a stack that doesn't change.",
    onto_same_colour="The share of the changed stacks whose top already has the added colour.",
    depth="How far the changed stacks are below the tallest, on average.",
    changes_tallest="Whether the stacks that change are exactly the tallest.",
    spread_after="The tallest stack's height less the shortest's, after the move.",
    empty_after="Whether a stack is empty after the move.",
    # The wall.
    width="How many stacks the wall has.",
    tallest="The tallest stack's height.",
    spread="The tallest stack's height less the shortest's.",
    top_colours="How many colours top the stacks.",
    has_empty="Whether a stack is empty.",
    # The turns before. The last move counts only if this turn began at its outcome.
    goes_back="Whether the move leads back to a recent wall.",
    same_wall="Whether the last turn began at this same wall.",
    streak="For how many turns, up to 4, each has begun at the last one's outcome.",
    overlap_with_last="The share of the changed stacks that the last move changed too.",
    same_stacks_as_last="Whether it changes the same stacks as the last move.",
    other_stacks_than_last="Whether it changes exactly the stacks that the last move left alone.",
    same_kind_as_last="Whether it adds the same colour as the last move, or both remove.",
    last_removed="Whether the last move removed blocks.",
    last_changed_share="The share of the stacks that the last move changed.",
)

CAP = 8  # no wall of the study has more stacks or levels


@compiled
def _count(stacks: int) -> int:
    count = 0
    while stacks:
        stacks &= stacks - 1
        count += 1
    return count


@compiled
def fill(
    x: Floats, changes: Longs, tops: Ints, heights: Ints, returns: Longs, last: int, streak: int
) -> None:
    """Fill in `x`, which is features × changes.

    `returns` are the changes that lead back to a recent wall, the latest last. If this turn goes on from the
    last one's outcome, `last` is that turn's change, and `streak` says for how many turns that has been so.
    """
    width = len(tops)
    every_stack = (1 << width) - 1
    tallest = 0
    shortest = int(heights[0])
    for at in range(width):
        tallest = max(tallest, int(heights[at]))
        shortest = min(shortest, heights[at])
    topped = np.zeros(REMOVED + 1, np.int64)  # stacks by colour; the cell for REMOVED stays empty
    tallest_stacks = 0
    top_colours = 0
    for at in range(width):
        tallest_stacks |= int(heights[at] == tallest) << at
        if tops[at] >= 0:
            top_colours += topped[tops[at]] == 0
            topped[tops[at]] |= 1 << at
    last_stacks, last_what = divmod(last, 8)

    for i in range(len(changes)):
        stacks, what = divmod(changes[i], 8)
        if not stacks:
            what = REMOVED
        count = _count(stacks)
        per_stack = 1.0 / max(count, 1)
        step = -1 if what == REMOVED else 1

        touched = 0
        split = 0
        for colour in range(REMOVED):
            touched += stacks & topped[colour] != 0
            split += stacks & topped[colour] != 0 and topped[colour] & ~stacks != 0
        depth = 0
        tallest_after = 0
        shortest_after = tallest + 1
        symmetric = 1
        for at in range(width):
            changed = stacks >> at & 1
            depth += changed * (tallest - heights[at])
            tallest_after = max(tallest_after, heights[at] + changed * step)
            shortest_after = min(shortest_after, heights[at] + changed * step)
            symmetric &= changed == stacks >> (width - 1 - at) & 1
        goes_back = 0
        for change in returns:
            goes_back |= change == changes[i]

        x[FEATURE.changes_nothing, i] = count == 0
        x[FEATURE.changes_one, i] = count == 1
        x[FEATURE.changed_stacks, i] = min(count, CAP)
        x[FEATURE.changed_share, i] = count / width
        x[FEATURE.changes_first, i] = stacks & 1
        x[FEATURE.changes_last, i] = stacks >> (width - 1)
        x[FEATURE.changes_all, i] = stacks == every_stack
        x[FEATURE.boundaries, i] = min(_count((stacks ^ stacks >> 1) & every_stack >> 1), CAP)
        x[FEATURE.symmetric, i] = symmetric
        x[FEATURE.colours_touched, i] = touched
        x[FEATURE.colours_split, i] = split
        x[FEATURE.onto_same_colour, i] = _count(stacks & topped[what]) * per_stack
        x[FEATURE.depth, i] = min(depth * per_stack, CAP)
        x[FEATURE.changes_tallest, i] = stacks == tallest_stacks
        x[FEATURE.spread_after, i] = min(tallest_after - shortest_after, CAP)
        x[FEATURE.empty_after, i] = shortest_after == 0

        x[FEATURE.width, i] = min(width, CAP)
        x[FEATURE.tallest, i] = min(tallest, CAP)
        x[FEATURE.spread, i] = min(tallest - shortest, CAP)
        x[FEATURE.top_colours, i] = top_colours
        x[FEATURE.has_empty, i] = shortest == 0

        x[FEATURE.goes_back, i] = goes_back
        x[FEATURE.same_wall, i] = len(returns) > 0 and returns[-1] == 0
        x[FEATURE.streak, i] = streak
        if last_stacks:
            x[FEATURE.overlap_with_last, i] = _count(stacks & last_stacks) * per_stack
            x[FEATURE.same_stacks_as_last, i] = stacks == last_stacks
            x[FEATURE.other_stacks_than_last, i] = stacks == every_stack & ~last_stacks
            x[FEATURE.same_kind_as_last, i] = what == last_what
            x[FEATURE.last_removed, i] = last_what == REMOVED
            x[FEATURE.last_changed_share, i] = _count(last_stacks) / width
