"""The ranking half of `semantic`: that of `align`, with a second network that also sees the vectors."""

from dataclasses import replace

import numpy as np

from langgame.learning.evidence import COUNTED, DECISION
from langgame.learning.halves import Setup
from langgame.learning.weights import ANY, Network
from langgame.numeric.compiled import Floats
from langgame.numeric.softmax import softmax
from langgame.pragmatics.decision import COUNTED_FEATURES, Decider, DecidingListener

OWN_FEATURES = [f"{COUNTED}{name}" for name in ("is_rest", "is_none", "share", "log_share", "first_share")]
"""A share is what `align`'s network gives an option."""

_LEAST_SHARE = 1e-6


class SemanticListener(DecidingListener):
    def __init__(self, setup: Setup) -> None:
        super().__init__(replace(setup, learner="align"))
        assert setup.weights
        models = setup.weights.models
        own = models.get((setup.learner, ANY))
        if self._decider:
            first = models["align", ANY].networks[DECISION]
            self._decider = SecondDecider(first, own.networks.get(DECISION) if own else None)


class SecondDecider(Decider):
    """The vectors' features stand between the parser's others and the counted ones, if the turn has any."""

    def __init__(self, first: Network, second: Network | None) -> None:
        super().__init__(first)
        self._second = second
        self._start = sum(not name.startswith(COUNTED) for name in first.features)
        parsed = [name for name in second.features if not name.startswith(COUNTED)] if second else []
        self._second_inputs = second.inputs_among([*parsed, *OWN_FEATURES]) if second else np.arange(0)

    def shares(self, x: Floats) -> Floats:
        vectors, shares = self._split(x)
        if self._second is None or not vectors.size:
            return shares
        return softmax(self._second.scores(_joined(vectors, x, shares).take(self._second_inputs, axis=1)))

    def second_options(self, x: Floats) -> Floats:
        """What the second network scores. Its columns are the vectors' features, and then `OWN_FEATURES`."""
        vectors, shares = self._split(x)
        return _joined(vectors, x, shares)

    def _split(self, x: Floats) -> tuple[Floats, Floats]:
        """The vectors' features, and the first network's shares."""
        end = x.shape[1] - len(COUNTED_FEATURES)
        return x[:, self._start : end], super().shares(np.hstack((x[:, : self._start], x[:, end:])))


def _joined(vectors: Floats, x: Floats, shares: Floats) -> Floats:
    logs = np.log(np.maximum(shares, _LEAST_SHARE))
    return np.column_stack((vectors, x[:, -2:], shares, logs, np.full(len(x), shares[0])))
