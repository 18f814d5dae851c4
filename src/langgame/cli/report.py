"""The `langgame report` command, and what `sweep` and `reproduce` share with it."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from langgame.cli.arguments import Jobs, Labels, Parameters, Simulated, Sources, Study, parameters_from
from langgame.cli.categories.options import reading_of
from langgame.cli.outputs import check_page
from langgame.cli.terminal import printable, progress, tell
from langgame.errors import InputError

if TYPE_CHECKING:
    from langgame.categories.evaluation import Tasks
    from langgame.experiments.report.document import Document

Page = Annotated[Path, Option("--output", "-o", metavar="REPORT.html", help="The page to write.")]
Seed = Annotated[int, Option(min=0, max=2**32, metavar="N", help="Of all that is drawn at random.")]
Corpus = Annotated[list[Path] | None, Option(metavar="CORPUS", help="For category models. May be repeated.")]
Semantics = Annotated[Path | None, Option(metavar="TSV", help="From `langgame categories semantics`.")]


def report(
    sources: Sources,
    output: Page,
    learner: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Or your own, as module:Class. Repeat it for several. [default: all but semantic]",
        ),
    ] = None,
    settings: Parameters = None,
    weights: Annotated[Path | None, Option(metavar="FILE", help="From `langgame fit`.")] = None,
    labels: Labels = False,
    study: Study = None,
    simulated: Simulated = False,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Compare learners and a study's conditions, and describe the players, in one HTML file.

    Its figures and tables also go in a folder beside it, as SVG and CSV.

    Example: langgame report players/ --learner full --learner full+prag -o report.html
    """
    from langgame.experiments.replay import Plan
    from langgame.experiments.report import compose, measure
    from langgame.experiments.sample import Sample
    from langgame.learning import own
    from langgame.learning.table import usual_learners
    from langgame.learning.weights import read_weights
    from langgame.sources.reading import read_records
    from langgame.sources.studies import read_participants

    check_page(output)
    own.load(learner or ())
    names = list(dict.fromkeys(learner or usual_learners()))
    plan = Plan(names, parameters_from(settings), read_weights(weights) if weights else None)
    # Participants are read first, so that on a running server a finisher's games are whole.
    participants = read_participants(sources, now=time.time())
    records = read_records(sources, tell, labels=labels)
    sample = Sample(records, simulated=simulated, study=study, participants=participants)
    found = measure(sample, plan, seed, jobs, followed)
    shown = ["table-4", "learner-tests", "participants", "dropout", "condition-tests", "block-tests"]
    finish(compose(found, sources), output, shown, found.notes)


@contextmanager
def followed(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Show progress as a bar in a terminal, and elsewhere as a line for each quarter of the work."""
    done = 0.0

    def note(amount: float) -> None:
        nonlocal done
        before = done
        done = done + amount
        if 4 * done // total > 4 * before // total:
            tell(f"{description}: {done:,.0f} of {total:,.0f}")

    with progress(description, total) as advance:
        yield advance if sys.stderr.isatty() else note


def finish(document: "Document", output: Path, shown: Sequence[str], notes: Sequence[str] = ()) -> None:
    """Write the page, and print those of the tables named that it has."""
    from langgame.experiments.report import page
    from langgame.experiments.report.document import Table

    page.write(document, output)
    tables = [part for part in document.parts() if isinstance(part, Table) and part.name in shown]
    print("\n\n".join("\n".join(map(printable, table.lines())) for table in tables), flush=True)
    for note in notes:
        tell(note)
    tell(f"Wrote {output}, with its figures and tables in {page.folder_of(output)}.")


def category_tasks(
    train: list[Path],
    unseen: Mapping[str, list[Path]],
    semantics: Path | None,
    speakers: list[str] | None,
    seed: int,
    moves: Path | None = None,
    *,
    language: str | None,
) -> "tuple[list[Tasks], dict[str, str]]":
    """Return the tasks on each unseen text, and the hashes of all that they were read from."""
    from langgame.categories import evaluation
    from langgame.categories.corpora import load
    from langgame.experiments.report.models import hashes, text_hash

    reading = reading_of(speakers, language=language)
    texts = {role: load(corpora, reading) for role, corpora in {"train": train, **unseen}.items()}
    for first, second in combinations(texts, 2):
        if text_hash(texts[first]) == text_hash(texts[second]):
            raise InputError(f"--{first} and --{second} are the same text, so no figure would be held out")
    features = evaluation.Semantics.read(semantics) if semantics else None
    tasks = {}
    for role in unseen:
        twins = (
            evaluation.Moves.read(moves, texts[role]) if moves else evaluation.Moves.random(texts[role], seed)
        )
        tasks[role] = evaluation.Tasks(texts["train"], texts[role], twins, features)
    facts = {
        f"SHA-256 of {what}": value for role in tasks for what, value in hashes(tasks[role], role).items()
    }
    return list(tasks.values()), facts
