"""How corpora are read, and the limits on them."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

LONGEST_SENTENCE = 8_000_000  # characters of the file, annotation included


@dataclass(frozen=True)
class Reading:
    speakers: frozenset[str] = frozenset()  # CHAT codes in upper case; empty for everyone
    keep_case: bool = False
    keep_punctuation: bool = False  # CHAT; the other formats always keep it
    keep_one_word: bool = False  # likewise
    tokenized: bool = False  # plain text: split at white space and nowhere else
    warn: Callable[[str], None] = lambda message: None

    def word(self, form: str) -> str:
        return word(form, self.keep_case)


def word(form: str, keep_case: bool) -> str:
    """A word as the models see it."""
    return composed(form if keep_case else form.lower())


def composed(text: str) -> str:
    """Accents typed as one character or as two are the same."""
    return unicodedata.normalize("NFC", text)
