"""The fitted network that scores a shortlist, and adjusts its last layer to one player."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from langgame.learning.weights import Network
from langgame.numeric.compiled import Floats, Ints, compiled
from langgame.parser.align.features import Features
from langgame.parser.align.scores import log_softmax
from langgame.parser.align.variants import Variant


@dataclass(slots=True)
class Prediction:
    units: Floats  # shortlist × hidden units
    log_probabilities: Floats  # by shortlisted action


@dataclass(frozen=True)
class _Inputs:
    """The first layer's part for one kind of feature: those of actions, or those of outcomes."""

    weights: Floats  # features × hidden units
    # Reading only the network's own features, in its own order, gives the same sums to the last bit
    # whatever features were added since it was fitted.
    rows: Ints | None  # of those features, unless they are all that are computed

    def sums(self, x: Floats) -> Floats:
        """From features × items to items × hidden units."""
        own = x if self.rows is None else x.take(self.rows, axis=0)
        sums: Floats = own.T.dot(self.weights)
        return sums


@lru_cache(maxsize=16)
def _inputs(network: Network, computed: tuple[str, ...]) -> _Inputs:
    row_of = {name: row for row, name in enumerate(computed)}
    columns = [column for column, name in enumerate(network.features) if name in row_of]
    rows = [row_of[network.features[column]] for column in columns]
    takes_all = rows == list(range(len(computed)))
    return _Inputs(network.hidden[:, columns].T.copy(), None if takes_all else np.array(rows, np.int32))


class AdjustedNetwork:
    def __init__(self, network: Network, names: Sequence[str], variant: Variant) -> None:
        """`names` are those of the features that `predict` will be given."""
        network.inputs_among(names)  # refuses weights that need any other
        self._network = network
        self._names = names
        self._variant = variant
        self._adjustment = np.zeros(len(network.output))
        self._first_layer: tuple[_Inputs, _Inputs] | None = None  # made when it sees the kinds of features

    def __getstate__(self) -> dict[str, object]:
        """A snapshot leaves out the first layer, which games share."""
        return {**vars(self), "_first_layer": None}

    def predict(self, features: Features) -> Prediction:
        of_actions, of_outcomes = self._first_layer or self._split_first_layer(features)
        units = of_actions.sums(features.of_actions())
        outcome_sums = of_outcomes.sums(features.of_outcomes())
        _activate(units, outcome_sums, features.places, self._network.bias)
        return Prediction(units, log_softmax(units.dot(self._network.output + self._adjustment)))

    def learn(self, prediction: Prediction, outcomes: Ints, chosen: int) -> None:
        """Take one step of gradient ascent. `outcomes` are those of the shortlisted actions."""
        decay = self._variant.adjustment_decay
        rate = self._variant.adjustment_rate
        _adjust(
            self._adjustment, decay, rate, prediction.units, prediction.log_probabilities, outcomes, chosen
        )

    def _split_first_layer(self, features: Features) -> tuple[_Inputs, _Inputs]:
        kinds = list(zip(self._names, features.are_of_outcomes(), strict=True))
        self._first_layer = (
            _inputs(self._network, tuple([name for name, of_outcomes in kinds if not of_outcomes])),
            _inputs(self._network, tuple([name for name, of_outcomes in kinds if of_outcomes])),
        )
        return self._first_layer


@compiled
def _activate(units: Floats, outcome_sums: Floats, places: Ints, bias: Floats) -> None:
    """Add to each action's units its outcome's sums and the bias, and apply the relu, in place."""
    last = len(bias) - 1  # this unit is linear
    for i in range(len(units)):
        place = places[i]
        for unit in range(last):
            units[i, unit] = max(units[i, unit] + outcome_sums[place, unit] + bias[unit], 0.0)
        units[i, last] += outcome_sums[place, last] + bias[last]


@compiled
def _adjust(
    adjustment: Floats, decay: float, rate: float, units: Floats, logs: Floats, outcomes: Ints, chosen: int
) -> None:
    """Decay the adjustment, and move all but the linear unit's toward the chosen outcome, if it is listed."""
    for unit in range(len(adjustment)):
        adjustment[unit] *= decay
    best = -np.inf
    for i in range(len(logs)):
        if outcomes[i] == chosen:
            best = max(best, logs[i])
    if best == -np.inf:
        return
    total = 0.0
    for i in range(len(logs)):
        if outcomes[i] == chosen:
            total += np.exp(logs[i] - best)
    for i in range(len(logs)):
        posterior = np.exp(logs[i] - best) / total if outcomes[i] == chosen else 0.0
        step = rate * (posterior - np.exp(logs[i]))
        for unit in range(len(adjustment) - 1):
            adjustment[unit] += step * units[i, unit]
