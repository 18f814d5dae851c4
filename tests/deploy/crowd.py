"""Players who keep playing whatever happens, and the audit of what they were told against the log."""

import asyncio
import json
from collections import Counter
from contextlib import suppress
from hashlib import sha256
from itertools import count

from langgame.background import Background
from langgame.client import AsyncClient
from langgame.client.stream import PlayStream
from langgame.errors import UnavailableError
from langgame.learning.learner import Learner, play
from langgame.learning.table import set_up
from langgame.sources.reading import read_games
from tests.system import wait_for

_LEARNERS = ("full+prag", "align")
_PATIENCE = 300  # seconds for which a call is retried
_READ_COUNTS = """
import asyncio, hashlib, json, os, sys
from langgame.log.place import open_counts
async def main():
    async with open_counts(os.environ["LANGGAME_REDIS"]) as counts:
        found = {game: await counts.get(game) for game in sys.stdin.read().split()}
    print(json.dumps({game: one and hashlib.sha256(one.data).hexdigest() for game, one in found.items()}))
asyncio.run(main())
"""


class Racing:
    """Sends every call to all the game replicas at once, and takes the first answer."""

    def __init__(self, addresses):
        self._streams, self._losers = [PlayStream(address) for address in addresses], set()

    async def call(self, request, timeout):
        calls = [asyncio.create_task(_tried(stream, request, min(timeout, 20))) for stream in self._streams]
        for call in calls:
            self._losers.add(call)
            call.add_done_callback(self._losers.discard)
        for answer in asyncio.as_completed(calls):
            if not isinstance(outcome := await answer, UnavailableError):
                break
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def close(self):
        await asyncio.gather(*self._losers)
        for stream in self._streams:
            await stream.close()


async def _tried(stream, request, timeout):
    try:
        return await stream.call(type(request).FromString(request.SerializeToString()), timeout)
    except Exception as error:
        return error


class Crowd:
    """Inside `with`, `size` players each play one script of turns after another."""

    def __init__(self, addresses, scripts, size, pause):
        self._addresses, self._scripts, self._size, self._pause = addresses, scripts, size, pause
        self.told = {}  # for each game, its acknowledged turns with their ranks
        self._games, self._turns, self._numbers, self._leaving = [], Counter(), count(), False

    def __enter__(self):
        self._background = Background()
        self._client = AsyncClient(Racing(self._addresses), timeout=_PATIENCE)
        self._players = [self._background.submit(self._play(seat)) for seat in range(self._size)]
        return self

    def __exit__(self, *_):
        self._leaving = True
        for player in self._players:
            player.cancel()
        with suppress(TimeoutError):
            self._background.submit(self._client.close()).result(30)
        self._background.close()

    @property
    def turns(self):
        return self._turns.total()

    def wait_for_everyone(self):
        """Until each player has had one more turn acknowledged."""
        before = self._turns.copy()

        def moved():
            for player in self._players:
                if player.done():
                    player.result()
            return all(self._turns[seat] > before[seat] for seat in range(self._size))

        wait_for(moved, _PATIENCE, "every player to go on")

    def audit(self, stack, folder):
        """Stop playing, and check the log, the lists, and C and Q."""
        self._leaving = True
        for player in self._players:
            player.result()
        logged = {
            record.game: (record, events)
            for record, events in read_games([stack.export(folder / "log.jsonl")], print)
        }
        assert logged.keys() == self.told.keys()
        counts = {}
        for name, told in self.told.items():
            record, events = logged[name]
            said = [
                event.utterance_received.utterance for event in events if event.HasField("utterance_received")
            ]
            assert said == [turn.utterance for turn, _ in told]
            assert [(t.outcome, t.rank) for t in record.turns] == [
                (turn.outcome, rank) for turn, rank in told
            ]
            offline = Learner(set_up(record.learner))
            assert [rank for *_, rank in play(offline, record.turns)] == [rank for _, rank in told]
            counts[name] = sha256(offline.ranker.dump()).hexdigest() if told else None

        verdict = stack.run("game", "sh", "-c", 'langgame verify "$LANGGAME_REDIS"')
        assert verdict == f"Lists that match: {self.turns:,}. Near-ties: 0. Not checkable: 0. Faults: 0."

        # Counts that a kill caught unsaved are made again when their game is next used.
        for game in self._games:
            self._background.submit(game.get(meanings=True)).result()
        read = ["game", "python", "-c", _READ_COUNTS]
        wait_for(lambda: json.loads(stack.run(*read, input=" ".join(counts))) == counts, what="C and Q")

    async def _play(self, seat):
        while not self._leaving:
            number = next(self._numbers)
            learner, script = _LEARNERS[number % len(_LEARNERS)], self._scripts[number % len(self._scripts)]
            game = await self._client.start(learner=learner, free_play=True, own_states=True)
            self._games.append(game)
            told = self.told[game.id] = []
            for turn in script:
                if self._leaving:
                    return
                await game.say(turn.utterance, state=turn.state, limit=1)
                told.append((turn, (await game.choose(turn.outcome)).last_rank))
                self._turns[seat] += 1
                await asyncio.sleep(self._pause)
