"""What the player said that some very words meant. It is mixed into the listener's opinion."""

import numpy as np

from langgame.compiled import Longs
from langgame.parser.align.vocabulary import Text
from langgame.worlds.world import Scene

_HELD, _HELD_WITH_STATES = 20_000, 64
_NO_ROWS = np.zeros(0, np.int64)


class Answers:
    def __init__(self) -> None:
        self._outcomes: dict[
            str, tuple[str, bool]
        ] = {}  # the last one, and whether it was given twice running
        self._repeats = self._kept = 0  # how often some words came again, and how often they meant the same
        self._phrases: dict[str, tuple[Longs, int]] = {}  # see `_narrow`

    def recall(self, text: Text, scene: Scene) -> tuple[int | None, float]:
        """The last outcome of these words in this state, and how surely it holds."""
        known = self._outcomes.get(_key(text, scene))
        if known is None:
            rows, hits = self._phrases.get(" ".join(text.tokens), (_NO_ROWS, 0))
            return (int(scene.outcome_of[rows[0]]), 0.7) if hits >= 2 else (None, 0.0)
        outcome, confirmed = known
        if scene.state and not confirmed:  # half the players who go back and repeat themselves had slipped
            return scene.find(outcome), 0.1
        return scene.find(outcome), max(0.7, (self._kept + 1.8) / (self._repeats + 2))

    def learn(self, text: Text, scene: Scene, chosen: int) -> None:
        key, outcome = _key(text, scene), scene.outcome(chosen)
        earlier, _ = self._outcomes.pop(key, (None, False))
        self._outcomes[key] = outcome, outcome == earlier
        if len(self._outcomes) > (_HELD_WITH_STATES if scene.state else _HELD):
            del self._outcomes[next(iter(self._outcomes))]
        self._repeats += earlier is not None
        self._kept += earlier == outcome
        if scene.actions.beam and earlier != outcome:
            self._narrow(" ".join(text.tokens), scene, chosen)

    def _narrow(self, phrase: str, scene: Scene, chosen: int) -> None:
        """Keep the actions that fit all of a phrase's last picks, and how often the smallest foretold them.

        A searched grammar has too many large actions for the witnesses to single one out.
        """
        rows, hits = self._phrases.pop(phrase, (_NO_ROWS, 0))
        fit = scene.outcome_of[rows] == chosen
        if fit.any():
            self._phrases[phrase] = rows[fit], hits + 1 if fit[0] else 0
        else:
            self._phrases[phrase] = np.flatnonzero(scene.outcome_of == chosen), 0
        if len(self._phrases) > _HELD_WITH_STATES:
            del self._phrases[next(iter(self._phrases))]


def _key(text: Text, scene: Scene) -> str:
    return " ".join([scene.state, *text.tokens])
