"""Who is calling, as the limits count it."""

from contextvars import ContextVar
from ipaddress import IPv6Network, ip_address
from typing import Any
from urllib.parse import unquote

import grpc

from langgame.rpc.tokens import hash_of, matches

under_way: "ContextVar[grpc.aio.ServicerContext[Any, Any] | None]" = ContextVar("call", default=None)


def peer_of(context: "grpc.aio.ServicerContext[Any, Any]") -> str:
    """The other end without its port, such as `ipv4:127.0.0.1`."""
    return context.peer().rpartition(":")[0]


def gateway(admin_secret: str, host: str = "") -> tuple[tuple[str, str], ...]:
    """Metadata by which the web service says whose call it passes on. Without a host, it counts them."""
    return ("gateway", hash_of(admin_secret)), (
        "gateway-for",
        household(host).encode("ascii", "ignore").decode(),
    )


def caller(admin_secret: str) -> str:
    """The address that the call under way counts against, or the empty string for none."""
    if (context := under_way.get()) is None:
        return ""
    metadata = {key: str(value) for key, value in context.invocation_metadata() or ()}
    if matches(metadata.get("gateway", ""), hash_of(admin_secret)):
        return metadata.get("gateway-for", "")
    return household(unquote(peer_of(context)).partition(":")[2].strip("[]") or "local")


def household(host: str) -> str:
    """An IPv6 subscriber has a whole /64 to choose addresses from.

    >>> household("2001:db8::1"), household("::ffff:192.0.2.1")
    ('2001:db8::/64', '192.0.2.1')
    """
    try:
        found = ip_address(host)
    except ValueError:
        return host
    if found.version == 4:
        return host
    return str(found.ipv4_mapped or IPv6Network((int(found), 64), strict=False))
