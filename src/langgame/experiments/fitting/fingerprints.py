"""Recognising a game that weights were fitted on, though it was renamed, shuffled, cut or played on."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b

from langgame.learning.halves import Setup
from langgame.learning.table import kind_of
from langgame.learning.turn import Turn
from langgame.learning.weights import ANY

_OPENING = 6  # a game's first turns, which are all in its fingerprint
_SAMPLE = 16  # turns from anywhere in it
_ENOUGH = 5  # shared turns; two players share one or two by chance


def _turn_hashes(turns: Sequence[Turn]) -> list[str]:
    texts = (ascii(("".join(turn.state.split()), turn.utterance.strip(), turn.outcome)) for turn in turns)
    return [blake2b(text.encode(), digest_size=4).hexdigest() for text in texts]


def fingerprint(turns: Sequence[Turn]) -> str:
    """Short hashes of the first turns, and of a sample that doesn't depend on their order."""
    hashes = _turn_hashes(turns)
    return " ".join(sorted({*hashes[:_OPENING], *sorted(set(hashes))[:_SAMPLE]}))


def world_of(turns: Sequence[Turn]) -> str:
    """The name under which weights for the game's world are kept."""
    grounding = turns[0].world.actions.grounding
    return grounding.name if grounding else ANY


def is_held_out(turns: Sequence[Turn], setup: Setup) -> bool:
    """Whether the learner's weights owe nothing to the game."""
    if setup.weights is None or not turns:
        return True
    if (base := kind_of(setup.learner).base) and not is_held_out(turns, replace(setup, learner=base)):
        return False
    model = setup.weights.models[setup.learner, setup.weights.world_for(setup.learner, world_of(turns))]
    in_order = _turn_hashes(turns)
    hashes = set(in_order)
    opening = set(in_order[:_OPENING])  # if it repeats turns, it has too few to be enough
    for found in map(str.split, model.games):
        enough = max(1, min(_ENOUGH, len(found), len(hashes)))
        if opening.issubset(found) or len(hashes.intersection(found)) >= enough:
            return False
    return True
