"""The act-or-ask tables of docs/learners.md.

    python benchmarks/act_or_ask.py ../shared

An application acts when the first candidate has at least 0.9, and then gets no feedback. Otherwise it asks,
and the user picks the right action or says that none fits. Each file is scored with weights that were fitted
without its family of files. Fitting them takes some minutes; `--keep FOLDER` saves them for the next run.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from langgame.experiments.fitting.deciding import Simulation, fit_decision, simulations
from langgame.experiments.fitting.fit import Fitter
from langgame.experiments.fitting.users import Application
from langgame.learning.evidence import COUNTED, DECISION
from langgame.learning.halves import Reading
from langgame.learning.learner import Learner, play
from langgame.learning.table import set_up
from langgame.learning.weights import ACTIONS, ANY, Network, Weights, encode, read_weights
from langgame.pragmatics import usage
from langgame.pragmatics.decision import DecidingListener
from langgame.protocol.tree import Tree
from langgame.sources.commands import read_commands
from langgame.sources.record import Record
from langgame.worlds.custom import world_of
from langgame.worlds.world import Scene

SURE = 0.9
SIZES = (2, 4, 8, 24, None)  # None is all of a file's actions, and then every request fits
PHRASINGS = 5
REQUESTS = 60
FITTING = 0.8  # the share of requests that fit an action
USED = ("clinc150", "hwu64", "xsid-de", "xsid-tr", "xsid-zh", "en", "fi", "hu", "ru")
ENGLISH = ("clinc150", "hwu64", "snips", "xsid-en", "en")
TURNS = (5, 30, 300, None)  # after which the requests that are out of scope are tried
CLAIMS = (0.0, 0.1, 0.5, 0.7, SURE, 0.99, 1.0)
FOLDS = (
    ("clinc150", "en", "hu"),
    ("hwu64", "de", "fi"),
    ("snips", "xsid-ar", "xsid-de", "xsid-en", "xsid-tr", "xsid-zh", "ru", "zh-cn"),
)


class File(NamedTuple):
    plain: Record
    labelled: Record


class User(NamedTuple):
    file: str
    actions: list[Tree]
    requests: list[tuple[str, Tree | None]]


class Guess(NamedTuple):
    probability: float  # of the first candidate
    right: bool
    fits: bool  # whether any action was meant
    none_probability: float = 0.0


class Uncounting(DecidingListener):
    """The pragmatics service with no counts, which decides from the parser's evidence alone."""

    def learn(self, reading: Reading, chosen: int) -> None:
        pass

    def reject(self, reading: Reading) -> None:
        pass


def read_files(shared: Path) -> dict[str, File]:
    paths = sorted([*shared.glob("commands/*.jsonl"), *shared.glob("requests/*.jsonl")])
    return {
        path.stem: File(*[read_commands(path, lambda _: None, labels) for labels in (False, True)])
        for path in paths
    }


def held_out(files: Mapping[str, File], keep: Path | None, *, counting: bool = True) -> dict[str, Weights]:
    """For each file, weights that were fitted on the other folds."""
    fitter = Fitter(file.plain for file in files.values())
    counted = {} if counting else held_out(files, keep)
    found: dict[str, Weights] = {}
    for number, fold in enumerate(FOLDS):
        path = keep and keep / f"fold-{number}{'' if counting else '-uncounted'}.npz"
        if path and path.exists():
            weights = read_weights(path)
        elif counting:
            weights = fitter.weights(["align"], None, without={files[name].plain.player for name in fold})
        else:
            others = [Application(file.plain.turns) for name, file in files.items() if name not in fold]
            weights = without_counts(counted[fold[0]], others)
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(weights.data)
        found |= dict.fromkeys(fold, weights)
    return found


def without_counts(weights: Weights, applications: Sequence[Application]) -> Weights:
    model = weights.models["align", ANY]
    model = replace(model, networks={ACTIONS: model.network(ACTIONS)})
    simulated = simulations(applications, encode({("align", ANY): model}))
    networks = {**model.networks, DECISION: fit_blind(simulated)}
    return encode({("align", ANY): replace(model, networks=networks)})


def fit_blind(simulated: Sequence[Simulation]) -> Network:
    """Fit with the features of the counts set to 0."""
    blanked = [simulated[0].features.index(COUNTED + name) for name in usage.FEATURE.meanings]
    for simulation in simulated:
        for example, _ in simulation.weighted:
            example.features[:, blanked] = 0
    return fit_decision(simulated)


def users(
    files: Mapping[str, File], size: int | None, count: int, seed: int, *, names: Sequence[str] = USED
) -> Iterator[User]:
    """Every second user has labels. A file with too few actions keeps one back, for stray requests."""
    for name in names:
        versions = [Application(record.turns).lines for record in files[name]]
        for number in range(count):
            chance = Random(f"{seed} {name} {size} {number}")
            lines = versions[number % 2]
            actions = chance.sample(list(lines), min(size, len(lines) - 1) if size else len(lines))
            own: list[tuple[str, Tree | None]] = [
                (line, tree)
                for tree in actions
                for line in chance.sample(lines[tree], min(PHRASINGS, len(lines[tree])))
            ]
            stray = [(line, None) for tree in lines if tree not in actions for line in lines[tree]]
            requests = [
                chance.choice(own) if chance.random() < FITTING or not stray else chance.choice(stray)
                for _ in range(REQUESTS)
            ]
            yield User(name, actions, requests)


