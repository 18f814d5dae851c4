"""Linear discriminant analysis, online: a direction in which one action's examples differ counts for less."""

from typing import NamedTuple

import numpy as np

from langgame.numeric.compiled import Floats
from langgame.parser.semantic.inverse import RunningInverse

PENALTY = 0.5  # the scatter that every direction starts with
_LEAST_SQUARE = 1e-12  # of a length that is divided by


class WhitenedLikeness(NamedTuple):
    """By action, after whitening, and with the utterance's length as the unit. One without a mean has 0."""

    cosine: Floats
    discriminant: Floats  # a half, less half the square of the distance to its mean


class Scatter:
    """How one user's utterances scatter around the means of their actions."""

    def __init__(self, width: int) -> None:
        self._inverse = RunningInverse(width, PENALTY)

    @property
    def nbytes(self) -> int:
        return self._inverse.matrix.nbytes

    def likeness(self, utterance: Floats, means: Floats) -> WhitenedLikeness:
        """`means` is actions × components."""
        weighed = self._inverse.matrix @ utterance
        unit = max(float(utterance @ weighed), _LEAST_SQUARE)
        products = means @ weighed / unit
        squares = np.einsum("ij,ij->i", means @ self._inverse.matrix, means) / unit
        lengths = np.sqrt(np.maximum(squares, _LEAST_SQUARE))
        return WhitenedLikeness(products / lengths, products - squares / 2)

    def learn(self, utterance: Floats, mean: Floats, count: float) -> None:
        """Welford's update. `mean` is that of the `count` earlier vectors of the action that was meant."""
        self._inverse.add((utterance - mean) * np.sqrt(count / (count + 1)))
