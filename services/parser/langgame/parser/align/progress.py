"""How the game has gone, which tells the network how far to believe the other groups."""

from collections.abc import Mapping
from math import log

import numpy as np

from langgame.numeric.compiled import Floats, Ints
from langgame.parser.align.groups import Context, Feedback, Observation
from langgame.worlds.features import named_features

FEATURE = named_features(
    repeats_pick="Whether the action gives the outcome last picked for these words in this state.",
    is_repeat="Whether these words were lately said in this state.",
    log_length="The log of 1 + the number of words.",
    new_word_share="The share of the words that the player never used before.",
    new_words="How many words the player never used before, up to 3.",
    rarity="The mean over the words of 1 / (1 + their earlier uses).",
    first_turns="1 / (1 + the turns so far).",
    early_turns="10 / (10 + the turns so far).",
    log_turns="The log of 1 + the turns so far, up to 100.",
    usual_continuing="How often a turn has lately begun at the last one's outcome.",
    usual_new_word_share="The recent mean of the share of new words.",
    usual_log_prior="The recent mean of the chosen outcome's log probability without the words.",
    usual_log_length="The recent mean of the log of the number of words.",
)

_MEAN_TURNS = 12  # about how many turns the recent means cover
_REPEAT_TURNS = 8  # within which a repeat is noticed

_Asked = tuple[str, list[str]]  # a state, and the tokens that were typed in it


class Progress:
    nbytes = 0

    def __init__(self) -> None:
        self._turns = 0
        self._picks: list[tuple[_Asked, int]] = []  # the latest outcomes, in a world with states
        self._last_outcome = ""
        self._continuing = 0.0
        self._new_word_share = 0.0
        self._log_prior = 0.0
        self._log_length = 0.0

    def describe(self, context: Context) -> Mapping[str, str]:
        return FEATURE.meanings

    def observe(self, context: Context) -> Observation:
        text = context.text
        scene = context.scene
        asked = (scene.state, text.tokens)
        length = len(text.uses)
        new_words = text.uses.count(0)

        def features(rows: Ints, outcomes: Ints) -> Floats:
            shared = [0.0] * len(FEATURE)  # the features that are the same for every action
            shared[FEATURE.log_length] = log(1 + length)
            shared[FEATURE.new_word_share] = new_words / length
            shared[FEATURE.new_words] = min(new_words, 3)
            shared[FEATURE.rarity] = sum([1 / (1 + uses) for uses in text.uses]) / length
            shared[FEATURE.first_turns] = 1 / (1 + self._turns)
            shared[FEATURE.early_turns] = 10 / (10 + self._turns)
            shared[FEATURE.log_turns] = log(1 + min(self._turns, 100))
            shared[FEATURE.usual_continuing] = self._continuing
            shared[FEATURE.usual_new_word_share] = self._new_word_share
            shared[FEATURE.usual_log_prior] = self._log_prior
            shared[FEATURE.usual_log_length] = self._log_length

            x = np.array(shared).repeat(len(rows)).reshape(len(FEATURE), len(rows))
            same = [outcome for earlier, outcome in self._picks if earlier == asked]
            if same:
                x[FEATURE.repeats_pick] = outcomes == same[-1]
                x[FEATURE.is_repeat] = 1.0
            return x

        def learn(feedback: Feedback) -> None:
            continues = bool(scene.state) and scene.state == self._last_outcome
            self._turns += 1
            step = 1 / min(self._turns + 1, _MEAN_TURNS)
            self._continuing += step * (continues - self._continuing)
            self._new_word_share += step * (new_words / length - self._new_word_share)
            self._log_prior += step * (log(context.outcome_priors[feedback.outcome]) - self._log_prior)
            self._log_length += step * (log(length) - self._log_length)
            if scene.state:
                self._last_outcome = scene.outcome(feedback.outcome)
                self._picks.append((asked, feedback.outcome))
                del self._picks[:-_REPEAT_TURNS]

        return Observation(features, learn)
