"""The first turn after a restart in a long game, and the first undo, beside a restart with no snapshots."""

import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from langgame.bench import servers
from langgame.bench.games import long_game
from langgame.bench.measure import Bench, Figure
from langgame.client import Client, Game
from langgame.embedded import in_memory
from langgame.learning.turn import Turn
from langgame.log.location import COUNTS_FILE
from langgame.log.store import snapshot_names
from langgame.v1.game_pb2 import Candidate

Start = Callable[[Path], AbstractContextManager[Client]]

_TURNS = 10_100  # the next snapshot is nearly due, so about as many turns are replayed as ever are
_QUICK_TURNS = 600
_TARGET = 20  # times the speed
_PATIENCE_SECONDS = 300


class _Played(NamedTuple):
    id: str
    token: str
    last: Turn  # which is played again after each restart


def figures(bench: Bench) -> Iterator[Figure]:
    turns = long_game(_QUICK_TURNS if bench.quick else _TURNS).turns
    original = bench.scratch / "restart"
    with in_memory(original) as client:
        game = client.start(free_play=True, own_states=True)
        for turn in turns:
            _play(game, turn)
    played = _Played(game.id, game.token, turns[-1])

    starts: dict[str, Start] = {"in_memory": in_memory, "serve": _served}
    for interface, start in starts.items():
        data = shutil.copytree(original, bench.scratch / f"restart-{interface}")
        _restart(start, data, played)  # so that the folder holds all that this interface stores
        first, undo = _restart(start, data, played)
        _delete_snapshots(data, played.id)
        replay, _ = _restart(start, data, played)
        size = f"{len(turns):,} turns"
        for step, seconds in (("turn", first), ("undo and its next turn", undo)):
            what = f"first {step} after a restart, {interface}"
            yield Figure(
                what, size, seconds, "turn", "the first turn with no snapshots", replay, faster=_TARGET
            )


def _restart(start: Start, data: Path, played: _Played) -> tuple[float, float]:
    """Return the seconds to open the game and play a turn, and then to undo it and play it again."""
    with start(data) as client:
        began = time.perf_counter()
        game = client.resume(played.id, played.token)
        _play(game, played.last)
        first = time.perf_counter() - began
        game.get(meanings=True)  # the learner takes the pick, so that the undo has something to take back

        began = time.perf_counter()
        game.undo()
        _play(game, played.last)
        return first, time.perf_counter() - began


def _play(game: Game, turn: Turn) -> None:
    game.say(turn.utterance, state=turn.state)
    game.choose(Candidate(outcome=turn.outcome))


@contextmanager
def _served(data: Path) -> Iterator[Client]:
    with servers.served(data, None) as server, Client(server.address, timeout=_PATIENCE_SECONDS) as client:
        client.start(free_play=True).say("hello")  # by now the services have connected to each other
        yield client


def _delete_snapshots(data: Path, game: str) -> None:
    with closing(sqlite3.connect(data / COUNTS_FILE)) as counts, counts:
        counts.executemany("DELETE FROM counts WHERE game = ?", [[name] for name in snapshot_names(game)])
