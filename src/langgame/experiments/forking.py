"""Work spread over the cores by forking, so that no worker imports or loads anything a second time."""

import gc
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

from langgame.errors import LanggameError
from langgame.experiments.workers import in_order, process_pool, usable_cores

A = TypeVar("A")
B = TypeVar("B")

_MOST_WORKERS = 8  # one process reads for them all
_FEWEST_TURNS = 1_000  # fewer are done before workers would pay
_BATCH_TURNS = 100  # in one task, so that sending it costs little
_WARMING_TURNS = 300
_BATCHES_AHEAD = 8  # for each worker, so that one long game leaves none idle

_inherited: list[Callable[[Any], Any]] = []  # the work, which a worker has from the fork


class _Batch(NamedTuple):
    items: list[Any]
    turns: int


class _Reading(Generic[A]):
    """Items in batches. A fault in reading ends them, and is kept until all before it is done."""

    def __init__(self, items: Iterable[A], turns: Callable[[A], int]) -> None:
        self._items = items
        self._turns = turns
        self.fault: Exception | None = None

    def batches(self) -> Iterator[_Batch]:
        """The first item is a batch by itself, since it may be done before the others start."""
        items = []
        turns = 0
        try:
            for number, item in enumerate(self._items):
                items.append(item)
                turns += max(1, self._turns(item))
                if number == 0 or turns >= _BATCH_TURNS:
                    yield _Batch(items, turns)
                    items = []
                    turns = 0
        except (LanggameError, OSError) as fault:
            self.fault = fault
        if items:
            yield _Batch(items, turns)


def forkable_cores() -> int:
    """Forking is safe only on Linux, so elsewhere there is one."""
    return min(usable_cores(), _MOST_WORKERS) if sys.platform == "linux" else 1


def forked_map(
    work: Callable[[A], B], items: Iterable[A], turns: Callable[[A], int], cores: int
) -> Iterator[B]:
    """Like `map`, with a bounded number of items in memory. `turns` tells an item's size, roughly.

    Items and results are pickled, but `work` is not. It must need no thread or connection of this process.
    """
    if cores == 1:
        yield from map(work, items)
        return
    reading = _Reading(items, turns)
    batches = reading.batches()
    opening = _opening(batches)
    # What the first game loads, such as compiled code, is then shared by the workers.
    if opening and opening[0].turns <= _WARMING_TURNS:
        yield from map(work, opening.pop(0).items)
    if len(opening) > 1 and sum(batch.turns for batch in opening) >= _FEWEST_TURNS:
        yield from _in_workers(work, chain(opening, batches), cores)
    else:
        yield from (work(item) for batch in chain(opening, batches) for item in batch.items)
    if reading.fault:
        raise reading.fault


def _opening(batches: Iterator[_Batch]) -> list[_Batch]:
    """Enough of the first batches to tell whether workers would pay."""
    opening = []
    for batch in batches:
        opening.append(batch)
        if len(opening) > 2 and sum(later.turns for later in opening[1:]) >= _FEWEST_TURNS:
            break
    return opening


def _in_workers(work: Callable[[A], B], batches: Iterable[_Batch], cores: int) -> Iterator[B]:
    _inherited.append(work)
    gc.freeze()  # or each worker's collector would write to, and so copy, all that it inherits
    try:
        with process_pool(cores, "fork") as pool:
            futures = (pool.submit(_do, batch.items) for batch in batches)
            for results in in_order(futures, _BATCHES_AHEAD * cores, cancel=False):
                yield from results
    finally:
        gc.unfreeze()
        _inherited.remove(work)


def _do(items: Sequence[Any]) -> list[Any]:
    return [_inherited[-1](item) for item in items]