def act_or_ask(
    user: User, learner: Learner, scene_of: Callable[[str], Scene] | None = None
) -> Iterator[Guess]:
    """`scene_of` gives an utterance its scene, for a learner that takes vectors."""
    plain = world_of(user.actions).scene("")
    for utterance, tree in user.requests:
        scene = scene_of(utterance) if scene_of else plain
        meant = scene.find(tree.text) if tree else None
        ranking = learner.rank(utterance, scene)
        probability = float(ranking.probabilities[0])
        yield Guess(probability, bool(ranking.outcomes[0] == meant), bool(tree), ranking.none_probability)
        if probability >= SURE:
            continue
        if tree:
            learner.learn(utterance, scene, meant)
        else:
            learner.reject(utterance, scene)


def exact_repeats(user: User) -> Iterator[Guess]:
    picked: dict[str, Tree | None] = {}
    for utterance, tree in user.requests:
        known = picked.get(utterance)
        yield Guess(float(known is not None), known is not None and known == tree, bool(tree))
        picked.setdefault(utterance, tree)


def score(guesses: Sequence[Guess]) -> str:
    """Percent of automatic actions that were wrong / percent of fitting requests that were done so, right."""
    automatic = Counter(guess.right for guess in guesses if guess.probability >= SURE)
    wrong = 100 * automatic[False] / max(automatic.total(), 1)
    return f"{wrong:.1f} / {100 * automatic[True] / sum(guess.fits for guess in guesses):.1f}"


def row(name: str, cells: Iterable[object]) -> None:
    print("|", " | ".join([name, *map(str, cells)]), "|", flush=True)


def protocol(
    name: str, groups: Sequence[list[User]], guess: Callable[[User], Iterable[Guess]]
) -> list[Guess]:
    by_size = [[one for user in group for one in guess(user)] for group in groups]
    row(name, map(score, by_size))
    return [one for guesses in by_size for one in guesses]


def calibration(title: str, claims: Sequence[float], truths: Sequence[bool]) -> None:
    row(title, ["Requests", "Claimed", "True"])
    claimed = np.array(claims)
    for low, high in pairwise(CLAIMS):
        among = (low <= claimed) & ((claimed < high) | (high == 1))
        if among.any():
            shares = among.mean(), claimed[among].mean(), np.array(truths)[among].mean()
            row(f"{low:g} to {high:g}", (f"{share:.1%}" for share in shares))


def out_of_scope(files: Mapping[str, File], weights: Mapping[str, Weights], strays: Sequence[str]) -> None:
    row("Percent of out-of-scope requests at 0.9, labels off / on", (count or "all" for count in TURNS))
    for name in ENGLISH:
        cells: dict[int | None, list[str]] = {count: [] for count in TURNS}
        for record in files[name]:
            learner = Learner(set_up("align", None, weights[name]))
            scene = record.turns[0].scene()
            for start, end in pairwise((0, *TURNS)):
                for turn in record.turns[start:end]:
                    learner.take(turn, scene)
                sure = sum(learner.rank(stray, scene).probabilities[0] >= SURE for stray in strays)
                cells[end].append(f"{100 * sure / len(strays):.1f}")
        row(name, map(" / ".join, cells.values()))


def first_guesses(files: Mapping[str, File], weights: Mapping[str, Weights]) -> None:
    row("Percent right at the first guess", files)
    for version in File._fields:
        cells = []
        for name, file in files.items():
            learner = Learner(set_up("align", None, weights[name]))
            ranks = [rank for *_, rank in play(learner, getattr(file, version).turns)]
            cells.append(f"{100 * ranks.count(0) / len(ranks):.1f}")
        row(version, cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds commands/ and requests/")
    parser.add_argument("--users", type=int, default=4, help="for each k and file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    files = read_files(arguments.shared)
    weights = held_out(files, arguments.keep)
    uncounted = held_out(files, arguments.keep, counting=False)

    def counting(user: User) -> Iterator[Guess]:
        return act_or_ask(user, Learner(set_up("align", None, weights[user.file])))

    def not_counting(user: User) -> Iterator[Guess]:
        setup = set_up("align", None, uncounted[user.file])
        learner = Learner(setup)
        learner.ranker = Uncounting(setup)
        return act_or_ask(user, learner)

    groups = [list(users(files, size, arguments.users, arguments.seed)) for size in SIZES]
    row("Percent wrong / percent automatic", (f"k = {size or 'all'}" for size in SIZES))
    protocol("act only on an exact repeat", groups, exact_repeats)
    protocol("`align` without the pragmatics service's counts", groups, not_counting)
    guesses = protocol("`align`", groups, counting)
    calibration("First candidate", [one.probability for one in guesses], [one.right for one in guesses])
    calibration("None", [one.none_probability for one in guesses], [not one.fits for one in guesses])
    strays = (arguments.shared / "requests" / "out-of-scope.txt").read_text(encoding="utf-8").splitlines()
    out_of_scope(files, weights, strays)
    first_guesses(files, weights)


if __name__ == "__main__":
    main()
