"""The durations in an utterance: numbers with the units that this user has taught."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

import regex

from langgame.parser.values.bounded import Bounded
from langgame.parser.values.numbers import GUESSED_SHARE, LONGEST_WORD, Amount, Phrases, mark_pieces, same
from langgame.parser.values.numerals import ascii_digits
from langgame.parser.values.words import Span, Words

SECOND, MINUTE, HOUR, DAY, WEEK = 1, 60, 3_600, 86_400, 604_800
UNKNOWN_UNIT = {MINUTE: 0.5, HOUR: 0.2, SECOND: 0.2, DAY: 0.07, WEEK: 0.03}  # the share of each
KEPT_UNITS = 200
MOST_TERMS = 3  # as in "1 h 30 min 10 s"
LONGEST_GAP = 2  # words between one term's unit and the next term
LONGEST_SECONDS = 10**11  # about 3,000 years, which a protobuf Duration can hold
_MOST_CHAINS = 24
_STEM = 3  # letters that two forms of a unit share
_CLOCK = regex.compile(r"\d{1,3}(?::\d\d){1,2}")


@dataclass(frozen=True, slots=True)
class Term:
    """A number and the word that gives its unit."""

    number: Amount
    unit: str  # the word after it; if there is none, "<" and the word before it
    end: int


Meaning = tuple[Amount, tuple[Term, ...], tuple[int, ...]]  # a duration, its terms, and their units


class Durations:
    """Reads durations, and learns the user's units and set phrases."""

    def __init__(self) -> None:
        self.phrases = Phrases()
        self.units: Bounded[str, int] = Bounded(KEPT_UNITS)
        self._unsure: Bounded[str, None] = Bounded(KEPT_UNITS)  # words whose unit was guessed or has changed

    def teach_unit(self, word: str, unit: int, *, confirmed: bool) -> None:
        """Give a word a unit. A guess or a change isn't sure until a pick bears it out."""
        before = self.units.items.get(word)
        if confirmed and before in (None, unit):
            self._unsure.items.pop(word, None)
        elif before != unit:
            self._unsure.put(word, None)
        self.units.put(word, unit)

    def find(self, words: Words, numbers: Sequence[Amount]) -> list[Amount]:
        """List the likely meanings of every span that can be a duration."""
        amounts = [amount for amount, _, _ in self._meanings(words, numbers) if amount.share]
        return mark_pieces(amounts + list(_clocks(words)) + self.phrases.find(words))

    def explain(self, words: Words, numbers: Sequence[Amount], seconds: float) -> list[Span]:
        """List the spans that can mean a duration, the likeliest first, even if a unit must change."""
        amounts = [amount for amount, _, _ in self._meanings(words, numbers)]
        amounts += [*_clocks(words), *self.phrases.find(words)]
        fitting = [amount for amount in amounts if same(amount.size, seconds)]
        return [amount.span for amount in fitting if amount.share] or [amount.span for amount in fitting]

    def confirm(self, words: Words, numbers: Sequence[Amount], span: Span, seconds: float) -> list[Amount]:
        """Learn the units of a span that meant a duration, and return the numbers in it."""
        for amount, terms, units in self._meanings(words, numbers):
            if amount.span == span and same(amount.size, seconds):
                for term, unit in zip(terms, units, strict=True):
                    if term.number.size and (len(terms) == 1 or not term.unit.startswith("<")):
                        self.teach_unit(term.unit, unit, confirmed=True)
                return [term.number for term in terms]
        self.phrases.teach(words.folded[span[0] : span[1]], seconds, confirmed=True)
        return []

    def _meanings(self, words: Words, numbers: Sequence[Amount]) -> Iterator[Meaning]:
        terms = [_term(words, number) for number in numbers if number.size >= 0 and not number.partial]
        for chain in islice(_chains(terms), _MOST_CHAINS):
            span = (chain[0].number.span[0], chain[-1].end)
            options = [self._shares(term.unit) for term in chain]
            trust = math.prod(term.number.share for term in chain)
            possible = []
            for units in product(UNKNOWN_UNIT, repeat=len(chain)):
                if all(units[at] > units[at + 1] for at in range(len(units) - 1)):
                    share = math.prod(each.get(unit, 0.0) for each, unit in zip(options, units, strict=True))
                    possible.append((units, share))
            # That units must descend rules some out, but it never makes a guess certain.
            total = max(sum(share for _, share in possible), min(max(each.values()) for each in options))
            for units, share in possible:
                seconds = sum(term.number.size * unit for term, unit in zip(chain, units, strict=True))
                if seconds <= LONGEST_SECONDS:
                    yield Amount(span, seconds, trust * share / total), chain, units

    def _shares(self, word: str) -> dict[int, float]:
        """Give the probability of each unit that a word may stand for."""
        known = self.units.items
        if word in known:
            return _likely(known[word]) if word in self._unsure.items else {known[word]: 1.0}
        if len(word) >= _STEM and not word.startswith("<"):
            for other in reversed(known):
                if other[:_STEM] == word[:_STEM]:
                    return _likely(known[other])
        return UNKNOWN_UNIT


def _likely(guess: int) -> dict[int, float]:
    """Give the probability of each unit, when one is likely but not sure."""
    shares = {unit: (1 - GUESSED_SHARE) * share for unit, share in UNKNOWN_UNIT.items()}
    shares[guess] += GUESSED_SHARE
    return shares


def _term(words: Words, number: Amount) -> Term:
    start, end = number.span
    at = end + (words.folded[end : end + 1] == ("-",))
    if at < len(words.folded) and words.folded[at][0].isalpha():
        return Term(number, words.folded[at][:LONGEST_WORD], at + 1)
    return Term(number, "<" + (words.folded[start - 1][:LONGEST_WORD] if start else ""), end)


def _chains(terms: Sequence[Term]) -> Iterator[tuple[Term, ...]]:
    """Yield each term, and then the runs of terms that follow one another closely."""
    chains: list[tuple[Term, ...]] = [(term,) for term in terms[:_MOST_CHAINS]]
    for _ in range(MOST_TERMS):
        yield from chains
        chains = [
            (*chain, term)
            for chain in chains
            for term in terms
            if not chain[-1].unit.startswith("<") and 0 <= term.number.span[0] - chain[-1].end <= LONGEST_GAP
        ]


def _clocks(words: Words) -> Iterator[Amount]:
    """Read "1:30:00", and "1:30" both as hours and minutes and as minutes and seconds."""
    if ":" not in words.folded:
        return
    for match in _CLOCK.finditer(words.text):
        fields = [int(field) for field in ascii_digits(match[0]).split(":")]
        seconds = sum(field * MINUTE**power for power, field in enumerate(reversed(fields)))
        for span in words.find(match[0]):
            if len(fields) == MOST_TERMS:
                yield Amount(span, seconds)
            else:
                yield Amount(span, seconds * MINUTE, 0.5)
                yield Amount(span, seconds, 0.5)
