"""The vectors of what one user said, and what each meant."""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from langgame.numeric.compiled import Floats, Ints

Number = TypeVar("Number", bound=np.generic)

_KEPT = 2_000  # examples, and as many actions' centroids
_REJECTED = -1  # stands for an action's id


class ExampleLikeness(NamedTuple):
    """The arrays are by action, and have 0 for one that was never picked."""

    picks: Floats
    centroid: Floats  # the cosine with the mean of its examples, among which its labels count once
    nearest: Floats  # the cosine with the nearest of its examples
    rejected: float  # the cosine with the nearest utterance that fitted nothing


class Examples:
    """The latest examples, and the centroids of the first actions that were picked."""

    def __init__(self, width: int) -> None:
        # Products of bytes are exact in single precision, so every machine gets the same sums.
        self._vectors = np.zeros((0, width), np.float32)
        self._lengths = np.zeros(0)
        self._meant = np.zeros(0, np.int32)
        self._count = 0
        self._places: dict[int, int] = {}  # in the next four arrays, by the action's id
        self._sums = np.zeros((0, width))
        self._sum_lengths = np.zeros(0)
        self._picks = np.zeros(0)
        self._summed = np.zeros(0)  # how many vectors: its picks, and one more if it has labels

    @property
    def nbytes(self) -> int:
        return self._vectors.nbytes + self._sums.nbytes

    def likeness(self, vector: bytes, ids: Ints) -> ExampleLikeness:
        """`ids` are those of a set's actions, by row."""
        components, length = _components(vector)
        held = min(self._count, _KEPT)
        picked = np.fromiter(self._places, np.int32, len(self._places))
        # By id, with a last cell for the rejections.
        picks, centroid, nearest = np.zeros((3, max(ids.max(), self._meant.max(initial=0), *picked) + 2))
        cosines = (self._vectors[:held] @ components) / (self._lengths[:held] * length)
        np.maximum.at(nearest, self._meant[:held], cosines)
        picks[picked] = self._picks[: len(picked)]
        products = self._sums[: len(picked)] @ components.astype(np.float64)
        centroid[picked] = products / (self._sum_lengths[: len(picked)] * length)
        return ExampleLikeness(picks[ids], centroid[ids], nearest[ids], float(nearest[_REJECTED]))

    def means(self, ids: Ints, labels: Floats) -> tuple[Floats, Floats]:
        """Each action's mean vector, and of how many it is the mean. `labels` is as in `learn`, by row."""
        places = np.array([self._places.get(action, -1) for action in ids.tolist()], np.int32)
        picked = places >= 0
        counts = np.where(labels.any(axis=1), 1.0, 0.0)
        counts[picked] = self._summed[places[picked]]
        means = labels.copy()
        means[picked] = self._sums[places[picked]] / counts[picked, None]
        return means, counts

    def learn(self, vector: bytes, action: int, labels: Floats) -> None:
        """`labels` is the direction of the action's labels, or 0 if it has none."""
        self._keep(vector, action)
        if action not in self._places:
            if len(self._places) == _KEPT:
                return
            place = self._places[action] = len(self._places)
            if place == len(self._sums):
                self._sums = _grown(self._sums)
                self._sum_lengths = _grown(self._sum_lengths)
                self._picks = _grown(self._picks)
                self._summed = _grown(self._summed)
            self._sums[place] = labels
            self._summed[place] = labels.any()
        place = self._places[action]
        components, length = _components(vector)
        self._sums[place] += components.astype(np.float64) / length
        self._sum_lengths[place] = np.linalg.norm(self._sums[place]) or 1.0
        self._picks[place] += 1
        self._summed[place] += 1

    def reject(self, vector: bytes) -> None:
        self._keep(vector, _REJECTED)

    def _keep(self, vector: bytes, action: int) -> None:
        place = self._count % _KEPT
        if place == len(self._vectors):
            self._vectors = _grown(self._vectors)
            self._lengths = _grown(self._lengths)
            self._meant = _grown(self._meant)
        self._vectors[place], self._lengths[place] = _components(vector)
        self._meant[place] = action
        self._count += 1


def _components(vector: bytes) -> tuple[NDArray[np.float32], float]:
    components = np.frombuffer(vector, np.int8).astype(np.float32)
    return components, max(float(components @ components), 1.0) ** 0.5


def _grown(array: NDArray[Number]) -> NDArray[Number]:
    """A copy with more rows, which are 0."""
    added = min(len(array) + 1, _KEPT - len(array))
    return np.concatenate((array, np.zeros((added, *array.shape[1:]), array.dtype)))
