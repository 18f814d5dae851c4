"""An utterance cut into words that remember their places in the text."""

import unicodedata
from dataclasses import dataclass

import regex

from langgame.learning.scripts import UNSPACED

WORDS_AT_EACH_END = 40  # are searched; what lies between them counts as one word

_LETTERS = rf"[\p{{L}}--[{UNSPACED}]][[\p{{L}}\p{{M}}\u200c\u200d]--[{UNSPACED}]]*"
_SPACE = r"[\s\x1c-\x1f]"  # as `str.split` has it, or a word could fold to nothing
_WORD = regex.compile(rf"{_LETTERS}|\d+|(?!{_SPACE})\X", regex.V1)

Span = tuple[int, int]  # the first word or character, and the one after the last


@dataclass(frozen=True, slots=True)
class Words:
    """Runs of letters, runs of digits, and single signs or characters of unspaced scripts."""

    text: str
    places: tuple[Span, ...]
    folded: tuple[str, ...]  # without case or compatibility forms

    def characters(self, span: Span) -> Span:
        """Turn a span of words into a span of characters."""
        return self.places[span[0]][0], self.places[span[1] - 1][1]

    def typed(self, span: Span) -> str:
        """Return a span of words exactly as it was typed."""
        start, end = self.characters(span)
        return self.text[start:end]

    def find(self, value: str) -> list[Span]:
        """List the spans that spell the value: exactly if any does, or else apart from case and spacing."""
        wanted = fold("".join(value.split()))
        spans = []
        for start in range(len(self.folded)):
            end = start
            matched = 0
            while end < len(self.folded) and wanted.startswith(self.folded[end], matched):
                matched += len(self.folded[end])
                end += 1
            if end > start and matched == len(wanted):
                spans.append((start, end))
        return [span for span in spans if self.typed(span) == value] or spans


def fold(text: str) -> str:
    """Remove the differences of case and of compatibility forms."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def cut(text: str) -> Words:
    """Cut a text into words.

    >>> cut("Füge 2,5kg 牛奶").folded
    ('füge', '2', ',', '5', 'kg', '牛', '奶')
    """
    places = [match.span() for match in _WORD.finditer(text)]
    if len(places) > 2 * WORDS_AT_EACH_END:
        middle = places[WORDS_AT_EACH_END:-WORDS_AT_EACH_END]
        places[WORDS_AT_EACH_END:-WORDS_AT_EACH_END] = [(middle[0][0], middle[-1][1])]
    folded = [fold("".join(text[start:end].split())) for start, end in places]
    return Words(text, tuple(places), tuple(folded))
