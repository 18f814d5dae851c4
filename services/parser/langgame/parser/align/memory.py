"""The last 64 turns, and what they predict of each tag under four ways of weighting them."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from langgame.numeric.compiled import Floats, Ints, compiled
from langgame.parser.align.alignment import ItemTags, item_tags
from langgame.parser.align.groups import MAX_CREDITED_ACTIONS, Context, Feedback, Observation
from langgame.parser.align.kernel import BIAS, GRAMS, SLOTS, compare, replace_slot, solve
from langgame.worlds.features import named_features

S = TypeVar("S", bound=np.generic)

FEATURE = named_features(
    novelty="How much of the utterance the remembered ones leave unexplained.",
    like_last="How like the last utterance it is.",
    like_closest="How like the most similar remembered utterance it is.",
)

# Each weighting gives one feature for each family of tags: see `Memory.describe`.
WEIGHTING = named_features(
    ridge="by ridge regression on the utterances",
    recent="with the latest weighted most",
    usual="with all weighted equally",
    similar="with those of the most similar utterances weighted most",
)

_RECENCY_DECAY = 0.8  # for each turn of age
_SHARPNESS = 8.0  # of the preference for similar utterances
_SIMILARITY_DECAY = 0.02  # in log weight, for each turn of age
_NOTHING_SIMILAR = 0.05  # a weight that goes to no turn, so that poor matches predict little
_SLOTS_A_STEP = 8  # by which the arrays grow; it divides SLOTS
_MARK_BYTES = 4  # of the byte-order mark that begins a text in UTF-32
_LEAST_SHARE = 0.005  # an action with less of a pick is ignored


class Memory:
    """Turn t is held in slot t modulo 64."""

    nbytes = 0

    def __init__(self) -> None:
        self._turns = 0
        self._grams = np.zeros((0, GRAMS), np.int32)  # this and the next three grow with the slots in use
        self._inverse = np.zeros((0, 0))  # (K + ridge)⁻¹, where K is the kernel among the slots
        self._ids = np.zeros((0, MAX_CREDITED_ACTIONS), np.int32)  # of the actions that may have been meant
        self._shares = np.zeros((0, MAX_CREDITED_ACTIONS))  # the probability of each of those
        self._effects = np.zeros((SLOTS, 0))  # 1 for each tag of the chosen outcome

    def describe(self, context: Context) -> Mapping[str, str]:
        families = list(context.tags.parts.inventory.families)
        if context.effects:
            families += [f"effect: {family}" for family in context.effects.inventory.families]
        agreements = {
            f"{weighting}[{family}]": f"How well the {family!r} tags agree with earlier picks, {how}."
            for family in families
            for weighting, how in WEIGHTING.meanings.items()
        }
        return {**FEATURE.meanings, **agreements}

    def observe(self, context: Context) -> Observation:
        actions = context.scene.actions
        parts = context.tags.parts
        effects = context.effects
        spaced = f" {' '.join(context.text.tokens)} "
        letters = np.frombuffer(bytearray(spaced, "utf-32"), np.int32, offset=_MARK_BYTES)
        grams, kernel = compare(context.text.corrected, letters, self._grams, min(self._turns, SLOTS))
        if effects and not self._effects.size:
            self._effects = np.zeros((SLOTS, len(effects.inventory.names)))

        weights, of_utterance = _weigh(kernel, self._inverse, self._turns)

        def features(rows: Ints, outcomes: Ints) -> Floats:
            picks = (self._ids, self._shares, actions.rows)
            return _action_features(of_utterance, weights, picks, item_tags(parts), rows)

        def outcome_features(outcomes: Ints) -> Floats:
            assert effects
            return _outcome_features(
                weights, self._effects, min(self._turns, SLOTS), item_tags(effects), outcomes
            )

        def learn(feedback: Feedback) -> None:
            slot = self._turns % SLOTS
            self._turns += 1
            self._make_room(slot)
            self._grams[slot] = grams
            replace_slot(self._inverse, slot, kernel)
            _keep_actions(self._ids, self._shares, slot, actions.ids, feedback.rows, feedback.shares)
            if effects:
                _keep_effects(self._effects, slot, effects.starts, effects.members, feedback.outcome)

        return Observation(features, learn, None, outcome_features if effects else None)

    def _make_room(self, slot: int) -> None:
        if slot == len(self._grams):
            slots = slot + _SLOTS_A_STEP
            self._grams = _padded(self._grams, slots, GRAMS)
            self._ids = _padded(self._ids, slots, MAX_CREDITED_ACTIONS)
            self._shares = _padded(self._shares, slots, MAX_CREDITED_ACTIONS)
            self._inverse = _padded(self._inverse, slots, slots)


def _padded(matrix: NDArray[S], rows: int, columns: int) -> NDArray[S]:
    padded = np.zeros((rows, columns), matrix.dtype)
    padded[: matrix.shape[0], : matrix.shape[1]] = matrix
    return padded


@compiled
def _keep_actions(
    kept_ids: Ints, kept_shares: Floats, slot: int, ids: Ints, rows: Ints, shares: Floats
) -> None:
    for k in range(MAX_CREDITED_ACTIONS):
        kept_ids[slot, k] = ids[rows[k]] if k < len(rows) else 0
        kept_shares[slot, k] = shares[k] if k < len(rows) else 0.0


@compiled
def _keep_effects(kept: Floats, slot: int, starts: Ints, members: Ints, outcome: int) -> None:
    for tag in range(kept.shape[1]):
        kept[slot, tag] = 0.0
    for at in range(starts[outcome], starts[outcome + 1]):
        kept[slot, members[at]] = 1.0


@compiled
def _weigh(kernel: Floats, inverse: Floats, turns: int) -> tuple[Floats, Floats]:
    """The remembered turns' weights, as slots × weightings, and the utterance's own features."""
    held = min(turns, SLOTS)
    coefficients = solve(inverse, kernel)
    weights = np.zeros((SLOTS, len(WEIGHTING)))
    x = np.zeros(len(FEATURE))
    x[FEATURE.novelty] = 1.0 + BIAS
    x[FEATURE.like_last] = kernel[(turns - 1) % SLOTS]
    recency = 1 - _RECENCY_DECAY
    total_similarity = _NOTHING_SIMILAR
    for age in range(held):
        slot = (turns - 1 - age) % SLOTS
        similarity = np.exp(_SHARPNESS * (kernel[slot] - 1.0 - BIAS) - _SIMILARITY_DECAY * age)
        weights[slot, WEIGHTING.ridge] = coefficients[slot]
        weights[slot, WEIGHTING.recent] = recency
        weights[slot, WEIGHTING.usual] = 1.0 / (held + 1)
        weights[slot, WEIGHTING.similar] = similarity
        total_similarity += similarity
        recency *= _RECENCY_DECAY
        x[FEATURE.novelty] -= coefficients[slot] * kernel[slot]
        x[FEATURE.like_closest] = max(x[FEATURE.like_closest], kernel[slot])
    for slot in range(held):
        weights[slot, WEIGHTING.similar] /= total_similarity
    return weights, x


@compiled
def _action_features(
    of_utterance: Floats, weights: Floats, picks: tuple[Ints, Floats, Ints], tags: ItemTags, rows: Ints
) -> Floats:
    ids, shares, row_of = picks
    starts, members, _, _, _, family_of, families = tags
    # The weighted share of the picks that had each tag.
    predicted = np.zeros((len(WEIGHTING), len(family_of)))
    for slot in range(len(ids)):
        for k in range(MAX_CREDITED_ACTIONS):
            share = shares[slot, k]
            row = row_of[ids[slot, k]] if share > _LEAST_SHARE and ids[slot, k] < len(row_of) else -1
            if row >= 0:
                for at in range(starts[row] + 1, starts[row + 1]):
                    tag = np.uint32(members[at])
                    for weighting in range(len(WEIGHTING)):
                        predicted[weighting, tag] += share * weights[slot, weighting]

    x = np.zeros((len(FEATURE) + families * len(WEIGHTING), len(rows)))
    for feature in range(len(FEATURE)):
        for i in range(len(rows)):
            x[feature, i] = of_utterance[feature]
    _agree(x[len(FEATURE) :], predicted, starts, members, family_of, rows)
    return x


@compiled
def _outcome_features(weights: Floats, effects: Floats, held: int, tags: ItemTags, outcomes: Ints) -> Floats:
    starts, members, _, _, _, family_of, families = tags
    predicted = np.zeros((len(WEIGHTING), len(family_of)))
    for slot in range(held):
        for weighting in range(len(WEIGHTING)):
            weight = weights[slot, weighting]
            for tag in range(len(family_of)):
                predicted[weighting, tag] += effects[slot, tag] * weight

    x = np.zeros((families * len(WEIGHTING), len(outcomes)))
    _agree(x, predicted, starts, members, family_of, outcomes)
    return x


@compiled
def _agree(x: Floats, predicted: Floats, starts: Ints, members: Ints, family_of: Ints, items: Ints) -> None:
    """For each family and weighting, Σ (ŷ − ½) over an item's tags, less the most that any of `items` has."""
    for i in range(len(items)):
        for at in range(np.uint32(starts[items[i]] + 1), np.uint32(starts[items[i] + 1])):
            tag = np.uint32(members[at])
            for weighting in range(len(WEIGHTING)):
                feature = np.uint32(family_of[tag] * len(WEIGHTING) + weighting)  # as `describe` orders them
                x[feature, i] += predicted[weighting, tag] - 0.5
    for row in range(len(x)):
        most = -np.inf
        for i in range(len(items)):
            most = max(most, x[row, i])
        for i in range(len(items)):
            x[row, i] -= most
