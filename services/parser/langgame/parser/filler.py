"""Typed slots for any learner: reading their values, and keeping the words in them from choosing the action.

Once a user's way of asking is known, as in "remind me to …", the literal half gets the utterance with one
sign in place of each value. Until then it gets the whole, since "rain" is a good clue to a forecast.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from langgame.learning.evidence import hashed
from langgame.learning.fillings import Filling, Values
from langgame.learning.phrases import phrase_of
from langgame.parser.templates import Template, Templates
from langgame.parser.values.bounded import Bounded
from langgame.parser.values.reader import Utterance, ValueReader
from langgame.parser.values.words import Span
from langgame.protocol.slots import Duration, Number, Slot, Text
from langgame.protocol.tree import Tree
from langgame.worlds.world import Actions, Scene, per_actions

SIGNS: dict[type[Slot], str] = {Text: "\ue000", Number: "\ue001", Duration: "\ue002"}
"""What stands for a value. They are characters for private use, so nobody's word is one of them."""

_FILLINGS = 4  # of one action, at most
_REPEATED = 0.99  # the probability that the very same utterance has the values that it had last time
_CHANGED = 0.6  # the same, if the time before it had others
_OPTIONAL_TEXT_CREDIT = 0.2  # such a template is trusted from its fifth pick, and others from their first
_KEPT_PHRASES = 5_000
_PHRASE_BYTES = 150
_KEPT_FILLINGS = 2_000
_FILLING_BYTES = 1_500
_STRAY_WORDS = 2  # that an utterance may have beside a template's words and its values


class _Match(NamedTuple):
    template: Template
    masked: str


@dataclass
class _Analysis:
    """What has been worked out about an utterance since the last feedback."""

    text: str
    token_vectors: bytes
    utterance: Utterance
    fillings: dict[tuple[int, tuple[Slot, ...]], list[Filling]] = field(default_factory=dict)


