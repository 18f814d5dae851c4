"""Which word stands for which concept: one game's counts under Model 1, and what they say of each action."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from langgame.compiled import Floats, Ints, compiled
from langgame.parser.align import model1
from langgame.parser.align.counts import Counts
from langgame.parser.align.scores import by_outcome, squash
from langgame.parser.align.vocabulary import Text
from langgame.parser.align.witness import Feedback, Heard, Testimony, Trust
from langgame.worlds.tags import Tagging

_HELD = 16  # turns that are revisited
_REVISITS = 4  # of them at each turn
HP = np.array([0.5, 4.0, 0.6, 0.3, 3.0])


class _Lesson(NamedTuple):
    """A past turn, as `model1.visit` takes it."""

    n_cells: Ints
    r_cells: Ints
    role_of: Ints
    starts: Ints
    members: Ints
    weights: Floats
    priors: Floats
    aligned: Floats
    q: Floats


_NO_CELLS = np.zeros((1, 1), np.int32)


class Aligner:
    """Aligns words with the symbols of actions or, `on_effects`, with the effects of outcomes."""

    def __init__(
        self, on_effects: bool, inherited: tuple[Counts, Counts] | None = None, learns=True, vote=1.0
    ) -> None:
        self._on_effects, self._learns, self._vote = on_effects, learns, vote
        self.meanings, self.roles = inherited or (Counts(), Counts())
        self._lessons: list[_Lesson] = []
        self._turns = 0
        self._trust = Trust()

    def hear(self, heard: Heard) -> Testimony:
        text, scene = heard.text, heard.scene
        if self._on_effects:
            assert heard.effects
            tagging, priors = heard.effects, np.log(heard.expected)
            outcome_of = np.arange(scene.outcomes, dtype=np.int32)
        else:
            tagging, priors, outcome_of = heard.tags.symbols, heard.priors, scene.outcome_of
        inventory, starts, members, weights = tagging
        self.meanings.adopt(inventory.concepts)
        self.roles.adopt(inventory.roles)
        n, r = self.meanings.read(text.heard), self.roles.read(text.contexts)
        e, suits = model1.emissions(n, r, inventory.concept_of, inventory.role_of, HP)
        fits, worst = model1.likelihoods(e, starts, members, weights)
        logs, masses = by_outcome(priors + fits, outcome_of, scene.outcomes)

        def features(rows: Ints, outcomes: Ints) -> Floats:
            tags = (
                starts,
                members,
                inventory.concept_of,
                inventory.role_of,
                inventory.family_of,
                inventory.families,
            )
            items = outcomes if self._on_effects else rows
            return _features(n, suits, fits, worst, *tags, items, outcomes, logs, masses, self._trust.value)

        def learn(feedback: Feedback) -> None:
            self._trust.judge(masses[feedback.outcome], heard.expected[feedback.outcome])
            items = np.array([feedback.outcome], np.int32) if self._on_effects else feedback.rows
            if self._learns:
                self._learn(text, tagging, items, priors[items])

        return Testimony(features, learn, None if self._on_effects else self._vote * fits)

    def claims(self) -> Iterator[tuple[int, tuple[float, str]]]:
        """Each word's number, with the strength of its claim on each concept."""
        names, rows, columns, counts = self.meanings.table()
        strengths = counts / (np.bincount(rows, counts * (columns > 0))[rows] + 0.5)
        for row, column, strength in zip(rows.tolist(), columns.tolist(), strengths.tolist(), strict=True):
            if row and column:
                yield row, (strength, names[column])

    def _learn(self, text: Text, tagging: Tagging, items: Ints, priors: Floats) -> None:
        """Learn that one of `items` was meant, and think again about some earlier turns."""
        inventory = tagging.inventory
        tags, role_of, *own = model1.subset(items, *tagging[1:], inventory.role_of)
        names = inventory.names
        n_cells = self.meanings.cells(text.words, ["", *[names[tag] for tag in tags.tolist()]])
        r_cells = (
            self.roles.cells(text.contexts, list(inventory.roles)) if any(role_of.tolist()) else _NO_CELLS
        )
        aligned = np.zeros((len(tags), len(text.pieces)))
        lesson = _Lesson(n_cells, r_cells, role_of, *own, priors, aligned, np.empty(len(items)))

        held = self._lessons
        due = [held[(self._turns * _REVISITS + k) % len(held)] for k in range(min(_REVISITS, len(held)))]
        n, r = self.meanings.values, self.roles.values
        for past in (lesson, *due, lesson):
            model1.visit(n, r, HP, *past)
        if len(held) < _HELD:
            held.append(lesson)
        else:
            held[self._turns % _HELD] = lesson
        self._turns += 1


@compiled
def _features(
    n: Floats,
    suits: Floats,
    likelihoods: Floats,
    worst: Floats,
    starts: Ints,
    members: Ints,
    concept_of: Ints,
    role_of: Ints,
    family_of: Ints,
    families: int,
    items: Ints,
    outcomes: Ints,
    logs: Floats,
    masses: Floats,
    trust: float,
) -> Floats:
    """A word's claim on a concept is n(w, c) / (n(w) + ½), and a tag's evidence is the best claim on it."""
    words = n.shape[1] - 1
    scale, strongest, met = np.empty(words), np.zeros(words), np.empty(words)
    for w in range(words):
        scale[w] = 1.0 / (n[0, w + 1] + 0.5)
        for concept in range(2, len(n)):
            strongest[w] = max(strongest[w], n[concept, w + 1] * scale[w])
    best = -np.inf
    for item in items:
        best = max(best, likelihoods[item])

    x = np.zeros((16 + families, len(items)))
    known = np.zeros((len(concept_of), 4))  # by tag: done, evidence, silence, novelty
    for i in range(len(items)):
        item = items[i]
        for w in range(words):
            met[w] = 0.0
        least = 1.0
        for at in range(starts[item] + 1, starts[item + 1]):
            tag = members[at]
            counts, suit = n[concept_of[tag]], suits[role_of[tag]]
            if not known[tag, 0]:
                evidence = said = 0.0
                for w in range(words):
                    evidence = max(evidence, counts[w + 1] * scale[w] * suit[w])
                    said += counts[w + 1]
                known[tag, 0], known[tag, 1] = 1.0, evidence
                known[tag, 2] = max(0.0, counts[0] - said) / (counts[0] + 1.0)
                known[tag, 3] = 1.0 / (1.0 + counts[0])
            for w in range(words):
                met[w] = max(met[w], counts[w + 1])
            least = min(least, known[tag, 1])
            x[0, i] += known[tag, 1]
            x[1, i] += known[tag, 2]  # the words that usually name the tag weren't said
            x[2, i] = max(x[2, i], known[tag, 2])
            x[3, i] += known[tag, 3]
            x[4, i] = max(x[4, i], known[tag, 3])
            x[16 + family_of[tag], i] += known[tag, 1]
        for w in range(words):
            unmet = strongest[w] - met[w] * scale[w]  # the word claims a concept that the item lacks
            x[5, i] += unmet
            x[6, i] = max(x[6, i], unmet)
        x[7, i] = least
        x[8, i] = squash(likelihoods[item] - best)
        x[9, i] = squash(likelihoods[item])
        x[10, i] = squash(logs[item])
        x[11, i] = masses[outcomes[i]]
        x[12, i] = squash(np.log(masses[outcomes[i]] + 1e-9))
        x[13, i] = max(-5.0, min(3.0, np.log(worst[item])))
        x[14, i] = trust
        x[15, i] = max(-20.0, likelihoods[item] - best)
    return x
