"""Search as you type: which names, labels and phrases of the player's a text is the beginning of.

It stands beside the learner, so it serves any learner and changes none of the lists that are logged.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, compress, repeat
from sys import getsizeof
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import regex

from langgame.learning.phrases import NO_ACTION, Pick, folded, keystrokes, spaced_words
from langgame.numeric.compiled import Flags, Floats, Ints, Longs
from langgame.protocol import limits
from langgame.worlds.world import Actions, Scene, per_actions

_JOINT = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")  # TurnOn
_LAST_CHARACTER = chr(0x10FFFF)
_RECENT_PICKS = 5_000  # only these are searched, which keeps a keystroke's cost flat
_HALF_LIFE = 200  # picks

# What each kind of match adds to an action's weight. An action that matches at all has 1 to begin with.
_BEGINS_TITLE = 2.0
_BEGINS_PHRASE = 6.0  # for each pick of the phrase
_WITHIN_PHRASE = 3.0  # likewise
_HABIT = 1.0  # at most, however often the action was picked under other words

_INDEX_BYTES: WeakKeyDictionary[Actions, int] = WeakKeyDictionary()  # of the indexes that have been built


class Completions(NamedTuple):
    """What a text may be the beginning of."""

    utterance: str  # what to ask the learner: the text, with a half-typed last word completed
    weights: Floats  # by outcome: 0 without a match, and otherwise 1 or more
    known: bool  # whether the text is the whole of a title or of one of the player's phrases
    finished: bool  # whether it also matches no other outcome


class _Dictionary:
    """Texts in order, each with the rows of the actions that have it, so that a prefix is one slice."""

    def __init__(self, rows: Mapping[str, Sequence[int]]) -> None:
        self._texts = sorted(rows)
        self._starts = np.cumsum([0, *[len(rows[text]) for text in self._texts]])
        self._rows = np.fromiter(chain.from_iterable(rows[text] for text in self._texts), np.int32)

    @property
    def nbytes(self) -> int:
        texts = getsizeof(self._texts) + sum(map(getsizeof, self._texts))
        return texts + self._starts.nbytes + self._rows.nbytes

    def beginning(self, prefix: str) -> Ints:
        return self._between(prefix, prefix + _LAST_CHARACTER)

    def exactly(self, text: str) -> Ints:
        return self._between(text, text + "\0")

    def commonest(self, prefix: str) -> str | None:
        """The text with that beginning that most actions have."""
        first = bisect_left(self._texts, prefix)
        end = bisect_left(self._texts, prefix + _LAST_CHARACTER)
        if first == end:
            return None
        return self._texts[first + int(np.diff(self._starts[first : end + 1]).argmax())]

    def _between(self, low: str, high: str) -> Ints:
        start = self._starts[bisect_left(self._texts, low)]
        return self._rows[start : self._starts[bisect_left(self._texts, high)]]


class _Index(NamedTuple):
    """All its texts are `keystrokes`."""

    titles: _Dictionary  # what stands for a whole action: its name, or a label of its only symbol
    words: _Dictionary  # of names and of all labels
    spellings: dict[str, str]  # the words that differ from their keystrokes


@per_actions
def _index(actions: Actions) -> _Index:
    titles = defaultdict(list)
    words = defaultdict(list)
    spellings = {}
    words_of = cache(spaced_words)

    @cache
    def keys_of(text: str) -> list[str]:
        spaced = words_of(text) if text.islower() else words_of(text) + words_of(_JOINT.sub(" ", text))
        found = spaced.split()
        if spaced.isascii():
            return found
        keys = [keystrokes(word) for word in found]
        spellings.update({key: word for key, word in zip(keys, found, strict=True) if key != word})
        return keys

    for row, whole_name in enumerate(actions.names):
        tree = actions.trees[row]
        name = whole_name[: limits.NAME_CHARS]
        for title in {name, *(() if tree.children else tree.labels)}:
            titles[keystrokes(words_of(title))].append(row)
        texts = {name, *[label for node in tree.nodes() for label in node.labels]}
        for key in {key for text in sorted(texts) for key in keys_of(text)}:
            words[key].append(row)
    index = _Index(_Dictionary(titles), _Dictionary(words), spellings)
    spelling_bytes = getsizeof(spellings) + sum(map(getsizeof, spellings.values()))
    _INDEX_BYTES[actions] = index.titles.nbytes + index.words.nbytes + spelling_bytes
    return index


def index_bytes(actions: Actions) -> int:
    """The memory of a set's index. It is 0 until a text has been completed."""
    return _INDEX_BYTES.get(actions, 0)


