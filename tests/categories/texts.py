"""Corpora of the tests' own making."""

import random

from hypothesis import strategies as st

from langgame.categories.text import Text, Token

CLASSES = {
    "DET": ["the", "a", "this", "my"],
    "ADJ": ["big", "red", "old", "wet"],
    "NOUN": ["dog", "cat", "cup", "ball", "train", "cake"],
    "VERB": ["sees", "wants", "hides", "drops"],
}

small_corpora = st.lists(st.lists(st.sampled_from("abcdef"), min_size=1, max_size=6), min_size=1, max_size=12)


def toy(sentences, seed=0):
    """A language of four word classes."""
    chance = random.Random(seed)

    def phrase():
        return ["DET", *["ADJ"] * chance.randrange(2), "NOUN"]

    rows = [
        [Token(word := chance.choice(CLASSES[tag]), word, tag) for tag in [*phrase(), "VERB", *phrase()]]
        for _ in range(sentences)
    ]
    return Text.annotated(rows, [f"s{number}" for number in range(sentences)])


def toy_lines(sentences, seed=0):
    return [" ".join(words) for words in toy(sentences, seed).sentences()]


def whole_state(model):
    return {key: getattr(value, "tolist", lambda v=value: v)() for key, value in model.state().items()}
