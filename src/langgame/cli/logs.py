"""The commands that fetch, convert, copy and check logs."""

from pathlib import Path
from typing import Annotated

import typer

from langgame.cli.arguments import DEFAULT_DATA, Data, Jobs, Labels, Output, Redis, Sources, Study
from langgame.cli.outputs import check_log
from langgame.cli.terminal import progress, tell
from langgame.errors import InputError

_STUDY = (
    "https://raw.githubusercontent.com/dgaddy/environment-learning/"
    "ac1e7cb62ae94c76f545bf942f0c8febce43891f/shrdlurn"
)


def download(
    folder: Annotated[Path, typer.Argument(help="Where to save them.")] = Path("players"),
    origin: Annotated[
        str, typer.Option("--from", metavar="URL", help="A mirror.", show_default=False)
    ] = _STUDY,
) -> None:
    """Download the 99 games that people played for Wang, Liang and Manning (2016).

    Example: langgame download players
    """
    from langgame.sources.download import fetch_logs, players

    ids = players(origin)
    with progress("Downloading", len(ids)) as advance:
        for _ in fetch_logs(origin, ids, folder):
            advance(1)
    tell(f"{len(ids)} logs are in {folder}. Next: langgame replay {folder}")


def import_(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Study logs, commands files, or folders of them.")
    ],
    output: Output,
    labels: Labels = False,
) -> None:
    """Turn study logs into an event log.

    Example: langgame import players/*.lisp -o log.jsonl
    """
    from langgame.files.writing import replacing
    from langgame.log.exported import write_events
    from langgame.sources.importing import events_of
    from langgame.sources.reading import count_games, read_games

    check_log(output, files)
    streams = set()
    turns = 0
    with replacing(output, binary=True) as file, progress("Importing", count_games(files)) as advance:
        for record, logged in read_games(files, tell, labels=labels):
            if logged:
                raise InputError(
                    f"{logged[0].stream} is in an event log already; `langgame restore` loads one"
                )
            events = events_of(record)
            if events[0].stream in streams:
                tell(f"{record.player}: skipped, since the same game was imported from another file")
                continue
            write_events(file, events)
            streams.add(events[0].stream)
            turns += len(record.turns)
            advance(1)
    tell(f"Wrote {output}. Games: {len(streams):,}. Turns: {turns:,}.")


def export(
    output: Output,
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Drop names, ids, clock times and free-text answers.")
    ] = False,
    study: Study = None,
) -> None:
    """Write a store's whole log, or one study, to a file. The server may be running.

    An anonymous export of a store with a study holds only that study.

    Example: langgame export -o backup.jsonl
    """
    import asyncio

    from langgame.sources.exporting import export_log

    check_log(output, backup=not anonymous)
    with progress("Exporting") as advance:
        exporting = export_log(
            redis or data, output, lambda: advance(1), anonymous=anonymous, study=study, tell=tell
        )
        streams, events = asyncio.run(exporting)
    tell(f"Wrote {output}. Streams: {streams:,}. Events: {events:,}.")


def restore(
    log: Annotated[Path, typer.Argument(metavar="LOG.jsonl", help="From export or import.")],
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
) -> None:
    """Load an exported log into a store. If any stream differs from the store's, nothing is loaded.

    Example: langgame restore backup.jsonl --redis redis://localhost:6379
    """
    import asyncio

    from langgame.sources.restoring import restore_log

    with progress("Restoring") as advance:
        added, skipped = asyncio.run(restore_log(log, redis or data, lambda: advance(1)))
    tell(f"Streams restored: {added:,}. Already there: {skipped:,}.")


def verify(
    sources: Sources,
    own_learner: Annotated[
        list[str] | None, typer.Option(metavar="module:Class", help="Also check this learner's games.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Recompute every recorded list from the events, and name the first that differs.

    Example: langgame verify langgame-data
    """
    from langgame.experiments.each_game import for_each_game, usual_jobs
    from langgame.experiments.verify import Verdict, verdict_on
    from langgame.learning import own
    from langgame.sources.reading import count_games, read_parts

    own.load(own_learner or ())
    verdict = Verdict()
    with progress("Verifying", count_games(sources)) as advance:
        for found in for_each_game(verdict_on, read_parts(sources), jobs or usual_jobs(()), tell):
            verdict.add(found)
            advance(1)
    print(
        f"Lists that match: {verdict.same:,}. Near-ties: {verdict.near_ties:,}. "
        f"Not checkable: {verdict.unchecked:,}. Faults: {verdict.faults:,}."
    )
    if verdict.unchecked:
        tell(
            "A list can't be checked if it was imported, or came from another version of its learner, "
            "other weights, or a learner of your own that --own-learner doesn't name."
        )
    if verdict.faults:
        raise InputError(verdict.first_fault)
