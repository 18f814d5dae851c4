"""Five levels of ten tasks. Each goal is made by applying the study's actions, so every task is solvable."""

from collections.abc import Callable
from random import Random

from langgame.worlds.blocks.wall import COLOURS, wall_text
from langgame.worlds.blocks.world import BLOCKS

TASKS_PER_LEVEL = 10


def _pick(random: Random, *options: str) -> str:
    # Only random() is promised to give the same numbers in every Python.
    return options[int(random.random() * len(options))]


def _act(random: Random, stacks: str) -> str:
    return _pick(random, f"remove({stacks})", f"add({stacks}, {_pick(random, *COLOURS)})")


def _simple(random: Random) -> str:
    coloured = f"with({_pick(random, *COLOURS)})"
    return _pick(random, coloured, coloured, "leftmost(all)", "rightmost(all)")


def _narrowed(random: Random) -> str:
    end = f"{_pick(random, 'leftmost', 'rightmost')}(with({_pick(random, *COLOURS)}))"
    return _pick(random, _simple(random), end, "all")


_LEVELS: tuple[tuple[int, Callable[[Random], list[str]]], ...] = (  # the tallest stack, and the steps
    (1, lambda r: [f"remove(with({_pick(r, *COLOURS)}))"]),
    (1, lambda r: [_act(r, _simple(r))]),
    (1, lambda r: [_act(r, _simple(r)), _act(r, _narrowed(r))]),
    (2, lambda r: [_act(r, f"not({_simple(r)})")]),
    (3, lambda r: [_act(r, _narrowed(r)), _act(r, f"not({_simple(r)})"), _act(r, _narrowed(r))]),
)
TASKS = TASKS_PER_LEVEL * len(_LEVELS)


def task(seed: int, index: int) -> tuple[str, str, int]:
    """The start, the goal and the level of the task at `index`, from 0."""
    level, random = index // TASKS_PER_LEVEL, Random(f"{seed}/{index}")
    height, steps = _LEVELS[level]
    rows = {tree.text: row for row, tree in enumerate(BLOCKS.actions.trees)}
    while True:
        walls = [_wall(random, height)]
        for action in steps(random):
            scene = BLOCKS.scene(walls[-1])
            walls.append(scene.outcome(int(scene.outcome_of[rows[action]])))
        if len(set(walls)) == len(walls) and walls[-1].strip("[],"):
            return walls[0], walls[-1], level + 1


def free_wall(seed: int, index: int) -> str:
    return _wall(Random(f"{seed}/free/{index}"), 2)


def _wall(random: Random, height: int) -> str:
    heights = [1 + int(random.random() * height) for _ in range(int(_pick(random, "4", "5", "6")))]
    return wall_text(tuple("".join(_pick(random, *"0123") for _ in range(tall)) for tall in heights))
