"""A program that plays games of every kind in one mode, and prints every number of every list as JSON.

It runs in a process of its own, so that nothing that another mode computed is found in a cache.
"""

import gzip
import json
import sys
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from langgame.numeric.compiled import Loop
from langgame.numeric.interpreted import interpret

GOLDEN = Path(__file__).parents[1] / "golden" / "log.jsonl.gz"
CALLS_BETWEEN_SWITCHES = 101
REQUESTS = {
    "note buy oat milk": "buy oat milk",
    "note call the vet at 5": "call the vet at 5",
    "记下 买茶": "买茶",
}


def set_mode(mode):
    """Call this before any compiled function is defined."""
    calls = count()

    def call(loop, /, *arguments, **named):
        switched = mode == "switching" and next(calls) // CALLS_BETWEEN_SWITCHES % 2
        run = loop.dispatcher if mode == "compiled" or switched else partial(interpret, loop)
        return run(*arguments, **named)

    Loop._first_call = call


def numbers(ranking):
    parts = ranking.actions, ranking.scores, ranking.probabilities
    return [*(part.tolist() for part in parts), ranking.none_probability]


def golden_lists(turns):
    from langgame.learning.learner import Learner, play
    from langgame.learning.table import set_up
    from langgame.sources.reading import read_records

    with TemporaryDirectory() as folder:
        log = Path(folder) / "log.jsonl"
        log.write_bytes(gzip.decompress(GOLDEN.read_bytes()))
        records = [record for record in read_records([log], sys.exit) if record.learner == "align"]
    games = [("align", record.turns[:turns]) for record in records]
    games += [("full+prag", records[0].turns[: turns // 3]), ("half", records[-1].turns[:turns])]
    for learner, played in games:
        for _, _, ranking, _ in play(Learner(set_up(learner)), played):
            yield numbers(ranking)


def semantic_lists_with_values():
    from langgame.encoding.tokens import packed
    from langgame.learning.learner import Learner
    from langgame.learning.table import set_up
    from langgame.protocol.slots import Text
    from langgame.protocol.tree import intent
    from langgame.worlds.custom import world_of

    chance = np.random.default_rng(0)
    plain = world_of([intent("note", {"item": Text()}), intent("stop", {})]).scene("")
    learner = Learner(set_up("semantic"))
    for utterance, item in REQUESTS.items():
        spans = [(0, 2), (2, len(utterance))]
        tokens = packed(spans, chance.normal(size=(len(spans), 4)).astype(np.float32))
        scene = plain.with_vector(chance.bytes(16), tokens)
        ranking = learner.rank(utterance, scene)
        yield numbers(ranking)
        yield repr(learner.varied(utterance, scene, ranking))
        learner.learn(utterance, scene, 0, {"item": item})


def searched_lists():
    from langgame.learning.learner import Learner
    from langgame.learning.table import set_up
    from langgame.worlds.blocks.grammar import study_actions
    from langgame.worlds.blocks.world import Blocks

    scene = Blocks("searched", study_actions, beam=100).scene("[[0],[1]]")
    yield numbers(Learner(set_up("half")).rank("remove", scene))


if __name__ == "__main__":
    set_mode(sys.argv[1])
    json.dump([*golden_lists(int(sys.argv[2])), *semantic_lists_with_values(), *searched_lists()], sys.stdout)
