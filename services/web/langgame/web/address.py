"""The address that players open."""

from contextlib import suppress
from urllib.parse import urlsplit

from langgame.errors import InputError
from langgame.protocol.origins import DEFAULT_PORTS, origin_of


def checked_url(url: str) -> str:
    """As a browser spells it, so that it can be compared with a request's Host and Origin.

    >>> checked_url("HTTPS://Bücher.example:443/game/")
    'https://xn--bcher-kva.example/game'
    """
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in DEFAULT_PORTS and not (parts.query or parts.fragment or parts.username):
            return origin_of(parts) + parts.path.rstrip("/")
    raise InputError(f"--public-url {url[:80]}: expected an address such as https://games.example.org")
