"""From scores to probabilities."""

import numpy as np

from langgame.numeric.compiled import Floats


def softmax(scores: Floats) -> Floats:
    masses: Floats = np.exp(scores - scores.max())
    return masses / float(masses.sum())
