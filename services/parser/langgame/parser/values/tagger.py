"""Learns where the values of each slot lie, from picks whose values were found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from langgame.numeric.compiled import Floats, Longs
from langgame.parser.values import lattice, weights
from langgame.parser.values.dense import DenseWeights, WordVectors
from langgame.parser.values.features import INSIDE, features, hashed
from langgame.parser.values.weights import Owners
from langgame.parser.values.words import Span
from langgame.protocol.slots import Slot

STEPS = 2  # on a new pick
KEPT_PICKS = 512
PICKS_BETWEEN_HALVINGS = 2_000  # of the counts, whose table would otherwise fill up
_STRIDE = 2_654_435_761  # a prime that scatters the choice of earlier picks
_PICK_BYTES = 900  # beside its arrays


@dataclass(frozen=True, slots=True)
class Training:
    """How a pick is learned."""

    margin: float  # by which the meant spans should win
    temperature: float  # undoes the confidence that the margin adds
    rehearsed: int  # earlier picks, with one step each
    hashed_share: float  # of the gradient, that the hashed weights are given


PLAIN = Training(margin=1.5, temperature=1.75, rehearsed=3, hashed_share=1.0)
WITH_VECTORS = Training(margin=3.0, temperature=2.4, rehearsed=8, hashed_share=0.5)


@dataclass(frozen=True, slots=True)
class Search:
    """An utterance and an action's slots, as the tagger sees them. Slots are numbered."""

    traits: Longs
    length: int  # in words
    owners: Owners
    anywhere: Mapping[int, float]  # the prior scores of the slots that any span may fill
    only: Mapping[tuple[Span, int], float]  # those of the spans that may fill the other slots
    vectors: WordVectors | None = None  # they count only for the slots that any span may fill

    @property
    def training(self) -> Training:
        """The settings that suit its features."""
        return PLAIN if self.vectors is None else WITH_VECTORS

    def priors(self) -> Floats:
        """Return the prior scores by first word, last word and slot."""
        slots = len(self.owners.of_slot)
        priors = np.empty((self.length, self.length, slots))
        priors[:] = [self.anywhere.get(slot, -np.inf) for slot in range(slots)]
        for ((start, end), slot), prior in self.only.items():
            priors[start, end - 1, slot] = prior
        return priors


@dataclass(frozen=True, slots=True)
class _Pick:
    search: Search
    spans: Mapping[int, Span]

    def __deepcopy__(self, memo: object) -> "_Pick":
        return self  # it never changes

    @property
    def nbytes(self) -> int:
        owners = self.search.owners
        arrays = self.search.traits.nbytes + owners.hashes.nbytes + owners.of_slot.nbytes
        arrays += 0 if self.search.vectors is None else self.search.vectors.nbytes
        return _PICK_BYTES + arrays + 200 * (len(self.search.only) + len(self.spans))


def owners_of(action: str, slots: Mapping[str, Slot]) -> Owners:
    """Name the owners of each slot's weights."""
    return _owners(action, tuple([(name, type(slot).__name__) for name, slot in slots.items()]))


@lru_cache(maxsize=256)
def _owners(action: str, kinds: tuple[tuple[str, str], ...]) -> Owners:
    indices: dict[str, int] = {}
    of_slot = []
    for name, kind in kinds:
        owners = [kind, f"{kind}\0{name}", f"{kind}\1{action}", f"{kind}\0{name}\1{action}"]
        of_slot.append([indices.setdefault(owner, len(indices)) for owner in owners])
    return Owners(np.array([hashed(owner) for owner in indices], np.int64), np.array(of_slot, np.int64))


class Tagger:
    """An online semi-Markov CRF in tables of a fixed size."""

    def __init__(self) -> None:
        self._weights = np.zeros((weights.WEIGHT_CELLS, 2), np.float32)
        self._counts = np.zeros(weights.COUNT_CELLS, np.uint8)
        self._dense = DenseWeights()
        self._kept: list[_Pick] = []
        self._kept_bytes = 0
        self._picks = 0

    @property
    def nbytes(self) -> int:
        """The memory that it holds."""
        return self._weights.nbytes + self._counts.nbytes + self._dense.nbytes + self._kept_bytes

    def scores(self, search: Search, pulls: Sequence[float]) -> Floats:
        """Score every span for every slot, by first word, last word and slot.

        `pulls` has an extra score for each word, which it gains inside a slot that any span may fill.
        """
        keys = features(search.traits)
        recalled = weights.recall(self._counts, keys, search.owners, search.length)
        parts = self._parts(search, keys, recalled)
        if any(pulls):
            inside = parts[INSIDE * search.length : (INSIDE + 1) * search.length]
            inside[:, list(search.anywhere)] += np.array(pulls)[:, None]
        return lattice.span_scores(parts, search.priors())

    def learn(self, search: Search, spans: Mapping[int, Span]) -> None:
        """Learn that these slots had these spans, and that the others were empty."""
        pick = _Pick(search, spans)
        rehearsed = search.training.rehearsed
        for rehearsal in range(min(rehearsed, len(self._kept))):
            draw = (self._picks * rehearsed + rehearsal) * _STRIDE
            self._train(self._kept[draw % len(self._kept)], steps=1, counted=True)
        self._train(pick, steps=STEPS, counted=False)
        self._kept.append(pick)
        self._kept_bytes += pick.nbytes
        if len(self._kept) > KEPT_PICKS:
            self._kept_bytes -= self._kept.pop(0).nbytes
        self._picks += 1
        if self._picks % PICKS_BETWEEN_HALVINGS == 0:
            self._counts >>= 1

    def _parts(self, search: Search, keys: Longs, recalled: Longs) -> Floats:
        parts = weights.score(self._weights, keys, recalled, search.owners)
        if search.vectors is not None:
            self._dense.add_scores(parts, search.vectors, search.owners, search.anywhere)
        return parts

    def _train(self, pick: _Pick, *, steps: int, counted: bool) -> None:
        search = pick.search
        owners = search.owners
        keys = features(search.traits)
        training = search.training
        priors = search.priors() + training.margin
        chosen = np.zeros((len(keys), len(owners.of_slot)))
        for slot, (start, end) in pick.spans.items():
            lattice.add_to_parts(chosen, start, end - 1, slot, 1.0)
            priors[start, end - 1, slot] -= 2 * training.margin
        # A pick mustn't see its own counts, or they would seem never to be wrong.
        if counted:
            weights.count(self._counts, keys, owners, chosen, -1)
        recalled = weights.recall(self._counts, keys, owners, search.length)
        weights.count(self._counts, keys, owners, chosen, 1)
        for _ in range(steps):
            parts = self._parts(search, keys, recalled)
            gradients = chosen - lattice.expected_parts(lattice.span_scores(parts, priors))
            weights.update(self._weights, keys, recalled, owners, training.hashed_share * gradients)
            if search.vectors is not None:
                self._dense.update(gradients, search.vectors, owners, search.anywhere)
