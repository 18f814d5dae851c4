"""A unary call for each request."""

from collections.abc import Callable
from typing import Any

import grpc

from langgame.rpc.channels import channel, metadata
from langgame.rpc.status import error_of
from langgame.v1 import game_pb2
from langgame.v1.game_pb2_grpc import GameServiceStub


class Unary:
    def __init__(self, address: str) -> None:
        self._address, self._channel = address, channel(address)
        self._stub = GameServiceStub(self._channel)

    def call(self, request: game_pb2.PlayRequest, timeout: float) -> game_pb2.Game:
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
