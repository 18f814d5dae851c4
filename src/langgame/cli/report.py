"""The `langgame report` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from langgame.cli.arguments import Labels, Parameters, Sources, parameters_from
from langgame.cli.terminal import printable, progress, tell

if TYPE_CHECKING:
    from langgame.experiments.report.document import Table

Page = Annotated[Path, Option("--output", "-o", metavar="REPORT.html", help="The page to write.")]
Jobs = Annotated[int, Option(min=1, max=1024, metavar="N", help="Processes.")]
Seed = Annotated[int, Option(min=0, max=2**32, metavar="N", help="Of the intervals and tests.")]
Simulated = Annotated[
    bool, Option("--simulated", help="Of a log with both, take the simulated games, not people's.")
]


def report(
    sources: Sources,
    output: Page,
    learner: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Or your own, as module:Class. Repeat it for several. [default: all]"),
    ] = None,
    settings: Parameters = None,
    weights: Annotated[Path | None, Option(metavar="FILE", help="From `langgame fit`.")] = None,
    labels: Labels = False,
    simulated: Simulated = False,
    seed: Seed = 0,
    jobs: Jobs = 1,
) -> None:
    """Compare learners and a study's conditions, and describe the players, in one HTML file.

    Its figures and tables also go in a folder beside it, as SVG and CSV.

    Example: langgame report players/ --learner full --learner full+prag -o report.html
    """
    from langgame.experiments.replay import Plan
    from langgame.experiments.report import compose, measure, page
    from langgame.experiments.sample import Sample
    from langgame.learning import own
    from langgame.learning.table import LEARNERS
    from langgame.learning.weights import read_weights
    from langgame.sources.reading import read_records

    page.check_place(output)
    own.load(learner or ())
    names = list(dict.fromkeys(learner or LEARNERS))
    plan = Plan(names, parameters_from(settings), read_weights(weights) if weights else None)
    sample = Sample(read_records(sources, tell, labels=labels), simulated=simulated)
    found = measure(sample, plan, seed, jobs, progress)
    document = compose(found, sources)
    page.write(document, output)
    show(document.table("table-4"))
    for note in found.notes:
        tell(note)
    tell(f"Wrote {output}, with its figures and tables in {page.folder_of(output)}.")


def show(table: "Table") -> None:
    print("\n".join(map(printable, table.lines())), flush=True)
