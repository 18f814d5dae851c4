"""The process that fills numba's cache while others play. It outlives them, and ends when no job is left.

A job is a pickled call, in a folder of the cache. Whoever holds the folder's lock does the jobs.
"""

import fcntl
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import IO

_NICENESS = 10  # turns come first


def can_start() -> bool:
    """In a frozen application, or one that embeds Python, `sys.executable` may be the application itself."""
    return not hasattr(sys, "frozen") and Path(sys.executable or "").name.lower().startswith("python")


def hand_over(folder: Path, job: Callable[[], object], *, urgent: bool) -> bool:
    """Leave a job, and say whether a process had to be started for it.

    Urgent jobs are done first. It raises `OSError` if the folder can't be written.
    """
    data = pickle.dumps(job)
    name = f"{sha256(data).hexdigest()[:16]}.{'urgent' if urgent else 'later'}"
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{os.getpid()}-{threading.get_ident()}.draft"
    draft.write_bytes(data)
    draft.replace(folder / name)
    with (folder / "lock").open("w") as lock:
        if not _take(lock):
            return False
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, folder, str(lock.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock.fileno()],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # or it would stay as a zombie
    return True


def call_off(cache: Path) -> None:
    """Drop the jobs that are left anywhere under a folder, and wait for any that is under way."""
    for path in list(cache.rglob("lock")):
        for job in set(path.parent.iterdir()) - {path}:
            job.unlink(missing_ok=True)
        with path.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)


def _take(lock: IO[str]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _jobs(folder: Path) -> list[Path]:
    return [
        job
        for pattern in ("*.urgent", "*.later")
        for job in sorted(folder.glob(pattern), key=lambda job: job.stat().st_mtime_ns)
    ]


def _work(folder: Path, lock: IO[str]) -> None:
    os.nice(_NICENESS)
    while True:
        while jobs := _jobs(folder):
            data = jobs[0].read_bytes()
            jobs[0].unlink()  # first, so that a job which crashes isn't tried for ever
            with suppress(Exception):  # whoever needs the code will compile it, and see the error
                pickle.loads(data)()
        fcntl.flock(lock, fcntl.LOCK_UN)
        # A job may have come since the last look, from a process that found the lock held.
        if not (_jobs(folder) and _take(lock)):
            return


if __name__ == "__main__":
    _work(Path(sys.argv[1]), os.fdopen(int(sys.argv[2]), "w"))
