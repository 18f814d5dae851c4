"""The clients with no server: the game's rules and both halves of its learner run in this process."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from google.protobuf.message import Message

from langgame.client import AsyncClient, Client
from langgame.errors import StateError, UnavailableError
from langgame.game.applications.desk import Desk
from langgame.game.erasures import Erasures
from langgame.game.games import Games
from langgame.game.learner import Halves
from langgame.game.snapshots import SnapshotStore
from langgame.log.location import open_counts, open_log
from langgame.numeric.waiting import interpret_while_compiling
from langgame.parser.models import Models
from langgame.pragmatics.listeners import Listeners
from langgame.rpc.tokens import new_token
from langgame.runtime.background import Background
from langgame.v1.game_pb2 import Game, PlayRequest
from langgame.v1.parser_pb2 import ParserCall, ParserReply
from langgame.v1.pragmatics_pb2 import PragmaticsCall, PragmaticsReply

Reply = TypeVar("Reply")

_TIMEOUT = 120  # seconds: the first large call after an install waits for the compiler

_open_folders: dict["_System", Path] = {}
"""The data folders in use. A forked child inherits its parent's entries."""


def in_memory(data: str | Path | None = None, *, timeout: float = _TIMEOUT) -> Client:
    """Make a `Client` whose games last as long as it does or, given a `data` folder, are logged there.

    A call that takes more than `timeout` seconds raises `UnavailableError`, and may still take effect.

    >>> with in_memory() as client:
    ...     game = client.start(["lights on", "lights off"])
    ...     _ = game.teach({"dunkel": "lights off", "hell": "lights on"})
    ...     game.say("dunkel").candidates[0].action
    'lights off'
    """
    system = _System(data)
    return Client(system, admin_token=system.admin_token, timeout=timeout)


def in_memory_async(data: str | Path | None = None, *, timeout: float = _TIMEOUT) -> AsyncClient:
    """Make an `AsyncClient` with no server. The options are those of `in_memory`.

    >>> async def main():
    ...     async with in_memory_async() as client:
    ...         game = await client.start(["lights on", "lights off"])
    ...         offer = await game.say("dunkel")
    ...         return offer.total
    >>> asyncio.run(main())
    2
    """
    system = _System(data)
    return AsyncClient(_Awaited(system), admin_token=system.admin_token, timeout=timeout)


class _System:
    """The game service on a background thread, as the transport of a `Client`."""

    def __init__(self, data: str | Path | None) -> None:
        folder = Path(data) if data else None
        if folder:
            _check_not_inherited(folder)
        self.admin_token = new_token()
        self._closed = False
        self._process = os.getpid()
        self._background = Background()
        self._stores = AsyncExitStack()
        self._games = self._background.submit(self._assemble(folder)).result()
        self._erasures = Erasures(self._games, folder, folder)
        self._is_stored = bool(folder)
        self.desk = Desk(self._games, self._erasures)
        if folder:
            _open_folders[self] = folder.resolve()

    @property
    def inherited(self) -> bool:
        """Whether a fork has left this copy without the thread that does its work."""
        return self._process != os.getpid()

    async def play(self, request: PlayRequest) -> Game:
        view = Game()
        command = getattr(request, request.WhichOneof("call") or "")
        await self._games.call(command, request.token, view)
        return view

    def submit(self, work: Callable[[], Awaitable[Reply]]) -> Future[Reply]:
        if self._closed:
            raise StateError("the client is closed")
        if self.inherited:
            raise StateError("this in_memory client was made before a fork; make it after the fork")

        async def call() -> Reply:
            if self._is_stored:  # or turns would be taken for a game that is about to be deleted
                await self._erasures.try_to_drop_erased_games()
            return await work()

        return self._background.submit(call())

    def call(self, request: PlayRequest, timeout: float) -> Game:
        return self._result(partial(self.play, request), timeout)

    def manage(self, request: Message, token: str, timeout: float) -> Any:
        return self._result(partial(self.desk.call, request, token), timeout)

    def _result(self, work: Callable[[], Awaitable[Reply]], timeout: float) -> Reply:
        try:
            return self.submit(work).result(timeout)
        except TimeoutError:
            raise _too_slow() from None

    def close(self) -> None:
        async def stop() -> None:
            self._erasures.close()
            await self._games.close()
            await self._stores.aclose()

        if not (self._closed or self.inherited):
            self._closed = True
            self._background.submit(stop()).result()
            self._background.close()
            _open_folders.pop(self, None)

    async def _assemble(self, data: Path | None) -> Games:
        interpret_while_compiling()
        log = await self._stores.enter_async_context(open_log(data))
        counts = await self._stores.enter_async_context(open_counts(None))
        models = Models()
        listeners = Listeners(counts)

        async def parser(call: ParserCall) -> ParserReply:
            reply = ParserReply()
            await models.answer(call, reply)
            return reply

        async def pragmatics(call: PragmaticsCall) -> PragmaticsReply:
            reply = PragmaticsReply()
            await listeners.answer(call, reply)
            listeners.unsaved.clear()  # no other process will read the counts, so they need no saving
            return reply

        games = Games(log, lambda _: Halves(parser, pragmatics), self.admin_token)
        games.snapshots = SnapshotStore(data) if data else None
        return games


class _Awaited:
    """The same service as the transport of an `AsyncClient`."""

    def __init__(self, system: _System) -> None:
        self._system = system

    async def call(self, request: PlayRequest, timeout: float) -> Game:
        return await self._result(partial(self._system.play, request), timeout)

    async def manage(self, request: Message, token: str, timeout: float) -> Any:
        return await self._result(partial(self._system.desk.call, request, token), timeout)

    async def _result(self, work: Callable[[], Awaitable[Reply]], timeout: float) -> Reply:
        answer = asyncio.wrap_future(self._system.submit(work))
        try:
            return await asyncio.wait_for(asyncio.shield(answer), timeout)  # a write isn't left half done
        except TimeoutError:
            raise _too_slow() from None

    async def close(self) -> None:
        await asyncio.to_thread(self._system.close)


def _too_slow() -> UnavailableError:
    return UnavailableError("the call didn't end within the client's timeout, and may still take effect")


def _check_not_inherited(folder: Path) -> None:
    """SQLite would take the parent's locks for this process's own, and could then lose what it writes."""
    if any(system.inherited and used == folder.resolve() for system, used in _open_folders.copy().items()):
        raise StateError(f"{folder} was open when this process was forked; open it only after the fork")
