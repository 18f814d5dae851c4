"""The client for asyncio. All its games share one stream."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, Protocol, Self, TypeVar

import grpc
from google.protobuf.message import Message

from langgame.client.applications import ApplicationCalls
from langgame.client.calls import DEFAULT_ADDRESS, DEFAULT_TIMEOUT, attempts
from langgame.client.client_calls import ClientCalls
from langgame.client.game_calls import GameCalls
from langgame.client.offers import Offer
from langgame.client.stream import PlayStream
from langgame.client.unary import managing
from langgame.errors import UnavailableError
from langgame.protocol.status import error_of
from langgame.v1 import admin_pb2, application_pb2, game_pb2

Reply = TypeVar("Reply")


class AsyncTransport(Protocol):
    """What carries a request to the game service: a stream, or the service itself in this process."""

    async def call(self, request: game_pb2.PlayRequest, timeout: float) -> game_pb2.Game: ...

    async def manage(self, request: Message, token: str, timeout: float) -> Any: ...

    async def close(self) -> None: ...


class _Remote(PlayStream):
    """Games' calls go on the stream, and those of applications beside it on the same channel."""

    async def manage(self, request: Message, token: str, timeout: float) -> Any:
        connection = await self._connection()
        try:
            return await managing(connection.channel, request, token, timeout)
        except grpc.RpcError as error:
            raise error_of(error, self._address) from None


class AsyncGame(GameCalls[Coroutine[Any, Any, game_pb2.Game], Coroutine[Any, Any, Offer]]):
    """One player's game, with the same calls as `Game`, awaited."""

    def __init__(self, client: AsyncClient, view: game_pb2.Game, token: str, credential: str = "") -> None:
        super().__init__(view, token, credential)
        self._client = client

    async def _view(self, request: game_pb2.PlayRequest) -> game_pb2.Game:
        return self._note(request, await self._send(request))

    async def _offer(self, request: game_pb2.PlayRequest) -> Offer:
        return self._offer_in(request, await self._send(request))

    async def _send(self, request: game_pb2.PlayRequest) -> game_pb2.Game:
        request.token = self._credential or self.token
        return await self._client.send(request)


class AsyncApplication(
    ApplicationCalls[
        Coroutine[Any, Any, AsyncGame],
        Coroutine[Any, Any, application_pb2.Application],
        Coroutine[Any, Any, admin_pb2.Erasure | None],
    ]
):
    """An application, as `AsyncClient.application` returns it."""


class AsyncClient(ClientCalls[Coroutine[Any, Any, AsyncGame], Coroutine[Any, Any, AsyncApplication]]):
    """A client with the same options and calls as `Client`, awaited.

    >>> from langgame.embedded import in_memory_async
    >>> async def main():
    ...     async with in_memory_async() as client:  # or AsyncClient("127.0.0.1:50051")
    ...         game = await client.start(["lamp on", "lamp off"])
    ...         await game.teach({"hell": "lamp on"})
    ...         offer = await game.say("hell")
    ...         return offer.candidates[0].action
    >>> asyncio.run(main())
    'lamp on'
    """

    def __init__(
        self,
        address: str | AsyncTransport = DEFAULT_ADDRESS,
        *,
        admin_token: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        super().__init__(admin_token=admin_token, timeout=timeout)
        self._transport = _Remote(address) if isinstance(address, str) else address

    async def send(self, request: game_pb2.PlayRequest) -> game_pb2.Game:
        """Send a request that is already built, with retries, and return the game as it then stands."""
        return await self._retried(request, partial(self._transport.call, request))

    async def manage(self, request: Message, token: str, then: Callable[[Any], Any]) -> Any:
        return then(await self._retried(request, partial(self._transport.manage, request, token)))

    def game_of(self, view: game_pb2.Game, token: str, *, credential: str = "") -> AsyncGame:
        return AsyncGame(self, view, token, credential)

    async def close(self) -> None:
        """Close the connection. Any later call raises `StateError`."""
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _open(self, request: game_pb2.PlayRequest) -> AsyncGame:
        return AsyncGame(self, await self.send(request), request.token)

    def _application(self, defined: application_pb2.DefineApplicationResponse) -> AsyncApplication:
        return AsyncApplication(self, defined)

    async def _retried(self, request: Message, call: Callable[[float], Awaitable[Reply]]) -> Reply:
        for pause, left in attempts(request, self.timeout):
            if pause:
                await asyncio.sleep(pause)
            try:
                return await call(left)
            except UnavailableError as error:
                failure = error
        raise failure
