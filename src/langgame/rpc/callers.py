"""Who is calling, as the limits count it."""

from contextvars import ContextVar
from functools import lru_cache
from ipaddress import IPv6Network, ip_address
from typing import Any
from urllib.parse import unquote

import grpc

from langgame.rpc.tokens import hash_of, matches

under_way: "ContextVar[grpc.aio.ServicerContext[Any, Any]]" = ContextVar("call")
"""The context of the call that is being served."""

_ORIGIN = "gateway-origin-bin"
_REMEMBERED_HOSTS = 4096
_SUBSCRIBER_BITS = 64  # of an IPv6 address


def gateway(admin_secret: str, host: str) -> tuple[tuple[str, str], ...]:
    """Metadata by which the web service says whose call it passes on. It opens nothing."""
    return ("gateway", hash_of(admin_secret)), ("gateway-for", subscriber(host))


def from_page(origin: str) -> tuple[str, bytes]:
    """Metadata by which the web service says that a call comes from another site's page."""
    return _ORIGIN, origin.encode()


def page_origin() -> str | None:
    """The origin that `from_page` gave for the call under way, if any."""
    context = under_way.get(None)
    origin = dict[str, Any](context.invocation_metadata() or ()).get(_ORIGIN) if context else None
    return None if origin is None else origin.decode(errors="replace")


def caller(admin_secret: str) -> str:
    """The address that the call under way counts against."""
    context = under_way.get()
    metadata = dict[str, Any](context.invocation_metadata() or ())
    if "gateway" in metadata and matches(metadata["gateway"], hash_of(admin_secret)):
        return str(metadata.get("gateway-for"))
    # A peer is as "ipv4:192.0.2.1:4000", or "ipv6:%5B::1%5D:4000".
    _, _, address = unquote(context.peer()).partition(":")
    host, _, _ = address.rpartition(":")
    return subscriber(host.strip("[]"))


@lru_cache(_REMEMBERED_HOSTS)
def subscriber(host: str) -> str:
    """What a host's calls are counted under. An IPv6 subscriber has a whole /64 to choose addresses from.

    >>> subscriber("2001:db8::1"), subscriber("::ffff:192.0.2.1"), subscriber("")
    ('2001:db8::/64', '192.0.2.1', 'unknown')
    """
    try:
        found = ip_address(host)
    except ValueError:
        return "unknown"
    if found.version == 4:
        return host
    return str(found.ipv4_mapped or IPv6Network((int(found), _SUBSCRIBER_BITS), strict=False))
