"""The `langgame reproduce` command."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from langgame.cli.arguments import Jobs, Sources, Study
from langgame.cli.categories.options import Language, Speakers
from langgame.cli.outputs import check_page
from langgame.cli.report import (
    Corpus,
    Page,
    Seed,
    Semantics,
    category_tasks,
    finish,
    followed,
)
from langgame.cli.terminal import tell
from langgame.errors import InputError


def reproduce(
    sources: Sources,
    output: Page,
    train: Corpus = None,
    test: Corpus = None,
    moves: Annotated[
        Path | None, Option(metavar="TSV", help="For grammaticality. [default: random moves]")
    ] = None,
    semantics: Semantics = None,
    speakers: Speakers = None,
    language: Language = None,
    study: Study = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Reproduce the paper's Table 4 and Figure 2 and, given corpora, the charts of the slides on categories.

    Example: langgame reproduce players/ --train train.conllu --test test.conllu -o reproduction.html
    """
    from langgame.experiments.replay import Plan
    from langgame.experiments.report import measure, provenance, published
    from langgame.experiments.report.document import Document, Section
    from langgame.experiments.sample import Sample
    from langgame.sources.reading import read_records
    from langgame.sources.studies import read_participants

    check_page(output)
    if (train or test or moves or semantics) and not (train and test):
        raise InputError("the slides' charts need both --train and --test")
    participants = read_participants(sources, now=time.time())
    sample = Sample(read_records(sources, tell), study=study, participants=participants)
    sample.check_played()
    facts = provenance.games(sample, sources)
    slides = []
    if train and test:
        (tasks,), corpora = category_tasks(
            train, {"test": test}, semantics, speakers, seed, moves, language=language
        )
        facts = facts | corpora
        slides = [published.slides(tasks, followed)]
    found = measure(sample, Plan(list(published.TABLE_4)), seed, jobs, followed)
    notes = [*found.notes, *["The slides' charts are left out: they need --train and --test."] * (not slides)]
    record = Section("Provenance", [provenance.facts(facts, seed), provenance.setups(found)])
    lead = [provenance.summary(sample), *notes]
    document = Document(
        "The published experiments, run again", lead, [published.paper(found), *slides, record]
    )
    finish(document, output, ["table-4", "categories"], notes)
