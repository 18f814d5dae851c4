"""Games played live, through each interface. A turn is an utterance, its whole list, and the pick."""

import asyncio
import time
from collections.abc import Sequence
from functools import cache
from random import Random

import uvloop
from websockets.asyncio.client import ClientConnection, connect

from langgame.client import AsyncClient, Client, intent
from langgame.learning.table import DEFAULT_LEARNER
from langgame.protocol.status import error_of
from langgame.sources.record import Record
from langgame.v1.game_pb2 import Candidate, Game, PlayRequest, PlayResponse


class Socket:
    """The browser's socket, for one game at a time."""

    def __init__(self, address: str) -> None:
        self._url = f"ws://{address}/play"
        self._socket: ClientConnection | None = None

    async def call(self, request: PlayRequest, timeout: float) -> Game:
        self._socket = self._socket or await connect(self._url, proxy=None)
        async with asyncio.timeout(timeout):
            await self._socket.send(request.SerializeToString())
            response = PlayResponse.FromString(await self._socket.recv(decode=False))
        if response.HasField("refusal"):
            raise error_of(response.refusal)
        return response.game

    async def manage(self, request: object, token: str, timeout: float) -> None:
        raise NotImplementedError("the socket carries only a game's calls")

    async def close(self) -> None:
        if self._socket:
            await self._socket.close()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Return the process's one event loop, since gRPC goes on calling a loop that has been closed."""
    return uvloop.new_event_loop()


def unary(client: Client, record: Record) -> list[float]:
    """Play the game with one call for each step, and return the seconds that each turn took."""
    game = client.start(free_play=True, own_states=True)
    seconds = []
    for turn in record.turns:
        start = time.perf_counter()
        game.say(turn.utterance, state=turn.state)
        game.choose(Candidate(outcome=turn.outcome))
        seconds.append(time.perf_counter() - start)
    return seconds


def streamed(address: str | Socket, records: Sequence[Record], at_once: int = 1) -> tuple[list[float], float]:
    """Play the games over streams, and return the seconds for each turn and for all the games together."""
    seconds = []
    waiting = iter(records)

    async def player(client: AsyncClient) -> None:
        for record in waiting:
            game = await client.start(free_play=True, own_states=True)
            for turn in record.turns:
                start = time.perf_counter()
                await game.say(turn.utterance, state=turn.state)
                await game.choose(Candidate(outcome=turn.outcome))
                seconds.append(time.perf_counter() - start)

    async def everyone() -> float:
        async with AsyncClient(address) as client:
            start = time.perf_counter()
            await asyncio.gather(*[player(client) for _ in range(at_once)])
            return time.perf_counter() - start

    return seconds, _loop().run_until_complete(everyone())


def own_actions(client: Client, count: int, turns: int, *, learner: str = DEFAULT_LEARNER) -> list[float]:
    """Play in a house with `count` labelled actions, and return the seconds that each turn took."""
    verbs = ["on", "off", "dim", "brighten", "open", "close", "lock", "unlock", "test", "reset"]
    random = Random(0)
    meanings = [(verbs[n % 10], f"device{n // 10 % 40}", f"room{n // 400}") for n in range(count)]
    actions = {
        " ".join(words): intent(
            words[0], {"device": words[1], "room": words[2]}, labels={w: w for w in words}
        )
        for words in meanings
    }
    game = client.start(actions, learner=learner)
    seconds = []
    for name in random.choices(list(actions), k=turns):
        start = time.perf_counter()
        game.say(f"please {name[::-1]}")
        game.choose(name)
        seconds.append(time.perf_counter() - start)
    return seconds
