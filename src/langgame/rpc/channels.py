"""Channels to langgame's servers."""

import grpc

from langgame.errors import InputError

TLS = "tls://"  # in front of HOST:PORT

_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_http_proxy", 0),
    # Come back quickly after a restart: gRPC's own back-off grows to two minutes.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.dns_min_time_between_resolutions_ms", 500),
    ("grpc.use_local_subchannel_pool", 1),
    # Notice a peer that has vanished without closing its connection.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
)


def channel(address: str) -> grpc.Channel:
    _check(address)
    if address.startswith(TLS):
        return grpc.secure_channel(address.removeprefix(TLS), grpc.ssl_channel_credentials(), _OPTIONS)
    return grpc.insecure_channel(address, _OPTIONS)


def async_channel(address: str) -> grpc.aio.Channel:
    _check(address)
    if address.startswith(TLS):
        return grpc.aio.secure_channel(address.removeprefix(TLS), grpc.ssl_channel_credentials(), _OPTIONS)
    return grpc.aio.insecure_channel(address, _OPTIONS)


def metadata(token: str) -> tuple[tuple[str, str]]:
    if not (token.isascii() and token.isprintable()):
        raise InputError("the token must be printable ASCII")
    return (("authorization", f"Bearer {token}"),)


def _check(address: str) -> None:
    if address.lower().startswith(("http://", "https://")):
        raise InputError(f"{address} is for a browser; give the gRPC address that `langgame serve` printed")
