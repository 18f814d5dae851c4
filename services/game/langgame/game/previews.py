"""The list for a text that is still being typed: the learner's, with the text's completions in front."""

from typing import NamedTuple

import numpy as np

from langgame.game.offers import Ranked
from langgame.history.game import Asked
from langgame.v1.parser_pb2 import Completions

_UNFINISHED_PROBABILITY = 0.5  # the most that an outcome gets while the text may go on to mean another


class Listed(NamedTuple):
    """The learner's list for a completed text. The next letters of a word mostly complete to the same."""

    number: int  # of the game's last event
    asked: Asked  # with the completed text
    ranked: Ranked

    def holds_for(self, asked: Asked, number: int) -> bool:
        """Whether nothing but the text has changed since."""
        same = asked._replace(utterance=self.asked.utterance, advice=self.asked.advice)
        return number == self.number and same == self.asked


def preview(ranked: Ranked, completions: Completions, *, empty: bool) -> Ranked:
    """Only a finished text keeps the learner's probabilities. The `empty` text goes by habit alone."""
    if completions.finished:
        return ranked
    weights = np.frombuffer(completions.weights, "<f8").take(ranked.outcomes)
    # A completion weighs at least 1, so it comes before every outcome that only the learner proposes.
    matched = weights if empty else weights * (1 + ranked.probabilities)
    masses = np.maximum(matched, ranked.probabilities)
    matching = np.flatnonzero(matched > 0)
    best_first = matching[np.argsort(-matched[matching], kind="stable")]
    order = np.concatenate((best_first, np.flatnonzero(matched == 0)))
    if completions.known:  # what the very words mean stays ahead of what they only begin
        masses[0] = masses.max()
        order = np.concatenate((np.zeros(1, order.dtype), order[order != 0]))
    probabilities = masses[order] / (masses.sum() + ranked.none_probability)
    probabilities *= _UNFINISHED_PROBABILITY / max(probabilities.max(), _UNFINISHED_PROBABILITY)
    none_probability = max(0.0, 1 - float(probabilities.sum()))
    return Ranked(ranked.outcomes[order], ranked.actions[order], probabilities, none_probability)
