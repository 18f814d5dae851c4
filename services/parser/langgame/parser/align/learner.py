"""The literal half of `align` and `community`. Its one signal is log p(z | x).

In a world without states it also gives evidence on whether any action fits, and leaves repeated phrases to
the ranking half.
"""

from dataclasses import dataclass

import numpy as np

from langgame.learning.budget import room_beside
from langgame.learning.evidence import DECISION
from langgame.learning.halves import Meaning, Reading, Setup
from langgame.learning.posterior import posterior
from langgame.learning.weights import ACTIONS, ANY
from langgame.numeric.compiled import Floats, Ints, compiled
from langgame.parser.align.advice import Advice, Adviser
from langgame.parser.align.answers import Answers
from langgame.parser.align.evidence import EvidenceCollector, Lookup
from langgame.parser.align.extractor import FeatureExtractor, Shortlist
from langgame.parser.align.network import AdjustedNetwork, Prediction
from langgame.parser.align.variants import variant_for
from langgame.worlds.world import Scene

_STEP_DOWN = 0.1  # in log probability, from the shortlist's last action to the best of the rest
_LONG_READING = 256  # rows
_NEGLIGIBLE = -9.0  # a log probability
_FIXED_BYTES = 200_000  # of the last turns, which the feature groups hold
_CACHED_CELLS = 200_000  # concepts × words; a larger parse is made again, not held while the player chooses
_GROWTH = 1.5  # one turn can make the counts so many times as long


@dataclass(slots=True)
class _Parse:
    """What `parse` found, which saves `learn` from finding it again."""

    utterance: str
    scene: Scene
    shortlist: Shortlist
    prediction: Prediction
    reading: Reading
    lookup: Lookup | None
    advice: Advice | None

    def __deepcopy__(self, memo: object) -> None:
        """Leave it out of a snapshot, where `shortlist.learn` would still change the original learner."""


class Align:
    """At the game's memory budget its feature groups stop learning. It still learns whole utterances."""

    def __init__(self, setup: Setup, adviser: Adviser | None = None) -> None:
        assert setup.weights
        self._adviser = adviser
        self._weights = setup.weights
        self._learner = setup.learner
        self._weights.world_for(self._learner, ANY)  # refuses weights that lack this learner
        self._extractor: FeatureExtractor | None = None  # made on the first turn, which shows the world
        self._last_parse: _Parse | None = None
        self._answers = Answers()
        self._collector: EvidenceCollector | None = None  # in a world without states

    @property
    def nbytes(self) -> int:
        nbytes = _FIXED_BYTES + self._answers.nbytes
        for part in (self._extractor, self._collector, self._adviser):
            if part:
                nbytes += part.nbytes
        return nbytes

    @property
    def evidence_features(self) -> list[str]:
        """The names of all the features that its evidence can have, once it has parsed an utterance."""
        return self._collector.features if self._collector else []

    def parse(self, utterance: str, scene: Scene) -> Reading:
        return self._parse(utterance, scene).reading

    def learn(self, utterance: str, scene: Scene, chosen: int) -> Reading:
        parse = self._take_parse(utterance, scene)
        shortlist = parse.shortlist
        if _GROWTH * self.nbytes < room_beside(scene.actions):
            shortlist.learn(chosen)
            if self._collector and parse.lookup:
                self._collector.learn(parse.lookup, scene, _best_row(parse.reading, scene, chosen))
            if parse.advice:
                meant = _best_row(parse.reading, scene, chosen)
                parse.advice.learn(shortlist.rows, parse.prediction.log_probabilities, meant)
        self._network.learn(parse.prediction, shortlist.blocks.outcomes, chosen)
        if not self._collector:
            self._answers.learn(shortlist.context.text, scene, chosen)
        return _without_negligible(parse.reading, chosen)

    def reject(self, utterance: str, scene: Scene) -> Reading | None:
        parse = self._take_parse(utterance, scene)
        if not (self._collector and parse.lookup):
            return None
        self._collector.reject(parse.lookup)
        if parse.advice:
            parse.advice.reject()
        return parse.reading

    def rest(self) -> None:
        """Let go of the last parse. Feedback on it then parses again."""
        self._last_parse = None

    def meanings(self) -> list[Meaning]:
        return self._extractor.meanings() if self._extractor else []

    def _start(self, scene: Scene) -> FeatureExtractor:
        grounding = scene.actions.grounding
        world = self._weights.world_for(self._learner, grounding.name if grounding else ANY)
        model = self._weights.models[self._learner, world]
        variant = variant_for(world)
        extractor = FeatureExtractor(variant, model.prior)
        features = list(extractor.describe(scene))
        self._network = AdjustedNetwork(model.network(ACTIONS), features, variant)
        if world == ANY and not scene.state:
            self._collector = EvidenceCollector(features, model.networks.get(DECISION))
        self._extractor = extractor
        return extractor

    def _take_parse(self, utterance: str, scene: Scene) -> _Parse:
        """The parse of a turn that is about to be learned from, after which it no longer holds."""
        parse = self._last_parse
        if parse is None or parse.utterance != utterance or parse.scene is not scene:
            parse = self._parse(utterance, scene)
        self._last_parse = None
        return parse

    def _parse(self, utterance: str, scene: Scene) -> _Parse:
        extractor = self._extractor or self._start(scene)
        lookup = self._collector.look_up(utterance, scene) if self._collector else None
        advice = self._adviser.advise(utterance, scene) if self._adviser else None
        shortlist = extractor.shortlist(utterance, scene, advice.suggested if advice else None)
        context = shortlist.context
        prediction = self._network.predict(shortlist.blocks)
        logs = prediction.log_probabilities

        rows, outcomes, scores = _extend(
            advice.reweigh(shortlist.rows, logs) if advice else logs,
            shortlist.rows,
            shortlist.guess,
            shortlist.least_guess,
            scene.outcome_of,
            scene.outcomes,
        )
        evidence = None
        if self._collector and lookup:
            evidence = self._collector.collect(lookup, shortlist, rows, scores[:, 0])
            if advice:
                advised = advice.evidence(scene.actions.rows[evidence.candidates])
                evidence = evidence._replace(features=np.hstack((evidence.features, advised)))
        else:
            answer, confidence = self._answers.recall(context.text, scene)
            if answer is not None:
                _mix_in(scores, outcomes, answer, confidence)

        reading = Reading(scene.actions.ids.take(rows), outcomes, scores, evidence)
        parse = _Parse(utterance, scene, shortlist, prediction, reading, lookup, advice)
        cells = len(context.tags.symbols.inventory.names) * len(context.text.words)
        self._last_parse = parse if cells <= _CACHED_CELLS else None
        return parse


