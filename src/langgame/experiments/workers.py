"""Work spread over processes or a Dask cluster, with its results in order and a bounded amount in memory."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from io import FileIO, TextIOWrapper
from multiprocessing.connection import Connection
from typing import Any, Literal, NamedTuple, TypeVar

from langgame.errors import InputError, LanggameError, UnavailableError
from langgame.learning import own
from langgame.sources.parts import Warn

A = TypeVar("A")
B = TypeVar("B")

_CONNECT_SECONDS = 10
_ONE_AT_A_TIME = threading.Lock()  # a Dask worker has threads, and the worlds' caches are not for sharing


class _Workers(NamedTuple):
    executor: Executor
    slots: int
    learners: bytes  # the researcher's own, pickled


def usable_cores() -> int:
    """The cores that this process may run on, which `taskset` or a cluster's scheduler can limit."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def ordered_map(
    work: Callable[[A], B],
    items: Iterable[A],
    jobs: int,
    dask: str | None = None,
    warn: Warn = lambda _: None,
) -> Iterator[B]:
    """On `jobs` processes or, given a scheduler's address, on a cluster, to which each item is sent whole."""
    if jobs == 1 and not dask:
        yield from map(work, items)
        return
    with _cluster(dask, warn) if dask else _processes(jobs) as (executor, count, learners):
        futures = (executor.submit(_run, _release(), learners, work, item) for item in items)
        # Python 3.11's pool trips over cancelled futures when its processes are ended.
        yield from in_order(_with_fault_last(futures), 4 * count, cancel=bool(dask))


def _with_fault_last(futures: Iterable[Future[B]]) -> Iterator[Future[B]]:
    """A fault in reading an item becomes a failed future, so that it comes after the results before it."""
    try:
        yield from futures
    except (LanggameError, OSError) as fault:
        failed: Future[B] = Future()
        failed.set_exception(fault)
        yield failed


def in_order(futures: Iterable[Future[B]], ahead: int, *, cancel: bool = True) -> Iterator[B]:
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
        for future in window if cancel else ():
            future.cancel()


def _run(release: str, learners: bytes, work: Callable[[A], B], item: A) -> B:
    if release != _release():
        raise InputError(f"a worker has langgame {_release()}, and this is {release}; install the same")
    with _ONE_AT_A_TIME:
        for name, learner in pickle.loads(learners).items():
            own.register(name, learner)
        return work(item)


@cache
def _release() -> str:
    return version("langgame")


@contextmanager
def _processes(jobs: int) -> Iterator[_Workers]:
    with process_pool(jobs, "spawn") as pool:
        yield _Workers(pool, jobs, _pickled_learners(remote=False))


@contextmanager
def process_pool(jobs: int, method: Literal["spawn", "fork"]) -> Iterator[Executor]:
    """Workers that never outlive this process."""
    watched, lifeline = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context(method), _start_worker, (watched, lifeline))
    try:
        with watched, pool, lifeline:  # the lifeline closes first, so a fault or Ctrl-C waits for no task
            yield pool
            pool.shutdown()
    except BrokenExecutor:
        raise UnavailableError("a worker process died; if memory ran out, lower --jobs") from None


def _start_worker(watched: Connection, lifeline: Connection) -> None:
    # A progress bar's thread may have held the stream's lock at the fork, and here nothing would release it.
    if sys.__stderr__:
        sys.stderr = TextIOWrapper(
            FileIO(sys.__stderr__.fileno(), "w", closefd=False), errors="replace", line_buffering=True
        )
    _follow_parent(watched, lifeline)


def _follow_parent(watched: Connection, lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and end when it gives up or is killed."""

    def watch() -> None:
        watched.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    lifeline.close()  # only the parent holds it open
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str, warn: Warn) -> Iterator[_Workers]:
    """The scheduler gives the tasks of a worker that dies to the others."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("a cluster needs Dask: pip install 'langgame[dask]'") from None
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError) as error:
        raise UnavailableError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            workers = len(client.nthreads())
            warn(f"Workers at {address}: {workers or 'none yet, so waiting for one'}.")
            count = max(workers, 4)  # more may join later
            yield _Workers(client.get_executor(pure=False), count, _pickled_learners(remote=True))
        except KilledWorker:
            raise UnavailableError(
                f"{address}: one task ended several workers; do they lack memory?"
            ) from None
        except CancelledError:
            raise UnavailableError(f"the Dask scheduler at {address} has gone") from None


def _pickled_learners(*, remote: bool) -> bytes:
    """A class from a notebook travels as code. To a cluster, so does one that isn't installed."""
    import cloudpickle

    modules = {sys.modules[learner.__module__] for learner in own.OWN.values()} if remote else set()
    sent = [module for module in modules if "-packages" not in str(getattr(module, "__file__", ""))]
    for module in sent:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(own.registered()))
    finally:
        for module in sent:
            cloudpickle.unregister_pickle_by_value(module)
