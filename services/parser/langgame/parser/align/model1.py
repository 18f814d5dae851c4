"""IBM Model 1, from words to tags.

`counts` is concepts × words, and `role_counts` is roles × role cues. In both, row 0 and column 0 hold the
totals. `starts`, `members` and `weights` are those of a Tagging.
"""

from typing import NamedTuple

import numpy as np

from langgame.numeric.compiled import Floats, Ints, compiled

CUES_PER_WORD = 3  # of each word: its position, the word before and the word after
_IMAGINED_COUNT = 0.5  # of a word with a concept
_IMAGINED_ROLE_COUNT = 4.0  # of a role cue with a role
_SMALLEST = 1e-300  # a likelihood is kept from this to the next, so that its log is finite
_LARGEST = 1e300

_Counted = tuple[Floats, Ints]  # all the counts by cell, and a turn's cells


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


@compiled
def _add(sign: float, aligned: Floats, concepts: _Counted, roles: _Counted, role_of: Ints) -> None:
    """Add a turn's alignments to the counts and their totals, or with a negative sign take them out."""
    # Unsigned cells spare numba its check for negative ones.
    concept_values, concept_cells = concepts
    role_values, role_cells = roles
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

        role = role_of[tag]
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
def _softmax(logs: Floats, log_priors: Floats, credit: float) -> None:
    """Turn the items' log likelihoods into their probabilities times `credit`, in place."""
    best = -np.inf
    for item in range(len(logs)):
        logs[item] += log_priors[item]
        best = max(best, logs[item])
    total = 0.0
    for item in range(len(logs)):
        logs[item] = np.exp(logs[item] - best)
        total += logs[item]
    for item in range(len(logs)):
        logs[item] *= credit / total


@compiled
def realign(concept_values: Floats, role_values: Floats, turn: PastTurn, credit: float) -> None:
    """One step of incremental EM.

    The turn's alignments are taken out of the counts, made anew under the posterior of its items, and put
    back with the weight `credit`.
    """
    concept_cells, role_cells, role_of, starts, members, weights, log_priors, aligned = turn
    concepts = (concept_values, concept_cells)
    roles = (role_values, role_cells)
    _add(-1.0, aligned, concepts, roles, role_of)
    concept_of = np.empty(len(aligned), np.int32)
    for tag in range(len(aligned)):
        concept_of[tag] = tag + 1
        for word in range(aligned.shape[1]):
            aligned[tag, word] = 0.0
    emitted = emissions(_gather(*concepts), _gather(*roles), concept_of, role_of)[0]

    items = len(log_priors)
    shares = log_priors  # isn't read if there is just one item, which takes all the credit
    if items > 1:
        shares = likelihoods(emitted, starts, members, weights)[0]
        _softmax(shares, log_priors, credit)
    for item in range(items):
        share = shares[item] if items > 1 else credit
        first = np.uint32(starts[item])
        end = np.uint32(starts[item + 1])
        for word in range(aligned.shape[1]):
            term = 0.0
            for at in range(first, end):
                term += weights[at] * emitted[np.uint32(members[at]), word]
            scale = share / term
            for at in range(first, end):
                member = np.uint32(members[at])
                aligned[member, word] += scale * weights[at] * emitted[member, word]
    _add(1.0, aligned, concepts, roles, role_of)
