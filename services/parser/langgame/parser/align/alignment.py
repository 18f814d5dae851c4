"""The features that an aligner's counts give. An item is an action, or for the effect aligner an outcome.

A word's claim on a concept is n(word, concept) / (n(word) + ½). A tag's support is the strongest claim on
its concept, weighted by how well that word's place suits the tag's role.
"""

import numpy as np

from langgame.numeric.compiled import Floats, Ints, compiled
from langgame.parser.align import model1
from langgame.parser.align.counts import Table, read
from langgame.parser.align.scores import by_outcome, squash
from langgame.worlds.features import named_features
from langgame.worlds.tags import Inventory, Tagging

FEATURE = named_features(
    support="The sum of the support for the item's tags.",
    match="The same sum, where a word that names one tag can't name another.",
    silence="The sum over the tags of the share of their usual words that weren't said.",
    max_silence="The largest such share.",
    novelty="The sum over the tags of 1 / (1 + how often their concept was named before).",
    max_novelty="The largest such term.",
    value_order="For values in two roles, above 0 if the later family's was named later, and else below.",
    value_repeated="How often a value that fills two roles was mentioned, up to 3.",
    unmet="The sum over the words of how far their strongest claim exceeds their claim on the item.",
    max_unmet="The largest such excess.",
    min_support="The support for the item's least supported tag.",
    log_support="The log of the product of the tags' support.",
    log_match="The log of the product of the tags' matches.",
    log_met="The log of the product over the words of 1 less their unmet claim.",
    squashed_likelihood_gap="The item's log likelihood less the shortlist's best, squashed.",
    likelihood_gap="The same gap, unsquashed, and at least -20.",
    squashed_likelihood="The log likelihood of the words given the item, squashed.",
    squashed_posterior="The item's log probability given the words, squashed.",
    outcome_posterior="The outcome's probability given the words.",
    squashed_outcome_posterior="The log of that probability, squashed.",
    worst_word="The log likelihood of the word that the item explains worst, from -5 to 3.",
    trust="How much this aligner has lately raised the log probability of the chosen outcome.",
    even_role_mentions="How often the values in roles of even families were mentioned, up to 3 each.",
    odd_role_mentions="The same for odd families, which tells the two roles of blocks apart.",
)

_FIRST_CONCEPT = 2  # row 0 of the counts holds the totals, and row 1 the words that mean nothing
_MAX_MENTIONS = 3.0
# These keep one bad tag or word from making a whole product 0.
_SUPPORT_FLOOR = 0.03
_MATCH_FLOOR = 0.1
_MET_CEILING = 1.02

# These are plain tuples, since numba is slow to accept and return named ones.
ItemTags = tuple[Ints, Ints, Floats, Ints, Ints, Ints, int]
"""What `item_tags` gives."""

Alignment = tuple[Floats, Floats, Floats, Floats, Floats, Floats]
"""What `explain` gives."""


def item_tags(tagging: Tagging) -> ItemTags:
    """A tagging and its inventory, as the arrays that compiled code can take."""
    inventory, starts, members, weights = tagging
    families = len(inventory.families)
    return starts, members, weights, inventory.concept_of, inventory.role_of, inventory.family_of, families


def describe(inventory: Inventory) -> dict[str, str]:
    """The features above, and after them one for each family of tags."""
    by_family = {
        f"support[{family}]": f"The sum of the support for the item's tags of the family {family!r}."
        for family in inventory.families
    }
    return {**FEATURE.meanings, **by_family}


@compiled
def explain(
    concepts: Table,
    roles: Table,
    words: Ints,
    role_cues: Ints,
    tags: ItemTags,
    log_priors: Floats,
    outcome_of: Ints,
    outcomes: int,
) -> Alignment:
    """What Model 1 makes of one utterance:

    - by item, the log likelihood of the words;
    - by outcome, its probability;
    - by item, its log probability;
    - by item, the likelihood of the word that it explains worst;
    - concepts × words: the counts, with the totals in row 0 and column 0;
    - roles × words: how well the word's place suits the role.
    """
    starts, members, weights, concept_of, role_of, _, _ = tags
    counts = read(concepts, words, len(words))
    role_counts = read(roles, role_cues, len(role_cues))
    emitted, suits = model1.emissions(counts, role_counts, concept_of, role_of)
    likelihoods, worst_words = model1.likelihoods(emitted, starts, members, weights)
    scores = np.empty(len(likelihoods))
    for item in range(len(scores)):
        scores[item] = log_priors[item] + likelihoods[item]
    posteriors, outcome_posteriors = by_outcome(scores, outcome_of, outcomes)
    return likelihoods, outcome_posteriors, posteriors, worst_words, counts, suits


