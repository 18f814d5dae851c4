"""IBM Model 1, from words to tags.

`counts` is concepts × words, and `role_counts` is roles × role cues. In both, row 0 and column 0 hold the
totals. `starts`, `members` and `weights` are those of a Tagging.
"""

from typing import NamedTuple

import numpy as np

from langgame.numeric.compiled import Floats, Ints, compiled, inlined

CUES_PER_WORD = 3  # of each word: its position, the word before and the word after
_IMAGINED_COUNT = 0.5  # of a word with a concept
_IMAGINED_ROLE_COUNT = 4.0  # of a role cue with a role
_SMALLEST = 1e-300  # a likelihood is kept from this to the next, so that its log is finite
_LARGEST = 1e300


class PastTurn(NamedTuple):
    """A turn with the items that give its chosen outcome, as `realign` takes it."""

    concept_cells: Ints  # tags × words, each after a total: where each count is kept
    role_cells: Ints  # roles × cues: the same
    role_of: Ints  # by tag
    starts: Ints  # these three are the items' tagging
    members: Ints
    weights: Floats
    log_priors: Floats  # by item
    aligned: Floats  # tags × words: what the turn now adds to the counts


@compiled
def emissions(counts: Floats, role_counts: Floats, concept_of: Ints, role_of: Ints) -> tuple[Floats, Floats]:
    """Tags × words: how much likelier the tag makes the word. Then roles × words: how well its place suits.

    e(w, c) = (n(w, c) / u(w) + ½) / (n(c) + ½), where u(w) is the word's share of all that were typed. So a
    new word prefers a concept that has few words yet.
    """
    words = counts.shape[1] - 1
    roles = len(role_counts)
    suits = np.empty((roles, words))
    rarity = np.empty(words)  # 1 / u(w)
    for word in range(words):
        rarity[word] = (counts[0, 0] + words) / (counts[0, word + 1] + 1.0)
        suits[0, word] = 1.0
        for role in range(1, roles):
            role_share = (role_counts[role, 0] + 1.0) / (role_counts[0, 0] + roles - 1.0)
            lift = 1.0
            for cue in range(1 + CUES_PER_WORD * word, 1 + CUES_PER_WORD * (word + 1)):
                seen = role_counts[role, cue] / role_share + _IMAGINED_ROLE_COUNT
                lift *= seen / (role_counts[0, cue] + _IMAGINED_ROLE_COUNT)
            suits[role, word] = 2.0 * lift / (1.0 + lift)

    emitted = np.empty((len(concept_of), words))
    for tag in range(len(concept_of)):
        own = counts[concept_of[tag]]
        suit = suits[role_of[tag]]
        scale = 1.0 / (own[0] + _IMAGINED_COUNT)
        for word in range(words):
            emitted[tag, word] = (own[word + 1] * rarity[word] + _IMAGINED_COUNT) * scale * suit[word]
    return emitted, suits


@compiled
def likelihoods(emitted: Floats, starts: Ints, members: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """L = Σ_words log Σ_tags weight · e for each item, and the least of those inner sums."""
    items = len(starts) - 1
    logs = np.empty(items)
    worst = np.empty(items)
    for item in range(items):
        product = 1.0
        least = np.inf
        for word in range(emitted.shape[1]):
            term = 0.0
            # Unsigned indexes spare numba its check for negative ones.
            for at in range(np.uint32(starts[item]), np.uint32(starts[item + 1])):
                term += weights[at] * emitted[np.uint32(members[at]), word]
            product *= term
            least = min(least, term)
        logs[item] = np.log(min(max(product, _SMALLEST), _LARGEST))
        worst[item] = least
    return logs, worst


@inlined
def _add(sign: float, concept_values: Floats, role_values: Floats, turn: PastTurn) -> None:
    """Add a turn's alignments to the counts and their totals, or with a negative sign take them out."""
    # Unsigned cells spare numba its check for negative ones.
    concept_cells = turn.concept_cells
    role_cells = turn.role_cells
    aligned = turn.aligned
    total = concept_values[concept_cells[0, 0]]
    for tag in range(len(aligned)):
        tag_total = concept_values[concept_cells[tag + 1, 0]]
        for word in range(aligned.shape[1]):
            count = sign * aligned[tag, word]
            concept_values[np.uint32(concept_cells[tag + 1, word + 1])] += count
            concept_values[np.uint32(concept_cells[0, word + 1])] += count
            tag_total += count
            total += count
        concept_values[concept_cells[tag + 1, 0]] = tag_total

        role = turn.role_of[tag]
        if not role:
            continue
        for word in range(aligned.shape[1]):
            count = sign * aligned[tag, word]
            role_values[np.uint32(role_cells[role, 0])] += count
            role_values[np.uint32(role_cells[0, 0])] += count
            for cue in range(1 + CUES_PER_WORD * word, 1 + CUES_PER_WORD * (word + 1)):
                role_values[np.uint32(role_cells[role, cue])] += count
                role_values[np.uint32(role_cells[0, cue])] += count
    concept_values[concept_cells[0, 0]] = total


@compiled
def _gather(values: Floats, cells: Ints) -> Floats:
    gathered = np.empty((cells.shape[0], cells.shape[1]))
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            gathered[row, column] = values[np.uint32(cells[row, column])]
    return gathered


@compiled
def _posterior(emitted: Floats, turn: PastTurn, credit: float) -> Floats:
    """Each item's probability given the words, times `credit`."""
    shares = likelihoods(emitted, turn.starts, turn.members, turn.weights)[0]
    best = -np.inf
    for item in range(len(shares)):
        shares[item] += turn.log_priors[item]
        best = max(best, shares[item])
    total = 0.0
    for item in range(len(shares)):
        shares[item] = np.exp(shares[item] - best)
        total += shares[item]
    for item in range(len(shares)):
        shares[item] *= credit / total
    return shares


@inlined
def _align(emitted: Floats, turn: PastTurn, item: int, share: float) -> None:
    """Divide `share` of each word among an item's tags."""
    aligned = turn.aligned
    first = np.uint32(turn.starts[item])
    end = np.uint32(turn.starts[item + 1])
    for word in range(aligned.shape[1]):
        term = 0.0
        for at in range(first, end):
            term += turn.weights[at] * emitted[np.uint32(turn.members[at]), word]
        scale = share / term
        for at in range(first, end):
            tag = np.uint32(turn.members[at])
            aligned[tag, word] += scale * turn.weights[at] * emitted[tag, word]


@compiled
def realign(concept_values: Floats, role_values: Floats, turn: PastTurn, credit: float) -> None:
    """One step of incremental EM.

    The turn's alignments are taken out of the counts, made anew under the posterior of its items, and put
    back with the weight `credit`.
    """
    aligned = turn.aligned
    _add(-1.0, concept_values, role_values, turn)
    concept_of = np.empty(len(aligned), np.int32)
    for tag in range(len(aligned)):
        concept_of[tag] = tag + 1
        for word in range(aligned.shape[1]):
            aligned[tag, word] = 0.0
    counts = _gather(concept_values, turn.concept_cells)
    role_counts = _gather(role_values, turn.role_cells)
    emitted = emissions(counts, role_counts, concept_of, turn.role_of)[0]
    if len(turn.log_priors) == 1:
        _align(emitted, turn, 0, credit)
    else:
        shares = _posterior(emitted, turn, credit)
        for item in range(len(shares)):
            _align(emitted, turn, item, shares[item])
    _add(1.0, concept_values, role_values, turn)
