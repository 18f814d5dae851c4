"""The pragmatics service's process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from langgame.errors import LanggameError
from langgame.learning.warm_up import warm_up_ranking_halves
from langgame.log.location import open_counts
from langgame.numeric.waiting import interpret_while_compiling
from langgame.pragmatics.listeners import Listeners
from langgame.protocol import limits
from langgame.rpc import tokens
from langgame.rpc.metrics import lagging
from langgame.rpc.options import Options
from langgame.rpc.serving import listening, repeating
from langgame.rpc.status import statuses
from langgame.v1 import pragmatics_pb2_grpc
from langgame.v1.pragmatics_pb2 import ListenRequest, ListenResponse

_SAVE_SECONDS = 0.5


class Pragmatics(pragmatics_pb2_grpc.PragmaticsServiceServicer):
    def __init__(self, listeners: Listeners, secret: str) -> None:
        self._listeners = listeners
        self._secret = secret

    async def Listen(
        self, requests: AsyncIterator[ListenRequest], context: Any
    ) -> AsyncIterator[ListenResponse]:
        async with statuses(context):
            tokens.require(context, self._secret, "the services' secret")
        async for request in requests:
            response = ListenResponse()
            for call in request.calls:
                await self._listeners.answer(call, response.replies.add())
            yield response


@asynccontextmanager
async def running(options: Options) -> AsyncIterator[None]:
    async with open_counts(options.location) as counts:
        warm_up_ranking_halves()
        interpret_while_compiling()
        listeners = Listeners(counts)
        servicer = Pragmatics(listeners, options.service_secret)
        add = partial(pragmatics_pb2_grpc.add_PragmaticsServiceServicer_to_server, servicer)
        async with (
            repeating(limits.SWEEP_SECONDS, listeners.sweep),
            repeating(_SAVE_SECONDS, lagging("counts", listeners.save)),
            listening(options, "pragmatics", {"langgame.v1.PragmaticsService": add}),
        ):
            yield
        with suppress(LanggameError):  # the log can give them again
            await listeners.save()
