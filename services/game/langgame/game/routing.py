"""Which replica of the parser and of pragmatics holds a game."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from zlib import crc32

from langgame.game.learner import Halves
from langgame.rpc.link import Link
from langgame.rpc.options import Options
from langgame.v1.parser_pb2 import ParserCall, ParseRequest, ParserReply
from langgame.v1.parser_pb2_grpc import ParserServiceStub
from langgame.v1.pragmatics_pb2 import PragmaticsCall, PragmaticsReply, RankRequest
from langgame.v1.pragmatics_pb2_grpc import PragmaticsServiceStub


@asynccontextmanager
async def routing(options: Options) -> AsyncIterator[Callable[[str], Halves]]:
    secret = options.service_secret
    parsers: list[Link[ParserCall, ParserReply]] = [
        Link("parser", address, secret, lambda channel: ParserServiceStub(channel).Parse, ParseRequest)
        for address in options.addresses("parser")
    ]
    rankers: list[Link[PragmaticsCall, PragmaticsReply]] = [
        Link("pragmatics", address, secret, lambda channel: PragmaticsServiceStub(channel).Rank, RankRequest)
        for address in options.addresses("pragmatics")
    ]

    def halves(game: str) -> Halves:
        number = crc32(game.encode())
        return Halves(parsers[number % len(parsers)].call, rankers[number % len(rankers)].call)

    try:
        yield halves
    finally:
        for parser in parsers:
            await parser.close()
        for ranker in rankers:
            await ranker.close()
