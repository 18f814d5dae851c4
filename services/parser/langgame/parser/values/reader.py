"""Reads the values of an action's typed slots, and learns from the values that the user meant."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cached_property, partial

import numpy as np

from langgame.numeric.compiled import Floats
from langgame.parser.values.dense import word_vectors
from langgame.parser.values.doubts import Doubts
from langgame.parser.values.durations import Durations
from langgame.parser.values.features import traits_of
from langgame.parser.values.frames import Frames
from langgame.parser.values.guesses import Guesses, Unexplained
from langgame.parser.values.lattice import best_layouts
from langgame.parser.values.numbers import PHRASE_BYTES, Amount, Numbers, same
from langgame.parser.values.readings import Reading, meanings
from langgame.parser.values.tagger import Search, Tagger, owners_of
from langgame.parser.values.words import Span, Words, cut
from langgame.protocol.slots import Number, Slot, Text, Value, check_slots, check_values

READINGS = 3
INCOMPLETE_AT_MOST = 0.5  # the probability of a reading that lacks a required value or is out of bounds
DOUBTED_SHARE = 0.5  # of its probability, that a reading keeps after one like it was corrected
# Scores before any learning.
REQUIRED_PRIOR = 2.0
TEXT_PRIOR = -2.0
AMOUNT_PRIOR = 3.0
PIECE_PRIOR = -3.0  # for a piece of a longer amount

Filling = dict[str, tuple[Span, Value]]


class Utterance:
    """A text, cut and hashed once for all the actions that it is read for."""

    def __init__(self, text: str, token_vectors: bytes = b"") -> None:
        self.words = cut(text)
        self.traits = traits_of(self.words)
        self.vectors = word_vectors(self.words, token_vectors) if token_vectors else None


class ValueReader:
    """One user's way of saying values. An action is named by any text that stays the same for it.

    >>> reader = ValueReader()
    >>> slots = {"item": Text()}
    >>> for item in ("milk", "brown rice"):
    ...     spans = reader.learn(Utterance(f"add {item} to the list"), "add", slots, {"item": item})
    >>> reader.read(Utterance("add Oat Milk to the list"), "add", slots)[0].values
    {'item': 'Oat Milk'}
    """

    def __init__(self) -> None:
        self._numbers = Numbers()
        self._durations = Durations()
        self._guesses = Guesses(self._numbers, self._durations)
        self._frames = Frames()
        self._doubts = Doubts()

    @cached_property
    def _tagger(self) -> Tagger:
        return Tagger()  # made at first use, so that a game without typed slots pays nothing

    @property
    def nbytes(self) -> int:
        """The memory that it holds."""
        phrases = len(self._numbers.phrases) + len(self._durations.phrases) + len(self._durations.units.items)
        tagger = self._tagger.nbytes if "_tagger" in vars(self) else 0
        tables = self._frames.nbytes + self._guesses.nbytes + self._doubts.nbytes
        return tagger + tables + PHRASE_BYTES * phrases

    def read(
        self, utterance: Utterance, action: str, slots: Mapping[str, Slot], *, most: int = READINGS
    ) -> list[Reading]:
        """Return the likeliest readings, best first: at least one, and no two with the same values."""
        check_slots(slots)
        slots = dict(sorted(slots.items()))
        words = utterance.words
        if not slots or not words.folded:
            return [self._reading(words, action, slots, {}, 1.0)]
        amounts = self._amounts(words, slots)
        search = _search(utterance, action, slots, amounts)
        totals, layouts = best_layouts(self._scores(words, action, search))
        odds = np.exp((totals - totals[0]) / search.training.temperature)
        merged: dict[tuple[tuple[str, Value], ...], tuple[Filling, float]] = {}
        # Layouts further down would seldom add to the readings that are returned.
        for share, layout in zip(
            (odds / odds.sum()).tolist(), layouts[: 2 * most + 2].tolist(), strict=False
        ):
            if not share:
                break
            spans = {name: (start, end) for name, (start, end) in zip(slots, layout, strict=True) if end}
            for filling, probability in _fillings(words, slots, amounts, spans, most):
                key = tuple([(name, value) for name, (_, value) in filling.items()])
                first, earlier = merged.get(key, (filling, 0.0))
                merged[key] = (first, earlier + share * probability)
        readings: list[Reading] = []
        for filling, probability in sorted(merged.values(), key=lambda pair: -pair[1]):
            reading = self._reading(words, action, slots, filling, probability)
            if all(reading.values != other.values for other in readings):
                ceiling = readings[-1].probability if readings else 1.0
                readings.append(
                    reading if reading.probability <= ceiling else replace(reading, probability=ceiling)
                )
            if len(readings) >= most:
                break
        return readings

    def learn(
        self, utterance: Utterance, action: str, slots: Mapping[str, Slot], values: Mapping[str, Value]
    ) -> dict[str, Span]:
        """Learn from all the values that were meant, and return the characters of those that were found.

        A slot without a value is learned as empty. A value that isn't found teaches nothing about spans,
        and makes such readings less sure.
        """
        check_slots(slots)
        check_values(slots, values)
        slots = dict(sorted(slots.items()))
        words = utterance.words
        if not slots or not words.folded:
            return {}
        spans = self._locate(utterance, action, slots, values)
        for name, span in spans.items():
            self._confirm(words, span, values[name])
            if not isinstance(values[name], str):
                self._guesses.note(action, words.folded, span)
        lost = sorted(values.keys() - spans.keys())
        if lost:
            lost_amount = any(not isinstance(values[name], str) for name in lost)
            self._doubts.add(action, words, self._suspects(words, action, spans) if lost_amount else ())
        else:
            frame = set(_outside(words, spans.values())) - {""}
            self._frames.learn(action, frame)
            self._doubts.clear(action, words, frame)
        if len(lost) == 1 and not isinstance(value := values[lost[0]], str):
            outside = tuple(_outside(words, spans.values()))
            if not any(word.isdecimal() for word in outside):
                self._guesses.add(Unexplained(action, outside, _size(value), isinstance(value, timedelta)))
        if spans or not lost:
            taught = {name: slot for name, slot in slots.items() if name not in lost}
            amounts = self._amounts(words, taught)
            # A span that needed a new unit may not be listed, and the meant span must be possible.
            for name in spans.keys() & amounts.keys():
                amounts[name] = [*amounts[name], Amount(spans[name], 0.0)]
            numbered = {at: spans[name] for at, name in enumerate(taught) if name in spans}
            self._tagger.learn(_search(utterance, action, taught, amounts), numbered)
        self._guesses.revise(action, partial(self._frames.has, action))
        return {name: words.characters(span) for name, span in spans.items()}

    def _suspects(self, words: Words, action: str, spans: Mapping[str, Span]) -> set[str]:
        """The words that may have changed what an amount meant: the new ones, or else all."""
        numbers = [number.span for number in self._numbers.find(words)]
        outside = set(_outside(words, [*spans.values(), *numbers])) - {""}
        return {word for word in outside if not self._frames.has(action, word)} or outside

    def _scores(self, words: Words, action: str, search: Search) -> Floats:
        return self._tagger.scores(search, self._frames.pulls(action, words.folded))

    def _amounts(self, words: Words, slots: Mapping[str, Slot]) -> dict[str, list[Amount]]:
        """List what may fill each slot that isn't text."""
        sized = {name: slot for name, slot in slots.items() if not isinstance(slot, Text)}
        numbers = self._numbers.find(words) if sized else []
        only_numbers = all(isinstance(slot, Number) for slot in sized.values())
        durations = [] if only_numbers else self._durations.find(words, numbers)
        return {name: numbers if isinstance(slot, Number) else durations for name, slot in sized.items()}

    def _places(self, words: Words, value: Value) -> list[Span]:
        if isinstance(value, str):
            return words.find(value)
        numbers = self._numbers.find(words)
        if isinstance(value, timedelta):
            return self._durations.explain(words, numbers, value.total_seconds())
        return [number.span for number in numbers if same(number.size, value)]

    def _locate(
        self, utterance: Utterance, action: str, slots: Mapping[str, Slot], values: Mapping[str, Value]
    ) -> dict[str, Span]:
        """Give each value a span of its own. Where it occurs twice, what has been learned decides."""
        places = {name: self._places(utterance.words, values[name]) for name in slots if name in values}
        if any(len(spans) > 1 for spans in places.values()):
            amounts = self._amounts(utterance.words, slots)
            scores = self._scores(utterance.words, action, _search(utterance, action, slots, amounts))
            for at, name in enumerate(slots):
                scored = [(-scores[start, end - 1, at], (start, end)) for start, end in places.get(name, [])]
                places[name] = [span for _, span in sorted(scored)]
        located: dict[str, Span] = {}
        for name in sorted(places, key=lambda name: len(places[name])):
            for start, end in places[name]:
                if all(end <= other[0] or other[1] <= start for other in located.values()):
                    located[name] = (start, end)
                    break
        return located

    def _confirm(self, words: Words, span: Span, value: Value) -> None:
        if isinstance(value, timedelta):
            numbers = self._numbers.find(words)
            for number in self._durations.confirm(words, numbers, span, value.total_seconds()):
                self._numbers.confirm(words, number.span, number.size)
        elif not isinstance(value, str):
            self._numbers.confirm(words, span, value)

    def _reading(
        self, words: Words, action: str, slots: Mapping[str, Slot], filling: Filling, probability: float
    ) -> Reading:
        values = {name: value for name, (_, value) in filling.items() if not slots[name].fault(value)}
        missing = tuple([name for name, slot in slots.items() if slot.required and name not in values])
        out_of_bounds = tuple([name for name in filling if name not in values])
        outside = set(_outside(words, [span for span, _ in filling.values()])) - {""}
        if self._doubts.has(action, words, outside):
            probability *= DOUBTED_SHARE
        return Reading(
            values=values,
            spans={name: words.characters(span) for name, (span, _) in filling.items()},
            probability=min(probability, INCOMPLETE_AT_MOST if missing or out_of_bounds else 1.0),
            missing=missing,
            out_of_bounds=out_of_bounds,
            fit=self._frames.fit(action, outside),
        )


