"""Work spread over processes, with its results in order and a bounded amount of it in memory."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def ordered_map(work: Callable[[A], B], items: Iterable[A], jobs: int) -> Iterator[B]:
    if jobs == 1:
        yield from map(work, items)
        return
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        yield from in_order((pool.submit(work, item) for item in items), 4 * jobs)


def in_order(futures: Iterable[Future[B]], ahead: int) -> Iterator[B]:
    """Take at most `ahead` futures beyond the one that is awaited."""
    window: deque[Future[B]] = deque()
    try:
        for future in futures:
            window.append(future)
            if len(window) > ahead:
                yield window.popleft().result()
        while window:
            yield window.popleft().result()
    finally:
        for future in window:
            future.cancel()
