"""The figures of docs/semantic.md: `semantic` beside `align` and the nearest centroid of the same vectors.

    python benchmarks/semantic.py ../shared --keep FOLDER

Each file is scored with weights, of both learners, that were fitted without its family of files. Fitting them
takes some minutes; `--keep` saves them for the next run, and shares those of `align` with act_or_ask.py.
"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
from act_or_ask import FOLDS, SIZES, File, User, act_or_ask, held_out, protocol, read_files, row, users

from langgame.encoding.shared import shared_encoder
from langgame.experiments.fitting.semantic import enciphered, fit_semantic
from langgame.experiments.vectors import Encode, encoded, encoded_world
from langgame.learning.learner import Learner, play
from langgame.learning.table import set_up
from langgame.learning.turn import Turn
from langgame.learning.weights import Weights, read_weights
from langgame.parser.semantic.labels import direction, label_vectors
from langgame.worlds.custom import world_of

LEARNERS = ("align", "semantic")
FIRST_TURNS = 50
CIPHER_TURNS = 300


def fitted(files: Mapping[str, File], keep: Path | None, encode: Encode) -> dict[str, Weights]:
    """For each file, weights that were fitted on the other folds."""
    bases = held_out(files, keep)
    found: dict[str, Weights] = {}
    for number, fold in enumerate(FOLDS):
        path = keep and keep / f"fold-{number}-semantic.npz"
        if path and path.exists():
            weights = read_weights(path)
        else:
            others = [file.plain for name, file in files.items() if name not in fold]
            weights = fit_semantic(others, bases[fold[0]], encode_text=encode)
        if path:
            path.write_bytes(weights.data)
        found |= dict.fromkeys(fold, weights)
    return found


def nearest_centroid(turns: Sequence[Turn]) -> Iterator[bool]:
    """The peer. An action's labels count as its first example."""
    actions = turns[0].world.actions
    sums = label_vectors(actions).directions(
        np.arange(len(actions.trees), dtype=np.int32), len(turns[0].vector)
    )
    for turn in turns:
        scene = turn.scene()
        said = direction(turn.vector)
        meant = scene.outcome_of == turn.chosen_in(scene)
        yield bool(meant[(sums @ said / np.linalg.norm(sums, axis=1)).argmax()])
        sums[meant] += said


def first_guesses(turns: Sequence[Turn], weights: Weights) -> dict[str, list[bool]]:
    found = {"centroid": list(nearest_centroid(turns))}
    for name in LEARNERS:
        found[name] = [rank == 0 for *_, rank in play(Learner(set_up(name, None, weights)), turns)]
    return found


def accuracy(title: str, games: Mapping[str, Sequence[Turn]], weights: Mapping[str, Weights]) -> None:
    row(title, ["centroid", *LEARNERS, *[f"first {FIRST_TURNS}"] * 3])
    for name, turns in games.items():
        rights = first_guesses(turns, weights[name]).values()
        row(name, [f"{100 * fmean(own[:end]):.1f}" for end in (None, FIRST_TURNS) for own in rights])


def acting(files: Mapping[str, File], weights: Mapping[str, Weights], count: int, encode: Encode) -> None:
    groups = [list(users(files, size, count, seed=0)) for size in SIZES]
    row("Percent wrong / percent automatic", (f"k = {size or 'all'}" for size in SIZES))
    for name in LEARNERS:

        def guesses(user: User, name: str = name):
            scene = encoded_world(world_of(user.actions), encode).scene("")
            learner = Learner(set_up(name, None, weights[user.file]))
            return act_or_ask(user, learner, lambda utterance: scene.with_vector(encode(utterance)))

        protocol(f"`{name}`", groups, guesses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds commands/ and requests/")
    parser.add_argument("--users", type=int, default=4, help="for each k and file")
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    encode = cache(shared_encoder().encode)
    files = read_files(arguments.shared)
    weights = fitted(files, arguments.keep, encode)

    games = {name: file.labelled.turns for name, file in files.items()}
    accuracy("Percent right", {name: encoded(turns, encode) for name, turns in games.items()}, weights)
    ciphers = {name: encoded(enciphered(turns[:CIPHER_TURNS]), encode) for name, turns in games.items()}
    accuracy("Under a cipher", ciphers, weights)
    acting(files, weights, arguments.users, encode)


if __name__ == "__main__":
    main()
