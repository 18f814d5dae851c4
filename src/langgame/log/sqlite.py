"""Both stores in SQLite, for one machine."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from langgame.errors import ExhaustedError, InputError, UnavailableError
from langgame.log.store import PAGE, Append, Counted, Counts, Log
from langgame.v1.events_pb2 import Event

T = TypeVar("T")

_VERSION = 1
_EVENTS = """
CREATE TABLE IF NOT EXISTS events (
  position INTEGER PRIMARY KEY, stream TEXT NOT NULL, number INTEGER NOT NULL, data BLOB NOT NULL,
  UNIQUE (stream, number));
CREATE INDEX IF NOT EXISTS streams ON events (stream) WHERE number = 1;
"""
_COUNTS = """
CREATE TABLE IF NOT EXISTS counts (
  game TEXT PRIMARY KEY, identity TEXT, number INTEGER, head INTEGER, turns INTEGER, data BLOB);
"""


class _Database:
    """A connection on a thread of its own, so that the disk never holds up the event loop."""

    def __init__(self, path: Path | None, schema: str, synchronous: str) -> None:
        self._name = str(path or ":memory:")
        if path and not path.exists():
            path.touch(0o600)  # SQLite gives its other files the same mode
        try:
            self._db = sqlite3.connect(self._name, timeout=20, isolation_level=None, check_same_thread=False)
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            if version > _VERSION:
                raise InputError(f"{path}: its format is version {version}; upgrade langgame to open it")
            if not version:
                self._create(schema)
            self._db.executescript(f"PRAGMA synchronous = {synchronous}; PRAGMA secure_delete = ON")
        except sqlite3.Error as error:
            raise InputError(f"{path}: can't be opened: {error}") from None
        self._thread = ThreadPoolExecutor(1)

    def _create(self, schema: str) -> None:
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {_VERSION}; COMMIT")

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work, self._db)
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
                raise ExhaustedError("the server's disk is full; try again once there is room") from None
            raise UnavailableError(f"the store {Path(self._name).name} failed: {error}") from None

    async def rows(self, query: str, *values: object) -> list[Any]:
        return await self.run(lambda db: db.execute(query, values).fetchall())

    async def transaction(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def whole(db: sqlite3.Connection) -> T:
            db.execute("BEGIN IMMEDIATE")
            with db:
                return work(db)

        return await self.run(whole)

    async def close(self) -> None:
        await self.run(sqlite3.Connection.close)
        self._thread.shutdown()


class SqliteLog(Log):
    def __init__(self, path: Path | None) -> None:
        super().__init__()
        self._db = _Database(path, _EVENTS, "FULL")

    async def _write(self, appends: list[Append]) -> list[bool]:
        def write(db: sqlite3.Connection, stream: str, after: int, events: list[bytes]) -> bool:
            (last,) = db.execute("SELECT max(number) FROM events WHERE stream = ?", (stream,)).fetchone()
            if (last or 0) != after:
                return False
            rows = [(stream, number, data) for number, data in enumerate(events, after + 1)]
            db.executemany("INSERT INTO events (stream, number, data) VALUES (?, ?, ?)", rows)
            return True

        return await self._db.transaction(lambda db: [write(db, *append) for append in appends])

    async def _page(self, stream: str, after: int) -> list[bytes]:
        query = "SELECT data FROM events WHERE stream = ? AND number > ? ORDER BY number LIMIT ?"
        return [data for (data,) in await self._db.rows(query, stream, after, PAGE)]

    async def streams(self, prefix: str) -> AsyncIterator[str]:
        query = """SELECT stream FROM events INDEXED BY streams
                   WHERE number = 1 AND stream >= ? AND stream < ? ORDER BY stream LIMIT ?"""
        start = prefix
        while rows := await self._db.rows(query, start, prefix + "\U0010ffff", PAGE):
            for (stream,) in rows:
                yield stream
            start = rows[-1][0] + "\x01"

    async def feed(self, cursor: str = "") -> tuple[list[Event], str]:
        if cursor and not (cursor.isdecimal() and len(cursor) < 19):
            raise InputError(f"{cursor[:40]!r} is no cursor of this log")
        query = "SELECT position, data FROM events WHERE position > ? ORDER BY position LIMIT ?"
        rows = await self._db.rows(query, int(cursor or 0), PAGE)
        return [Event.FromString(data) for _, data in rows], str(rows[-1][0]) if rows else cursor

    async def delete(self, stream: str) -> None:
        # No position is used twice, since an erasure is logged before its stream is deleted.
        await self._db.rows("DELETE FROM events WHERE stream = ?", stream)
        # secure_delete clears the rows, but not the copies that moving them between pages left behind.
        await self._db.rows("VACUUM")
        if (await self._db.rows("PRAGMA wal_checkpoint(TRUNCATE)"))[0][0]:
            raise UnavailableError("another program holds the log open for reading; close it and try again")

    async def close(self) -> None:
        await super().close()
        await self._db.close()


class SqliteCounts(Counts):
    def __init__(self, path: Path | None) -> None:
        self._db = _Database(path, _COUNTS, "NORMAL")

    async def get(self, game: str) -> Counted | None:
        query = "SELECT identity, number, head, turns, data FROM counts WHERE game = ?"
        return next((Counted(*row) for row in await self._db.rows(query, game)), None)

    async def put(self, counts: dict[str, Counted]) -> None:
        query = """INSERT INTO counts VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (game) DO UPDATE
                   SET identity = ?2, number = ?3, head = ?4, turns = ?5, data = ?6
                   WHERE identity != ?2 OR number <= ?3"""
        rows = [(game, *counted) for game, counted in counts.items()]
        await self._db.transaction(lambda db: db.executemany(query, rows))

    async def delete(self, game: str) -> None:
        await self._db.rows("DELETE FROM counts WHERE game = ?", game)
        await self._db.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    async def close(self) -> None:
        await self._db.close()
