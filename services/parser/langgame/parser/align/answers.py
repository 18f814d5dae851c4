"""What the player said that whole utterances meant. It is mixed into the network's probabilities."""

from typing import NamedTuple

import numpy as np

from langgame.numeric.compiled import Ints, Longs, compiled
from langgame.parser.align.vocabulary import Text
from langgame.worlds.changes import text_bytes
from langgame.worlds.world import Scene

_MAX_ANSWERS = 20_000
_MAX_ANSWERS_WITH_STATES = 64  # a state seldom comes back
_MAX_BYTES = 20 * 10**6
_MAX_ACTIONS = 16  # of an outcome, the smallest
_ANSWER_BYTES = 300  # beside its words

_SURE = 0.7  # the least confidence in an answer that is trusted
_UNSURE = 0.1  # half the players who go back and repeat themselves had slipped the first time
_IMAGINED_REPEATS = 2
_IMAGINED_AGREEMENTS = 1.8
_ENOUGH_HITS = 2  # picks in a row that a phrase's smallest action must foretell


class _Answer(NamedTuple):
    """It holds actions and not outcomes, since a client can change which action gives which."""

    ids: tuple[int, ...]  # of the actions that fit the last picks
    confirmed: bool  # whether there were several such picks


class _Phrase(NamedTuple):
    """What some words meant in any state."""

    rows: Longs  # the actions that fit all of the last picks, smallest first
    hits: int  # how many picks in a row the smallest has foretold


_NO_ANSWER = _Answer((), confirmed=False)
_NO_PHRASE = _Phrase(np.zeros(0, np.int64), hits=0)


class Answers:
    def __init__(self) -> None:
        self.nbytes = 0
        self._answers: dict[str, _Answer] = {}  # by state and words, oldest first
        self._phrases: dict[str, _Phrase] = {}  # by words, oldest first
        self._repeats = 0  # how often some words came again
        self._agreements = 0  # how often they then meant the same

    def recall(self, text: Text, scene: Scene) -> tuple[int | None, float]:
        """The last outcome of these words in this state, and the confidence that it still holds."""
        answer = self._answers.get(_key(text, scene))
        if answer is None:
            phrase = self._phrases.get(" ".join(text.tokens), _NO_PHRASE)
            if phrase.hits < _ENOUGH_HITS:
                return None, 0.0
            return int(scene.outcome_of[phrase.rows[0]]), _SURE

        row_of = scene.actions.rows
        rows = [row_of[number] for number in answer.ids if number < len(row_of)]
        outcomes = {int(scene.outcome_of[row]) for row in rows if row >= 0} - {-1}
        if len(outcomes) != 1:
            return None, 0.0
        if scene.state and not answer.confirmed:
            return outcomes.pop(), _UNSURE
        consistency = (self._agreements + _IMAGINED_AGREEMENTS) / (self._repeats + _IMAGINED_REPEATS)
        return outcomes.pop(), max(_SURE, consistency)

    def learn(self, text: Text, scene: Scene, chosen: int) -> None:
        key = _key(text, scene)
        ids = tuple(_ids_giving(chosen, scene.outcome_of, scene.actions.ids).tolist())
        earlier = self._answers.pop(key, _NO_ANSWER).ids
        agreeing = tuple([number for number in earlier if number in ids])
        self._answers[key] = _Answer(agreeing or ids, bool(agreeing))
        self._repeats += bool(earlier)
        self._agreements += bool(agreeing)
        if not earlier:
            self.nbytes += _ANSWER_BYTES + text_bytes(key)

        most = _MAX_ANSWERS_WITH_STATES if scene.state else _MAX_ANSWERS
        while len(self._answers) > most or self.nbytes > _MAX_BYTES:
            oldest = next(iter(self._answers))
            del self._answers[oldest]
            self.nbytes -= _ANSWER_BYTES + text_bytes(oldest)
        if scene.actions.beam and not agreeing:
            self._narrow(" ".join(text.tokens), scene, chosen)

    def _narrow(self, words: str, scene: Scene, chosen: int) -> None:
        """Keep only the actions that fit all of a phrase's last picks.

        A searched grammar has too many large actions for the feature groups to single one out.
        """
        rows, hits = self._phrases.pop(words, _NO_PHRASE)
        fits = scene.outcome_of[rows] == chosen
        if fits.any():
            self._phrases[words] = _Phrase(rows[fits], hits + 1 if fits[0] else 0)
        else:
            self._phrases[words] = _Phrase(np.flatnonzero(scene.outcome_of == chosen), 0)
        if len(self._phrases) > _MAX_ANSWERS_WITH_STATES:
            del self._phrases[next(iter(self._phrases))]


@compiled
def _ids_giving(outcome: int, outcome_of: Ints, ids: Ints) -> Ints:
    """The ids of the smallest actions that give an outcome."""
    giving = np.empty(_MAX_ACTIONS, np.int32)
    found = 0
    for row in range(len(ids)):
        if outcome_of[row] == outcome and found < _MAX_ACTIONS:
            giving[found] = ids[row]
            found += 1
    return giving[:found]


def _key(text: Text, scene: Scene) -> str:
    return " ".join([scene.state, *text.tokens])
