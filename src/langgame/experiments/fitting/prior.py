"""Pooling what players' words meant into the prior of `community`."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from langgame.learning.weights import AlignerCounts, Prior, SparseCounts
from langgame.numeric.compiled import Floats, Ints, Longs
from langgame.parser.align.extractor import FeatureExtractor
from langgame.parser.align.model1 import CUES_PER_WORD
from langgame.parser.align.vocabulary import FIRST_NEIGHBOUR_CUE

MIN_PLAYERS = 3  # so that no private word is kept
_MAX_WORDS = 5_000
_STRENGTH = 10  # the most uses of a word that the prior counts for, so that a player can overrule it
_LEAST_COUNT = 0.002  # a smaller one is dropped
_ROW = 2**32  # a cell's key is its row times this, plus its column


def learned(extractor: FeatureExtractor) -> Prior:
    """One game's final counts, for the words that were used in it."""
    aligners = {
        name: AlignerCounts(aligner.concepts.sparse(), aligner.roles.sparse())
        for name, aligner in extractor.aligners.items()
    }
    return Prior(tuple(extractor.vocabulary.numbers), aligners)


def pool(games: Sequence[tuple[str, Prior]], aligners: Iterable[str]) -> Prior:
    """`games` are the players' names, each with what the `aligners` learned from a game of theirs."""
    uses = {(word, player) for player, game in games for word in game.words}
    players = Counter(word for word, _ in uses)
    common = [word for word in players if players[word] >= MIN_PLAYERS]
    common.sort(key=lambda word: (-players[word], word))
    numbers = {word: number for number, word in enumerate(common[:_MAX_WORDS], 1)}

    # For each game, the pooled number of each of its words and role cues, or -1.
    words = []
    cues = []
    for _, game in games:
        renumbered = np.array([0, *(numbers.get(word, -1) for word in game.words)])
        beside = FIRST_NEIGHBOUR_CUE + 2 * renumbered[:, None] + [0, 1]
        beside[renumbered < 0] = -1
        words.append(renumbered)
        cues.append(np.append(np.arange(FIRST_NEIGHBOUR_CUE), beside))

    pooled = {}
    for name in aligners:
        counts = [game.aligners[name] for _, game in games]
        pooled[name] = AlignerCounts(
            concepts=_pooled([each.concepts for each in counts], words, repeats=1),
            roles=_pooled([each.roles for each in counts], cues, repeats=CUES_PER_WORD),
        )
    return Prior(tuple(numbers), pooled)


def _pooled(games: list[SparseCounts], renumbered: list[Ints], *, repeats: int) -> SparseCounts:
    """Sum the games' counts under their new row numbers. One use of a word is counted in `repeats` rows."""
    names = {"": 0}
    all_keys = [np.zeros(0, np.int64)]
    all_counts = [np.zeros(0)]
    for game, new_rows in zip(games, renumbered, strict=True):
        new_columns = np.array([names.setdefault(name, len(names)) for name in game.names], np.int64)
        columns = new_columns[game.columns]
        rows = new_rows[game.rows]
        counts = game.values.clip(min=0) * (columns > 0)
        # A player who used a word often counts for only a little more.
        damped = counts / (1 + np.bincount(game.rows, counts)[game.rows]) ** 0.5
        wanted = (rows > 0) & (columns > 0)
        all_keys.append((rows * _ROW + columns)[wanted])
        all_counts.append(damped[wanted])

    keys, sums = _summed(all_keys, all_counts)
    sums *= _STRENGTH / (np.bincount(keys // _ROW, sums)[keys // _ROW] + _STRENGTH)
    large = sums > _LEAST_COUNT
    keys = keys[large]
    sums = sums[large]

    # Row 0 and column 0 take the totals.
    rows, columns = np.divmod(keys, _ROW)
    once = sums / repeats
    keys, sums = _summed([keys, rows * _ROW, columns, np.zeros_like(keys)], [sums, sums, once, once])
    rows, columns = np.divmod(keys, _ROW)
    return SparseCounts(tuple(names), rows.astype(np.int32), columns.astype(np.int32), sums)


def _summed(keys: Sequence[Ints | Longs], counts: Sequence[Floats]) -> tuple[Longs, Floats]:
    """The distinct keys in order, and the sum of the counts of each."""
    distinct, places = np.unique(np.concatenate(keys).astype(np.int64), return_inverse=True)
    return distinct, np.bincount(places, np.concatenate(counts)).astype(np.float64)
