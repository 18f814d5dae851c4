"""Redis Cluster, such that a failover loses nothing that a caller was told.

redis-py's cluster client isn't used, since WAIT must follow the commands on their own connection.
"""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from redis.crc import key_slot

from langgame.batches import Batches
from langgame.errors import UnavailableError
from langgame.log.redis_node import Command, RedisNode

_REPLICA_MILLISECONDS = 2_000
_MAP_SECONDS = 2


class RedisCluster:
    """Every command has a first key, with a hash tag. After any failure the map of slots is read again."""

    def __init__(self, seed: RedisNode, settings: dict[str, Any], *, replicated: bool) -> None:
        self.name, self._seed, self._settings, self._replicated = seed.name, seed, settings, replicated
        self._nodes: dict[tuple[bytes, int], RedisNode] = {}
        self._ranges: list[tuple[int, int, list[RedisNode]]] = []  # the primary comes first
        self._stale = True
        self._mapping = Batches(self._map, most=10_000)

    async def run(self, commands: Sequence[Command]) -> list[Any]:
        if self._stale:
            await self._mapping.submit(None)
        shares: dict[RedisNode, list[int]] = defaultdict(list)
        for at, command in enumerate(commands):
            shares[self._primary(_key(command))].append(at)
        sending = [self._confirmed(node, [commands[at] for at in share]) for node, share in shares.items()]
        replies: dict[int, Any] = {}
        outcomes = await asyncio.gather(*sending, return_exceptions=True)
        for share, outcome in zip(shares.values(), outcomes, strict=True):
            if isinstance(outcome, BaseException):
                self._stale = True
                raise outcome
            replies.update(zip(share, outcome, strict=True))
        return [replies[at] for at in range(len(commands))]

    async def require_durable(self) -> None:
        """Of the nodes that are up."""
        for node in await self._members():
            with suppress(UnavailableError):
                await node.require_durable()

    async def rewrite_files(self) -> None:
        for node in await self._members():
            await node.rewrite_files(snapshot=True)  # a replica keeps the one that it was first sent

    async def close(self) -> None:
        for node in (self._seed, *self._nodes.values()):
            await node.close()

    async def _confirmed(self, node: RedisNode, commands: list[Command]) -> list[Any]:
        """Reads wait for a replica too, or a retry could find, and acknowledge, what only the primary has."""
        if not self._replicated:
            return await node.run(commands)
        # WAIT covers only what came before this connection's last write.
        fence = _key(commands[0]).partition("}")[0] + "}:fence"
        *replies, _, replicas = await node.attempt(
            [*commands, ("INCR", fence), ("WAIT", 1, _REPLICA_MILLISECONDS)]
        )
        if not node.checked([*replies, replicas])[-1]:
            raise UnavailableError(f"{node.name} has no replica that keeps up; try again in a moment")
        return replies

    def _primary(self, key: str) -> RedisNode:
        slot = key_slot(key.encode())
        for first, last, nodes in self._ranges:
            if first <= slot <= last:
                return nodes[0]
        self._stale = True
        raise UnavailableError(f"no node of the cluster of {self.name} serves slot {slot}")

    async def _members(self) -> set[RedisNode]:
        await self._mapping.submit(None)
        return {node for *_, nodes in self._ranges for node in nodes}

    async def _map(self, waiting: list[None]) -> list[None]:
        """Take the first answer, so that a silent node delays nothing. A wrong map only fails again."""
        asking = [asyncio.create_task(_slots(node)) for node in (self._seed, *self._nodes.values())]
        for answer in asyncio.as_completed(asking):
            if slots := await answer:
                self._ranges = [
                    (first, last, [self._node(host, port) for host, port, *_ in members])
                    for first, last, *members in slots
                ]
                self._stale = False
                return waiting
        raise UnavailableError(f"the cluster of {self.name} is down")

    def _node(self, host: bytes, port: int) -> RedisNode:
        if (host, port) not in self._nodes:
            known = {"host": host.decode()} if host else {}  # a node that is alone doesn't know its address
            self._nodes[host, port] = RedisNode(self._settings | known | {"port": port})
        return self._nodes[host, port]


async def _slots(node: RedisNode) -> list[Any]:
    with suppress(UnavailableError, TimeoutError):
        async with asyncio.timeout(_MAP_SECONDS):
            state, slots = await node.run([("CLUSTER", "INFO"), ("CLUSTER", "SLOTS")])
        return slots if b"cluster_state:ok" in state else []
    return []


def _key(command: Command) -> str:
    return str(command[3 if command[0] == "EVAL" else 1])
