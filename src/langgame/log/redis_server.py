"""The connection to Redis, and its failures as langgame's own errors."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, OutOfMemoryError, RedisError

from langgame.errors import ExhaustedError, InputError, UnavailableError

Command = Sequence[str | bytes | int]

_VERSION = 1
_TIMEOUT = 10  # seconds


class RedisServer:
    def __init__(self, url: str) -> None:
        try:
            self._name = f"Redis at {urlsplit(url).netloc.rpartition('@')[2] or urlsplit(url).path}"
            # No automatic retry: only the caller knows whether a command is safe to repeat.
            pool = BlockingConnectionPool.from_url(
                url,
                max_connections=16,
                timeout=_TIMEOUT,
                socket_timeout=_TIMEOUT,
                socket_connect_timeout=_TIMEOUT,
                retry=Retry(NoBackoff(), 0),
                protocol=2,
            )
        except ValueError as error:
            raise InputError(f"the Redis URL is malformed: {error}") from None
        self._client = Redis.from_pool(pool)

    async def check(self) -> None:
        _, version = await self.run([("SETNX", "langgame:version", _VERSION), ("GET", "langgame:version")])
        if int(version) > _VERSION:
            raise InputError(f"{self._name} holds format version {int(version)}; upgrade langgame to open it")

    async def run(self, commands: Sequence[Command]) -> list[Any]:
        """Send commands in one round trip. They are not a transaction."""
        with self._failures():
            pipeline = self._client.pipeline(transaction=False)
            for command in commands:
                pipeline.execute_command(*command)
            replies: list[Any] = await pipeline.execute(raise_on_error=False)
            for reply in replies:
                if isinstance(reply, Exception):
                    raise reply
            return replies

    async def rewrite_files(self) -> None:
        """Have Redis write its files afresh, so that they hold nothing that was deleted."""
        state = await self._idle()
        if state["aof_enabled"]:
            await self.run([("BGREWRITEAOF",)])
            if (await self._idle())["aof_last_bgrewrite_status"] != "ok":
                raise UnavailableError(f"{self._name} couldn't rewrite its append-only file; see its log")
        with self._failures():
            snapshots = (await self._client.config_get("save"))["save"]
        if snapshots or state["rdb_saves"]:
            await self.run([("BGSAVE",)])
            if (await self._idle())["rdb_last_bgsave_status"] != "ok":
                raise UnavailableError(f"{self._name} couldn't write its snapshot; see its log")

    async def close(self) -> None:
        await self._client.aclose()

    async def _idle(self) -> dict[str, Any]:
        busy = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
        while True:
            with self._failures():
                state: dict[str, Any] = await self._client.info("persistence")
            if not any(state[name] for name in busy):
                return state
            await asyncio.sleep(0.05)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except AuthenticationError as error:
            raise InputError(f"{self._name} refused the password: {error}") from None
        except OutOfMemoryError:
            raise ExhaustedError("Redis is at its maxmemory; try again once there is room") from None
        except (RedisError, OSError) as error:
            raise UnavailableError(f"{self._name} is out of reach: {error}") from None
