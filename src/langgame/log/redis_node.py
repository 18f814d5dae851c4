"""The connection to one Redis server, and its failures as langgame's own errors."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.connection import parse_url
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, OutOfMemoryError, RedisError, ResponseError

from langgame.errors import ExhaustedError, InputError, UnavailableError

Command = Sequence[str | bytes | int]

_TIMEOUT = 10  # seconds
_CONNECT_TIMEOUT = 3
_DURABLE = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}


def settings_from(url: str) -> dict[str, Any]:
    """What redis-py reads from a URL, and `password_file`."""
    try:
        settings: dict[str, Any] = dict(parse_url(url))
    except ValueError:  # its message may quote the password
        raise InputError(
            "the Redis URL is malformed: expected redis://[:PASSWORD@]HOST[:PORT], or rediss:// for TLS, "
            "with any of /?#@ in the password percent-encoded"
        ) from None
    if path := settings.pop("password_file", None):
        settings["password"] = Path(path).read_text("utf-8-sig", "replace").strip()
    return settings


class RedisNode:
    def __init__(self, settings: dict[str, Any]) -> None:
        place = settings.get("path") or f"{settings.get('host', 'localhost')}:{settings.get('port', 6379)}"
        self.name = f"Redis at {place}"
        defaults: dict[str, Any] = {
            "max_connections": 16,
            "timeout": _TIMEOUT,
            "socket_timeout": _TIMEOUT,
            "socket_connect_timeout": _CONNECT_TIMEOUT,
            "retry": Retry(NoBackoff(), 0),  # only the caller knows whether a command is safe to repeat
            "protocol": 2,
        }
        try:
            pool = BlockingConnectionPool(**defaults | settings)
            pool.make_connection()  # type: ignore[no-untyped-call]
        except (TypeError, ValueError, RedisError) as error:
            raise InputError(f"the Redis URL has a bad option: {str(error).rpartition('() ')[2]}") from None
        self._client = Redis.from_pool(pool)

    async def run(self, commands: Sequence[Command]) -> list[Any]:
        """Send commands in one round trip. They are not a transaction."""
        return self.checked(await self.attempt(commands))

    async def attempt(self, commands: Sequence[Command]) -> list[Any]:
        """The same, with a command's error in place of its reply."""
        with self._failures():
            pipeline = self._client.pipeline(transaction=False)
            for command in commands:
                pipeline.execute_command(*command)
            replies: list[Any] = await pipeline.execute(raise_on_error=False)
            return replies

    def checked(self, replies: list[Any]) -> list[Any]:
        for reply in replies:
            if isinstance(reply, Exception):
                with self._failures():
                    raise reply
        return replies

    async def require_durable(self) -> None:
        replies = await self.attempt([("CONFIG GET", name) for name in _DURABLE])
        if any(isinstance(reply, ResponseError) for reply in replies):
            raise InputError(f"{self.name} refuses CONFIG GET, so it can't be checked for durability")
        found = {name: value for reply in replies for name, value in reply.items()}
        if wrong := [
            f"{name} is {found.get(name)}, and must be {value}"
            for name, value in _DURABLE.items()
            if found.get(name) != value
        ]:
            raise InputError(f"{self.name} could lose turns: {'; '.join(wrong)}")

    async def rewrite_files(self, *, snapshot: bool = False) -> None:
        """Have Redis write its files afresh, so that they hold nothing that was deleted."""
        state = await self._idle()
        if state["aof_enabled"]:
            await self.run([("BGREWRITEAOF",)])
            if (await self._idle())["aof_last_bgrewrite_status"] != "ok":
                raise UnavailableError(f"{self.name} couldn't rewrite its append-only file; see its log")
        (snapshots,) = await self.run([("CONFIG GET", "save")])
        if snapshot or snapshots["save"] or state["rdb_saves"]:
            await self.run([("BGSAVE",)])
            if (await self._idle())["rdb_last_bgsave_status"] != "ok":
                raise UnavailableError(f"{self.name} couldn't write its snapshot; see its log")

    async def close(self) -> None:
        await self._client.aclose()

    async def _idle(self) -> dict[str, Any]:
        busy = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
        while True:
            state: dict[str, Any] = (await self.run([("INFO", "persistence")]))[0]
            if not any(state[name] for name in busy):
                return state
            await asyncio.sleep(0.05)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except AuthenticationError as error:
            raise InputError(f"{self.name} needs the right password in its URL: {error}") from None
        except (RedisError, OSError) as error:
            if isinstance(error, OutOfMemoryError) or "No space left on device" in str(error):
                raise ExhaustedError(
                    "Redis's disk is full, or its memory is at maxmemory; try again once there is room"
                ) from None
            raise UnavailableError(f"{self.name} is out of reach: {error}") from None
