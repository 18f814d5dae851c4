"""The `langgame replay` command."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from langgame.cli.arguments import Labels, Parameters, Simulated, Sources, Study, parameters_from
from langgame.cli.outputs import check_outputs
from langgame.cli.terminal import progress, tell
from langgame.errors import InputError
from langgame.files.columns import aligned

if TYPE_CHECKING:
    from langgame.experiments.replay import Plan, Replayed
    from langgame.experiments.sample import LeftOut, Scope
    from langgame.experiments.scores import Summary
    from langgame.sources.record import Record


def replay(
    sources: Sources,
    learner: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Or your own, as module:Class. Repeat it for several. [default: all but semantic]",
        ),
    ] = None,
    settings: Parameters = None,
    weights: Annotated[Path | None, typer.Option(metavar="FILE", help="From `langgame fit`.")] = None,
    folds: Annotated[
        int | None,
        typer.Option(
            min=2, metavar="K", help="Cross-validate by player: refit the weights for each of K folds."
        ),
    ] = None,
    labels: Labels = False,
    study: Study = None,
    simulated: Simulated = False,
    via: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Play through a running server, which logs the games."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=4096, help="Games at once. [default: one for each core, or 8 with --via]"),
    ] = None,
    turns: Annotated[Path | None, typer.Option(metavar="OUT.csv", help="Write a row for each turn.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the table as JSON.")] = False,
) -> None:
    """Replay recorded games under learners, and print their accuracy and scrolls.

    Example: langgame replay players/ --learner full --learner full+prag
    """
    import orjson

    from langgame.experiments.each_game import for_each_game, usual_jobs
    from langgame.experiments.replay import Plan, Row
    from langgame.experiments.sample import Scope, without_left_out
    from langgame.experiments.scores import Score, score, summarise
    from langgame.files.spreadsheet import csv_writer
    from langgame.files.writing import replacing
    from langgame.learning import own
    from langgame.learning.table import usual_learners
    from langgame.learning.weights import read_weights
    from langgame.sources.reading import count_games, expand, read_parts, read_records
    from langgame.sources.record import takes_simulated
    from langgame.sources.studies import read_participants

    check_outputs({"table of turns": turns}, expand(sources))
    if via and weights:
        raise InputError("with --via the server's weights are used: give --weights to `langgame serve`")
    own.load(learner or ())
    if folds and (via or weights):
        raise InputError(
            f"--folds fits its own weights, so it can't go with {'--via' if via else '--weights'}"
        )
    names = list(dict.fromkeys(learner or usual_learners()))
    plan = Plan(
        names, parameters_from(settings), read_weights(weights) if weights else None, turns is not None
    )
    participants = read_participants(sources, now=time.time())
    scope = Scope(study, participants)
    records = without_left_out(map(scope.select, read_records(sources, tell, labels=labels)), tell)
    if via:
        from langgame.experiments.via import replay_via

        games = replay_via(via, records, plan, jobs or 8)
    elif folds:
        games = _cross_validated(list(records), plan, folds, jobs or usual_jobs(names))
    else:
        parts = read_parts(sources, labels=labels)
        replayed = for_each_game(partial(_replayed, scope, plan), parts, jobs or usual_jobs(names), tell)
        games = without_left_out(replayed, tell)

    scores: dict[bool, list[Score]] = {False: [], True: []}  # by whether the game is simulated
    with ExitStack() as stack:
        write = csv_writer(stack.enter_context(replacing(turns)), Row._fields) if turns else None
        advance = stack.enter_context(progress("Replaying", count_games(sources)))
        for results in games:
            for result in results:
                if result.ranks:
                    scores[result.simulated].append(score(result))
                if write:
                    write(result.rows)
            advance(1)
        simulated = takes_simulated({kind for kind in scores if scores[kind]}, simulated)

    if others := len(scores[not simulated]) // len(names):
        whose = "people" if simulated else "simulated players, which --simulated chooses"
        tell(f"Left out of the table: games by {whose} ({others:,}).")
    table = {name: summarise(one for one in scores[simulated] if one.learner == name) for name in names}
    if as_json:
        print(orjson.dumps({"learners": {name: row._asdict() for name, row in table.items()}}).decode())
    else:
        _print_table(table, bool(via))


def _replayed(scope: "Scope", plan: "Plan", record: "Record", events: object) -> "list[Replayed] | LeftOut":
    from langgame.experiments.replay import replay_under_each
    from langgame.experiments.sample import LeftOut

    selected = scope.select(record)
    return selected if isinstance(selected, LeftOut) else replay_under_each(plan, selected)


def _cross_validated(
    records: "list[Record]", plan: "Plan", folds: int, jobs: int | None
) -> "Iterator[list[Replayed]]":
    from langgame.experiments.each_game import for_each_held
    from langgame.experiments.fitting.folds import held_out_weights
    from langgame.experiments.replay import replay_under_each

    with progress("Fitting", folds) as advance:
        plan = replace(plan, folds=held_out_weights(records, plan.learners, folds, advance))
    turns = [len(record.turns) for record in records]
    return for_each_held(partial(replay_under_each, plan), records, turns, jobs)


def _print_table(table: "dict[str, Summary]", via: bool) -> None:
    has_values = any(row.values is not None for row in table.values())
    rows = [["learner", "top 10", "top 20", "top 50", "all", "scrolls", *["values"] * has_values, ""]]
    for name, row in table.items():
        accuracies = [f"{accuracy:.1f}" for accuracy in row[:4]]
        scrolls = "" if row.scrolls is None else f"{row.scrolls:.2f}"
        values = [] if row.values is None else [f"{row.values:.1f}"]
        rows.append([name, *accuracies, scrolls, *values, "" if row.held_out else "not held out"])
    print("\n".join(aligned(rows)))
    print(
        f"Online accuracy in percent, averaged over players. Players: {row.players:,}. Turns: {row.turns:,}."
    )
    if has_values:
        print("Values: the percent of turns on which all those of the meant action were right.")
    if not all(row.held_out for row in table.values()):
        fitted = "were, or may have been," if via else "were"
        print(
            f"Not held out: the weights {fitted} fitted on some of these games."
            " Use --folds 5, on several games, for a fair figure."
        )
