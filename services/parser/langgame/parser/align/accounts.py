"""How well an action accounts for an utterance, word by word.

The other features ask which action fits best. These ask whether it fits at all, so they look at whole words,
and at what is left over on either side.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from math import fsum, log1p
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from langgame.numeric.compiled import Floats
from langgame.parser.align.counts import ENTRY_BYTES
from langgame.parser.align.examples import Example, RecentExamples
from langgame.parser.align.names import Names
from langgame.parser.align.tokens import is_number
from langgame.parser.align.wording import Wording, grams_of, likeness
from langgame.worlds.features import named_features

# The "model" is the one of the action's examples, or the text of its labels, that is most like the utterance.
FEATURE = named_features(
    like_nearest="The utterance's likeness to the nearest of the action's last examples.",
    like_usual="Its mean likeness to those.",
    like_others="Its likeness to the nearest recent example of another action.",
    like_relatives="Its likeness to the nearest recent example of another action with the same root.",
    like_rejected="Its likeness to the nearest recently rejected utterance.",
    like_labels="Its likeness to the action's labels.",
    like_model="Its likeness to the model.",
    examples_alike="The likeness of the action's last two examples.",
    extra="The log of 1 + the weight of the words that the model lacks.",
    missing="The log of 1 + the weight of the model's words that the utterance lacks.",
    strange_extra="As extra, for the words that nothing of the action explains.",
    strange_missing="As missing, for the words that go with the action's symbols.",
    only_added="Whether the utterance is the model with a few words added, of which one is unexplained.",
    only_replaced="Whether it is the model with a few words replaced, by one that is unexplained.",
    replacement_likeness="The likeness of the unexplained words to the missing ones.",
    look_alike="The greatest share of an unexplained word's grams that the action's texts have.",
    known_grams="The share of the utterance's grams that the action's examples and labels have.",
    own_grams="The mean, over its grams, of the share of their examples that are the action's.",
    telling_grams="The log of 1 + the sum of the squares of those shares.",
    other_grams="The share of its grams that only other actions' examples, or rejected ones, have.",
    rare_likeness="Its likeness to the nearest of the action's examples, with rare grams counting most.",
    shared_pairs="The log of 1 + how many of its pairs of neighbouring words the action's examples have.",
    same_start="Whether it begins with the same word as one of those.",
    same_end="Whether it ends with the same word as one of those.",
    longest_shared="The letters of the longest word, up to 12, that it shares with the action's texts.",
    labelled="The share of the utterance's weight that is in the action's labels.",
    labelled_elsewhere="The log of 1 + the weight of the unexplained words that are in other labels.",
    explained="The share of the utterance's weight that the action's labels and symbols explain.",
    unmet="The share of its weight that never came with any of the action's symbols.",
    strange_numbers="Whether it has a number that nothing of the action explains.",
    unsaid_numbers="Whether the action has a number that the utterance lacks.",
    contradiction="How surely some unexplained word stands for a symbol that the action lacks.",
    contradictions="The log of 1 + the sum of that over the words.",
    least_support="How well the utterance supports the action's least supported root or value.",
    mean_support="The mean of that support.",
    root_support="How well it supports the root.",
    new_symbols="How many of the action's symbols were never picked.",
    has_parts="Whether the action has more than one symbol.",
    log_weight="The log of 1 + the weight of the utterance's words.",
)

_EXAMPLES = 8  # that are kept of each action
_FEW_WORDS = 3
_LONG_WORD = 12  # letters
_EXPLAINED = 0.5  # a word that is explained less than this is unexplained
_GRAM_BYTES = 130  # with its share of the words


class Candidate(NamedTuple):
    id: int
    concepts: Sequence[str]  # its symbols, the root first
    meaningful: Sequence[str]  # the root and the leaves, which words are likely to stand for


class Accounts:
    """Its counts are of distinct examples, since saying the same again shows nothing new about the words."""

    def __init__(self) -> None:
        self._examples: dict[int, tuple[Wording, ...]] = {}  # by action, oldest first
        self._recent = RecentExamples()  # of any action
        self._rejected = RecentExamples()
        self._word_uses: Counter[str] = Counter()
        self._concept_uses: Counter[str] = Counter()
        self._together: Counter[str] = Counter()  # by word, a line break, and concept
        self._always: dict[str, frozenset[str]] = {}  # by word: the concepts that all its examples had
        self._grams = 0  # of the examples
        self._gram_uses: Counter[str] = Counter()  # in the kept examples, and the kept rejected utterances

    @property
    def nbytes(self) -> int:
        entries = (
            3 * len(self._word_uses) + len(self._concept_uses) + len(self._together) + len(self._gram_uses)
        )
        return ENTRY_BYTES * entries + _GRAM_BYTES * (self._grams + self._recent.grams + self._rejected.grams)

    def learn(self, said: Wording, picked: Candidate) -> None:
        if self._rejected.remove(said):
            self._drop_grams(said.grams)
        examples = self._examples.get(picked.id, ())
        if said in examples:
            return
        self._examples[picked.id] = (*examples, said)[-_EXAMPLES:]
        self._gram_uses.update(said.grams)
        self._grams += len(said.grams)
        if len(examples) == _EXAMPLES:
            self._drop_grams(examples[0].grams)
            self._grams -= len(examples[0].grams)
        self._recent.add(Example(said, picked.id, picked.concepts[0]))
        self._concept_uses.update(picked.meaningful)
        self._word_uses.update(list(said.words))
        concepts = frozenset(picked.meaningful)
        self._together.update([f"{word}\n{concept}" for word in said.words for concept in picked.meaningful])
        for word in said.words:
            self._always[word] = self._always.get(word, concepts) & concepts

    def reject(self, said: Wording) -> None:
        if said in self._rejected:
            return
        self._gram_uses.update(said.grams)
        if oldest := self._rejected.add(Example(said)):
            self._drop_grams(oldest.wording.grams)

    def weigh(self, said: Wording, candidates: Sequence[Candidate], names: Names) -> tuple[Floats, Floats]:
        """Candidates × features, and candidates × words: how well each word is explained."""
        recent = sorted(self._recent.like(said), key=itemgetter(0), reverse=True)
        rejected = max([like for like, _ in self._rejected.like(said)], default=0.0)
        uses = {gram: self._gram_uses.get(gram, 0) for gram in said.grams}
        used_share = sum(map(bool, uses.values())) / len(uses)
        features = []
        explained = []
        for candidate in candidates:
            x = [0.0] * len(FEATURE)
            _by_other_actions(x, candidate, recent)
            x[FEATURE.like_rejected] = rejected
            labels = _labels_nearest(said, candidate, names)
            by_word = self._by_symbols(x, said, candidate, labels)
            self._by_examples(x, said, candidate, labels, by_word)
            if examples := self._examples.get(candidate.id):
                _by_grams(x, said, examples, uses)
                _by_order(x, said, examples)
            x[FEATURE.other_grams] += used_share
            elsewhere = [word for word in said.words if by_word[word] < _EXPLAINED and word in names.words]
            x[FEATURE.labelled_elsewhere] = log1p(sum([said.words[word] for word in elsewhere]))
            features.append(x)
            explained.append(list(by_word.values()))
        return np.array(features), np.array(explained)

    def _drop_grams(self, grams: frozenset[str]) -> None:
        for gram in grams:
            self._gram_uses[gram] -= 1
            if not self._gram_uses[gram]:
                del self._gram_uses[gram]

    def _bond(self, word: str, concept: str) -> float:
        """How surely a word stands for a concept: they come together, and seldom apart."""
        together = self._together.get(f"{word}\n{concept}")
        if not together:
            return 0.0
        return 2 * together / (self._word_uses[word] + self._concept_uses[concept] + 1)

    def _by_symbols(
        self, x: list[float], said: Wording, candidate: Candidate, labels: dict[str, Wording]
    ) -> dict[str, float]:
        """Fill in what the action's symbols and their labels explain, and return it by word."""
        labelled = {word for label in labels.values() for word in label.words}
        support = dict.fromkeys(candidate.meaningful, 0.0)
        for concept in support.keys() & labels.keys():
            support[concept] = len(labels[concept].grams & said.grams) / len(labels[concept].grams)

        explained = {}
        total = sum(said.words.values())
        for word, weight in said.words.items():
            bond = 0.0
            if word in self._word_uses:
                for concept in support:
                    own = self._bond(word, concept)
                    bond = max(bond, own)
                    support[concept] = max(support[concept], own)
            explained[word] = 1.0 if word in labelled else bond
            x[FEATURE.labelled] += (word in labelled) * weight / total
            x[FEATURE.explained] += explained[word] * weight / total
            x[FEATURE.unmet] += (not explained[word]) * weight / total
            rivals = [concept for concept in self._always.get(word, ()) if concept not in support]
            if rivals:
                against = max([self._bond(word, concept) for concept in rivals]) * (1 - explained[word])
                x[FEATURE.contradiction] = max(x[FEATURE.contradiction], against)
                x[FEATURE.contradictions] += against * weight

        x[FEATURE.contradictions] = log1p(x[FEATURE.contradictions])
        x[FEATURE.least_support] = min(support.values())
        x[FEATURE.mean_support] = sum(support.values()) / len(support)
        x[FEATURE.root_support] = support[candidate.concepts[0]]
        x[FEATURE.new_symbols] = sum([concept not in self._concept_uses for concept in support])
        x[FEATURE.unsaid_numbers] = any(is_number(name) and name not in said.words for name in support)
        x[FEATURE.has_parts] = len(candidate.concepts) > 1
        x[FEATURE.log_weight] = log1p(total)
        return explained

    def _by_examples(
        self,
        x: list[float],
        said: Wording,
        candidate: Candidate,
        labels: dict[str, Wording],
        explained: dict[str, float],
    ) -> None:
        """Fill in how the utterance differs from the action's examples and labels."""
        examples = self._examples.get(candidate.id, ())
        spelled = [labels[concept] for concept in candidate.meaningful if concept in labels]
        label_text = Wording(
            {word: weight for label in spelled for word, weight in label.words.items()},
            frozenset().union(*[label.grams for label in spelled]),
        )
        texts = [*examples, label_text]
        likes = [likeness(said.grams, text.grams) for text in texts]
        x[FEATURE.like_labels] = likes[-1]
        x[FEATURE.like_model] = max(likes)
        if examples:
            x[FEATURE.like_nearest] = max(likes[:-1])
            x[FEATURE.like_usual] = sum(likes[:-1]) / len(examples)
        if len(examples) > 1:
            x[FEATURE.examples_alike] = likeness(examples[-1].grams, examples[-2].grams)
        known = frozenset().union(*[said.grams & text.grams for text in texts])
        x[FEATURE.known_grams] = len(known) / len(said.grams)

        shared = [len(word) for word in said.words if any(word in text.words for text in texts)]
        x[FEATURE.longest_shared] = min(max(shared, default=0), _LONG_WORD)

        model = texts[likes.index(max(likes))]
        extra = [word for word in said.words if word not in model.words]
        missing = [word for word in model.words if word not in said.words]
        strange = [
            word
            for word in extra
            if explained[word] < _EXPLAINED and not any(word in text.words for text in examples)
        ]
        bonds = [
            1.0
            if word in label_text.words
            else max([self._bond(word, name) for name in candidate.meaningful])
            for word in missing
        ]
        x[FEATURE.extra] = log1p(sum([said.words[word] for word in extra]))
        x[FEATURE.missing] = log1p(sum([model.words[word] for word in missing]))
        x[FEATURE.strange_extra] = log1p(sum([said.words[word] for word in strange]))
        x[FEATURE.strange_missing] = log1p(sum(bonds))
        x[FEATURE.strange_numbers] = any(map(is_number, strange))
        if strange and model.words:
            is_near = len(extra) <= _FEW_WORDS and len(missing) <= _FEW_WORDS
            x[FEATURE.only_added] = is_near and not missing
            x[FEATURE.only_replaced] = is_near and bool(missing)
            x[FEATURE.replacement_likeness] = likeness(grams_of(strange), grams_of(missing))
            x[FEATURE.look_alike] = max([len(own & known) / len(own) for own in map(grams_of, zip(strange))])


