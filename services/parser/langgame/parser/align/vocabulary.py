"""A player's words. A word is the stem of a token, or of a piece of one whose words were run together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from langgame.numeric.compiled import Ints
from langgame.parser.align.counts import ENTRY_BYTES
from langgame.parser.align.tokens import MAX_TOKENS, is_number, tokens, unspaced

_POSITIONS = 9  # the last stands for all that are later too
_POSITION_CUES = [1 + min(at, _POSITIONS - 1) for at in range(MAX_TOKENS)]
FIRST_NEIGHBOUR_CUE = 1 + _POSITIONS
"""A role cue hints at the role that a word fills: it is the word's position, or a neighbour of the word.

Cues are numbered: 0 for any, then the positions, then for each word w, or the edge (w = 0), before and after.
"""

_LETTER_BYTES = 8  # at most, for a token's letter here and in the spelling's pairs
_SHORTEST_PIECE = 3  # letters of the shortest word that is looked for inside another
_LONGEST_CUT = 40  # letters of the longest token that is taken apart
_SLIP_LENGTHS = range(4, 15)  # letters of a token that can be taken for a slip
_INDEXED_USES = 2  # so that a piece that is used again takes its neighbours back from a slip


@dataclass(slots=True)
class Text:
    """An utterance, as one player's vocabulary reads it."""

    tokens: list[str]
    pieces: list[str]  # the tokens, with those that run known words together cut apart
    words: Ints  # 0 for any word, and then the number of each piece's word
    corrected: Ints  # the same, with a new word that looks like a slip replaced by the one that was meant
    role_cues: Ints  # 0 for any, and then for each word its position, the word before and the word after
    uses: list[int]  # how often each piece was typed before
    new: dict[str, int]  # the words that were never used before
    cuts: dict[str, tuple[str, ...]]  # the pieces of the tokens that were never used before


class Vocabulary:
    def __init__(self, *, stem_letters: int, whole_numbers: bool, inherited: Sequence[str] = ()) -> None:
        self._stem_letters = stem_letters
        self._whole_numbers = whole_numbers
        self.numbers = {word: number for number, word in enumerate(inherited, 1)}
        self.uses: dict[str, int] = {}  # by piece
        self._cuts: dict[str, tuple[str, ...]] = {}  # by token: its pieces
        self._nearby: dict[str, str] = {}  # a piece, by each of the texts that are near it
        self._letters = 0  # of the tokens in `_cuts`

    @property
    def nbytes(self) -> int:
        entries = len(self.numbers) + len(self.uses) + len(self._cuts) + len(self._nearby)
        return ENTRY_BYTES * entries + _LETTER_BYTES * self._letters

    def word(self, piece: str) -> str:
        stem = piece[: self._stem_letters]
        return piece if stem == piece or is_number(piece) else stem

    def read(self, utterance: str) -> Text:
        found = tokens(utterance, self._whole_numbers)
        cuts = {token: self._cut(token) for token in found if token not in self._cuts}
        pieces = [piece for token in found for piece in self._cuts.get(token) or cuts[token]]
        if not utterance.isascii():
            pieces += [a + b for a, b in pairwise(found) if unspaced(a) and unspaced(b)]
        del pieces[MAX_TOKENS:]

        new: dict[str, int] = {}
        words = [0]
        corrected = [0]
        for piece in pieces:
            word = self.word(piece)
            number = meant = self.numbers.get(word)
            if number is None:
                number = new.setdefault(word, len(self.numbers) + len(new) + 1)
                meant = self._meant(piece)
            words.append(number)
            corrected.append(meant or number)
        numbers = np.array(words, np.int32)
        corrected_numbers = np.array(corrected, np.int32) if new else numbers
        uses = [self.uses.get(piece, 0) for piece in pieces]
        return Text(found, pieces, numbers, corrected_numbers, _role_cues(words), uses, new, cuts)

    def learn(self, text: Text) -> None:
        self.numbers |= text.new
        if text.cuts:
            self._cuts |= text.cuts
            self._letters += sum(map(len, text.cuts))
        for piece in text.pieces:
            uses = self.uses.get(piece, 0) + 1
            self.uses[piece] = uses
            if uses <= _INDEXED_USES:
                self._nearby.update(dict.fromkeys(_near(piece), piece))

    def _cut(self, token: str) -> tuple[str, ...]:
        """Take out the longest known word, and then do the same on either side of it."""
        if not token:
            return ()
        if token not in self.uses and token.isalpha() and len(token) <= _LONGEST_CUT:
            for length in range(len(token) - 1, _SHORTEST_PIECE - 1, -1):
                for start in range(len(token) - length + 1):
                    piece = token[start : start + length]
                    if piece in self.uses:
                        return *self._cut(token[:start]), piece, *self._cut(token[start + length :])
        return (token,)

    def _meant(self, piece: str) -> int | None:
        """The number of the most used word that the piece could be a slip for."""
        known = [self._nearby[text] for text in _near(piece) if text in self._nearby]
        return self.numbers[self.word(max(known, key=self.uses.__getitem__))] if known else None


def _role_cues(words: list[int]) -> Ints:
    """`words` starts with 0, which also stands for the utterance's edge."""
    cues = [0]
    for position, before, after in zip(_POSITION_CUES, words, [*words[2:], 0], strict=False):
        cues += position, FIRST_NEIGHBOUR_CUE + 2 * before, FIRST_NEIGHBOUR_CUE + 2 * after + 1
    return np.array(cues, np.int32)


def _near(piece: str) -> list[str]:
    """Two pieces share one of these if a letter was added, dropped, changed or moved."""
    if len(piece) not in _SLIP_LENGTHS or not piece.isalpha():
        return []
    return [piece, *[piece[:at] + piece[at + 1 :] for at in range(len(piece))]]
