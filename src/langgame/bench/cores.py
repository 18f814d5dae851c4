"""`replay` and `verify` on two cores beside one, and `report` beside `replay`."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from langgame.bench.games import games, study_logs, turns_of
from langgame.bench.measure import LANGGAME, Bench, Figure, Run, run_process
from langgame.bench.players import unary
from langgame.embedded import in_memory
from langgame.experiments.forking import forkable_cores
from langgame.log.exported import write_events
from langgame.log.streams import GAME
from langgame.sources.logged import stored_streams

_FEW_GAMES = 3
_PLAYED_GAMES = 25
_COPIES = 10  # of each played game, in the large log
_FASTER = 1.7
_REPLAYS_OF_REPORT = 4


def figures(bench: Bench) -> Iterator[Figure]:
    if forkable_cores() > 1:
        yield from _on_study_logs(bench, _FEW_GAMES, None)
        if not bench.quick:
            yield from _on_study_logs(bench, len(games(bench)), _FASTER)
        yield from _on_event_logs(bench)


def _on_study_logs(bench: Bench, count: int, faster: float | None) -> Iterator[Figure]:
    folder = bench.scratch / f"first-{count}"
    folder.mkdir()
    for path in study_logs(bench)[:count]:
        shutil.copy(path, folder)
    turns = turns_of(games(bench)[:count])
    replay = _beside_one_core("replay, all learners, from study logs", ["replay", folder], turns, faster)
    yield replay
    seconds, peak = _on_cores(2, ["report", folder, "-o", folder.with_suffix(".html")])
    yield Figure(
        "langgame report, held out, on two cores",
        replay.size,
        seconds / turns,
        "turn",
        baseline="replay of its learners",
        baseline_seconds=replay.seconds,
        slower=_REPLAYS_OF_REPORT if faster else None,
        peak_mb=peak,
    )


def _on_event_logs(bench: Bench) -> Iterator[Figure]:
    """Only games that were played here have lists to verify."""
    played = bench.scratch / "played"
    records = games(bench)[:_PLAYED_GAMES]
    with in_memory(played) as client:
        for record in records:
            unary(client, record)
    yield _beside_one_core("verify, from SQLite", ["verify", played], turns_of(records), None)

    copies = bench.size(_COPIES)
    log = bench.scratch / "played.jsonl"
    data = bench.scratch / "played-copies"
    _export_copies(played, log, copies)
    run_process([*LANGGAME, "restore", log, "--data", data])
    for what, arguments in {
        "verify, from an exported log": ["verify", log],
        "verify, from SQLite": ["verify", data],
        "replay, align, from an exported log": ["replay", log, "--learner", "align"],
        "replay, align, from SQLite": ["replay", data, "--learner", "align"],
    }.items():
        yield _beside_one_core(what, arguments, copies * turns_of(records), _FASTER)


def _export_copies(data: Path, log: Path, copies: int) -> None:
    """Write a store's games that many times, each time under new ids."""
    streams = [stream.events for stream in stored_streams(data)]
    played = [events for events in streams if events[0].stream.startswith(GAME)]
    with log.open("wb") as file:
        for events in streams:
            if not events[0].stream.startswith(GAME):
                write_events(file, events)
        for number, events in enumerate(played * copies):
            for event in events:
                event.stream = f"{GAME}{number:032x}"
            write_events(file, events)


def _beside_one_core(what: str, arguments: Sequence[object], turns: int, faster: float | None) -> Figure:
    # Small inputs come first and are run twice, so that no figure includes compiling.
    rounds = [(_on_cores(1, arguments), _on_cores(2, arguments)) for _ in range(1 if faster else 2)]
    one, two = map(min, zip(*rounds, strict=True))
    return Figure(
        f"langgame {what}, on two cores",
        f"{turns:,} turns",
        two.seconds / turns,
        "turn",
        baseline="one core",
        baseline_seconds=one.seconds / turns,
        faster=faster,
        peak_mb=two.peak_mb,
    )


def _on_cores(count: int, arguments: Sequence[object]) -> Run:
    """Run a command as `taskset` would, with its defaults."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        return run_process([*LANGGAME, *arguments])
    finally:
        os.sched_setaffinity(0, allowed)
