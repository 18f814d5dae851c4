"""Blocks as a world: the study's 150 actions, or the full grammar under the paper's beam."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from langgame.errors import InputError
from langgame.numeric.compiled import Floats, Ints
from langgame.protocol.tree import Tree
from langgame.worlds.blocks import (
    action_features,
    curriculum,
    effects,
    executor,
    grammar,
    move_features,
    pattern_features,
)
from langgame.worlds.blocks.outcomes import outcome_text, pieces_of
from langgame.worlds.blocks.wall import COLOURS, parse_wall, wall_text
from langgame.worlds.tags import Tagging
from langgame.worlds.world import Actions, GroundedScene, Grounding, Task, World

_GROUNDING = Grounding("blocks", frozenset(COLOURS), roles=("with", "add"), glue=frozenset(["with"]))


class BlocksScene(GroundedScene):
    feature_meanings = dict(  # noqa: RUF012
        **action_features.FEATURE.meanings,
        **move_features.FEATURE.meanings,
        **pattern_features.FEATURE.meanings,
    )

    def __init__(self, actions: Actions, state: str) -> None:
        self.actions = actions
        self.wall = parse_wall(state)
        self.state = "".join(state.split())
        self.outcome_of, self.changes = executor.changes(actions, self.wall)
        self.outcomes = len(self.changes)
        self._changes: list[int] = self.changes.tolist()
        self._pieces = pieces_of(self.wall)

    def outcome(self, index: int) -> str:
        return outcome_text(self._changes[index], self._pieces)

    def find(self, outcome: str) -> int | None:
        change = 0 if outcome == self.state else executor.change_between(self.wall, parse_wall(outcome))
        return self._changes.index(change) if change is not None and change in self._changes else None

    @cached_property
    def _skyline(self) -> tuple[Ints, Ints]:
        """Each stack's top colour or -1, and its height."""
        tops = [int(stack[-1]) if stack else -1 for stack in self.wall]
        return np.array(tops, np.int32), np.array([len(stack) for stack in self.wall], np.int32)

    def effects(self) -> Tagging:
        return effects.effects(self.changes, *self._skyline)

    def action_features(self, rows: Ints) -> Floats:
        summaries = action_features.summaries_of(self.actions)
        return action_features.features(summaries, rows, self.outcome_of, self.changes, self._skyline[0])

    def outcome_features(self, outcomes: Ints, past: Sequence[tuple[Self, int]]) -> Floats:
        streak = self._streak(past)
        picks = [scene._changes[chosen] for scene, chosen in past[-2:]]
        last = picks[-1] if streak else 0
        second_last = picks[-2] if streak > 1 else 0
        tries = [scene._changes[chosen] for scene, chosen in past if scene.state == self.state]
        earlier = (last, second_last, tries[-1] if tries else 0)
        back = [executor.change_between(self.wall, scene.wall) for scene, _ in past]
        returns = np.array([-1 if change is None else change for change in back], np.int64)

        tops, heights = self._skyline
        seconds = np.array([int(stack[-2]) if stack[1:] else -1 for stack in self.wall], np.int32)
        colours_in_use = sum([1 << int(colour) for colour in set("".join(self.wall))])
        changes = self.changes.take(outcomes)
        moves = len(move_features.FEATURE)
        x = np.zeros((moves + len(pattern_features.FEATURE), len(outcomes)))
        move_features.fill(x[:moves], changes, tops, heights, returns, last, streak)
        pattern_features.fill(x[moves:], changes, tops, heights, seconds, colours_in_use, earlier)
        return x

    def _streak(self, past: Sequence[tuple[Self, int]]) -> int:
        """For how many turns, up to 4, each has begun at the last one's outcome."""
        streak = 0
        later = self
        for scene, chosen in reversed(past[-4:]):
            if scene.outcome(chosen) != later.state:
                break
            streak += 1
            later = scene
        return streak


_scene = lru_cache(maxsize=2048)(BlocksScene)


class Blocks(World):
    """A state is a wall. With a `beam`, learners search the actions instead of scoring them all."""

    task_count = curriculum.TASKS

    def __init__(self, name: str, trees: Callable[[], tuple[Tree, ...]], beam: int = 0) -> None:
        self.name = name
        self._trees = trees
        self._beam = beam
        self.large = bool(beam)

    @cached_property
    def actions(self) -> Actions:
        trees = self._trees()
        return Actions(trees, np.arange(len(trees), dtype=np.int32), self._beam, _GROUNDING)

    def scene(self, state: str, allowed: Sequence[int] = ()) -> BlocksScene:
        if allowed:
            raise InputError("only a game on your own actions can limit a turn to some of them")
        return _scene(self.actions, state)

    def checked_state(self, state: str) -> str:
        return wall_text(parse_wall(state))

    def free_state(self, seed: int, index: int) -> str:
        return curriculum.free_wall(seed, index)

    def task(self, seed: int, index: int) -> Task:
        return curriculum.task(seed, index)

    def check_task(self, start: str, goal: str) -> None:
        stacks = len(parse_wall(start))
        wanted = len(parse_wall(goal))
        if wanted != stacks:
            raise InputError(f"the goal has {wanted} stacks and the start {stacks}, so it can't be reached")

    def __reduce__(self) -> str:
        """Pickled by name, so that a worker process uses its own tables."""
        return self.name.upper().replace("-", "_")


BLOCKS = Blocks("blocks", grammar.study_actions)
BLOCKS_FULL = Blocks("blocks-full", grammar.all_actions, beam=100)
