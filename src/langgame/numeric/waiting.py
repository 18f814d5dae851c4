"""Who waits for the compiler, when machine code isn't in the cache yet, and what they are told."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from langgame.numeric.background import can_start, hand_over
from langgame.numeric.compiled import Loop
from langgame.numeric.interpreted import interpret

COMPILE_FIRST = "LANGGAME_COMPILE_FIRST"
"""With this variable set, all code is compiled before it runs, without a word."""

_PATIENCE_SECONDS = 4.0  # of CPU spent interpreting; a process that needs more does better to compile
_WAITING = "langgame: compiling its inner loops, which takes some seconds. It is usually needed only once."
_MEANWHILE = "langgame: compiling its inner loops in the background. Turns are slower until that is done."


class _Thread(threading.local):
    interprets = False
    only_loads = False


class _NotCachedError(Exception):
    """Ends a warm-up that would have to compile."""


_thread = _Thread()
_handed_over: set[tuple[Loop, Any]] = set()
_interpreted_seconds = 0.0


def interpret_while_compiling() -> None:
    """From now on, this thread interprets what isn't compiled yet. It must do only light work."""
    _thread.interprets = COMPILE_FIRST not in os.environ


def warm_up(work: Callable[[], object]) -> None:
    """Do some work only so that its code is loaded. If that isn't cached, the background process does it."""
    _thread.only_loads = COMPILE_FIRST not in os.environ
    try:
        work()
    except _NotCachedError as missing:
        _thread.only_loads = False
        if not _in_background(missing.args[0], work, urgent=False):
            work()
    finally:
        _thread.only_loads = False


def meanwhile(loop: Loop, types: Any, jobs: Path) -> Callable[..., Any] | None:
    """Return what to call in place of code that isn't cached, or None if the caller must compile it."""
    if _thread.only_loads:
        raise _NotCachedError(jobs)
    if _thread.interprets and _interpreted_seconds < _PATIENCE_SECONDS:
        job = partial(_compile, loop, types)
        if (loop, types) in _handed_over or _in_background(jobs, job, urgent=True):
            _handed_over.add((loop, types))
            return partial(_timed, loop)
    if COMPILE_FIRST not in os.environ:
        _tell_once(_WAITING)
    return None


def _in_background(jobs: Path, job: Callable[[], object], *, urgent: bool) -> bool:
    if not can_start():
        return False
    try:
        if hand_over(jobs, job, urgent=urgent):
            _tell_once(_MEANWHILE)
    except OSError:  # a cache that can't be written is of no use between processes
        _thread.interprets = False
        return False
    return True


def _compile(loop: Loop, types: Any) -> None:
    loop.dispatcher.compile(types)


def _timed(loop: Loop, *arguments: Any) -> Any:
    global _interpreted_seconds
    start = time.thread_time()
    result = interpret(loop, *arguments)
    _interpreted_seconds += time.thread_time() - start
    return result


@cache
def _tell_once(message: str) -> None:
    with suppress(OSError, ValueError, AttributeError):  # standard error may be broken, closed or missing
        sys.stderr.write(f"{message}\n")