def _size(value: float | timedelta) -> float:
    return value.total_seconds() if isinstance(value, timedelta) else value


def _outside(words: Words, spans: Iterable[Span]) -> list[str]:
    """Return the words, with those inside the spans made empty."""
    outside = list(words.folded)
    for start, end in spans:
        outside[start:end] = [""] * (end - start)
    return outside


def _search(
    utterance: Utterance, action: str, slots: Mapping[str, Slot], amounts: Mapping[str, Sequence[Amount]]
) -> Search:
    anywhere = {}
    only = {}
    for at, (name, slot) in enumerate(slots.items()):
        prior = REQUIRED_PRIOR if slot.required else 0.0
        if isinstance(slot, Text):
            anywhere[at] = prior + TEXT_PRIOR
        for amount in amounts.get(name, ()):
            only[amount.span, at] = prior + (PIECE_PRIOR if amount.partial else AMOUNT_PRIOR)
    vectors = utterance.vectors if anywhere else None
    length = len(utterance.words.folded)
    return Search(utterance.traits, length, owners_of(action, slots), anywhere, only, vectors)


def _fillings(
    words: Words,
    slots: Mapping[str, Slot],
    amounts: Mapping[str, Sequence[Amount]],
    spans: Mapping[str, Span],
    most: int,
) -> list[tuple[Filling, float]]:
    """List the likeliest values for one layout, with their probabilities given the layout."""
    texts: Filling = {name: (span, words.typed(span)) for name, span in spans.items() if name not in amounts}
    fillings = [(texts, 1.0)]
    for name, span in spans.items():
        if name in amounts:
            extended = [
                ({**filling, name: (span, value)}, probability * share)
                for value, share in meanings(slots[name], amounts[name], span)
                for filling, probability in fillings
            ]
            fillings = sorted(extended, key=lambda pair: -pair[1])[:most]
    return fillings
