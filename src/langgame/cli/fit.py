"""The `langgame fit` command."""

from langgame.cli.arguments import Output, Sources
from langgame.cli.terminal import progress, tell


def fit(sources: Sources, output: Output) -> None:
    """Fit the weights of align and community to recorded games, for serve and replay to take as --weights.

    A world that none of the games was played in keeps the shipped weights.

    Example: langgame fit players/ -o weights.npz
    """
    from langgame.experiments.fitting.fit import FITTED, Fitter
    from langgame.files import replacing
    from langgame.learning.weights import shipped
    from langgame.sources.reading import read_records

    with replacing(output, binary=True) as file:
        fitter = Fitter(read_records(sources, tell))
        with progress("Fitting", len(FITTED) * len(fitter.worlds)) as advance:
            weights = fitter.weights(FITTED, shipped(), advance=advance)
        file.write(weights.data)
    for world, players in fitter.worlds.items():
        tell(f"{world}: fitted on {players:,} player{'s' * (players != 1)}")
    tell(f"wrote {output}, with the hash {weights.digest}")
