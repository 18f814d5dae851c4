"""A ridge regression from an utterance's vector to the parts of the action that it means."""

import numpy as np

from langgame.numeric.compiled import Floats
from langgame.parser.semantic.inverse import RunningInverse, add_outer
from langgame.worlds.tags import Tagging

_PENALTY = 0.5
_CONSTANT = 0.5  # an extra component of every vector, which gives each part a base rate
_MOST_PARTS = 2_000  # the first that were picked; any other is predicted to be absent


class Ridge:
    """It is fitted by recursive least squares, so a turn costs the same however many came before."""

    def __init__(self, width: int) -> None:
        self._inverse = RunningInverse(width + 1, _PENALTY)
        self._weights = np.zeros((0, width + 1))  # parts × components
        self._places: dict[str, int] = {}  # in `_weights`, by the part's name

    @property
    def nbytes(self) -> int:
        return self._inverse.matrix.nbytes + self._weights.nbytes

    def predict(self, utterance: Floats, parts: Tagging) -> tuple[Floats, Floats, Floats]:
        """By action: the sum of its parts' predictions, the least of them, and how many parts it has."""
        by_place = np.append(self._weights @ np.append(utterance, _CONSTANT), 0.0)
        by_part = by_place[[self._places.get(name, -1) for name in parts.inventory.names]]
        starts = parts.starts[:-1]
        total = np.add.reduceat(by_part[parts.members], starts)
        by_part[0] = np.inf  # every action has this part, which stands for nothing
        return total, np.minimum.reduceat(by_part[parts.members], starts), np.diff(parts.starts) - 1.0

    def learn(self, utterance: Floats, parts: Tagging, row: int) -> None:
        members = parts.members[parts.starts[row] + 1 : parts.starts[row + 1]]
        names = [parts.inventory.names[member] for member in members.tolist()]
        for name in names:
            if len(self._places) < _MOST_PARTS:
                self._places.setdefault(name, len(self._places))
        if added := len(self._places) - len(self._weights):
            self._weights = np.pad(self._weights, ((0, added), (0, 0)))

        x = np.append(utterance, _CONSTANT)
        errors = -(self._weights @ x)
        errors[[self._places[name] for name in names if name in self._places]] += 1.0
        add_outer(self._weights, errors, self._inverse.add(x))