def _by_other_actions(x: list[float], candidate: Candidate, recent: Sequence[tuple[float, Example]]) -> None:
    """Fill in the utterance's likeness to other actions' examples. `recent` has the nearest first."""
    for like, example in recent:
        if example.action != candidate.id:
            x[FEATURE.like_others] = x[FEATURE.like_others] or like
            if example.root == candidate.concepts[0]:
                x[FEATURE.like_relatives] = like
                return


def _by_grams(x: list[float], said: Wording, examples: Sequence[Wording], uses: dict[str, int]) -> None:
    """Fill in how peculiar to the action the utterance's grams are. `uses` counts each in all examples.

    The sums are exact, since a set's order differs from one process to the next.
    """
    shared = [said.grams & example.grams for example in examples]
    own = Counter(chain.from_iterable(shared))
    shares = [count / (uses[gram] + 1) for gram, count in own.items()]
    x[FEATURE.own_grams] = fsum(shares) / len(uses)
    x[FEATURE.telling_grams] = log1p(fsum([share * share for share in shares]))
    x[FEATURE.other_grams] -= len(own) / len(uses)
    rarity = {gram: 1 / (1 + uses[gram] - count) for gram, count in own.items()}
    x[FEATURE.rare_likeness] = max(
        fsum([rarity[gram] for gram in grams]) / (len(uses) * len(example.grams)) ** 0.5
        for grams, example in zip(shared, examples, strict=True)
    )


def _by_order(x: list[float], said: Wording, examples: Sequence[Wording]) -> None:
    """Fill in what the order of the utterance's words shares with the action's examples."""
    words = list(said.words)
    known = [list(example.words) for example in examples]
    pairs = set(pairwise(words)).intersection(chain.from_iterable(map(pairwise, known)))
    x[FEATURE.shared_pairs] = log1p(len(pairs))
    x[FEATURE.same_start] = any(own[0] == words[0] for own in known)
    x[FEATURE.same_end] = any(own[-1] == words[-1] for own in known)


def _labels_nearest(said: Wording, candidate: Candidate, names: Names) -> dict[str, Wording]:
    """For each of the action's symbols that has labels, the one that is most like the utterance."""
    nearest = {}
    for concept in candidate.concepts:
        labels = list(map(names.wording, names.labels.get(concept, ())))
        if len(labels) > 1:
            nearest[concept] = max(labels, key=lambda label: likeness(said.grams, label.grams))
        elif labels:
            nearest[concept] = labels[0]
    return nearest
