"""The origin of a web address, which the web service compares with those that requests come from."""

from urllib.parse import SplitResult

DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(address: SplitResult) -> str:
    """Spell it as a browser does. It raises `ValueError` if the host or the port can't be read.

    >>> from urllib.parse import urlsplit
    >>> origin_of(urlsplit("HTTPS://Bücher.example:443/game")), origin_of(urlsplit("http://[::1]:8000"))
    ('https://xn--bcher-kva.example', 'http://[::1]:8000')
    """
    if not address.hostname:
        raise ValueError("it has no host")
    host = address.hostname.encode("idna").decode()
    origin = f"{address.scheme}://[{host}]" if ":" in host else f"{address.scheme}://{host}"
    is_default = address.port in (None, DEFAULT_PORTS.get(address.scheme))
    return origin if is_default else f"{origin}:{address.port}"
