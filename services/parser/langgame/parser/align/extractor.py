"""All that one game has shown, as features of the likeliest actions. None names a word or a symbol."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from sys import intern

import numpy as np

from langgame.learning.halves import Meaning
from langgame.learning.weights import Prior
from langgame.numeric.compiled import Floats, Ints
from langgame.parser.align import habit
from langgame.parser.align.aligner import Aligner
from langgame.parser.align.features import Features
from langgame.parser.align.groups import MAX_CREDITED_ACTIONS, Context, Feedback
from langgame.parser.align.scores import likeliest_giving, shortlisted
from langgame.parser.align.variants import Variant
from langgame.parser.align.vocabulary import Text, Vocabulary
from langgame.worlds.world import Scene

_ORDERED_OUTCOMES = 500  # in a larger set the rest tie
_PRIOR_VOTE = 0.5  # the weight of the vote of an aligner that starts from earlier players' counts


@dataclass(slots=True)
class Shortlist:
    """A turn's likeliest actions with their features, before its feedback."""

    context: Context
    rows: Ints
    blocks: Features  # in the order of `FeatureExtractor.describe`
    guess: Floats  # for every action of the scene, a first guess at its log probability
    least_guess: float  # below this the guess is too poor to order actions by
    learn: Callable[[int], None]  # takes the chosen outcome; valid until the extractor next learns

    @property
    def features(self) -> Floats:
        """Features × rows."""
        return self.blocks.whole()


class FeatureExtractor:
    """One game's feature groups. With a `prior`, each aligner has a twin that starts from its counts."""

    def __init__(self, variant: Variant, prior: Prior | None = None) -> None:
        self._variant = variant
        self.vocabulary = Vocabulary(
            stem_letters=variant.stem_letters,
            whole_numbers=variant.whole_numbers,
            inherited=prior.words if prior else (),
        )
        self._groups = {name: make() for name, make in variant.groups.items()}
        for name, aligner in self.aligners.items():
            if prior and name in prior.aligners:
                self._groups[f"prior {name}"] = type(aligner)(vote=_PRIOR_VOTE, prior=prior.aligners[name])
        self._habit = habit.Habit()
        self._last_asked: tuple[str, list[str]] = ("", [])  # the last turn's state and tokens
        self._last_chosen = -1
        self.nbytes = self._weigh()  # of all that grows with the game

    @property
    def aligners(self) -> dict[str, Aligner]:
        return {name: group for name, group in self._groups.items() if isinstance(group, Aligner)}

    def describe(self, scene: Scene) -> dict[str, str]:
        """What each feature means in the scene's world, by its full name, such as "habit.size"."""
        context = self._context("", scene)
        groups = {name: group.describe(context) for name, group in self._groups.items()}
        groups["habit"] = habit.FEATURE.meanings
        return {
            intern(f"{group}.{name}"): meaning  # so that all games share one copy of each name
            for group, meanings in groups.items()
            for name, meaning in meanings.items()
        }

    def shortlist(self, utterance: str, scene: Scene, suggested: Ints | None = None) -> Shortlist:
        """Let the groups vote for the likeliest actions, add any `suggested`, and compute their features."""
        context = self._context(utterance, scene)
        observations = [group.observe(context) for group in self._groups.values()]

        votes = context.action_priors
        for observation in observations:
            if observation.vote is not None:
                votes = votes + observation.vote
        length = self._variant.shortlist
        rows, guess, outcome_guess = shortlisted(votes, scene.outcome_of, scene.outcomes, length)
        if suggested is not None:
            rows = np.union1d(rows, suggested)

        features = Features(rows, scene.outcome_of, scene.outcomes)
        for observation in observations:
            if observation.features:
                features.add_of_actions(observation.features(rows, features.outcomes))
            if observation.outcome_features:
                features.add_of_outcomes(observation.outcome_features(features.distinct))
        features.add_of_actions(self._habit.features(context, rows, guess, outcome_guess))

        def learn(chosen: int) -> None:
            feedback = self._feedback(context.text, scene, guess, chosen)
            self._last_asked = (scene.state, context.text.tokens)
            self._last_chosen = chosen
            self.vocabulary.learn(context.text)
            for observation in observations:
                observation.learn(feedback)
            self._habit.learn(scene.actions, feedback)
            self.nbytes = self._weigh()

        return Shortlist(context, rows, features, guess, _least_guess(guess, scene), learn)

    def meanings(self) -> list[Meaning]:
        """The concept that each word was most often aligned with, by all the aligners together."""
        aligners = self.aligners.values()
        counts_by_word: defaultdict[int, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
        for aligner in aligners:
            names, words, columns, values = aligner.concepts.sparse()
            for word, column, count in zip(words.tolist(), columns.tolist(), values.tolist(), strict=True):
                counts_by_word[word][names[column]] += max(count, 0.0)

        vocabulary = self.vocabulary
        meanings = []
        for piece, uses in sorted(vocabulary.uses.items(), key=lambda item: -item[1]):
            counts = counts_by_word[vocabulary.numbers[vocabulary.word(piece)]]
            concept = max([name for name in counts if name], key=counts.__getitem__)
            total = counts[""]  # the column without a name
            meanings.append(Meaning(piece, concept, counts[concept] / (total + len(aligners) / 2), uses))
        return meanings

    def _weigh(self) -> int:
        nbytes = self.vocabulary.nbytes + self._habit.nbytes
        for group in self._groups.values():
            nbytes += group.nbytes
        return nbytes

    def _context(self, utterance: str, scene: Scene) -> Context:
        text = self.vocabulary.read(utterance)
        tags = self._variant.tags(scene.actions)
        action_priors, outcome_priors = self._habit.priors(scene, tags.sizes)
        return Context(text, scene, tags, self._variant.effects(scene), action_priors, outcome_priors)

    def _feedback(self, text: Text, scene: Scene, guess: Floats, chosen: int) -> Feedback:
        most = MAX_CREDITED_ACTIONS // 2  # ties can double their number
        meant, shares = likeliest_giving(chosen, guess, scene.outcome_of, most)
        asked_again = bool(scene.state) and (scene.state, text.tokens) == self._last_asked
        corrects = asked_again and chosen != self._last_chosen
        return Feedback(chosen, meant, shares, corrects)


def _least_guess(guess: Floats, scene: Scene) -> float:
    if scene.outcomes <= _ORDERED_OUTCOMES:
        return -np.inf
    return float(np.partition(guess, -_ORDERED_OUTCOMES)[-_ORDERED_OUTCOMES])
