"""The `langgame bench` command."""

from pathlib import Path
from typing import Annotated

import typer

from langgame.cli.terminal import tell
from langgame.errors import InputError


def bench(
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="start, learners, values, logs, live, restart, applications, keystrokes, crowding, "
            "categories or semantic. Repeatable. [default: all but semantic, which downloads a model]",
        ),
    ] = None,
    players: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Study logs to play. [default: simulated players]")
    ] = None,
    corpus: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A large corpus. [default: generated text]")
    ] = None,
    release: Annotated[
        Path | None,
        typer.Option(metavar="PYTHON", help="The Python of another release, to time its first turns too."),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Tiny inputs, only to see that it runs.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object for each figure.")] = False,
) -> None:
    """Time each feature through each interface, beside its baseline.

    It takes about 25 minutes, and needs the machine to itself. Its files go in a temporary folder
    under the current one, so that durable writes meet a real disk.

    Example: langgame bench --only learners --only live --players players/
    """
    import os
    import shutil
    import tempfile
    from dataclasses import asdict

    import orjson

    from langgame.bench.measure import Bench
    from langgame.bench.table import BENCHMARKS, DEFAULT_PARTS, HEADER, row
    from langgame.numeric.waiting import COMPILE_FIRST

    names = list(dict.fromkeys(only or DEFAULT_PARTS))
    for name in set(names) - BENCHMARKS.keys():
        raise InputError(f"unknown benchmark {name!r}; choose from {', '.join(BENCHMARKS)}")
    for path in (players, corpus, release):
        if path and not path.exists():
            raise InputError(f"{path}: no such file or folder")
    redis = shutil.which("redis-server", path=os.pathsep.join([*os.get_exec_path(), ".tools/bin"]))
    if "live" in names and not redis:
        tell("Redis is left out: there is no redis-server on PATH.")
    os.environ[COMPILE_FIRST] = "1"  # so that no turn is timed while it is interpreted
    if not as_json:
        print(HEADER, flush=True)
    with tempfile.TemporaryDirectory(prefix=".langgame-bench-", dir=".") as scratch:
        setting = Bench(Path(scratch).resolve(), quick, players, corpus, redis, release)
        for figure in (figure for name in names for figure in BENCHMARKS[name](setting)):
            line = orjson.dumps({**asdict(figure), "met": figure.met}).decode() if as_json else row(figure)
            print(line, flush=True)