def _best_row(reading: Reading, scene: Scene, chosen: int) -> int:
    return int(scene.actions.rows[reading.best_action(chosen)])


def _mix_in(scores: Floats, outcomes: Ints, answer: int, confidence: float) -> None:
    """Move the share `confidence` of all probability to the actions that give `answer`, in place."""
    shares = posterior(scores, outcomes, answer)
    giving = np.flatnonzero(shares)
    scores += np.log(1 - confidence)
    scores[giving, 0] = np.logaddexp(scores[giving, 0], np.log(confidence) + np.log(shares[giving]))


def _without_negligible(reading: Reading, chosen: int) -> Reading:
    """Of a long reading, only the rows that would move the pragmatic listener's C or Q."""
    if len(reading.actions) <= _LONG_READING:
        return reading
    rows = np.flatnonzero((reading.signals[:, 0] > _NEGLIGIBLE) | (reading.outcomes == chosen))
    return Reading(reading.actions[rows], reading.outcomes[rows], reading.signals[rows], reading.evidence)


@compiled
def _extend(
    logs: Floats, shortlist: Ints, guess: Floats, least_guess: float, outcome_of: Ints, outcome_count: int
) -> tuple[Ints, Ints, Floats]:
    """The rows on offer, their outcomes, and their log probabilities as one column.

    Outcomes off the shortlist follow it in the order of the guess, and tie once that falls to `least_guess`.
    """
    listed = np.zeros(outcome_count, np.int32)
    worst_listed = np.inf
    for i in range(len(shortlist)):
        listed[outcome_of[shortlist[i]]] = 1
        worst_listed = min(worst_listed, logs[i])
    best_unlisted = -np.inf
    for row in range(len(guess)):
        if outcome_of[row] >= 0 and not listed[outcome_of[row]]:
            best_unlisted = max(best_unlisted, max(guess[row], least_guess))
    tied_probability = np.exp(least_guess + worst_listed - best_unlisted - _STEP_DOWN)

    rows = np.empty(len(guess), np.int32)
    outcomes = np.empty(len(guess), np.int32)
    scores = np.empty((len(guess), 1))
    total = 1.0  # the shortlist's probabilities sum to 1
    end = 0
    next_listed = 0
    for row in range(len(guess)):
        if next_listed < len(shortlist) and shortlist[next_listed] == row:
            scores[end, 0] = logs[next_listed]
            next_listed += 1
        elif outcome_of[row] >= 0 and not listed[outcome_of[row]]:
            scores[end, 0] = max(guess[row], least_guess) + worst_listed - best_unlisted - _STEP_DOWN
            total += np.exp(scores[end, 0]) if guess[row] > least_guess else tied_probability
        else:
            continue
        rows[end] = row
        outcomes[end] = outcome_of[row]
        end += 1

    log_total = np.log(total)
    for at in range(end):
        scores[at, 0] -= log_total
    return rows[:end], outcomes[:end], scores[:end]
