"""Numbers written in digits of any script, with signs, decimal marks and separators."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from langgame.parser.values.words import Span, Words
from langgame.protocol.slots import MAX_NUMBER

_MINUS = "-−–－"
_MARKS = str.maketrans("，．٫٬’\u00a0\u202f\u2009", ",.d''   ")  # "d" can only be a decimal mark
# A sign or a leading point doesn't count straight after a word or a number, as in "5-7" and "A-4".
_FREE = r"(?<![\d¼-¾⅐-⅞.\p{Lu}\p{Ll}])"
_NUMERAL = regex.compile(
    rf"(?:{_FREE}[{_MINUS}+])?(?:{_FREE}\.(?=\d))?"
    r"\d+(?:[.,，．٫٬'’]\d+|[ \u00a0\u202f\u2009]\d{3}(?!\d))*"
)
_SIGN = regex.compile(rf"{_FREE}[{_MINUS}]")
_FRACTION = regex.compile(
    r"(?<![\d/])(?:(\d{1,9})[ -])?(\d{1,3})[/⁄](\d{1,3})(?![\d/])|(\d{0,9}) ?([¼-¾⅐-⅞])"
)
_GROUPED = regex.compile(r"[1-9]\d{0,2}(?:([.,' ])(?:\d{3}(?:\1\d{3})*|(?:\d{2}\1)+\d{3}))")
_DIGITS = regex.compile(r"\d+")
_DIGIT_VALUES = "|".join(rf"(\p{{Numeric_Value={value}}})" for value in range(10))
_OTHER_DIGIT = regex.compile(rf"(?=[^\D0-9])(?:{_DIGIT_VALUES})")
_LONGEST = 40  # characters


@dataclass(frozen=True, slots=True)
class Numeral:
    """One way to read a span as a number."""

    span: Span
    number: float
    decimal_mark: str = ""  # "." or "," if this reading shows which of them the writer uses
    partial: bool = False  # whether the span is only a piece of a longer numeral


def numerals(words: Words) -> list[Numeral]:
    """List every reading of the digits in an utterance.

    >>> from langgame.parser.values.words import cut
    >>> [numeral.number for numeral in numerals(cut("from -٢١,٥ to 1,500"))]
    [-21.5, 1500.0, 1.5]
    """
    starts = {start: word for word, (start, _) in enumerate(words.places)}
    ends = {end: word + 1 for word, (_, end) in enumerate(words.places)}
    return [
        Numeral((starts[start], ends[end]), number, mark, partial)
        for (start, end), number, mark, partial in _scan(ascii_digits(words.text))
        if start in starts and end in ends and abs(number) <= MAX_NUMBER
    ]


def ascii_digits(text: str) -> str:
    """Write every digit as 0 to 9. `regex` knows newer scripts than `int` does, so it gives their values."""
    return _OTHER_DIGIT.sub(lambda digit: str(digit.groups().index(digit[0])), text)


def _scan(text: str) -> Iterator[tuple[Span, float, str, bool]]:
    fractions = []
    for match in _FRACTION.finditer(text):
        whole, above, below, before_sign, sign = match.groups()
        if sign:
            start = match.start() if before_sign else match.start(5)
            number = int(before_sign or 0) + unicodedata.numeric(sign)
        elif int(above) < int(below):
            start = match.start()
            number = int(whole or 0) + int(above) / int(below)
        else:
            continue
        fractions.append((start, match.end()))
        if start and _SIGN.match(text, start - 1):
            yield (start - 1, match.end()), -number, "", False
        else:
            yield (start, match.end()), number, "", False
    for match in _NUMERAL.finditer(text):
        readings = list(_readings(match[0])) if len(match[0]) <= _LONGEST else []
        partial = any(start < match.end() and match.start() < end for start, end in fractions)
        for number, mark in readings:
            yield match.span(), number, mark, partial
        # "1,2,3" is no single number, and "room 2 100" may be two.
        if not readings or " " in match[0]:
            for piece in _DIGITS.finditer(text, *match.span()):
                if len(piece[0]) <= _LONGEST:
                    yield piece.span(), float(piece[0]), "", True


def _readings(numeral: str) -> Iterator[tuple[float, str]]:
    """Yield the numeral as a whole number and as one with decimals, where each is well formed."""
    sign = -1 if numeral[0] in _MINUS else 1
    body = numeral.lstrip(_MINUS + "+").translate(_MARKS)
    if body.isdecimal():
        yield sign * float(body), ""
        return
    if grouped := _GROUPED.fullmatch(body):
        yield sign * float(body.replace(grouped[1], "")), {",": ".", ".": ","}.get(grouped[1], "")
    mark = body.rstrip("0123456789")[-1]
    whole, _, decimals = body.rpartition(mark)
    if mark in ".,d" and mark not in whole and (not whole or whole.isdecimal() or _GROUPED.fullmatch(whole)):
        yield sign * float(f"{''.join(_DIGITS.findall(whole))}.{decimals}"), mark.strip("d")
