"""The client for synchronous code. It makes unary calls, and threads may share it."""

import time
from collections.abc import Callable
from typing import Any, Protocol, Self

import grpc

from langgame.client.calls import DEFAULT_ADDRESS, ClientCalls, GameCalls, attempts
from langgame.errors import UnavailableError
from langgame.rpc.channels import channel, metadata
from langgame.rpc.status import error_of
from langgame.v1 import game_pb2
from langgame.v1.game_pb2 import PlayRequest
from langgame.v1.game_pb2_grpc import GameServiceStub


class Transport(Protocol):
    def call(self, request: PlayRequest, timeout: float) -> game_pb2.Game: ...

    def close(self) -> None: ...


class _Unary:
    def __init__(self, address: str) -> None:
        self._address, self._channel = address, channel(address)
        self._stub = GameServiceStub(self._channel)

    def call(self, request: PlayRequest, timeout: float) -> game_pb2.Game:
        name = request.WhichOneof("call") or ""
        method: Callable[..., Any] = getattr(self._stub, name.title().replace("_", ""))
        token = metadata(request.token)
        try:
            game: game_pb2.Game = method(getattr(request, name), timeout=timeout, metadata=token).game
        except grpc.RpcError as error:
            raise error_of(error, self._address) from None
        return game

    def close(self) -> None:
        self._channel.close()


class Game(GameCalls[game_pb2.Game, game_pb2.Offer]):
    def __init__(self, client: "Client", view: game_pb2.Game, token: str) -> None:
        super().__init__(view, token)
        self._client = client

    def _view(self, request: PlayRequest) -> game_pb2.Game:
        request.token = self.token
        self.view = self._client.send(request)
        return self.view

    def _offer(self, request: PlayRequest) -> game_pb2.Offer:
        return self._view(request).offer


class Client(ClientCalls[Game]):
    """A call is retried while the server is out of reach, for up to `timeout` seconds, and takes effect once.

    A refusal raises one of the errors in `langgame.errors`.
    """

    def __init__(
        self,
        address: str | Transport = DEFAULT_ADDRESS,
        *,
        admin_token: str | None = None,
        timeout: float = 30,
    ) -> None:
        self.admin_token, self.timeout = admin_token and admin_token.strip(), timeout
        self._transport = _Unary(address) if isinstance(address, str) else address

    def send(self, request: PlayRequest) -> game_pb2.Game:
        for pause, left in attempts(request, self.timeout):
            if pause:
                time.sleep(pause)
            try:
                return self._transport.call(request, left)
            except UnavailableError as error:
                failure = error
        raise failure

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, request: PlayRequest) -> Game:
        return Game(self, self.send(request), request.token)
