"""All that one game has shown, turned into features of the likeliest actions. No feature names a word or symbol."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from langgame.compiled import Floats, Ints, compiled
from langgame.learning.halves import Meaning
from langgame.learning.weights import Prior
from langgame.parser.align.aligner import HP, Aligner
from langgame.parser.align.counts import Counts, grown
from langgame.parser.align.labels import Labels
from langgame.parser.align.memory import Memory
from langgame.parser.align.scores import best, by_outcome, habits, promise
from langgame.parser.align.spelling import Spelling
from langgame.parser.align.tags import tree_tags
from langgame.parser.align.vocabulary import Text, Vocabulary
from langgame.parser.align.witness import MEANT, Feedback, Heard, Testimony, Witness
from langgame.worlds.world import GroundedScene, Scene

_PAST = 8  # scenes that the world is shown


class Sight(NamedTuple):
    """One turn, before its feedback."""

    text: Text
    guess: Floats  # by action: a first guess at its log probability
    rows: Ints  # the shortlist
    groups: dict[str, Floats]  # each is features × shortlist
    learn: Callable[[int], None]  # from the chosen outcome; valid until the observer next learns

    def features(self) -> Floats:
        return np.concatenate(list(self.groups.values()))


class Observer:
    def __init__(self, grounded: bool, prior: Prior | None = None) -> None:
        self._grounded, self._shortlist = grounded, 96 if grounded else 48
        self.vocabulary = Vocabulary(3 if grounded else 5, not grounded, prior.words if prior else ())
        vote = 1.0 if grounded and not prior else 0.5
        self.aligners = {"tree aligner": Aligner(False, vote=vote)}
        if grounded:
            self.aligners["effect aligner"] = Aligner(True)
        self._witnesses: dict[str, Witness] = {**self.aligners, "memory": Memory()}
        self._witnesses |= {"world": _World()} if grounded else {"spelling": Spelling(), "labels": Labels()}
        if prior:
            for name, on_effects, (meanings, roles) in zip(self.aligners, (False, True), prior.tables):
                self._witnesses[f"prior {name}"] = Aligner(
                    on_effects, (Counts.of(meanings), Counts.of(roles)), 1, vote
                )
        self._picks = np.zeros(0)  # by stable id

    def see(self, utterance: str, scene: Scene) -> Sight:
        text, tags = self.vocabulary.read(utterance), tree_tags(scene.actions)
        ids, outcome_of, outcomes = scene.actions.ids, scene.outcome_of, scene.outcomes
        idle = scene.find(scene.state) if scene.state else None
        habit = habits(tags.sizes, ids, self._picks, outcome_of, -1 if idle is None else idle, HP)
        priors, expected = by_outcome(habit, outcome_of, outcomes)
        effects = scene.effects() if self._grounded and isinstance(scene, GroundedScene) else None
        heard = Heard(text, scene, tags, effects, priors, expected)
        testimonies = {name: witness.hear(heard) for name, witness in self._witnesses.items()}

        votes = priors
        for testimony in testimonies.values():
            if testimony.scores is not None:
                votes = votes + testimony.scores
        guess, masses = by_outcome(votes, outcome_of, outcomes)
        rows = best(promise(guess, outcome_of, outcomes), self._shortlist)
        results = outcome_of[rows]
        groups = {name: testimony.features(rows, results) for name, testimony in testimonies.items()}
        uses = np.array([self.vocabulary.uses.get(piece, 0) for piece in text.pieces], np.float64)
        groups["turn"] = _turn(
            rows, results, tags.sizes, ids, self._picks, priors, expected, guess, masses, uses
        )

        def learn(chosen: int) -> None:
            meant = best(np.where(outcome_of == chosen, guess, -np.inf), MEANT // 2)
            feedback = Feedback(chosen, meant, _softmax(guess[meant]))
            self.vocabulary.learn(text)
            for testimony in testimonies.values():
                testimony.learn(feedback)
            self._picks = grown(self._picks, len(scene.actions.rows))
            self._picks[ids[meant]] += feedback.shares

        return Sight(text, guess, rows, groups, learn)

    def meanings(self) -> list[Meaning]:
        """The concept on which each word has the strongest claim, in any aligner."""
        claims: dict[int, tuple[float, str]] = {}
        for aligner in self._witnesses.values():
            if isinstance(aligner, Aligner):
                for word, claim in aligner.claims():
                    claims[word] = max(claims.get(word, claim), claim)
        vocabulary, found = self.vocabulary, []
        for piece, uses in sorted(vocabulary.uses.items(), key=lambda item: -item[1]):
            strength, concept = claims[vocabulary.numbers[vocabulary.word(piece)]]
            found.append(Meaning(piece, concept, strength, uses))
        return found


def _softmax(scores: Floats) -> Floats:
    return np.exp(by_outcome(scores, np.zeros(len(scores), np.int32), 1)[0])


class _World:
    """The world's own numbers."""

    def __init__(self) -> None:
        self._past: list[tuple[GroundedScene, int]] = []

    def hear(self, heard: Heard) -> Testimony:
        scene = heard.scene
        assert isinstance(scene, GroundedScene)

        def learn(feedback: Feedback) -> None:
            self._past = [*self._past[1 - _PAST :], (scene, feedback.outcome)]

        return Testimony(lambda rows, _: scene.numbers(rows, self._past), learn)


@compiled
def _turn(
    rows: Ints,
    outcomes: Ints,
    sizes: Floats,
    ids: Ints,
    picks: Floats,
    priors: Floats,
    expected: Floats,
    guess: Floats,
    masses: Floats,
    uses: Floats,
) -> Floats:
    """An action's size, habit and first guess; and how long the utterance is, and how new."""
    new = fresh = 0.0
    for count in uses:
        new += count == 0
        fresh += 1.0 / (1.0 + count)
    length = np.log(1.0 + len(uses))
    x = np.empty((12, len(rows)))
    for i in range(len(rows)):
        row = rows[i]
        picked = picks[ids[row]] if ids[row] < len(picks) else 0.0
        x[0, i] = min(sizes[row], 16.0)
        x[1, i] = np.log(0.3 + min(picked, 50.0))
        x[2, i] = picked < 0.03
        x[3, i] = max(np.log(expected[outcomes[i]]), -9.0)
        x[4, i] = max(priors[row] - x[3, i], -9.0)
        x[5, i] = np.exp(guess[row]) / masses[outcomes[i]]
        x[6, i] = masses[outcomes[i]]
        x[7, i] = np.log(1.0 - guess[row])
        x[8, i], x[9, i], x[10, i], x[11, i] = length, new / len(uses), min(new, 3.0), fresh / len(uses)
    return x
