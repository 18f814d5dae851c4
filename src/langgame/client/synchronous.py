"""The client for synchronous code. It makes unary calls, and threads may share it."""

from __future__ import annotations

import time
from typing import Protocol, Self

from langgame.client.calls import DEFAULT_ADDRESS, ClientCalls, GameCalls, attempts
from langgame.client.deferred import game_pb2
from langgame.errors import UnavailableError


class Transport(Protocol):
    def call(self, request: game_pb2.PlayRequest, timeout: float) -> game_pb2.Game: ...

    def close(self) -> None: ...


class Game(GameCalls["game_pb2.Game", "game_pb2.Offer"]):
    def __init__(self, client: Client, view: game_pb2.Game, token: str) -> None:
        super().__init__(view, token)
        self._client = client

    def _view(self, request: game_pb2.PlayRequest) -> game_pb2.Game:
        request.token = self.token
        self.view = self._client.send(request)
        return self.view

    def _offer(self, request: game_pb2.PlayRequest) -> game_pb2.Offer:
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
        from langgame.client.unary import Unary

        self.admin_token, self.timeout = admin_token and admin_token.strip(), timeout
        self._transport = Unary(address) if isinstance(address, str) else address

    def send(self, request: game_pb2.PlayRequest) -> game_pb2.Game:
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

    def _open(self, request: game_pb2.PlayRequest) -> Game:
        return Game(self, self.send(request), request.token)
