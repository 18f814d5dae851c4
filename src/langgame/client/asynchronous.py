"""The client for asyncio. All its games share one stream."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from typing import Any, Protocol, Self

from langgame.client.calls import DEFAULT_ADDRESS, ClientCalls, GameCalls, attempts
from langgame.client.deferred import game_pb2
from langgame.errors import UnavailableError


class AsyncTransport(Protocol):
    async def call(self, request: game_pb2.PlayRequest, timeout: float) -> game_pb2.Game: ...

    async def close(self) -> None: ...


class AsyncGame(GameCalls[Coroutine[Any, Any, "game_pb2.Game"], Coroutine[Any, Any, "game_pb2.Offer"]]):
    def __init__(self, client: AsyncClient, view: game_pb2.Game, token: str) -> None:
        super().__init__(view, token)
        self._client = client

    async def _view(self, request: game_pb2.PlayRequest) -> game_pb2.Game:
        request.token = self.token
        self.view = await self._client.send(request)
        return self.view

    async def _offer(self, request: game_pb2.PlayRequest) -> game_pb2.Offer:
        return (await self._view(request)).offer


class AsyncClient(ClientCalls[Coroutine[Any, Any, AsyncGame]]):
    """The same calls as `Client`, awaited."""

    def __init__(
        self,
        address: str | AsyncTransport = DEFAULT_ADDRESS,
        *,
        admin_token: str | None = None,
        timeout: float = 30,
    ) -> None:
        from langgame.client.stream import PlayStream

        self.admin_token, self.timeout = admin_token and admin_token.strip(), timeout
        self._transport = PlayStream(address) if isinstance(address, str) else address

    async def send(self, request: game_pb2.PlayRequest) -> game_pb2.Game:
        for pause, left in attempts(request, self.timeout):
            if pause:
                await asyncio.sleep(pause)
            try:
                return await self._transport.call(request, left)
            except UnavailableError as error:
                failure = error
        raise failure

    async def close(self) -> None:
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _open(self, request: game_pb2.PlayRequest) -> AsyncGame:
        return AsyncGame(self, await self.send(request), request.token)
