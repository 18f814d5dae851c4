"""Giving recorded turns the vectors that a live game of `semantic` would have logged."""

from collections.abc import Callable, Sequence
from functools import cache

from langgame.encoding.shared import shared_encoder
from langgame.learning.labels import spelled_out, unencoded_labels
from langgame.learning.turn import Turn
from langgame.worlds.changes import Change
from langgame.worlds.world import World

Encode = Callable[[str], bytes]


def encoded(turns: Sequence[Turn], encode: Encode | None = None) -> Sequence[Turn]:
    """Turns that have vectors keep them, and need no encoder.

    The default encoder is the operator's. Another one gives no vectors of tokens, which only values need.
    """
    if not turns or any(turn.vector for turn in turns):
        return turns
    once = cache(encode or shared_encoder().encode)
    worlds = {world: encoded_world(world, once) for world in {turn.world for turn in turns}}

    def with_vectors(turn: Turn) -> Turn:
        if encode is None and turn.world.changes and turn.world.actions.take_text:
            vector, tokens = shared_encoder().encode_with_tokens(turn.utterance)
        else:
            vector, tokens = once(turn.utterance), b""
        return turn._replace(world=worlds[turn.world], vector=vector, token_vectors=tokens)

    return list(map(with_vectors, turns))


def encoded_world(world: World, encode: Encode) -> World:
    """The same edition, with the vectors of its labels."""
    labels = unencoded_labels(world.actions) if world.changes else []
    return (
        world.changed(Change(vectors={label: encode(spelled_out(label)) for label in labels}))
        if labels
        else world
    )
