"""The learners alone, from Python: ranking a turn and learning from it."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from statistics import median

from langgame.bench.games import PLAIN, games, long_game, plain_seconds, turns_of
from langgame.bench.measure import Bench, Figure, best_of
from langgame.learning.learner import Learner, play
from langgame.learning.table import set_up
from langgame.learning.turn import Turn
from langgame.sources.record import Record
from langgame.worlds.blocks.world import BLOCKS_FULL

_TARGETS = {"full+prag": 120, "align": 35, "community": None}


def figures(bench: Bench) -> Iterator[Figure]:
    records = games(bench)
    plain = plain_seconds(bench)
    size = f"{turns_of(records):,} turns"
    for name, target in _TARGETS.items():
        yield Figure(f"{name}, Python", size, _a_turn(name, records), "turn", PLAIN, plain, target)
    searched = [
        replace(record, turns=[turn._replace(world=BLOCKS_FULL) for turn in record.turns])
        for record in records
    ]
    for name in ("full+prag", "align"):
        what = f"{name} on the full grammar, Python"
        yield Figure(what, size, _a_turn(name, searched, 1), "turn", PLAIN, plain, 1)
    early = bench.size(1_000)
    late = bench.size(10_000)
    turns = long_game(late + early).turns
    for name in ("full+prag", "align"):
        before, after = _turns_after(name, turns, early, late, early)
        yield Figure(
            f"{name}, Python", f"turn {late:,}", after, "turn", f"turn {early:,}", before, slower=1.5
        )


def _a_turn(name: str, records: list[Record], times: int = 3) -> float:
    def replay(some: list[Record]) -> None:
        for record in some:
            _play(Learner(set_up(name)), record.turns)

    replay(records[-1:])  # loads the compiled code
    return best_of(times, partial(replay, records)) / turns_of(records)


def _turns_after(name: str, turns: Sequence[Turn], early: int, late: int, count: int) -> tuple[float, float]:
    """The same turns are played on from both points, so that only the game's length differs."""
    young = Learner(set_up(name))
    _play(young, turns[:early])
    old = deepcopy(young)
    _play(old, turns[early:late])
    rounds = [
        [best_of(1, partial(_play, deepcopy(learner), turns[late:])) / count for learner in (young, old)]
        for _ in range(7)
    ]
    return median(before for before, _ in rounds), median(after for _, after in rounds)


def _play(learner: Learner, turns: Sequence[Turn]) -> None:
    for _ in play(learner, turns):
        pass