class SlotFiller:
    """The `Filler` of one game. It does nothing while no action has typed slots."""

    def __init__(self) -> None:
        self._reader = ValueReader()
        self._templates = Templates()
        self._literal: Bounded[int, None] = Bounded(_KEPT_PHRASES)  # phrases that only look like a template
        # By action and utterance.
        self._confirmed: Bounded[tuple[int, int], Filling] = Bounded(_KEPT_FILLINGS)
        self._latest: _Analysis | None = None

    @property
    def nbytes(self) -> int:
        remembered = _PHRASE_BYTES * len(self._literal.items) + _FILLING_BYTES * len(self._confirmed.items)
        return self._reader.nbytes + self._templates.nbytes + remembered

    def masked(self, utterance: str, scene: Scene) -> str:
        match = self._match(utterance, scene) if len(scene.actions.typed) else None
        return match.masked if match else utterance

    def fill(self, utterance: str, scene: Scene, action: int, *, varied: bool) -> list[Filling]:
        tree = scene.actions.tree(action)
        analysis = self._analyse(utterance, scene)
        key = action, tuple(tree.slots.values())
        if key not in analysis.fillings:
            analysis.fillings[key] = self._read(analysis, action, tree)
        return analysis.fillings[key][: _FILLINGS if varied else 1]

    def learn(self, utterance: str, scene: Scene, chosen: int | None, values: Values | None) -> str:
        if not len(scene.actions.typed):
            return utterance
        action = None if chosen is None else scene.action_giving(chosen)
        match = self._match(utterance, scene)
        if match and match.template.action != action:
            self._templates.credit(match.template, -1.0)
            self._literal.put(hashed(phrase_of(utterance)), None)
            match = None
        masked = match.masked if match else utterance
        if action is not None and values is not None and scene.actions.tree(action).slots:
            masked = self._learn_values(utterance, scene, action, values) or masked
        self._latest = None
        return masked

    def _analyse(self, text: str, scene: Scene) -> _Analysis:
        tokens = scene.token_vectors
        if self._latest is None or (self._latest.text, self._latest.token_vectors) != (text, tokens):
            self._latest = _Analysis(text, tokens, Utterance(text, tokens))
        return self._latest

    def _read(self, analysis: _Analysis, action: int, tree: Tree) -> list[Filling]:
        fillings = [
            Filling(way.values, way.spans, way.probability, way.missing, way.out_of_bounds)
            for way in self._reader.read(analysis.utterance, tree.text, tree.slots, most=_FILLINGS)
        ]
        confirmed = self._confirmed.items.get((action, hashed(analysis.text)))
        if confirmed is None or not _fits(confirmed.values, tree.slots):  # the bounds may have changed
            return fillings
        others = [way for way in fillings if way.values != confirmed.values]
        rest = 1 - confirmed.probability
        return [confirmed, *[way._replace(probability=rest * way.probability) for way in others]]

    def _match(self, text: str, scene: Scene) -> _Match | None:
        """The trusted template that the text follows, unless the text as a whole is known to mean more."""
        rows = scene.actions.rows

        def is_offered(action: int) -> bool:
            return bool(action < len(rows) and rows[action] >= 0 and scene.outcome_of[rows[action]] >= 0)

        utterance = self._analyse(text, scene).utterance
        template = self._templates.best(utterance.words.folded, is_offered)
        if template is None:
            return None
        phrase = phrase_of(text)
        if hashed(phrase) in self._literal.items or phrase in _titles(scene.actions):
            return None
        spans = self.fill(text, scene, template.action, varied=False)[0].spans
        outside = _outside(utterance, spans)
        stray = min(_STRAY_WORDS, len(template.words) - 1) if template.words else 0
        if not (spans and template.words <= outside and len(outside - template.words) <= stray):
            return None
        return _Match(template, _masked(text, spans, scene.actions.tree(template.action).slots))

    def _learn_values(self, text: str, scene: Scene, action: int, values: Values) -> str | None:
        """Return the text with its values masked, if its template is trusted now."""
        tree = scene.actions.tree(action)
        utterance = self._analyse(text, scene).utterance
        # A required slot that was left empty wasn't meant to be, so nothing is learned of it.
        slots = {name: slot for name, slot in tree.slots.items() if name in values or not slot.required}
        spans = self._reader.learn(utterance, tree.text, slots, values)
        key = action, hashed(text)
        earlier = self._confirmed.items.pop(key, None)
        if len(spans) < len(values) or len(slots) < len(tree.slots):
            return None
        changed = earlier is not None and earlier.values != values
        self._confirmed.put(key, Filling(values, spans, _CHANGED if changed else _REPEATED))
        self._literal.items.pop(hashed(phrase_of(text)), None)

        template = Template(action, _outside(utterance, spans))
        texts = [slots[name] for name in spans if isinstance(slots[name], Text)]
        if not spans or (texts and not template.words):
            return None
        credit = 1.0 if all(slot.required for slot in texts) else _OPTIONAL_TEXT_CREDIT
        trusted = self._templates.credit(template, credit if earlier is None else 0.0)
        return _masked(text, spans, slots) if trusted else None


@per_actions
def _titles(actions: Actions) -> frozenset[str]:
    """The phrases that name a whole action."""
    labels = [label for tree in actions.trees for label in tree.labels]
    return frozenset(map(phrase_of, [*actions.names, *labels]))


def _fits(values: Values, slots: Mapping[str, Slot]) -> bool:
    return all(
        not slot.fault(values[name]) if name in values else not slot.required for name, slot in slots.items()
    )


def _outside(utterance: Utterance, spans: Mapping[str, Span]) -> frozenset[str]:
    words = utterance.words
    return frozenset(
        word
        for word, (place, _) in zip(words.folded, words.places, strict=True)
        if not any(start <= place < end for start, end in spans.values())
    )


def _masked(text: str, spans: Mapping[str, Span], slots: Mapping[str, Slot]) -> str:
    for name in sorted(spans, key=spans.__getitem__, reverse=True):
        start, end = spans[name]
        text = f"{text[:start]} {SIGNS[type(slots[name])]} {text[end:]}"
    return text
