"""A player's phrases as text: which are the same, and which were picked for what."""

from typing import Any, NamedTuple
from unicodedata import normalize

import regex

from langgame.learning.scripts import UNSPACED
from langgame.protocol import limits
from langgame.worlds.changes import text_bytes

NO_ACTION = -1

_WORD = regex.compile(
    rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]][[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]*|[^\s_]", regex.V1
)
_ACCENT = regex.compile(r"[\u0300-\u036f]")
_UNSEEN = regex.compile(r"\p{Default_Ignorable_Code_Point}|(?<=i)\u0307")
_SENTENCE_MARKS = " .!?¡¿。؟।"
_PICK_BYTES = 250  # beside its texts


def folded(text: str) -> str:
    """The text without differences of letter case, width or invisible characters."""
    return normalize("NFKC", _UNSEEN.sub("", normalize("NFKC", text).casefold()))


def phrase_of(utterance: str) -> str:
    """What two utterances share if they differ only in case, spacing or the marks around a sentence.

    >>> phrase_of("  Ship   IT! ")
    'ship it'
    """
    text = " ".join(folded(utterance).split())
    return text.lstrip("¡¿").rstrip(_SENTENCE_MARKS) or text


def spaced_words(text: str) -> str:
    """The text's words, each after a space. A sign, or a character of an unspaced script, is a word.

    >>> spaced_words("Turn_on 电灯!")
    ' turn on 电 灯 !'
    """
    return "".join([f" {word}" for word in _WORD.findall(folded(text))])


def keystrokes(words: str) -> str:
    """The words without accents, and with Korean syllables as their letters, so that a prefix is one.

    >>> keystrokes(" päälle")
    ' paalle'
    """
    return words if words.isascii() else _ACCENT.sub("", normalize("NFD", words))


class Pick(NamedTuple):
    """A phrase that had feedback."""

    number: int  # of the feedback's event
    action: int  # the id of the action that was meant, or NO_ACTION if the feedback singles out none
    words: str  # as `spaced_words` gives them
    keys: str  # the `keystrokes` of the words

    @property
    def nbytes(self) -> int:
        return (
            _PICK_BYTES + text_bytes(self.words) + (0 if self.keys is self.words else text_bytes(self.keys))
        )


class Picks:
    """A game's picks, oldest first. An undo cuts the list short, so it needs no snapshots."""

    def __init__(self) -> None:
        self.all: list[Pick] = []
        self.nbytes = 0

    def add(self, number: int, action: int, utterance: str) -> None:
        words = spaced_words(utterance[: limits.NAME_CHARS])
        self.all.append(Pick(number, action, words, keystrokes(words)))
        self.nbytes += self.all[-1].nbytes

    def __getstate__(self) -> dict[str, Any]:
        """In columns, the picks are pickled with no Python call for each."""
        return vars(self) | {"all": list(zip(*self.all, strict=True))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, all=list(map(Pick._make, zip(*state["all"], strict=True))))

    def back_to(self, head: int) -> None:
        """Drop the picks that came after that event."""
        while self.all and self.all[-1].number > head:
            self.nbytes -= self.all.pop().nbytes
