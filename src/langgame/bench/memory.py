"""The five services' resident memory, added up, as a new server comes into use."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from time import perf_counter, sleep

from langgame.bench import players, servers
from langgame.bench.games import games
from langgame.bench.measure import Bench, Figure
from langgame.client import Client
from langgame.protocol import channels
from langgame.rpc import tokens
from langgame.v1.categories_pb2 import GetModelRequest
from langgame.v1.categories_pb2_grpc import CategoriesServiceStub

_BUDGET_MB = 450  # after one turn
_TURNS = 1_000
_SETTLE_SECONDS = 6  # in which every service does a round of its background work
_DEADLINE_SECONDS = 300


def figures(bench: Bench) -> Iterator[Figure]:
    data = bench.scratch / "memory"
    with servers.served(data, None) as served, Client(served.address) as client:
        start = perf_counter()

        def figure(when: str, budget_mb: float | None = None) -> Figure:
            sleep(0 if bench.quick else _SETTLE_SECONDS)
            what = "the five services' resident memory"
            seconds = perf_counter() - start
            return Figure(what, when, seconds, "run", peak_mb=served.resident_mb(), budget_mb=budget_mb)

        _play(bench, client, 1)
        yield figure("after one turn", _BUDGET_MB)
        _play(bench, client, bench.size(_TURNS) - 1)
        yield figure(f"after {bench.size(_TURNS):,} turns")
        _ask_for_categories(served, tokens.stored_token(data / "admin-token"))
        yield figure("once the players' categories are asked for")


def _play(bench: Bench, client: Client, turns: int) -> None:
    records = cycle(games(bench))
    while turns:
        record = next(records)
        turns -= len(players.unary(client, replace(record, turns=record.turns[:turns])))


def _ask_for_categories(served: servers.Served, admin_token: str) -> None:
    """As the dashboard does when it is opened."""
    with channels.channel(served.categories_address) as channel:
        metadata = (("authorization", f"Bearer {admin_token}"),)
        CategoriesServiceStub(channel).GetModel(GetModelRequest(model="players"), _DEADLINE_SECONDS, metadata)
