"""Features that say how regular a wall is after a move. None names a colour.

A set of stacks is a bit mask. A change is `8 * stacks + what`, where `what` is the added colour or REMOVED.
"""

import numpy as np

from langgame.numeric.compiled import Floats, Ints, Longs, compiled
from langgame.worlds.blocks.executor import REMOVED
from langgame.worlds.features import named_features

# Two stacks are alike if they have the same height and top colour. A move that changes nothing has all 0.
FEATURE = named_features(
    # The stacks that change.
    matches_below="The share of the changed stacks whose second block has the added or removed colour.",
    onto_ground="The share of the changed stacks that were empty.",
    same_below="Whether the changed stacks all have the same colour under their tops.",
    adds_new_colour="Whether it adds a colour that is nowhere on the wall.",
    # The wall afterwards.
    mirrored_after="The share of the stacks that end up like their mirror image.",
    repeated_after="The share of the stacks that end up like their left neighbour.",
    alternating_after="The share of the stacks that end up like the stack two to their left.",
    level_after="The share of the stacks that end up as high as their left neighbour.",
    becomes_alike="Whether a changed stack ends up like an unchanged one.",
    becomes_level="Whether a changed stack ends up as high as an unchanged one.",
    was_alike="Whether a changed stack was like an unchanged one before.",
    top_colours_after="How many colours top the stacks afterwards.",
    # The turns before.
    touches_last_colour="Whether a changed stack is topped by the colour that the last move added.",
    same_stacks_as_second_last="Whether it changes the same stacks as the move before the last.",
    same_kind_as_second_last="Whether it adds the same colour as that move, or both remove.",
    same_as_tried="Whether it is the move that was last picked on this same wall.",
    same_stacks_as_tried="Whether it changes the same stacks as that move.",
    same_kind_as_tried="Whether it adds the same colour as that move, or both remove.",
)


@compiled
def fill(
    x: Floats,
    changes: Longs,
    tops: Ints,
    heights: Ints,
    seconds: Ints,
    colours_in_use: int,
    earlier: tuple[int, int, int],
) -> None:
    """Fill in `x`, which is features × changes.

    `seconds` are the colours under the tops. `colours_in_use` is a bit mask. `earlier` has the change that
    led to this wall, the one before that, and the one last picked on this same wall, or 0 for none.
    """
    last, second_last, tried = earlier
    width = len(heights)
    last_what = last % 8
    second_last_stacks, second_last_what = divmod(second_last, 8)
    tried_stacks, tried_what = divmod(tried, 8)
    heights_after = np.empty(width, np.int64)
    after = np.empty(width, np.int64)  # each stack's height and top in one number, equal if they are alike

    for i in range(len(changes)):
        stacks, what = divmod(changes[i], 8)
        if not stacks:
            continue
        removes = what == REMOVED
        count = 0
        matches_below = 0
        onto_ground = 0
        # These sets have bit c + 1 for colour c, and bit 0 for no block.
        changed_tops = 0
        changed_seconds = 0
        tops_after = 0
        for at in range(width):
            top = int(tops[at])
            height = int(heights[at])
            if stacks >> at & 1:
                count += 1
                matches_below += seconds[at] == (top if removes else what)
                onto_ground += top < 0
                changed_tops |= 1 << (top + 1)
                changed_seconds |= 1 << (seconds[at] + 1)
                top = int(seconds[at]) if removes else what
                height += -1 if removes else 1
            heights_after[at] = height
            after[at] = 8 * height + top + 1
            tops_after |= 1 << (top + 1)

        mirrored = 0
        repeated = 0
        alternating = 0
        level = 0
        becomes_alike = False
        becomes_level = False
        was_alike = False
        for at in range(width):
            mirrored += after[at] == after[width - 1 - at]
            repeated += at > 0 and after[at] == after[at - 1]
            alternating += at > 1 and after[at] == after[at - 2]
            level += at > 0 and heights_after[at] == heights_after[at - 1]
            if stacks >> at & 1:
                continue
            for changed in range(width):
                if stacks >> changed & 1:
                    becomes_alike |= after[at] == after[changed]
                    becomes_level |= heights_after[at] == heights_after[changed]
                    was_alike |= heights[at] == heights[changed] and tops[at] == tops[changed]

        x[FEATURE.matches_below, i] = matches_below / count
        x[FEATURE.onto_ground, i] = onto_ground / count
        x[FEATURE.same_below, i] = changed_seconds & (changed_seconds - 1) == 0
        x[FEATURE.adds_new_colour, i] = not removes and not colours_in_use >> what & 1

        x[FEATURE.mirrored_after, i] = mirrored / width
        x[FEATURE.repeated_after, i] = repeated / width
        x[FEATURE.alternating_after, i] = alternating / width
        x[FEATURE.level_after, i] = level / width
        x[FEATURE.becomes_alike, i] = becomes_alike
        x[FEATURE.becomes_level, i] = becomes_level
        x[FEATURE.was_alike, i] = was_alike
        for colour in range(REMOVED):
            x[FEATURE.top_colours_after, i] += tops_after >> (colour + 1) & 1

        x[FEATURE.touches_last_colour, i] = last != 0 and changed_tops >> (last_what + 1) & 1 != 0
        x[FEATURE.same_stacks_as_second_last, i] = stacks == second_last_stacks
        x[FEATURE.same_kind_as_second_last, i] = second_last != 0 and what == second_last_what
        x[FEATURE.same_as_tried, i] = changes[i] == tried
        x[FEATURE.same_stacks_as_tried, i] = stacks == tried_stacks
        x[FEATURE.same_kind_as_tried, i] = tried != 0 and what == tried_what
