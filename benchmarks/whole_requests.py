"""The table of docs/values.md: whole requests, and acting or asking when the values count too.

    python benchmarks/whole_requests.py ../shared --labels [--learner semantic]

The protocol, the users and the held-out weights are those of act_or_ask.py, on the files that have values.
"""

import argparse
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

from act_or_ask import SIZES, SURE, File, Guess, User, held_out, protocol, read_files, row, users
from semantic import fitted

from langgame.encoding.shared import shared_encoder
from langgame.experiments.vectors import encoded, encoded_world
from langgame.learning.fillings import Values, typed_among
from langgame.learning.halves import Ranking
from langgame.learning.learner import Learner, play
from langgame.learning.table import set_up
from langgame.learning.turn import Turn
from langgame.worlds.changes import Action, Change
from langgame.worlds.custom import Custom
from langgame.worlds.world import Scene

FILES = ("hwu64", "snips", "xsid-en", "xsid-de", "xsid-tr", "xsid-ar", "xsid-zh")
SHOWN = 5


def candidates(
    learner: Learner, utterance: str, scene: Scene, ranking: Ranking, count: int
) -> list[tuple[tuple[str, Values], float]]:
    """The head of the list that a client gets: each outcome with its values, and its probability."""
    listing, _ = learner.listing(utterance, scene, ranking)
    typed = typed_among(ranking.actions[:count], scene.actions)
    fillings = {action: learner.filler.fill(utterance, scene, action, varied=False) for action in typed}
    return [
        ((scene.outcome(int(ranking.outcomes[place])), filling.values if filling else {}), probability)
        for place, filling, probability in listing.head(count, fillings)
    ]


def accuracies(game: Sequence[Turn], learner: Learner) -> dict[str, float]:
    turns = []
    for turn, scene, ranking, rank in play(learner, game):
        listed = [request for request, _ in candidates(learner, turn.utterance, scene, ranking, SHOWN)]
        meant = turn.outcome, turn.values
        values = learner.values(turn.utterance, scene, scene.find(turn.outcome))
        turns.append(
            {
                "action, first guess": rank == 0,
                "values of the meant action": values == turn.values,
                "whole request, first guess": meant == listed[0],
                "whole request, first five": meant in listed,
            }
        )
    return {measure: 100 * fmean(turn[measure] for turn in turns) for measure in turns[0]}


def act_or_ask(user: User, file: File, learner: Learner, *, semantic: bool) -> Iterator[Guess]:
    """When asked, the user gives the action and its values."""
    values = {turn.utterance: turn.values for turn in file.plain.turns}
    slots = {tree.with_slots({}): tree.slots for tree in file.plain.turns[0].world.actions.trees}
    actions = [Action(tree.with_slots(slots[tree]), tree.text, tree.text) for tree in user.actions]
    world = Custom().changed(Change(tuple(actions)))
    scene = (encoded_world(world, shared_encoder().encode) if semantic else world).scene("")
    for utterance, tree in user.requests:
        if semantic:
            vector, tokens = shared_encoder().encode_with_tokens(utterance)
            scene = scene.with_vector(vector, tokens if scene.actions.take_text else b"")
        [(first, probability)] = candidates(learner, utterance, scene, learner.rank(utterance, scene), 1)
        yield Guess(probability, bool(tree and first == (tree.text, values[utterance])), bool(tree))
        if probability >= SURE:
            continue
        if tree:
            learner.learn(utterance, scene, scene.find(tree.text), values[utterance])
        else:
            learner.reject(utterance, scene)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds commands/ and requests/")
    parser.add_argument("--users", type=int, default=4, help="for each k and file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the held-out weights")
    parser.add_argument("--learner", choices=["align", "semantic"], default="align")
    parser.add_argument("--labels", action="store_true", help="in the games of whole files")
    arguments = parser.parse_args()
    files = read_files(arguments.shared)
    semantic = arguments.learner == "semantic"
    if semantic:
        weights = fitted(files, arguments.keep, cache(shared_encoder().encode))
    else:
        weights = held_out(files, arguments.keep)

    def learner(name: str) -> Learner:
        return Learner(set_up(arguments.learner, None, weights[name]))

    def guesses(user: User) -> Iterator[Guess]:
        return act_or_ask(user, files[user.file], learner(user.file), semantic=semantic)

    def game(name: str) -> Sequence[Turn]:
        turns = (files[name].labelled if arguments.labels else files[name].plain).turns
        return encoded(turns) if semantic else turns

    groups = [list(users(files, size, arguments.users, arguments.seed, names=FILES)) for size in SIZES]
    row("Percent wrong / percent automatic", (f"k = {size or 'all'}" for size in SIZES))
    protocol(f"`{arguments.learner}`", groups, guesses)

    by_file = [accuracies(game(name), learner(name)) for name in FILES]
    row("Percent right", [*FILES, "Mean"])
    for measure in by_file[0]:
        cells = [found[measure] for found in by_file]
        row(measure, (f"{cell:.1f}" for cell in [*cells, fmean(cells)]))


if __name__ == "__main__":
    main()
