"""A long-lived stream to an internal service, which carries all games' calls in batches."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar

import grpc

from langgame.batches import Batches
from langgame.errors import UnavailableError
from langgame.rpc.channels import async_channel, metadata

Call = TypeVar("Call")
Reply = TypeVar("Reply")

_CONNECT_SECONDS = 5  # long enough for a service to restart
_REPLY_SECONDS = 30


class Link(Generic[Call, Reply]):
    def __init__(
        self,
        name: str,
        address: str,
        secret: str,
        method: Callable[[grpc.aio.Channel], Any],
        request: Callable[..., Any],
    ) -> None:
        """`method` finds the stream's method on a channel, and `request` takes the keyword `calls`."""
        self._name, self._secret, self._request = name, secret, request
        self._channel = async_channel(address)
        self._open = method(self._channel)
        self._stream: grpc.aio.StreamStreamCall[Any, Any] | None = None
        self._failed = False
        self.call: Callable[[Call], asyncio.Future[Reply]] = Batches(self._exchange, most=32).submit

    def is_down(self) -> bool:
        """The last call failed, and no connection has been made since."""
        if self._failed and self._channel.get_state(try_to_connect=True) == grpc.ChannelConnectivity.READY:
            self._failed = False
        return self._failed

    async def close(self) -> None:
        await self._channel.close()

    async def _exchange(self, calls: list[Call]) -> Sequence[Reply]:
        """A call names the state that it builds on, so sending it again on a new stream is safe."""
        request, cause = self._request(calls=calls), ""
        for _ in range(2):
            try:
                if self._stream is None:
                    await asyncio.wait_for(self._channel.channel_ready(), _CONNECT_SECONDS)
                    self._stream = self._open(metadata=metadata(self._secret))
                async with asyncio.timeout(_REPLY_SECONDS):
                    if (response := await self._round_trip(request)) is not grpc.aio.EOF:
                        replies: Sequence[Reply] = response.replies
                        return replies
            except grpc.RpcError as error:
                cause = f" ({error.details()})"
            except TimeoutError:
                self._drop()
                break
            self._drop()
        self._failed = True
        raise UnavailableError(f"the {self._name} service is down{cause}; try again in a moment")

    async def _round_trip(self, request: Any) -> Any:
        assert self._stream is not None
        # A failed write hides the call's real status, which the read raises.
        with suppress(asyncio.InvalidStateError, grpc.RpcError):
            await self._stream.write(request)
        return await self._stream.read()

    def _drop(self) -> None:
        if self._stream is not None:
            self._stream.cancel()
        self._stream = None
