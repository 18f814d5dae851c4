"""The first turn after installing, when no machine code is cached."""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import mkdtemp

from langgame.bench.measure import Bench, Figure, clean_environment, run_process
from langgame.bench.servers import served
from langgame.client import Client
from langgame.numeric.background import call_off
from langgame.numeric.waiting import COMPILE_FIRST

_TARGET = 3  # times the other release's speed
_TURN_SECONDS = 180
_UTTERANCE = "remove red"
_PROGRAM = f"""
from langgame.embedded import in_memory
with in_memory() as client:
    game = client.start()
    game.say({_UTTERANCE!r})
    game.choose(0)
"""

_Timer = Callable[[str, Path, dict[str, str]], float]
"""Gives the seconds that a Python takes, with a folder to work in and an environment."""


def figures(bench: Bench) -> Iterator[Figure]:
    for what, timer in (
        ("a first turn after installing, in_memory()", _in_memory),
        ("a first turn after installing, langgame serve", _serve),
    ):
        ours = _with_empty_cache(bench, timer, sys.executable)
        if bench.release:
            theirs = _with_empty_cache(bench, timer, str(bench.release))
            yield Figure(what, "", ours, "run", "the other release", theirs, faster=_TARGET)
        else:
            yield Figure(what, "", ours, "run")


def _with_empty_cache(bench: Bench, timer: _Timer, python: str) -> float:
    folder = Path(mkdtemp(dir=bench.scratch))
    cache = folder / "cache"
    environment = clean_environment() | {"NUMBA_CACHE_DIR": str(cache)}
    del environment[COMPILE_FIRST]
    try:
        return timer(python, folder, environment)
    finally:
        call_off(cache)  # or it would slow whatever is timed next


def _in_memory(python: str, folder: Path, environment: dict[str, str]) -> float:
    return run_process([python, "-c", _PROGRAM], environment=environment).seconds


def _serve(python: str, folder: Path, environment: dict[str, str]) -> float:
    start = time.perf_counter()
    with (
        served(folder / "data", None, python=python, environment=environment) as server,
        Client(server.address, timeout=_TURN_SECONDS) as client,
    ):
        game = client.start()
        game.say(_UTTERANCE)
        game.choose(0)
        return time.perf_counter() - start
