"""One Play stream, which carries any number of games' calls at once."""

import asyncio
from contextlib import suppress
from itertools import count

import grpc

from langgame.errors import UnavailableError
from langgame.rpc.channels import async_channel
from langgame.rpc.status import error_of
from langgame.v1.game_pb2 import Game, PlayRequest, PlayResponse
from langgame.v1.game_pb2_grpc import GameServiceStub


class _Connection:
    def __init__(self, channel: grpc.aio.Channel, address: str) -> None:
        self.stream = GameServiceStub(channel).Play()
        self.writing = asyncio.Lock()
        self.waiting: dict[int, asyncio.Future[PlayResponse]] = {}
        self.reader = asyncio.create_task(self._read(address))

    async def _read(self, address: str) -> None:
        failure: Exception = UnavailableError(f"the stream to {address} closed")
        try:
            while isinstance(response := await self.stream.read(), PlayResponse):
                future = self.waiting.get(response.tag)
                if future and not future.done():
                    future.set_result(response)
        except grpc.RpcError as error:
            failure = error_of(error, address)
        finally:
            for future in self.waiting.values():
                if not future.done():
                    future.set_exception(failure)


class PlayStream:
    """It opens at the first call, and again at the first call after it broke. It doesn't retry."""

    def __init__(self, address: str) -> None:
        self._address, self._tags = address, count()
        self._channel: grpc.aio.Channel | None = None
        self._connection: _Connection | None = None

    async def call(self, request: PlayRequest, timeout: float) -> Game:
        self._channel = self._channel or async_channel(self._address)
        if self._connection is None or self._connection.reader.done():
            self._connection = _Connection(self._channel, self._address)
        connection = self._connection
        tag = request.tag = next(self._tags) % 2**32
        reply: asyncio.Future[PlayResponse] = asyncio.get_running_loop().create_future()
        connection.waiting[tag] = reply
        try:
            async with asyncio.timeout(timeout):
                async with connection.writing:
                    # A failed write hides the stream's real status, which the reader passes on.
                    with suppress(grpc.RpcError, asyncio.InvalidStateError):
                        await connection.stream.write(request)
                response = await reply
        except TimeoutError:
            raise UnavailableError(f"{self._address} didn't answer in time") from None
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if task and task.cancelling():
                raise
            # gRPC cancels a whole stream when one caller is cancelled in mid-write.
            raise UnavailableError(f"the stream to {self._address} closed") from None
        finally:
            del connection.waiting[tag]
            reply.cancel()
        if response.HasField("refusal"):
            raise error_of(response.refusal)
        return response.game

    async def close(self) -> None:
        if self._channel:
            await self._channel.close()
        if self._connection:
            await asyncio.wait([self._connection.reader])
