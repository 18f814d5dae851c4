"""Opening what a Redis URL names: one server, or any node of a cluster."""

from langgame.errors import InputError
from langgame.log.redis_cluster import RedisCluster
from langgame.log.redis_node import RedisNode, settings_from

RedisServer = RedisNode | RedisCluster

_VERSION = 1
_VERSION_KEY = "langgame:{p0}:version"


async def connect(url: str, *, writing: bool) -> RedisServer:
    """To write to it, it must be durable."""
    settings = settings_from(url)
    server: RedisServer = RedisNode(settings)
    try:
        if (await server.run([("INFO", "cluster")]))[0].get("cluster_enabled"):
            assert isinstance(server, RedisNode)
            (state,) = await server.run([("CLUSTER INFO",)])
            replicated = int(state["cluster_known_nodes"]) > int(state["cluster_size"])
            server = RedisCluster(server, settings, replicated=replicated)
        if writing:
            await server.require_durable()
        (version,) = await server.run([("GET", _VERSION_KEY)])
        if version and int(version) > _VERSION:
            raise InputError(
                f"{server.name} holds format version {int(version)}; upgrade langgame to open it"
            )
        if writing and not version:
            await server.run([("SETNX", _VERSION_KEY, _VERSION)])
    except BaseException:
        await server.close()
        raise
    return server
