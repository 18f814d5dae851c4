"""The commands as whole processes, from their start to their end."""

import sys
from collections.abc import Iterator

from langgame.bench import cores, first_turn
from langgame.bench.games import PLAIN, copies, games, plain_seconds, turns_of
from langgame.bench.measure import LANGGAME, Bench, Figure, run_process

_EMPTY_TYPER = "import typer; app = typer.Typer(rich_markup_mode=None); app.command()(lambda: None); app()"
_CLIENT = "from langgame.client import Client; Client()"
_STUBS = "import grpc, langgame.v1.game_pb2_grpc"


def starts(bench: Bench) -> Iterator[Figure]:
    python = (sys.executable, "-c")
    for what, command, name, baseline, target in (
        ("langgame --help", [*LANGGAME, "--help"], "an empty typer program", [_EMPTY_TYPER, "--help"], 1.3),
        ("importing and making a client", [*python, _CLIENT], "the stubs", [_STUBS], 1.5),
    ):
        rounds = [(run_process(command), run_process([*python, *baseline])) for _ in range(bench.size(20))]
        ours, theirs = map(min, zip(*rounds, strict=True))
        yield Figure(what, "", ours.seconds, "run", name, theirs.seconds, slower=target, peak_mb=ours.peak_mb)
    yield from first_turn.figures(bench)


def logs(bench: Bench) -> Iterator[Figure]:
    plain = plain_seconds(bench)
    for times in (1,) if bench.quick else (1, 10):
        turns = times * turns_of(games(bench))
        target = 50 if times > 1 else None
        size = f"{turns:,} turns"
        players = copies(bench, times)
        log = bench.scratch / f"log-{times}.jsonl"
        data = bench.scratch / f"restored-{times}"
        for what, arguments in {
            "import": ["import", players, "-o", log],
            "restore, SQLite": ["restore", log, "--data", data],
            "export, SQLite": ["export", "--data", data, "-o", bench.scratch / f"again-{times}.jsonl"],
        }.items():
            seconds, peak = run_process([*LANGGAME, *arguments])
            yield Figure(f"langgame {what}", size, seconds / turns, "turn", peak_mb=peak)
        for name, source, faster in (
            ("study logs", players, target),
            ("an exported log", log, target),
            ("SQLite", data, None),
        ):
            command = [*LANGGAME, "replay", source, "--learner", "full+prag", "--jobs", 1]
            seconds, peak = run_process(command, 3 if faster else 1)
            what = f"langgame replay, full+prag, from {name}, on one core"
            yield Figure(what, size, seconds / turns, "turn", PLAIN, plain, faster, peak_mb=peak)
    yield from cores.figures(bench)
