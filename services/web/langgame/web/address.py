"""The address that players open."""

from contextlib import suppress
from urllib.parse import urlsplit

from langgame.errors import InputError

_DEFAULT_PORTS = {"http": 80, "https": 443}


def checked_url(url: str) -> str:
    """As a browser spells it, so that it can be compared with a request's Host and Origin.

    >>> checked_url("HTTPS://Bücher.example:443/game/")
    'https://xn--bcher-kva.example/game'
    """
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        host = (parts.hostname or "").encode("idna").decode()
        if parts.scheme in _DEFAULT_PORTS and host and not (parts.query or parts.fragment or parts.username):
            port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
            return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}{parts.path.rstrip('/')}"
    raise InputError(f"--public-url {url[:80]}: expected an address such as https://games.example.org")
