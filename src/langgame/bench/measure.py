"""What a benchmark is given, how it times things, and what it reports.

A benchmark is a function that takes a `Bench` and yields `Figure`s. `bench/table.py` lists them.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from langgame.errors import LanggameError
from langgame.numeric.waiting import COMPILE_FIRST

LANGGAME = (sys.executable, "-m", "langgame.cli")
ERROR_CHARS = 300  # of the end of a failed process's output, which a message quotes
_QUICK_DIVISOR = 100

# A child's peak counts from its parent's size at the fork, so the command is started from a small process.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - start} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Bench:
    scratch: Path  # an empty folder, on the disk that is to be measured
    quick: bool  # tiny inputs: it shows that the benchmarks run, and its figures mean little
    players: Path | None  # recorded games; without them, simulated ones are used
    corpus: Path | None  # a large corpus; without it, text is generated
    redis: str | None  # a redis-server program
    release: Path | None = None  # the Python of another release, whose first turns are timed beside ours

    def size(self, full: int) -> int:
        return max(full // _QUICK_DIVISOR, 1) if self.quick else full


@dataclass(frozen=True)
class Figure:
    what: str  # the feature and its interface
    size: str  # of the input, such as "7,332 turns"
    seconds: float  # for one `unit`
    unit: str  # such as "turn", "word" or "run"
    baseline: str = ""  # its name
    baseline_seconds: float | None = None
    faster: float | None = None  # the target, as at least this many times the baseline's speed
    slower: float | None = None  # or as at most this many times its cost
    peak_mb: float | None = None
    budget_mb: float | None = None  # the target, as at most this peak
    nbytes: int | None = None  # for one `unit`, where the figure is a size and not a time
    most_bytes: int | None = None  # the target for that

    @property
    def met(self) -> bool | None:
        if self.nbytes is not None and self.most_bytes:
            return self.nbytes <= self.most_bytes
        if self.peak_mb and self.budget_mb:
            return self.peak_mb <= self.budget_mb
        if self.baseline_seconds is None or not (self.faster or self.slower):
            return None
        return self.seconds <= self.baseline_seconds * (self.slower or 1 / (self.faster or 1))


class Run(NamedTuple):
    seconds: float
    peak_mb: float


def best_of(times: int, work: Callable[[], object]) -> float:
    """Return the least wall-clock seconds of some runs, since other programs can only add to them."""
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def run_process(
    command: Sequence[object], times: int = 1, *, environment: dict[str, str] | None = None
) -> Run:
    """Run a whole process some times, from its start to its end, and return the quickest run."""
    runs = []
    for _ in range(times):
        with tempfile.NamedTemporaryFile("r") as result:
            done = subprocess.run(
                [sys.executable, "-S", "-c", _LAUNCHER, result.name, *map(str, command)],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                env=environment or clean_environment(),
            )
            if done.returncode:
                raise LanggameError(f"a benchmark's command failed: {done.stderr.strip()[-ERROR_CHARS:]}")
            seconds, peak = map(float, result.read().split())
        runs.append(Run(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)))
    return min(runs)


def clean_environment() -> dict[str, str]:
    """Return the environment without LANGGAME_* variables, which could name a real store.

    The one that it does have makes sure that what is timed is machine code.
    """
    kept = {name: value for name, value in os.environ.items() if not name.startswith("LANGGAME_")}
    return kept | {COMPILE_FIRST: "1"}
