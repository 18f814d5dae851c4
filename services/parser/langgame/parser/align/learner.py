"""The literal half of `align` and `community`. Its one signal is log p(z | x)."""

from dataclasses import dataclass

import numpy as np

from langgame.compiled import Floats, Ints, compiled
from langgame.errors import InputError
from langgame.learning.halves import Meaning, Reading, Setup
from langgame.learning.posterior import posterior
from langgame.learning.weights import ANY
from langgame.parser.align.observer import Observer, Sight
from langgame.parser.align.scores import by_outcome
from langgame.worlds.world import Scene

_KEEP, _RATE = 0.95, 0.02  # of the listener's adjustment to its player
_ANSWERS, _ANSWERS_WITH_STATES = 20_000, 64  # how many are remembered word for word


@dataclass(frozen=True, slots=True)
class _Parsed:
    """What `parse` found, kept to save `learn` the work."""

    utterance: str
    scene: Scene
    sight: Sight
    units: Floats
    logs: Floats  # by shortlisted action
    answer: int | None
    reading: Reading

    def __deepcopy__(self, memo: object) -> None:
        """A snapshot does without it, since its sight would teach the original."""


class Align:
    def __init__(self, setup: Setup) -> None:
        assert setup.weights
        self._weights, self._learner = setup.weights, setup.learner
        self._weights.world_for(self._learner, ANY)
        self._observer: Observer | None = None
        self._parsed: _Parsed | None = None
        self._answers: dict[str, str] = {}  # the last outcome of each utterance in each state
        self._repeats = self._kept = 0  # how often one came again, and how often it meant the same

    def parse(self, utterance: str, scene: Scene) -> Reading:
        return self._parse(utterance, scene).reading

    def learn(self, utterance: str, scene: Scene, chosen: int) -> Reading:
        parsed = self._parsed
        if parsed is None or parsed.utterance != utterance or parsed.scene is not scene:
            parsed = self._parse(utterance, scene)
        self._parsed = None
        parsed.sight.learn(chosen)

        self._adjustment *= _KEEP
        outcomes = scene.outcome_of[parsed.sight.rows]
        if chosen in outcomes.tolist():
            errors = posterior(parsed.logs[:, None].copy(), outcomes, chosen) - np.exp(parsed.logs)
            self._adjustment[:-1] += _RATE * (parsed.units[:-1] @ errors)

        key = _key(parsed.sight, scene)
        self._answers.pop(key, None)
        self._answers[key] = scene.outcome(chosen)
        if len(self._answers) > (_ANSWERS_WITH_STATES if scene.state else _ANSWERS):
            del self._answers[next(iter(self._answers))]
        self._repeats += parsed.answer is not None
        self._kept += parsed.answer == chosen
        return parsed.reading

    def meanings(self) -> list[Meaning]:
        return self._observer.meanings() if self._observer else []

    def _parse(self, utterance: str, scene: Scene) -> _Parsed:
        sight = (self._observer or self._start(scene)).see(utterance, scene)
        hidden, bias, output = self._model.network
        units = hidden @ sight.features()
        logs = _listen(units, bias, output + self._adjustment)

        # What the player said these very words meant comes first, as surely as such answers have held.
        answered = self._answers.get(_key(sight, scene))
        answer = None if answered is None else scene.find(answered)
        sure = max(0.7, (self._kept + 1.8) / (self._repeats + 2))
        scores = _extend(logs, sight.rows, sight.guess, scene.outcome_of, scene.outcomes)
        rows = np.flatnonzero(scores > -np.inf)
        scores, outcomes = scores[rows], scene.outcome_of[rows]
        scores = by_outcome(scores, outcomes, scene.outcomes)[0]
        if answer is not None:
            given = posterior(scores[:, None].copy(), outcomes, answer)
            scores = np.log((1 - sure) * np.exp(scores) + sure * given + 1e-300)
        reading = Reading(scene.actions.ids[rows], outcomes, scores.reshape(-1, 1))
        self._parsed = _Parsed(utterance, scene, sight, units, logs, answer, reading)
        return self._parsed

    def _start(self, scene: Scene) -> Observer:
        grounding = scene.actions.grounding
        world = self._weights.world_for(self._learner, grounding.name if grounding else ANY)
        self._model = self._weights.models[self._learner, world]
        self._adjustment = np.zeros(len(self._model.network.output))
        observer = Observer(world != ANY, self._model.prior)
        if len(observer.see("?", scene).features()) != self._model.network.hidden.shape[1]:
            raise InputError("the weights were fitted on other features; fit them again with `langgame fit`")
        self._observer = observer
        return observer


def _key(sight: Sight, scene: Scene) -> str:
    return " ".join([scene.state, *sight.text.tokens])


@compiled
def _listen(units: Floats, bias: Floats, output: Floats) -> Floats:
    """Finish the hidden layer in place, and give the shortlist's log probabilities."""
    scores = np.zeros(units.shape[1])
    for unit in range(len(units)):
        floor, shift, weight = 0.0 if unit + 1 < len(units) else -np.inf, bias[unit], output[unit]
        for i in range(len(scores)):
            units[unit, i] = max(units[unit, i] + shift, floor)
            scores[i] += weight * units[unit, i]
    return by_outcome(scores, np.zeros(len(scores), np.int32), 1)[0]


@compiled
def _extend(logs: Floats, rows: Ints, guess: Floats, outcome_of: Ints, outcomes: int) -> Floats:
    """A score for every action that is offered. Outcomes off the shortlist follow it, in the order of the guess."""
    listed, floor, top = np.zeros(outcomes, np.int32), np.inf, -np.inf
    for i in range(len(rows)):
        listed[outcome_of[rows[i]]] = 1
        floor = min(floor, logs[i])
    scores = np.empty(len(guess))
    for row in range(len(guess)):
        scores[row] = guess[row] if outcome_of[row] >= 0 and not listed[outcome_of[row]] else -np.inf
        top = max(top, scores[row])
    for row in range(len(guess)):
        if scores[row] > -np.inf:
            scores[row] += floor - top
    for i in range(len(rows)):
        scores[rows[i]] = logs[i]
    return scores
