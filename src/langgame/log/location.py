"""Where the stores are: a data folder or a Redis server."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from langgame.errors import InputError
from langgame.log.sqlite.folder import FolderLog
from langgame.log.sqlite.stores import SqliteCounts, SqliteLog
from langgame.log.store import Counts, Log

Location = Path | str | None
"""A data folder, a Redis URL, or None for memory."""

LOG_FILE = "log.sqlite"
COUNTS_FILE = "counts.sqlite"


def private_folder(folder: Path) -> Path:
    """A folder that already holds something keeps its mode, but the files made in it are private."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_uid == os.getuid() and not any(folder.iterdir()):
        folder.chmod(0o700)
    return folder


def check_data_folder(folder: Path) -> None:
    if not (folder / LOG_FILE).exists():
        raise InputError(f"{folder}: no data folder: it holds no {LOG_FILE}")


def _writable(folder: Path) -> Path:
    for path in (folder, folder / LOG_FILE):
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"{path}: is read-only, so it can only be exported, replayed or verified")
    return folder


@asynccontextmanager
async def open_log(location: Location, *, create: bool = True) -> AsyncIterator[Log]:
    log: Log
    if isinstance(location, str):
        from langgame.log.redis.server import connect
        from langgame.log.redis.stores import RedisLog  # slow to import, and most runs don't need it

        log = RedisLog(await connect(location, writing=create), writing=create)
    elif location and not create:
        check_data_folder(location)
        log = FolderLog(location / LOG_FILE)
    elif location:
        log = FolderLog(_writable(private_folder(location)) / LOG_FILE)
    else:
        log = SqliteLog(None)
    try:
        yield log
    finally:
        await log.close()


@asynccontextmanager
async def open_counts(location: Location) -> AsyncIterator[Counts]:
    counts: Counts
    if isinstance(location, str):
        from langgame.log.redis.server import connect
        from langgame.log.redis.stores import RedisCounts

        counts = RedisCounts(await connect(location, writing=True))
    else:
        counts = SqliteCounts(location and private_folder(location) / COUNTS_FILE)
    try:
        yield counts
    finally:
        await counts.close()
