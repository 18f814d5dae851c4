"""The `langgame sweep` command."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from langgame.cli.arguments import Labels, Simulated, Study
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


def sweep(
    file: Annotated[Path, Argument(metavar="SWEEP.toml", help="The settings to try.")],
    output: Page,
    sources: Annotated[
        list[str] | None, Argument(metavar="[SOURCE]...", help="Games, as for replay.")
    ] = None,
    train: Corpus = None,
    dev: Annotated[
        list[Path] | None, Option(metavar="CORPUS", help="Text to choose models' sizes on.")
    ] = None,
    test: Corpus = None,
    semantics: Semantics = None,
    speakers: Speakers = None,
    language: Language = None,
    jobs: Annotated[
        int | None, Option(min=1, max=1024, metavar="N", help="Processes. [default: one a core]")
    ] = None,
    dask: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    labels: Labels = False,
    study: Study = None,
    simulated: Simulated = False,
    seed: Seed = 0,
) -> None:
    """Try many settings of learners or category models, and score the best on data that didn't choose it.

    Run it again to resume.

    Example: langgame sweep examples/sweeps/pragmatics.toml players/ -o sweep.html
    """
    from langgame.experiments.report import page, provenance
    from langgame.experiments.report.document import Document, Section
    from langgame.experiments.sample import Sample
    from langgame.experiments.sweeps import learners
    from langgame.experiments.sweeps.file import read_sweep
    from langgame.experiments.sweeps.journal import Journal, Runner
    from langgame.experiments.workers import usable_cores
    from langgame.sources.reading import read_records
    from langgame.sources.studies import read_participants

    check_page(output)
    plan = read_sweep(file)
    if bool(plan.learners) != bool(sources):
        cause = (
            "its learners need a SOURCE of games" if plan.learners else "it has no learners for the SOURCE"
        )
        raise InputError(f"{file}: {cause}")
    if any(bool(plan.models) != bool(corpus) for corpus in (train, dev, test)):
        cause = (
            "its models need --train, --dev and --test" if plan.models else "it has no models for a corpus"
        )
        raise InputError(f"{file}: {cause}")
    if jobs and dask:
        raise InputError("--jobs is for local processes; with --dask the cluster's workers are used")
    journal = Journal(page.folder_of(output) / "finished.jsonl")
    runner = Runner(journal, jobs or usable_cores(), dask, followed, tell)
    lead = []
    sections = []
    facts: dict[str, str] = {}
    if train and dev and test:
        (tuning, final), facts = category_tasks(
            train, {"dev": dev, "test": test}, semantics, speakers, seed, language=language
        )
    if sources:
        participants = read_participants(sources, now=time.time())
        # Whatever a game was played with, only the file says what it is replayed with.
        games = (
            replace(r, learner="", parameters={}, weights=None)
            for r in read_records(sources, tell, labels=labels)
        )
        sample = Sample(games, simulated=simulated, study=study, participants=participants)
        sample.check_played()
        for note in sample.notes:
            tell(note)
        lead = [f"Settings: {len(plan.learners):,}. {provenance.summary(sample)}", *sample.notes]
        facts |= provenance.games(sample, sources) | learners.defaults(plan.learners)
        sections += learners.sections(
            learners.replay_all(plan.learners, sample, runner), sample, plan.folds, seed
        )
    if plan.models:
        from langgame.experiments.sweeps import models

        sections.append(models.section(plan.models, plan.measure, tuning, final, runner))
    sections.append(Section("Provenance", [provenance.facts(facts, seed)]))
    finish(
        Document(f"Sweep: {file.stem}", lead, sections), output, ["tuned", "learner-tests", "tuned-models"]
    )
