"""What a change does to a wall, as tags. With them "remove 2 4" can be learned with no numbered action."""

import numpy as np

from langgame.numeric.compiled import Floats, Ints, Longs, compiled
from langgame.worlds.blocks.executor import REMOVED
from langgame.worlds.blocks.wall import COLOURS
from langgame.worlds.tags import NULL, NULL_WEIGHT, Inventory, Tag, Tagging

# The last place, and the last level, stands for all that are higher too.
_PLACES = 8
_LEVELS = 5

_FAMILIES = {  # each with the weight that an outcome's tags in it share
    "verb": 1.0,
    "added colour": 1.0,
    "top colour": 1.0,
    "extent": 1.0,
    "place": 0.5,
    "count": 0.25,
    "level": 0.25,
    "side": 0.3,
    "spared": 0.5,
}
_FAMILY_WEIGHTS = np.array(list(_FAMILIES.values()))
_TAGS = [NULL]


def _declare(family: str, *concepts: str, role: str = "") -> int:
    """Give some tags the next numbers, and return the first one's."""
    first = len(_TAGS)
    _TAGS.extend(Tag(list(_FAMILIES).index(family), concept, role) for concept in concepts)
    return first


_STACKS = [f"stack {place + 1}" for place in range(_PLACES)]
_ADD = _declare("verb", "add")
_REMOVE = _declare("verb", "remove")
_ADDED_COLOUR = _declare("added colour", *COLOURS, role="add")
_COVERED_COLOUR = _declare("top colour", *COLOURS, role="with")
_REMOVED_COLOUR = _declare("top colour", *COLOURS)
_FIRST_STACK = _declare("extent", "the first stack")
_LAST_STACK = _declare("extent", "the last stack")
_EVERY_STACK = _declare("extent", "every stack")
_PLACE = _declare("place", *_STACKS)
_COUNT = _declare("count", "1 block", *[f"{count} blocks" for count in range(2, _PLACES + 1)])
_LEVEL = _declare("level", *[f"level {level + 1}" for level in range(_LEVELS)])
_LEFT = _declare("side", "the left")
_RIGHT = _declare("side", "the right")
_MIDDLE = _declare("side", "the middle")
_ALL_BUT_ONE = _declare("spared", "all but one")
_SPARED_PLACE = _declare("spared", *_STACKS)
_TAG_COUNT = len(_TAGS)
_INVENTORY = Inventory(_TAGS, list(_FAMILIES))


def effects(changes: Longs, tops: Ints, heights: Ints) -> Tagging:
    return Tagging(_INVENTORY, *_tag(changes, tops, heights, _INVENTORY.family_of))


@compiled
def _tag(changes: Longs, tops: Ints, heights: Ints, family_of: Ints) -> tuple[Ints, Ints, Floats]:
    """The arrays of a Tagging. A family's weight is split equally among an outcome's tags in it."""
    starts = np.zeros(len(changes) + 1, np.int32)
    members = np.empty(len(changes) * _TAG_COUNT + 1, np.int32)
    weights = np.empty(len(changes) * _TAG_COUNT)
    family_sizes = np.empty(len(_FAMILY_WEIGHTS))
    end = 0
    for outcome in range(len(changes)):
        present = _tags_of(changes[outcome], tops, heights)
        start = end
        members[end] = 0
        weights[end] = NULL_WEIGHT
        end += 1
        for family in range(len(family_sizes)):
            family_sizes[family] = 0.0
        for tag in range(1, _TAG_COUNT):
            members[end] = tag  # stays only if the tag is present, which is faster than asking first
            end += present >> tag & 1
        for at in range(start + 1, end):
            family_sizes[family_of[members[at]]] += 1.0
        total = NULL_WEIGHT
        for at in range(start + 1, end):
            family = family_of[members[at]]
            weights[at] = _FAMILY_WEIGHTS[family] / family_sizes[family]
            total += weights[at]
        for at in range(start, end):
            weights[at] /= total
        starts[outcome + 1] = end
    return starts, members, weights


@compiled
def _tags_of(change: int, tops: Ints, heights: Ints) -> int:
    """The change's tags, as a bit mask."""
    stacks, what = divmod(change, 8)
    if not stacks:
        return 0
    width = len(tops)
    removes = what == REMOVED
    present = 1 << _REMOVE if removes else 1 << _ADD | 1 << (_ADDED_COLOUR + what)

    count = 0
    for at in range(width):
        if stacks >> at & 1:
            count += 1
            if tops[at] >= 0:
                present |= 1 << ((_REMOVED_COLOUR if removes else _COVERED_COLOUR) + int(tops[at]))
            present |= 1 << (_PLACE + min(at, _PLACES - 1))
            present |= 1 << (_LEVEL + min(int(heights[at]) - removes, _LEVELS - 1))
    present |= 1 << (_COUNT + min(count, _PLACES) - 1)

    if count == width:
        present |= 1 << _EVERY_STACK
    elif stacks == 1:
        present |= 1 << _FIRST_STACK
    elif stacks == 1 << (width - 1):
        present |= 1 << _LAST_STACK

    changes_first = stacks & 1
    changes_last = stacks >> (width - 1)
    if not (changes_first and changes_last):
        present |= 1 << (_LEFT if changes_first else _RIGHT if changes_last else _MIDDLE)

    if count > 1 and count == width - 1:
        present |= 1 << _ALL_BUT_ONE
        for at in range(width):
            if not stacks >> at & 1:
                present |= 1 << (_SPARED_PLACE + min(at, _PLACES - 1))
    return int(present)
