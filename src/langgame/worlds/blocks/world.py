"""Blocks as a world: the study's 150 actions, or the full grammar under the paper's beam."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from langgame.errors import InputError
from langgame.worlds.blocks import executor, grammar
from langgame.worlds.blocks.wall import parse_wall, wall_text
from langgame.worlds.tree import Tree
from langgame.worlds.world import Actions, Scene, World


class BlocksScene(Scene):
    def __init__(self, actions: Actions, state: str) -> None:
        self.actions = actions
        self.wall = parse_wall(state)
        self.state = "".join(state.split())
        self.outcome_of, self.changes = executor.changes(actions, self.wall)
        self.outcomes = len(self.changes)
        self._changes: list[int] = self.changes.tolist()
        self._texts: dict[int, str] = {}

    def outcome(self, index: int) -> str:
        if index not in self._texts:
            self._texts[index] = wall_text(executor.apply(self._changes[index], self.wall))
        return self._texts[index]

    def find(self, outcome: str) -> int | None:
        change = executor.change_between(self.wall, parse_wall(outcome))
        return self._changes.index(change) if change is not None and change in self._changes else None


_scene = lru_cache(maxsize=2048)(BlocksScene)


class Blocks(World):
    def __init__(self, name: str, trees: Callable[[], tuple[Tree, ...]], beam: int = 0) -> None:
        self.name, self._trees, self._beam = name, trees, beam

    @cached_property
    def actions(self) -> Actions:
        trees = self._trees()
        return Actions(trees, np.arange(len(trees), dtype=np.int32), self._beam)

    def scene(self, state: str, allowed: Sequence[int] = ()) -> BlocksScene:
        if allowed:
            raise InputError("only a game on your own actions can limit a turn to some of them")
        return _scene(self.actions, state)

    def __reduce__(self) -> str:
        """Pickled by name, so that a worker process uses its own tables."""
        return self.name.upper().replace("-", "_")


BLOCKS = Blocks("blocks", grammar.study_actions)
BLOCKS_FULL = Blocks("blocks-full", grammar.all_actions, beam=100)
