import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from langgame.errors import InputError
from langgame.sources.study_log import examples
from langgame.worlds.blocks import curriculum
from langgame.worlds.blocks.wall import COLOURS, parse_wall
from langgame.worlds.blocks.world import BLOCKS, BLOCKS_FULL

SYMBOLS = {
    "removeTop": "remove",
    "stackOnTop": "add",
    "getTopColor": "with",
    "getNonEmpty": "all",
    "complement": "not",
    "leftMost1": "leftmost",
    "rightMost1": "rightmost",
}
walls = st.lists(st.lists(st.integers(0, 3), max_size=3), min_size=1, max_size=7)


def text_of(wall):
    return json.dumps(wall, separators=(",", ":"))


def denotation(tree, wall):
    """Table 1, on lists and sets."""
    if tree.symbol in COLOURS:
        return COLOURS.index(tree.symbol)
    if tree.symbol == "all":
        return {at for at, stack in enumerate(wall) if stack}
    first, *rest = (denotation(child, wall) for child in tree.children)
    return {
        "with": lambda: {at for at, stack in enumerate(wall) if stack[-1:] == [first]},
        "not": lambda: set(range(len(wall))) - first,
        "leftmost": lambda: set(sorted(first)[:1]),
        "rightmost": lambda: set(sorted(first)[-1:]),
        "add": lambda: [stack + rest * (at in first) for at, stack in enumerate(wall)],
        "remove": lambda: [stack[:-1] if at in first else stack for at, stack in enumerate(wall)],
    }[tree.symbol]()


def test_the_study_has_150_of_the_grammars_5941_actions():
    assert len(set(BLOCKS.actions.trees)) == 150
    assert len(set(BLOCKS_FULL.actions.trees)) == 5941
    assert set(BLOCKS.actions.trees) < set(BLOCKS_FULL.actions.trees)


@given(walls, st.integers(0, 40))
def test_the_executor_follows_table_1(wall, offset):
    scene = BLOCKS_FULL.scene(text_of(wall))
    for row in range(offset, 5941, 41):
        expected = text_of(denotation(BLOCKS_FULL.actions.trees[row], wall))
        assert scene.outcome(scene.outcome_of[row]) == expected
        assert scene.find(expected) == scene.outcome_of[row]


def test_the_executor_gives_the_logged_outcome_of_every_logged_formula(shared):
    def prefix(tree):
        return (tree.symbol, *[symbol for child in tree.children for symbol in prefix(child)])

    rows, checked = {prefix(tree): row for row, tree in enumerate(BLOCKS.actions.trees)}, 0
    for path in (shared / "shrdlurn" / "players").iterdir():
        for _, fields in examples(path):
            found = [re.search(r"string (\[[][\d,]*)\)", fields[name]) for name in ("context", "targetvalue")]
            if all(found):
                parts = re.findall(r"StacksWorld\.(\w+)|number (\d)", fields["targetformula"])[1:]
                formula = tuple(SYMBOLS[call] if call else COLOURS[int(colour)] for call, colour in parts)
                scene = BLOCKS.scene(found[0][1])
                assert scene.outcome(scene.outcome_of[rows[formula]]) == found[1][1]
                checked += 1
    assert checked == 7332


@pytest.mark.parametrize(
    "text", ["", "[]", "[[4]]", "[[1],]", "[[1]", "[[12]]", "[[1 2]]", "[[[1]]]", "[[-1]]"]
)
def test_a_malformed_wall_is_refused(text):
    with pytest.raises(InputError, match="is no wall"):
        parse_wall(text)


@pytest.mark.parametrize("wall", [[[]] * 33, [[0] * 65]])
def test_a_wall_past_the_limits_is_refused(wall):
    with pytest.raises(InputError, match="the limit is"):
        parse_wall(text_of(wall))


@pytest.mark.parametrize("seed", range(3))
def test_every_task_of_the_curriculum_is_solvable_in_three_steps(seed):
    tasks = [curriculum.task(seed, index) for index in range(curriculum.TASKS)]
    assert [level for *_, level in tasks] == [level for level in range(1, 6) for _ in range(10)]
    for start, goal, _ in tasks:
        reached = {start}
        for _ in range(2):
            scenes = map(BLOCKS.scene, reached)
            reached = {scene.outcome(at) for scene in scenes for at in range(scene.outcomes)}
            if goal in reached:
                break
        assert start != goal
        assert any(wall == goal or BLOCKS.scene(wall).find(goal) is not None for wall in reached)


def test_a_seed_fixes_the_curriculum():
    assert curriculum.task(5, 23) == curriculum.task(5, 23) != curriculum.task(6, 23)
