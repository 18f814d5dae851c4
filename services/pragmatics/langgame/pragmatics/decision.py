"""The ranking half of `align`, which decides between the actions on offer and none of them.

Each source of belief takes a share of all probability, and leaves the rest to those below it:

1. what this user picked for the same phrase before;
2. an action whose name or label is the whole utterance;
3. a fitted network, which weighs the parser's evidence with the counts of what this user says.
"""

from collections.abc import Mapping

import numpy as np

from langgame.learning.evidence import COUNTED, DECISION, Evidence
from langgame.learning.halves import Ranking, Reading, Setup
from langgame.learning.weights import ANY, Network
from langgame.numeric.compiled import Floats, Ints
from langgame.numeric.softmax import softmax
from langgame.pragmatics import usage
from langgame.pragmatics.listener import SummingListener
from langgame.pragmatics.repeats import meanings
from langgame.pragmatics.usage import NONE, Usage

COUNTED_FEATURES = (
    *[COUNTED + name for name in usage.FEATURE.meanings],
    f"{COUNTED}is_rest",
    f"{COUNTED}is_none",
)

_NAMED = 0.97  # the share that an exact name or label takes
_LEAD = 1.05  # a phrase's last pick is at least so many times as likely as any other
_UNCHECKED = 0.8  # the most that actions get where the network can't say whether any fits
_LEAST = 1e-300  # probability, so that each has a log
_LENGTH_BYTES = 8


class DecidingListener(SummingListener):
    """A reading without evidence, as in a world with states, is ranked by C and Q alone."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        assert setup.weights
        model = setup.weights.models.get((setup.learner, ANY))
        network = model.networks.get(DECISION) if model else None
        self._decider = Decider(network) if network else None
        self.usage = Usage()

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.usage.nbytes

    def rank(self, reading: Reading) -> Ranking:
        """While it works, `beliefs` has a probability for each entry of `listed`, and then that of none."""
        listed = super().rank(reading)
        evidence = reading.evidence
        if evidence is None:
            return listed

        entries = _Entries(reading, listed)
        beliefs = self._weighed(evidence, listed, entries)
        if len(evidence.named):
            _mix_in(beliefs, _shared(_NAMED, entries.of(evidence.named), listed))
        if picks := self.usage.picks(evidence.phrase):
            # A phrase whose actions are all off offer means none of the others, unless it names one.
            possible = [
                entry
                for pick, entry in zip(picks, entries.of(np.array(picks)).tolist(), strict=True)
                if entry != NONE or pick == NONE
            ]
            if possible or not len(evidence.named):
                _repeat(beliefs, possible or [NONE])
        return _reordered(listed, beliefs)

    def learn(self, reading: Reading, chosen: int) -> None:
        super().learn(reading, chosen)
        if reading.evidence:
            self.usage.learn(reading.evidence, reading.best_action(chosen))

    def reject(self, reading: Reading) -> None:
        """A phrase keeps its meaning if it was rejected only because that wasn't on offer."""
        if reading.evidence:
            last = self.usage.picks(reading.evidence.phrase)[-1:]
            if last in ([], [NONE]) or last[0] in reading.actions:
                self.usage.learn(reading.evidence, NONE)

    def dump(self) -> bytes:
        """The length of C and Q, those, and the user's phrases."""
        counts = super().dump()
        return len(counts).to_bytes(_LENGTH_BYTES, "little") + counts + self.usage.dump()

    def load(self, data: bytes) -> None:
        end = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], "little")
        super().load(data[_LENGTH_BYTES:end])
        self.usage = Usage()
        self.usage.load(data[end:])

    def _weighed(self, evidence: Evidence, listed: Ranking, entries: "_Entries") -> Floats:
        if self._decider is None or not len(evidence.candidates) or not len(evidence.words):
            return np.append(_UNCHECKED * listed.probabilities, 1 - _UNCHECKED)
        candidates = entries.of(evidence.candidates)
        has_rest = len(candidates) < len(listed.outcomes)
        shares = self._decider.shares(options(evidence, self.usage, has_rest=has_rest))

        beliefs = np.zeros(len(listed.outcomes) + 1)
        if has_rest:
            scores = listed.scores.copy()
            scores[candidates] = -np.inf
            beliefs[:-1] = shares[-2] * softmax(scores)
        beliefs[candidates] = shares[: len(candidates)]
        beliefs[NONE] = shares[-1]
        # The parser is the better judge of which action comes first, so it can be tied with but not passed.
        leaders = np.flatnonzero(beliefs[:-1] >= beliefs[0])
        beliefs[leaders] = beliefs[leaders].mean()
        if beliefs[0] > _UNCHECKED and self.usage.is_fragment(evidence, int(listed.actions[0])):
            beliefs[NONE] += beliefs[0] - _UNCHECKED
            beliefs[0] = _UNCHECKED
        return beliefs


