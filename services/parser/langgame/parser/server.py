"""The parser service's process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from langgame.learning.warm_up import warm_up_literal_halves
from langgame.numeric.waiting import interpret_while_compiling
from langgame.parser.models import Models
from langgame.protocol import limits
from langgame.rpc import tokens
from langgame.rpc.options import Options
from langgame.rpc.serving import listening, repeating
from langgame.rpc.status import statuses
from langgame.v1 import parser_pb2_grpc
from langgame.v1.parser_pb2 import ParseRequest, ParseResponse


class Parser(parser_pb2_grpc.ParserServiceServicer):
    def __init__(self, models: Models, secret: str) -> None:
        self._models = models
        self._secret = secret

    async def Parse(
        self, requests: AsyncIterator[ParseRequest], context: Any
    ) -> AsyncIterator[ParseResponse]:
        async with statuses(context):
            tokens.require(context, self._secret, "the services' secret")
        async for request in requests:
            response = ParseResponse()
            for call in request.calls:
                await self._models.answer(call, response.replies.add())
            yield response


@asynccontextmanager
async def running(options: Options) -> AsyncIterator[None]:
    warm_up_literal_halves()
    interpret_while_compiling()
    models = Models()
    add = partial(parser_pb2_grpc.add_ParserServiceServicer_to_server, Parser(models, options.service_secret))
    async with (
        repeating(limits.SWEEP_SECONDS, models.sweep),
        listening(options, "parser", {"langgame.v1.ParserService": add}),
    ):
        yield
