"""The `langgame fit` command."""

from typing import Annotated

import typer

from langgame.cli.arguments import Output, Simulated, Sources
from langgame.cli.outputs import check_outputs
from langgame.cli.terminal import progress, tell
from langgame.errors import InputError

DecisionOnly = Annotated[
    bool,
    typer.Option(
        "--decision-only", help="Refit only the network that gives probabilities, and keep the first guesses."
    ),
]
Semantic = Annotated[
    bool, typer.Option("--semantic", help="Refit only what semantic adds to align. It needs the encoder.")
]


def fit(
    sources: Sources,
    output: Output,
    simulated: Simulated = False,
    decision_only: DecisionOnly = False,
    semantic: Semantic = False,
) -> None:
    """Fit the weights of align and community to recorded games, for serve and replay to take as --weights.

    A world that none of the games was played in keeps the shipped weights.

    Example: langgame fit players/ -o weights.npz
    """
    from langgame.experiments.fitting.fit import FITTED, Fitter
    from langgame.experiments.fitting.semantic import SEMANTIC, fit_semantic
    from langgame.files.writing import replacing
    from langgame.learning.weights import ANY, shipped
    from langgame.sources.reading import expand, read_records
    from langgame.sources.record import takes_simulated

    if decision_only and semantic:
        raise InputError("--decision-only and --semantic refit different things; give one of them")
    check_outputs({"model": output}, expand(sources))
    with replacing(output, binary=True) as file:
        records = [record for record in read_records(sources, tell) if record.turns]
        simulated = takes_simulated({record.simulated for record in records}, simulated)
        if others := sum(record.simulated != simulated for record in records):
            tell(f"Left out: games by {'people' if simulated else 'simulated players'} ({others:,}).")
        taken = [record for record in records if record.simulated == simulated]
        fitter = Fitter(taken)
        with progress("Fitting", 1 if semantic else len(FITTED) * len(fitter.worlds)) as advance:
            if semantic:
                weights = fit_semantic(taken, shipped(), advance)
            elif decision_only:
                weights = fitter.with_decision(shipped())
            else:
                weights = fitter.weights(FITTED, shipped(), advance=advance)
        file.write(weights.data)
    for world, players in fitter.worlds.items():
        name = "own actions" if world == ANY else world
        if semantic:  # which takes only some of the games
            games = len(weights.models[SEMANTIC, world].games)
            tell(f"{name}: fitted on {games:,} game{'s' * (games != 1)}")
        elif world == ANY or not decision_only:
            tell(f"{name}: fitted on {players:,} player{'s' * (players != 1)}")
    tell(f"wrote {output}, with the hash {weights.digest}")
