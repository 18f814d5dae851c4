"""Doing something for each recorded game, on several cores, with the results and messages in order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Generic, TypeVar

from langgame.errors import LanggameError
from langgame.experiments.forking import forkable_cores, forked_map
from langgame.experiments.workers import ordered_map
from langgame.learning import own
from langgame.learning.table import kind_of
from langgame.sources.parts import Part, Warn, note_damage
from langgame.sources.record import Record
from langgame.v1.events_pb2 import Event
from langgame.worlds.table import own_worlds

A = TypeVar("A")
B = TypeVar("B")


@dataclass
class _Done(Generic[B]):
    """All that came of one part, for the parent to tell in order."""

    warnings: list[str] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)
    results: list[B] = field(default_factory=list)
    fault: Exception | None = None


def usual_jobs(learners: Iterable[str]) -> int | None:
    """One process if games may run code that doesn't survive a fork, and otherwise None, for all cores."""
    needs_encoder = any(kind_of(learner).encoded for learner in learners)
    return 1 if needs_encoder or own.OWN or own_worlds() else None


def for_each_game(
    work: Callable[[Record, Sequence[Event]], B], parts: Iterable[Part], jobs: int | None, warn: Warn
) -> Iterator[B]:
    """Each game is read where it is worked on: in one of `jobs` new processes or, with None, in a fork."""
    do = partial(_do, work)
    turns = attrgetter("turns")
    for done in ordered_map(do, parts, jobs) if jobs else forked_map(do, parts, turns, forkable_cores()):
        for warning in done.warnings:
            warn(warning)
        for damage in done.damage:
            note_damage(damage)
        yield from done.results
        if done.fault:
            raise done.fault


def for_each_held(
    work: Callable[[A], B], items: Sequence[A], turns: Sequence[int], jobs: int | None
) -> Iterator[B]:
    """Likewise for games in memory, with the turns of each. A fork has them already, so none is sent."""
    if jobs:
        return ordered_map(work, items, jobs)
    return forked_map(lambda at: work(items[at]), range(len(items)), turns.__getitem__, forkable_cores())


def _do(work: Callable[[Record, Sequence[Event]], B], part: Part) -> _Done[B]:
    done: _Done[B] = _Done()
    try:
        for record, events in part.games(done.warnings.append, done.damage.append):
            done.results.append(work(record, events))
    except (LanggameError, OSError) as fault:
        done.fault = fault
    return done
