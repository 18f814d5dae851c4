"""The clients with no server: the game's rules and both halves of its learner run in this process."""

import asyncio
from concurrent.futures import Future
from contextlib import AsyncExitStack
from pathlib import Path

from langgame.background import Background
from langgame.client import AsyncClient, Client
from langgame.errors import StateError
from langgame.game.games import Games
from langgame.game.learner import Halves
from langgame.log.place import open_counts, open_log
from langgame.parser.models import Models
from langgame.pragmatics.listeners import Listeners
from langgame.rpc.tokens import new_token
from langgame.v1.game_pb2 import Game, PlayRequest
from langgame.v1.parser_pb2 import ParserCall, ParserReply
from langgame.v1.pragmatics_pb2 import PragmaticsCall, PragmaticsReply


def in_memory(data: str | Path | None = None) -> Client:
    """A `Client` whose games last as long as it does or, given a `data` folder, are logged there.

    >>> with in_memory() as client:
    ...     game = client.start(["lights on", "lights off"])
    ...     _ = game.teach({"dunkel": "lights off", "hell": "lights on"})
    ...     game.say("dunkel").candidates[0].action
    'lights off'
    """
    system = _System(data)
    return Client(system, admin_token=system.admin_token)


def in_memory_async(data: str | Path | None = None) -> AsyncClient:
    """The same for asyncio."""
    system = _System(data)
    return AsyncClient(_Awaited(system), admin_token=system.admin_token)


class _System:
    def __init__(self, data: str | Path | None) -> None:
        self.admin_token, self._closed = new_token(), False
        self._background, self._stores = Background(), AsyncExitStack()
        self._games = self._background.submit(self._assemble(Path(data) if data else None)).result()

    def submit(self, request: PlayRequest) -> Future[Game]:
        if self._closed:
            raise StateError("the client is closed")

        async def call() -> Game:
            view = Game()
            await self._games.call(getattr(request, request.WhichOneof("call") or ""), request.token, view)
            return view

        return self._background.submit(call())

    def call(self, request: PlayRequest, timeout: float) -> Game:
        return self.submit(request).result()

    def close(self) -> None:
        async def stop() -> None:
            await self._games.close()
            await self._stores.aclose()

        if not self._closed:
            self._closed = True
            self._background.submit(stop()).result()
            self._background.close()

    async def _assemble(self, data: Path | None) -> Games:
        log = await self._stores.enter_async_context(open_log(data))
        models, listeners = Models(), Listeners(await self._stores.enter_async_context(open_counts(None)))

        async def parser(call: ParserCall) -> ParserReply:
            await models.answer(call, reply := ParserReply())
            return reply

        async def pragmatics(call: PragmaticsCall) -> PragmaticsReply:
            await listeners.answer(call, reply := PragmaticsReply())
            listeners.unsaved.clear()  # the counts would outlive nothing
            return reply

        return Games(log, lambda _: Halves(parser, pragmatics), self.admin_token)


class _Awaited:
    def __init__(self, system: _System) -> None:
        self._system = system

    async def call(self, request: PlayRequest, timeout: float) -> Game:
        return await asyncio.wrap_future(self._system.submit(request))

    async def close(self) -> None:
        await asyncio.to_thread(self._system.close)
