"""Fit the weights with which `langgame report` holds out the paper's players, and put them in the package.

OPENBLAS_NUM_THREADS=1 python benchmarks/refit_folds.py players/
"""

import argparse
from pathlib import Path

from langgame.experiments import fitting
from langgame.experiments.fitting.fit import FITTED
from langgame.experiments.fitting.folds import folds_of, held_out_weights
from langgame.experiments.fitting.shipped_folds import FOLDS, file_name
from langgame.learning.weights import encode
from langgame.sources.reading import read_records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    games = list(read_records([parser.parse_args().folder], lambda _: None))
    weights = held_out_weights(games, FITTED, FOLDS)
    by_fold = {fold: weights[player] for player, fold in folds_of(weights, FOLDS).items()}
    for fold, fitted in sorted(by_fold.items()):
        blocks = encode({(learner, "blocks"): fitted.models[learner, "blocks"] for learner in FITTED})
        path = Path(fitting.__file__).parent / file_name(fold)
        path.write_bytes(blocks.data)
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