def complete(text: str, scene: Scene, picks: Sequence[Pick]) -> Completions:
    """Match a text against the scene's actions and the player's picks. The empty text gives their habits."""
    index = _index(scene.actions)
    recent = picks[-_RECENT_PICKS:]
    typed = keystrokes(spaced_words(text))
    rows = _rows_of(recent, scene.actions)
    freshness = 0.5 ** (np.arange(len(recent))[::-1] / _HALF_LIFE)

    def picked(places: Sequence[int]) -> Floats:
        """By row: how often and how lately the action was meant in the picks at those places."""
        counted = np.array(places, np.intp)
        counted = counted[rows[counted] >= 0]
        sums = np.bincount(rows[counted], freshness[counted], len(scene.outcome_of))
        return sums.astype(np.float64, copy=False)

    habits = picked(range(len(recent)))
    if not typed.strip():
        liked = np.flatnonzero(habits > 0)
        return Completions(" ", _by_outcome(liked, habits[liked], scene), known=False, finished=False)

    words = list(dict.fromkeys(typed.split()))
    within = _with_words(recent, words)
    begun = [place for place in within if recent[place].keys.startswith(typed)]
    same = [place for place in begun if recent[place].keys == typed]

    matches = _BEGINS_PHRASE * picked(begun) + _WITHIN_PHRASE * picked(within)
    labelled, closeness = _labelled_with(index, words, len(matches))
    matches[labelled] += closeness
    matches[index.titles.beginning(typed)] += _BEGINS_TITLE
    matching = np.flatnonzero(matches > 0)
    habits = habits[matching]
    weights = _by_outcome(matching, matches[matching] + _HABIT * habits / (1 + habits), scene)

    titled = index.titles.exactly(typed)
    if not (same or len(titled)):
        # Without the space after a word, the learner's list for the keystroke before still holds.
        utterance = _with_whole_last_word(text, index, recent).rstrip(" ")
        return Completions(utterance, weights, known=False, finished=False)
    exact = np.concatenate((titled, rows[same]))
    meant = scene.outcome_of[exact[exact >= 0]]
    has_rivals = np.delete(weights, meant[meant >= 0]).any()
    return Completions(text, weights, known=True, finished=not has_rivals)


def _rows_of(picks: Sequence[Pick], actions: Actions) -> Ints:
    """The row of each pick's action, or -1 if it has none or the action is gone."""
    ids = np.array([pick.action for pick in picks], np.int32)
    present = (ids != NO_ACTION) & (ids < len(actions.rows))
    rows = np.full(len(ids), -1, np.int32)
    rows[present] = actions.rows[ids[present]]
    return rows


def _with_words(picks: Sequence[Pick], words: Sequence[str]) -> Sequence[int]:
    """The places of the picks in which each of the words begins one of their own."""
    places: Sequence[int] = range(len(picks))
    for word in sorted(words, key=len, reverse=True):  # a long word leaves the fewest
        start = f" {word}"
        places = [place for place in places if start in picks[place].keys]
    return places


def _labelled_with(index: _Index, words: Sequence[str], count: int) -> tuple[Longs, Floats]:
    """The rows in whose name or labels each word begins one. Each weighs 1, and more for whole words."""
    rows = np.arange(count)
    for word in words:
        rows = rows[_flags(index.words.beginning(word), count)[rows]]
        if not len(rows):
            return rows, np.zeros(0)
    whole = np.zeros(len(rows))
    for word in words:
        whole += _flags(index.words.exactly(word), count)[rows]
    return rows, 1 + whole / len(words)


def _flags(rows: Ints, count: int) -> Flags:
    flags = np.zeros(count, bool)
    flags.put(rows, True)
    return flags


def _with_whole_last_word(text: str, index: _Index, picks: Sequence[Pick]) -> str:
    """The text, with a last word that only begins a known one completed, from the player's words first."""
    last = spaced_words(text).split()[-1]
    key = keystrokes(last)
    whole_text = folded(text)
    if not whole_text.endswith(last) or len(index.words.exactly(key)):
        return text
    start = f" {key}"
    holding = [pick for pick in picks if start in pick.keys]
    words = "".join([pick.words for pick in holding]).split(" ")
    keys = "".join([pick.keys for pick in holding]).split(" ")
    own = Counter(compress(words, map(str.startswith, keys, repeat(key))))
    if last in own:
        return text
    if own:
        return whole_text.removesuffix(last) + own.most_common(1)[0][0]
    if word := index.words.commonest(key):
        return whole_text.removesuffix(last) + index.spellings.get(word, word)
    return text


def _by_outcome(rows: Longs, matches: Floats, scene: Scene) -> Floats:
    """The weight of each outcome's best allowed action, given the rows that match and how well they do."""
    outcomes = scene.outcome_of[rows]
    allowed = outcomes >= 0
    weights = np.zeros(scene.outcomes)
    np.maximum.at(weights, outcomes[allowed], 1 + matches[allowed])
    return weights
