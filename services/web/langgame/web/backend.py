"""The channels from the web service to the others."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count
from typing import Any

import grpc
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from starlette.requests import HTTPConnection

from langgame.errors import UnavailableError
from langgame.protocol.channels import async_channel, metadata
from langgame.protocol.status import error_of
from langgame.rpc.callers import from_page, gateway
from langgame.rpc.health import is_ready
from langgame.rpc.options import Options
from langgame.web.guard import other_origin
from langgame.web.methods import METHODS, server_of

CALL_SECONDS = 30  # unless the caller asks for another deadline

_SERVICES = ("game", "parser", "pragmatics", "categories")


class Backend:
    def __init__(self, options: Options) -> None:
        self.public_url = options.public_url
        self._secret = options.admin_secret
        self.own_metadata = metadata(self._secret)  # for what the gateway asks on its own behalf
        self._channels = {name: list(map(async_channel, options.addresses(name))) for name in _SERVICES}
        self._calls = count()

    def channel(self, service: str) -> grpc.aio.Channel:
        """Any replica serves any game, so they take turns, and those that are down are passed over."""
        every = self._channels[service]
        up = [one for one in every if one.get_state(True) != grpc.ChannelConnectivity.TRANSIENT_FAILURE]
        return (up or every)[next(self._calls) % len(up or every)]

    def metadata(self, connection: HTTPConnection) -> tuple[tuple[str, str | bytes], ...]:
        """The caller's address, own token and page. The gateway lends a call no authority."""
        token = token_of(connection)
        origin = other_origin(connection)
        return (
            *gateway(self._secret, connection.client.host if connection.client else ""),
            *(metadata(token) if token else ()),
            *(() if origin is None else [from_page(origin)]),
        )

    async def pass_on(
        self, connection: HTTPConnection, path: str, message: Message, *, seconds: float = CALL_SECONDS
    ) -> Message:
        """Make the unary call at `path` for the caller, and return its reply."""
        call: Any = self.channel(server_of(path)).unary_unary(path)
        data = await call(message.SerializeToString(), metadata=self.metadata(connection), timeout=seconds)
        return GetMessageClass(METHODS[path].output_type).FromString(data)

    async def readiness(self) -> dict[str, bool]:
        async def ready(channels: list[grpc.aio.Channel]) -> bool:
            return any(await asyncio.gather(*map(is_ready, channels)))

        answers = await asyncio.gather(*map(ready, self._channels.values()))
        return dict(zip(self._channels, answers, strict=True), web=True)

    async def close(self) -> None:
        for channels in self._channels.values():
            for channel in channels:
                await channel.close()


def token_of(connection: HTTPConnection) -> str:
    """Return the token that a request carries, or the empty string."""
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def fault_of(error: grpc.RpcError) -> Exception:
    """Return a failed call's error as a caller may see it, which is without addresses behind the gateway."""
    if error.code() == grpc.StatusCode.UNAVAILABLE:
        return UnavailableError("a service is down; try again shortly")
    return error_of(error)


def backend_of(connection: HTTPConnection) -> Backend:
    backend: Backend = connection.app.state.backend
    return backend


@asynccontextmanager
async def connected(options: Options) -> AsyncIterator[Backend]:
    backend = Backend(options)
    try:
        yield backend
    finally:
        await backend.close()
