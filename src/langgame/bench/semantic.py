"""A live turn under `semantic`, beside one under the default learner. It may download the encoder."""

from collections.abc import Iterator
from statistics import median

from langgame.bench import players, servers
from langgame.bench.measure import Bench, Figure
from langgame.client import Client
from langgame.embedded import in_memory
from langgame.encoding.shared import shared_encoder
from langgame.learning.table import DEFAULT_LEARNER

_ACTIONS = (100, 10_000)
_TURNS = 300


def figures(bench: Bench) -> Iterator[Figure]:
    shared_encoder()  # so that no call waits for the download
    with in_memory() as client:
        yield from _turns(bench, "in_memory", client)
    with servers.served(bench.scratch / "semantic", None) as served, Client(served.address) as client:
        yield from _turns(bench, "gRPC unary, SQLite", client)


def _turns(bench: Bench, interface: str, client: Client) -> Iterator[Figure]:
    for count in map(bench.size, _ACTIONS):
        ours = median(players.own_actions(client, count, bench.size(_TURNS), learner="semantic"))
        plain = median(players.own_actions(client, count, bench.size(_TURNS)))
        what = f"live turn, semantic, {interface}"
        yield Figure(what, f"{count:,} actions", ours, "turn", DEFAULT_LEARNER, plain)
