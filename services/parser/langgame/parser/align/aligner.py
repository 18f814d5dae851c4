"""Which word stands for which concept: one game's counts under Model 1, and what they say of each action."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

import numpy as np

from langgame.learning.weights import AlignerCounts
from langgame.numeric.compiled import Floats, Ints
from langgame.parser.align import alignment
from langgame.parser.align.counts import Counts
from langgame.parser.align.groups import Context, Feedback, Observation, Trust
from langgame.parser.align.past import Past, tags_of
from langgame.parser.align.vocabulary import Text
from langgame.worlds.tags import Tagging

_CORRECTED_CREDIT = 0.2  # of a pick that the player then replaced
_NO_CELLS = np.zeros((1, 1), np.int32)


_Features = Callable[[Ints, Ints], Floats]  # from items and their outcomes to features × items
_Learn = Callable[[Feedback], None]


class Aligner(ABC):
    """`vote` weighs its say in the shortlist. It starts from the counts in `prior`, or from nothing."""

    def __init__(self, *, vote: float = 1.0, prior: AlignerCounts | None = None) -> None:
        self.concepts = Counts.of(prior.concepts) if prior else Counts()  # by word
        self.roles = Counts.of(prior.roles) if prior else Counts()  # by role cue
        self._vote_weight = vote
        self._past = Past()
        self._trust = Trust()

    @abstractmethod
    def _items(self, context: Context) -> tuple[Tagging, Floats, Ints]:
        """What it aligns an utterance with, actions or outcomes: their tags, log priors and outcomes."""

    @abstractmethod
    def _meant(self, feedback: Feedback) -> Ints:
        """The items of which the player meant one."""

    @abstractmethod
    def _observation(self, features: _Features, learn: _Learn, likelihoods: Floats) -> Observation: ...

    @property
    def nbytes(self) -> int:
        return self.concepts.nbytes + self.roles.nbytes

    def describe(self, context: Context) -> Mapping[str, str]:
        tagging, _, _ = self._items(context)
        return alignment.describe(tagging.inventory)

    def observe(self, context: Context) -> Observation:
        text = context.text
        tagging, log_priors, outcome_of = self._items(context)
        tags = alignment.item_tags(tagging)
        self.concepts.use_places(tagging.inventory.concepts)
        self.roles.use_places(tagging.inventory.roles)
        found = alignment.explain(
            self.concepts.table(),
            self.roles.table(),
            text.corrected,
            text.role_cues,
            tags,
            log_priors,
            outcome_of,
            context.scene.outcomes,
        )
        likelihoods, outcome_posteriors = found[:2]

        def features(items: Ints, outcomes: Ints) -> Floats:
            return alignment.features(found, tags, items, outcomes, self._trust.value)

        def learn(feedback: Feedback) -> None:
            chosen = feedback.outcome
            self._trust.update(outcome_posteriors.item(chosen), context.outcome_priors.item(chosen))
            if feedback.corrects:
                self._past.credit_latest(_CORRECTED_CREDIT)
            self._learn(text, tagging, self._meant(feedback), log_priors)

        return self._observation(features, learn, likelihoods)

    def _learn(self, text: Text, tagging: Tagging, items: Ints, log_priors: Floats) -> None:
        """Learn that one of `items` was meant, and align some earlier turns anew."""
        inventory, starts, members, _ = tagging
        tags, has_roles = tags_of(items, starts, members, inventory.role_of)
        concepts = [inventory.names[tag] for tag in tags.tolist()]
        concept_cells = self.concepts.cells(text.words, ["", *concepts])
        role_cells = self.roles.cells(text.role_cues, list(inventory.roles)) if has_roles else _NO_CELLS
        self._past.add(concept_cells, role_cells, tags, items, tagging, log_priors)
        self._past.realign(self.concepts.values, self.roles.values)


class TreeAligner(Aligner):
    """Aligns words with the symbols of actions."""

    def _items(self, context: Context) -> tuple[Tagging, Floats, Ints]:
        return context.tags.symbols, context.action_priors, context.scene.outcome_of

    def _meant(self, feedback: Feedback) -> Ints:
        return feedback.rows

    def _observation(self, features: _Features, learn: _Learn, likelihoods: Floats) -> Observation:
        vote = likelihoods if self._vote_weight == 1 else self._vote_weight * likelihoods
        return Observation(features, learn, vote)


class EffectAligner(Aligner):
    """Aligns words with what outcomes change. It scores no actions, so it has no say in the shortlist."""

    def _items(self, context: Context) -> tuple[Tagging, Floats, Ints]:
        assert context.effects
        outcomes = np.arange(context.scene.outcomes, dtype=np.int32)
        return context.effects, np.log(context.outcome_priors), outcomes

    def _meant(self, feedback: Feedback) -> Ints:
        return np.array([feedback.outcome], np.int32)

    def _observation(self, features: _Features, learn: _Learn, likelihoods: Floats) -> Observation:
        return Observation(None, learn, outcome_features=lambda outcomes: features(outcomes, outcomes))
