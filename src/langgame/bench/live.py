"""Live play under the default learner, beside the bare pipeline. The two take turns, game by game."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import cycle, islice
from statistics import median

import numpy as np

from langgame.bench import bare, memory, players, servers
from langgame.bench.games import games, turns_of
from langgame.bench.measure import Bench, Figure
from langgame.client import Client
from langgame.embedded import in_memory
from langgame.sources.record import Record

Play = Callable[[Record], list[float]]

_BARE = "bare pipeline"
_ONE_AT_A_TIME = 30  # games


def figures(bench: Bench) -> Iterator[Figure]:
    yield from memory.figures(bench)
    with in_memory() as client:
        (seconds,) = _in_turn(games(bench), lambda record: players.unary(client, record))
    yield Figure("live turn, in_memory", "median", median(seconds), "turn")
    for store in ("SQLite", "Redis") if bench.redis else ("SQLite",):
        with ExitStack() as stack:
            folders = [bench.scratch / f"{store}-{name}" for name in ("real", "bare")]
            urls = [
                stack.enter_context(servers.redis(bench.redis, folder.with_name(f"{folder.name}-store")))
                if bench.redis and store == "Redis"
                else None
                for folder in folders
            ]
            real = stack.enter_context(servers.served(folders[0], urls[0]))
            baseline = stack.enter_context(bare.pipeline(folders[1], urls[1]))
            yield from _latency(bench, store, real, baseline)
            yield from _throughput(bench, store, real, baseline)


def _latency(bench: Bench, store: str, real: servers.Served, baseline: str) -> Iterator[Figure]:
    with Client(real.address) as client, Client(baseline) as bare_client:
        socket, stream, bare_stream, unary, bare_unary = _in_turn(
            games(bench),
            lambda record: players.streamed(players.Socket(real.web_address), [record])[0],
            lambda record: players.streamed(real.address, [record])[0],
            lambda record: players.streamed(baseline, [record])[0],
            lambda record: players.unary(client, record),
            lambda record: players.unary(bare_client, record),
        )
        for interface, ours, theirs in (("stream", stream, bare_stream), ("unary", unary, bare_unary)):
            for size, percent, target in (("median", 50, 1.35), ("99th percentile", 99, 3)):
                seconds, bare_seconds = (float(np.percentile(turns, percent)) for turns in (ours, theirs))
                what = f"live turn, gRPC {interface}, {store}"
                yield Figure(what, size, seconds, "turn", _BARE, bare_seconds, slower=target)
        what = f"live turn, browser socket, {store}"
        yield Figure(what, "median", median(socket), "turn", "gRPC stream", median(stream), slower=1.5)
        for count in (bench.size(1_000), bench.size(10_000)):
            seconds = median(players.own_actions(client, count, bench.size(500)))
            what = f"live turn, own actions, {store}"
            size = f"{count:,} actions"
            yield Figure(what, size, seconds, "turn", "a blocks turn", median(unary), slower=5)


def _throughput(bench: Bench, store: str, real: servers.Served, baseline: str) -> Iterator[Figure]:
    for at_once in (2,) if bench.quick else (32, 320):
        records = list(islice(cycle(games(bench)), max(len(games(bench)), at_once)))
        rounds = [
            [players.streamed(address, records, at_once)[1] for address in (real.address, baseline)]
            for _ in range(1 if bench.quick else 2)
        ]
        ours, theirs = (min(seconds) / turns_of(records) for seconds in zip(*rounds, strict=True))
        what = f"live throughput, gRPC stream, {store}"
        size = f"{at_once} games at once"
        yield Figure(what, size, ours, "turn", _BARE, theirs, faster=0.75, peak_mb=real.peak_mb())


def _in_turn(records: Sequence[Record], *plays: Play) -> list[list[float]]:
    """Time each turn under each way of playing, after one game that warms it up."""
    for play in plays:
        play(records[-1])
    seconds: list[list[float]] = [[] for _ in plays]
    for record in records[:_ONE_AT_A_TIME]:
        for turns, play in zip(seconds, plays, strict=True):
            turns += play(record)
    return seconds
