"""A few turns of every learner, so that a service has loaded any cached code before it reports ready."""

from functools import partial
from itertools import product

import numpy as np

from langgame.encoding.tokens import packed
from langgame.learning.halves import Reading
from langgame.learning.own import OWN
from langgame.learning.table import DEFAULT_LEARNER, LEARNERS, filler, literal_half, ranking_half, set_up
from langgame.numeric.waiting import warm_up
from langgame.protocol.slots import Text
from langgame.protocol.tree import intent
from langgame.worlds.blocks.grammar import study_actions
from langgame.worlds.blocks.world import BLOCKS, Blocks
from langgame.worlds.custom import world_of
from langgame.worlds.table import own_worlds
from langgame.worlds.world import Scene

_UTTERANCE = "a few words"
_VECTOR = b"any vector"
_WALL = "[[0],[1]]"
_TURNS = 2  # some code runs only once there is a turn to remember


def warm_up_literal_halves() -> None:
    own_worlds()  # so that one that can't be loaded stops the start, and not a game
    others = sorted(LEARNERS.keys() - OWN.keys() - {DEFAULT_LEARNER})  # one's own may know only one world
    warm_up(partial(_parse_and_learn, [DEFAULT_LEARNER]))
    warm_up(_fill_and_learn)
    warm_up(partial(_parse_and_learn, others))


def warm_up_ranking_halves() -> None:
    for learner in LEARNERS:
        warm_up(partial(_rank_and_learn, learner))


def _parse_and_learn(learners: list[str]) -> None:
    for plain, learner in product(_scenes(), learners):
        scene = plain.with_vector(_VECTOR)
        half = literal_half(set_up(learner))
        for _ in range(_TURNS):
            half.parse(_UTTERANCE, scene)
            half.learn(_UTTERANCE, scene, 0)


def _fill_and_learn() -> None:
    typed = world_of([intent("note", {"item": Text()})]).scene("")
    reader = filler()
    typed = typed.with_vector(_VECTOR, packed([(0, len(_UTTERANCE))], np.ones((1, 4), np.float32)))
    reader.learn(_UTTERANCE, typed, 0, {"item": "words"})
    reader.fill(_UTTERANCE, typed, 0, varied=True)


def _rank_and_learn(learner: str) -> None:
    rows = np.arange(2, dtype=np.int32)
    half = ranking_half(set_up(learner))
    reading = Reading(rows, rows, np.ones((len(rows), LEARNERS[learner].signals)))
    half.learn(reading, 0)
    half.rank(reading)


def _scenes() -> list[Scene]:
    """One of each kind that has compiled code of its own: grounded, searched, plain and limited."""
    searched = Blocks("searched", study_actions, beam=100)
    plain = world_of(intent(verb, {"slot": "value"}, {"value": "a label"}) for verb in ("on", "off"))
    return [BLOCKS.scene(_WALL), searched.scene(_WALL), plain.scene(""), plain.scene("", [0])]