def options(evidence: Evidence, counts: Usage, *, has_rest: bool) -> Floats:
    """What the network scores: a row for each candidate, one for the rest if there are any, and one for none.

    Its columns are the evidence's features, and then `COUNTED_FEATURES`. The last rows are described as
    the first candidate is, since they are likely when it fits badly.
    """
    candidates = len(evidence.candidates)
    parsed = evidence.features.shape[1]
    x = np.zeros((candidates + has_rest + 1, parsed + len(COUNTED_FEATURES)))
    x[:candidates, :parsed] = evidence.features
    x[:candidates, parsed:-2] = counts.features(evidence)
    x[candidates:] = x[0]
    x[candidates:-1, -2] = 1.0
    x[-1, -1] = 1.0
    return x


class Decider:
    def __init__(self, network: Network) -> None:
        self._network = network
        parsed = [name for name in network.features if not name.startswith(COUNTED)]
        self._inputs = network.inputs_among([*parsed, *COUNTED_FEATURES])

    def shares(self, x: Floats) -> Floats:
        return softmax(self._network.scores(x.take(self._inputs, axis=1)))


class _Entries:
    """Where in a list each action's outcome stands."""

    def __init__(self, reading: Reading, listed: Ranking) -> None:
        by_outcome = np.empty(listed.outcomes.max() + 1, np.int32)
        by_outcome.put(listed.outcomes, np.arange(len(listed.outcomes), dtype=np.int32))
        self._by_action = np.full(reading.actions.max() + 2, NONE, np.int32)  # the last is for any other id
        self._by_action.put(reading.actions, by_outcome.take(reading.outcomes))

    def of(self, actions: Ints) -> Ints:
        """NONE for an action that isn't on offer."""
        return self._by_action[np.minimum(actions, len(self._by_action) - 1)]


def _shared(share: float, entries: Ints, listed: Ranking) -> dict[int, float]:
    """A share, divided among some entries: half of it evenly, and half by their scores."""
    distinct = np.unique(entries)
    parts = share * (softmax(listed.scores[distinct]) + 1 / len(distinct)) / 2
    return dict(zip(distinct.tolist(), parts.tolist(), strict=True))


def _mix_in(beliefs: Floats, shares: Mapping[int, float]) -> None:
    """Give these entries their shares of all probability, in place. The old beliefs share what is left."""
    beliefs *= 1 - sum(shares.values())
    beliefs[list(shares)] += list(shares.values())


def _repeat(beliefs: Floats, picks: list[int]) -> None:
    """Mix in a phrase's picks, in place. The last one leads, so that a correction shows at once."""
    _mix_in(beliefs, meanings(picks))
    last = picks[-1]
    beliefs[last] = max(beliefs[last], _LEAD * np.delete(beliefs, last).max())
    beliefs /= beliefs.sum()


def _reordered(listed: Ranking, beliefs: Floats) -> Ranking:
    scores = np.log(np.maximum(beliefs[:-1], _LEAST)).round(9)
    order = np.argsort(-scores, kind="stable")
    return Ranking(
        listed.outcomes[order], listed.actions[order], scores[order], beliefs[order], float(beliefs[NONE])
    )
