"""The paper's semantic parser, with the features of its three models."""

from collections import Counter
from collections.abc import Callable, Hashable

import numpy as np

from langgame.compiled import Ints
from langgame.errors import InputError
from langgame.learning.halves import Meaning, Reading, Setup
from langgame.learning.posterior import posterior
from langgame.parser import equations, grams
from langgame.parser.beam import beam
from langgame.worlds.world import Actions, Scene

MAX_FEATURES = 2**25  # 512 MiB: θ is dense, since every step touches every action on offer


class LogLinear:
    def __init__(
        self,
        setup: Setup,
        of_words: Callable[[list[str]], list[Hashable]],
        of_actions: Callable[[Actions], grams.FormGrams],
    ) -> None:
        self._eta, self._l1 = setup.parameters["eta"], setup.parameters["lambda"]
        self._of_words, self._of_actions = of_words, of_actions
        self._rows: dict[Hashable, int] = {}
        self._columns: dict[Hashable, int] = {}
        self._model = np.zeros((0, 2, 0))
        self._actions: Actions | None = None
        self._uses: dict[str, int] = {}
        self._learned: dict[str, Ints] = {}  # the rows of each utterance learned from
        self._parsed: tuple[str, Scene, list[Hashable], Ints, Reading] | None = None

    def parse(self, utterance: str, scene: Scene) -> Reading:
        if scene.actions is not self._actions:
            self._adopt(scene.actions)
        ngrams: list[Hashable] = []
        rows = self._learned.get(utterance)
        if rows is None:
            ngrams = list(dict.fromkeys(self._of_words(grams.tokens(utterance))))
            rows = np.array([row for row in map(self._rows.get, ngrams) if row is not None], np.int32)
            if (len(self._rows) + len(ngrams) - len(rows)) * len(self._columns) > MAX_FEATURES:
                raise InputError(f"this learner is at its limit of {MAX_FEATURES:,} features; align has none")
        forms, ids, outcomes = self._every, scene.actions.ids, scene.outcome_of
        if scene.actions.beam or scene.limited:
            offered = outcomes >= 0
            if scene.actions.beam:
                score = equations.scores(self._model, rows, self._starts, self._members, self._parts)
                offered &= beam(scene.actions, score)
            forms, ids, outcomes = forms[offered], ids[offered], outcomes[offered]
        reading = Reading(
            ids, outcomes, equations.literal(self._model, rows, self._starts, self._members, forms)
        )
        self._parsed = utterance, scene, ngrams, forms, reading
        return reading

    def learn(self, utterance: str, scene: Scene, chosen: int) -> Reading | None:
        if self._parsed is None or self._parsed[0] != utterance or self._parsed[1] is not scene:
            try:
                self.parse(utterance, scene)
            except InputError:  # a taught pair past the limit
                return None
        assert self._parsed is not None
        (_, _, ngrams, forms, (ids, outcomes, p)), self._parsed = self._parsed, None
        if scene.actions.beam and chosen not in outcomes:
            return None
        if utterance not in self._learned:
            known = self._rows
            self._learned[utterance] = np.array([known.setdefault(g, len(known)) for g in ngrams], np.int32)
            if len(known) > len(self._model):
                self._grow(max(2 * len(known), 2**15 // len(self._columns)))
        self._uses[utterance] = self._uses.get(utterance, 0) + 1
        features = self._model, self._learned[utterance], self._starts, self._members, forms
        equations.step(*features, p, posterior(p, outcomes, chosen), self._eta, self._l1)
        return Reading(ids, outcomes, equations.literal(*features))

    def meanings(self) -> list[Meaning]:
        """Each word's heaviest symbol, or whole action, with its share of the word's positive weight."""
        uses: Counter[str] = Counter()
        for utterance, count in self._uses.items():
            for word in self._of_words(grams.tokens(utterance)):
                if isinstance(word, str):
                    uses[word] += count
        concepts = [(gram, column) for gram, column in self._columns.items() if isinstance(gram, str)]
        found = []
        for word, count in uses.most_common():
            weights = self._model[self._rows[word], 0, [column for _, column in concepts]].clip(min=0)
            if weights.any():
                found.append(
                    Meaning(word, concepts[weights.argmax()][0], weights.max() / weights.sum(), count)
                )
        return found

    def _adopt(self, actions: Actions) -> None:
        matrix, known = self._of_actions(actions), self._columns
        if not known:
            self._columns, self._members = {gram: at for at, gram in enumerate(matrix.grams)}, matrix.members
        else:
            new = sum(gram not in known for gram in matrix.grams)
            if len(self._rows) * (len(known) + new) > MAX_FEATURES:
                raise InputError(
                    f"these actions take the learner past its limit of {MAX_FEATURES:,} features"
                )
            columns = np.array([known.setdefault(gram, len(known)) for gram in matrix.grams], np.int32)
            self._members = columns[matrix.members]
        self._actions, self._starts = actions, matrix.starts
        self._every = np.arange(len(actions.trees), dtype=np.int32)
        self._parts = np.arange(len(actions.trees), len(matrix.starts) - 1, dtype=np.int32)
        self._grow(len(self._rows))

    def _grow(self, rows: int) -> None:
        old, self._model = self._model[:rows], np.zeros((rows, 2, len(self._columns)))
        self._model[: len(old), :, : old.shape[2]] = old


def memorize(setup: Setup) -> LogLinear:
    return LogLinear(setup, grams.whole_utterance, grams.whole_actions)


def half(setup: Setup) -> LogLinear:
    return LogLinear(setup, grams.short_grams, grams.whole_actions)


def full(setup: Setup) -> LogLinear:
    return LogLinear(setup, grams.all_grams, grams.tree_grams)
