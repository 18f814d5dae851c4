"""How other users' advice changes a learner's list."""

from contextlib import suppress

import numpy as np

from langgame.errors import InputError
from langgame.learning.halves import Ranking
from langgame.numeric.compiled import Floats
from langgame.numeric.softmax import softmax
from langgame.protocol.advice import Advice
from langgame.worlds.world import Scene, World

SURE = 0.9
"""A learner that gives so much to one action needs no advice."""

CEILING = 0.8
"""The most that an action has in an advised list, so that nothing is done on other users' word."""

_OWN_WEIGHT = 0.2  # low, since the advice has read the same labels, and has had this user's lessons too
_OWN_WEIGHTS = {"semantic": 0.7}  # it knows what the advice doesn't
_LEAST = 1e-12  # probability, so that each has a log


def advised(own: Ranking, advice: Advice | None, world: World, scene: Scene, *, learner: str) -> Ranking:
    """The learner's list with the advice mixed in."""
    if advice is None or own.probabilities.max() >= SURE:
        return own
    given = np.full(scene.outcomes, advice.rest)
    for name, probability in zip(advice.actions, advice.probabilities, strict=True):
        with suppress(InputError):  # the action may have reached the application a moment before this user
            if (outcome := scene.find(world.outcome_of(name))) is not None:
                given[outcome] = probability
    given = given[own.outcomes]
    scores = (_log(given) + _OWN_WEIGHTS.get(learner, _OWN_WEIGHT) * _log(own.probabilities)).round(9)
    order = np.argsort(-scores, kind="stable")
    shares = softmax(scores[order])
    fitting = min(max(1 - own.none_probability, float(given.max())), CEILING / float(shares[0]), 1.0)
    return Ranking(own.outcomes[order], own.actions[order], scores[order], fitting * shares, 1 - fitting)


def _log(probabilities: Floats) -> Floats:
    logs: Floats = np.log(np.maximum(probabilities, _LEAST))
    return logs