@compiled
def features(alignment: Alignment, tags: ItemTags, items: Ints, outcomes: Ints, trust: float) -> Floats:
    """Features × items."""
    likelihoods, outcome_posteriors, posteriors, worst_words, counts, suits = alignment
    families = tags[-1]
    x = np.zeros((len(FEATURE) + families, len(items)))
    _add_claims(x, counts, suits, tags, items)

    best = -np.inf
    for item in items:
        best = max(best, likelihoods[item])
    for i in range(len(items)):
        item = items[i]
        likelihood = likelihoods[item]
        outcome_posterior = outcome_posteriors[outcomes[i]]
        x[FEATURE.squashed_likelihood_gap, i] = squash(likelihood - best)
        x[FEATURE.likelihood_gap, i] = max(-20.0, likelihood - best)
        x[FEATURE.squashed_likelihood, i] = squash(likelihood)
        x[FEATURE.squashed_posterior, i] = squash(posteriors[item])
        x[FEATURE.outcome_posterior, i] = outcome_posterior
        x[FEATURE.squashed_outcome_posterior, i] = squash(np.log(outcome_posterior + 1e-9))
        x[FEATURE.worst_word, i] = max(-5.0, min(3.0, np.log(worst_words[item])))
        x[FEATURE.trust, i] = trust
    return x


@compiled
def _add_claims(x: Floats, counts: Floats, suits: Floats, tags: ItemTags, items: Ints) -> None:
    """Fill in the features that compare the words' claims with each item's tags."""
    starts, members, _, concept_of, role_of, family_of, _ = tags
    words = counts.shape[1] - 1
    scale = np.empty(words)  # turns a word's count into its claim
    strongest = np.zeros(words)  # each word's strongest claim on any concept
    for word in range(words):
        scale[word] = 1.0 / (counts[0, word + 1] + 0.5)
        for row in range(_FIRST_CONCEPT, len(counts)):
            strongest[word] = max(strongest[word], counts[row, word + 1] * scale[word])

    met = np.empty(words)  # each word's strongest claim on the item's tags
    free = np.empty(words)  # how far each word is still free to name a tag
    for i in range(len(items)):
        for word in range(words):
            met[word] = 0.0
            free[word] = 1.0
        min_support = 1.0
        support_product = 1.0
        match_product = 1.0
        first_value = -1  # the item's first tag that has a role
        first_mentions = 0.0
        first_position = 0.0

        for at in range(starts[items[i]] + 1, starts[items[i] + 1]):
            tag = np.uint32(members[at])  # unsigned indexes spare numba its check for negative ones
            concept = np.uint32(concept_of[tag])
            role = np.uint32(role_of[tag])
            family = family_of[tag]
            support = 0.0
            said = 0.0  # how often the utterance's words have named the concept
            mentions = 0.0
            position = 0.0  # the mean place of the words that mention the concept
            match = 0.0
            matched_word = 0
            for word in range(words):
                count = counts[concept, word + 1]
                claim = count * scale[word]
                suited_claim = claim * suits[role, word]
                said += count
                mentions += claim * claim
                position += claim * claim * word
                met[word] = max(met[word], claim)
                support = max(support, suited_claim)
                if suited_claim * free[word] > match:
                    match = suited_claim * free[word]
                    matched_word = word
            free[matched_word] *= max(0.0, 1.0 - 2.0 * match)
            silence = max(0.0, counts[concept, 0] - said) / (counts[concept, 0] + 1.0)
            novelty = 1.0 / (1.0 + counts[concept, 0])
            min_support = min(min_support, support)
            support_product *= support + _SUPPORT_FLOOR
            match_product *= match + _MATCH_FLOOR

            x[FEATURE.support, i] += support
            x[FEATURE.match, i] += match
            x[FEATURE.silence, i] += silence
            x[FEATURE.max_silence, i] = max(x[FEATURE.max_silence, i], silence)
            x[FEATURE.novelty, i] += novelty
            x[FEATURE.max_novelty, i] = max(x[FEATURE.max_novelty, i], novelty)
            x[len(FEATURE) + family, i] += support  # support[family], as `describe` names it
            if not role:
                continue

            role_mentions = FEATURE.odd_role_mentions if family % 2 else FEATURE.even_role_mentions
            x[role_mentions, i] += min(mentions, _MAX_MENTIONS)
            position /= mentions + 1e-6
            if first_value < 0:
                first_value = int(members[at])
                first_mentions = mentions
                first_position = position
            elif family != family_of[first_value]:
                is_later = family > family_of[first_value]
                gap = position - first_position if is_later else first_position - position
                both_named = np.sqrt(min(1.0, min(mentions, first_mentions)))
                x[FEATURE.value_order, i] += gap / (0.5 + abs(gap)) * both_named
                if concept == concept_of[first_value]:
                    x[FEATURE.value_repeated, i] += min(mentions, _MAX_MENTIONS)

        met_product = 1.0
        for word in range(words):
            unmet = strongest[word] - met[word]
            x[FEATURE.unmet, i] += unmet
            x[FEATURE.max_unmet, i] = max(x[FEATURE.max_unmet, i], unmet)
            met_product *= _MET_CEILING - unmet
        x[FEATURE.min_support, i] = min_support
        x[FEATURE.log_support, i] = np.log(support_product + 1e-15)
        x[FEATURE.log_match, i] = np.log(match_product + 1e-15)
        x[FEATURE.log_met, i] = np.log(met_product + 1e-9)
