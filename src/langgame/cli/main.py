"""The `langgame` command. Its modules import their work only when called, which keeps `--help` quick."""

import logging
import os
import sys

import typer

from langgame.cli import (
    bench,
    categories,
    erase,
    fit,
    logs,
    participants,
    play,
    replay,
    report,
    reproduce,
    serve,
    simulate,
    sweep,
)
from langgame.cli.ending import ending_cleanly
from langgame.cli.terminal import tell

app = typer.Typer(
    help="A computer that learns your language from nothing. Start with: langgame serve",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(serve.serve)
app.command()(play.play)
app.command()(replay.replay)
app.command()(fit.fit)
app.command()(report.report)
app.command()(participants.participants)
app.command()(participants.exclude)
app.command()(sweep.sweep)
app.command()(reproduce.reproduce)
app.command()(simulate.simulate)
app.command()(logs.verify)
app.command()(logs.download)
app.command("import")(logs.import_)
app.command()(logs.export)
app.command()(logs.restore)
app.command()(erase.erase)
app.command()(erase.erasures)
app.add_typer(categories.app, name="categories")
app.command()(bench.bench)


class _DamageMet(logging.Handler):
    """Notes that damage was met. A command works around damage, but mustn't then report success."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        """A command may read a log more than once, and each damage is named only the first time."""
        message = record.getMessage()
        if message not in self.seen:
            self.seen.add(message)
            tell(f"langgame: {message}")


def main() -> None:
    damage = _DamageMet()
    if sys.argv[1:2] != ["serve"]:  # a server has its journal
        logging.getLogger("langgame.damage").addHandler(damage)
    try:
        _run()
    except SystemExit as ending:
        if ending.code or not damage.seen:
            raise
        tell("langgame: the log is damaged. All that could be read was used; see docs/log.md for the repair.")
        sys.exit(1)


def _run() -> None:
    # The matrices are small: BLAS threads only compete for cores, and make sums depend on their number.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with ending_cleanly():
        app(prog_name="langgame")
