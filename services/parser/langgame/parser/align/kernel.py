"""How alike two utterances are, and kernel ridge regression over a fixed number of remembered ones."""

import numpy as np

from langgame.numeric.compiled import Floats, Ints, compiled

SLOTS = 64  # remembered utterances
GRAMS = 128  # the length of an utterance's array of grams
BIAS = 0.1  # the kernel of two utterances that share nothing
_RIDGE = 0.3

# The two kinds of gram. A gram's lowest bit is its kind, and an array of grams starts with each kind's count.
_WORDS = 0  # words and pairs of words
_LETTERS = 1  # letter trigrams
_KINDS = 2

_HASH_CELLS = 2048  # a power of 2
_FIRST_MULTIPLIER = 0x2545F4914F6CDD1D
_SECOND_MULTIPLIER = 0x369DEA0F31A53F85


@compiled
def compare(words: Ints, letters: Ints, held: Ints, count: int) -> tuple[Ints, Floats]:
    """An utterance's grams, and its kernel with each of the first `count` utterances in `held`.

    The kernel is BIAS plus the mean of two cosines: one of words and their pairs, and one of letter trigrams.
    """
    grams = np.zeros(GRAMS, np.int32)
    seen = np.zeros(_HASH_CELLS, np.int32)  # a hash set with linear probing
    end = _KINDS
    word_grams = 2 * len(words)
    for at in range(1, word_grams + len(letters) - 2):
        kind = _LETTERS if at >= word_grams else _WORDS
        if kind == _LETTERS:
            first = at - word_grams
            key = np.int64(letters[first]) << 42 | np.int64(letters[first + 1]) << 21 | letters[first + 2]
        elif at & 1:
            next_word = words[(at >> 1) + 1] if at + 1 < word_grams else 0
            key = 1 << 62 | np.int64(words[at >> 1]) << 31 | next_word
        else:
            key = np.int64(words[at >> 1])
        key = np.multiply(key, _FIRST_MULTIPLIER)  # keeps the low 64 bits, whether compiled or not
        key = np.multiply(key ^ key >> 29, _SECOND_MULTIPLIER)
        hashed = key >> 34 | 1 << 29  # never 0, which marks an empty cell
        gram = hashed << 1 | kind
        cell = gram >> 1 & (_HASH_CELLS - 1)
        while seen[cell] and seen[cell] != gram:
            cell = (cell + 1) & (_HASH_CELLS - 1)
        if not seen[cell] and end < GRAMS:
            seen[cell] = gram
            grams[end] = gram
            grams[kind] += 1
            end += 1

    kernel = np.zeros(SLOTS)
    for slot in range(count):
        other = held[slot]
        shared = 0
        shared_letters = 0
        for at in range(_KINDS, _KINDS + other[_WORDS] + other[_LETTERS]):
            gram = other[at]
            cell = gram >> 1 & (_HASH_CELLS - 1)
            while seen[cell] != gram and seen[cell]:
                cell = (cell + 1) & (_HASH_CELLS - 1)
            found = seen[cell] == gram
            shared += found
            shared_letters += found & gram
        by_words = (shared - shared_letters) / np.sqrt(grams[_WORDS] * other[_WORDS])
        by_letters = shared_letters / np.sqrt(grams[_LETTERS] * other[_LETTERS])
        kernel[slot] = BIAS + (by_words + by_letters) / 2
    return grams, kernel


@compiled
def solve(inverse: Floats, kernel: Floats) -> Floats:
    """Each slot's coefficient in the regression, where `inverse` is (K + ridge)⁻¹ for the first slots."""
    coefficients = np.zeros(SLOTS)
    for i in range(len(inverse)):
        similarity = kernel[i]
        for j in range(len(inverse)):
            coefficients[j] += inverse[i, j] * similarity
    return coefficients


@compiled
def replace_slot(inverse: Floats, slot: int, kernel: Floats) -> None:
    """Take a slot's old utterance out of the inverse and put the new one in, by two rank-one steps."""
    coefficients = solve(inverse, kernel)
    pivot = 1.0 / inverse[slot, slot] if inverse[slot, slot] else 0.0
    through_old = coefficients[slot] * pivot
    old = np.empty(SLOTS)
    residual = 1.0 + BIAS + _RIDGE  # becomes the Schur complement of the new utterance
    for i in range(len(inverse)):
        old[i] = inverse[slot, i]
        coefficients[i] = 0.0 if i == slot else coefficients[i] - old[i] * through_old
        residual -= coefficients[i] * kernel[i]
    for i in range(len(inverse)):
        gained = coefficients[i] / residual
        lost = old[i] * pivot
        for j in range(len(inverse)):
            inverse[i, j] += gained * coefficients[j] - lost * old[j]
    for i in range(len(inverse)):
        inverse[i, slot] = inverse[slot, i] = -coefficients[i] / residual
    inverse[slot, slot] = 1.0 / residual
