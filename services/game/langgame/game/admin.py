"""AdminService over gRPC."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from langgame.errors import InputError
from langgame.game.games import Games
from langgame.game.progress import Progress
from langgame.log import backup
from langgame.log.erasure import erase
from langgame.log.place import Place, open_counts
from langgame.log.streams import GAME
from langgame.rpc import tokens
from langgame.rpc.status import statuses
from langgame.v1 import admin_pb2, admin_pb2_grpc
from langgame.v1.events_pb2 import Event, TokenGranted

_POLL_SECONDS = 0.2
_MESSAGE_BYTES = 2**20  # well under the 4 MiB that clients take by default


class AdminApi(admin_pb2_grpc.AdminServiceServicer):
    def __init__(self, games: Games, place: Place) -> None:
        self._games, self._log, self._place = games, games.log, place

    async def ListGames(
        self, request: admin_pb2.ListGamesRequest, context: Any
    ) -> AsyncIterator[admin_pb2.ListGamesResponse]:
        async with self._admitted(context):
            async for stream in self._log.streams(GAME):
                if events := await self._log.read(stream):
                    response = admin_pb2.ListGamesResponse()
                    Progress(events).describe(response.game)
                    yield response

    async def FollowAll(
        self, request: admin_pb2.FollowAllRequest, context: Any
    ) -> AsyncIterator[admin_pb2.FollowAllResponse]:
        async with self._admitted(context):
            cursor = request.cursor
            while True:
                events, following = await self._log.feed(cursor)
                if following == cursor:
                    await asyncio.sleep(_POLL_SECONDS)
                    continue
                *parts, last = _parts(events)
                for part in parts:
                    yield admin_pb2.FollowAllResponse(events=part)
                yield admin_pb2.FollowAllResponse(events=last, cursor=(cursor := following))

    async def Export(
        self, request: admin_pb2.ExportRequest, context: Any
    ) -> AsyncIterator[admin_pb2.ExportResponse]:
        async with self._admitted(context):
            async for events in backup.export(self._log, anonymous=request.anonymous):
                for part in _parts(events):
                    yield admin_pb2.ExportResponse(events=part)

    async def GrantToken(
        self, request: admin_pb2.GrantTokenRequest, context: Any
    ) -> admin_pb2.GrantTokenResponse:
        async with self._admitted(context), self._games.holding(request.game_id) as game:
            token_hash = tokens.hash_of(tokens.check_token(request.token))
            await game.refresh()
            if token_hash not in game.progress.token_hashes:
                await game.append([Event(token_granted=TokenGranted(token_hash=token_hash))])
        return admin_pb2.GrantTokenResponse()

    async def Erase(self, request: admin_pb2.EraseRequest, context: Any) -> admin_pb2.EraseResponse:
        async with self._admitted(context):
            await asyncio.shield(self.erase(request.game_id))
        return admin_pb2.EraseResponse()

    async def erase(self, name: str) -> None:
        async with self._games.holding(name) as game, open_counts(self._place) as counts:
            await game.refresh()
            if game.exists:
                with suppress(InputError):  # a game whose learner this server lacks
                    await (await game.learner()).forget()
            game.clear()
            await erase(self._log, counts, name)

    @asynccontextmanager
    async def _admitted(self, context: Any) -> AsyncIterator[None]:
        async with statuses(context):
            tokens.require(context, self._games.admin_token)
            yield


def _parts(events: Sequence[Event]) -> Iterator[Sequence[Event]]:
    start = size = 0
    for at, event in enumerate(events):
        size += event.ByteSize()
        if size > _MESSAGE_BYTES and at > start:
            yield events[start:at]
            start, size = at, event.ByteSize()
    yield events[start:]
