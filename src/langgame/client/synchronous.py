"""The client for synchronous code. It makes unary calls, and threads may share it."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, Self, TypeVar

from google.protobuf.message import Message

from langgame.client.applications import ApplicationCalls
from langgame.client.calls import DEFAULT_ADDRESS, DEFAULT_TIMEOUT, attempts
from langgame.client.client_calls import ClientCalls
from langgame.client.game_calls import GameCalls
from langgame.client.offers import Offer
from langgame.client.unary import Unary
from langgame.errors import UnavailableError
from langgame.v1 import admin_pb2, application_pb2, game_pb2

Reply = TypeVar("Reply")


class Transport(Protocol):
    """What carries a request to the game service: a connection, or the service itself in this process."""

    def call(self, request: game_pb2.PlayRequest, timeout: float) -> game_pb2.Game: ...

    def manage(self, request: Message, token: str, timeout: float) -> Any: ...

    def close(self) -> None: ...


class Game(GameCalls[game_pb2.Game, Offer]):
    """One player's game, as `Client.start` and `Client.resume` return it."""

    def __init__(self, client: Client, view: game_pb2.Game, token: str, credential: str = "") -> None:
        super().__init__(view, token, credential)
        self._client = client

    def _view(self, request: game_pb2.PlayRequest) -> game_pb2.Game:
        return self._note(request, self._send(request))

    def _offer(self, request: game_pb2.PlayRequest) -> Offer:
        return self._offer_in(request, self._send(request))

    def _send(self, request: game_pb2.PlayRequest) -> game_pb2.Game:
        request.token = self._credential or self.token
        return self._client.send(request)


class Application(ApplicationCalls[Game, application_pb2.Application, admin_pb2.Erasure | None]):
    """An application, as `Client.application` returns it."""


class Client(ClientCalls[Game, Application]):
    """A client of the game service at `address`, which is `HOST:PORT` or `tls://HOST:PORT`.

    It connects at its first call. A call is retried while the server is out of reach, for up to `timeout`
    seconds, and takes effect once. A refusal raises one of the errors in `langgame.errors`. The server's
    `admin_token` opens every game, and is needed to start one by a key.

    >>> with Client("127.0.0.1:50051", timeout=5) as client:
    ...     client.start(["lamp on", "lamp off"], key="user 42")
    Traceback (most recent call last):
    langgame.errors.UnauthenticatedError: give the client an admin_token: it is in the server's data folder
    """

    def __init__(
        self,
        address: str | Transport = DEFAULT_ADDRESS,
        *,
        admin_token: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        super().__init__(admin_token=admin_token, timeout=timeout)
        self._transport = Unary(address) if isinstance(address, str) else address

    def send(self, request: game_pb2.PlayRequest) -> game_pb2.Game:
        """Send a request that is already built, with retries, and return the game as it then stands."""
        return self._retried(request, partial(self._transport.call, request))

    def manage(self, request: Message, token: str, then: Callable[[Any], Any]) -> Any:
        return then(self._retried(request, partial(self._transport.manage, request, token)))

    def game_of(self, view: game_pb2.Game, token: str, *, credential: str = "") -> Game:
        return Game(self, view, token, credential)

    def close(self) -> None:
        """Close the connection. Any later call raises `StateError`."""
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, request: game_pb2.PlayRequest) -> Game:
        return Game(self, self.send(request), request.token)

    def _application(self, defined: application_pb2.DefineApplicationResponse) -> Application:
        return Application(self, defined)

    def _retried(self, request: Message, call: Callable[[float], Reply]) -> Reply:
        for pause, left in attempts(request, self.timeout):
            if pause:
                time.sleep(pause)
            try:
                return call(left)
            except UnavailableError as error:
                failure = error
        raise failure
