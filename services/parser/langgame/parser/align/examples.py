"""A game's latest utterances, indexed so that a new one is compared with all of them at once."""

from typing import NamedTuple

import numpy as np

from langgame.parser.align.wording import Wording, cosine

_MOST = 48  # examples that are kept
_SLOTS = 64  # the bits of a mask


class Example(NamedTuple):
    """An utterance, and the action that was picked for it. A rejected one has none."""

    wording: Wording
    action: int = -1
    root: str = ""


class RecentExamples:
    """Each example has a slot, and each gram a mask with a bit for each slot whose example has it.

    >>> from langgame.parser.align.wording import wording_of
    >>> recent = RecentExamples()
    >>> recent.add(Example(wording_of(["lamp"])))
    >>> recent.add(Example(wording_of(["door"])))
    >>> [likeness for likeness, _ in recent.like(wording_of(["damp"]))]
    [0.5]
    """

    def __init__(self) -> None:
        self.grams = 0  # of all the examples
        self._by_slot: dict[int, Example] = {}  # oldest first
        self._masks: dict[str, int] = {}  # by gram

    def __contains__(self, wording: Wording) -> bool:
        return self._slot_of(wording) is not None

    def add(self, example: Example) -> Example | None:
        """Keep an example, and return the oldest if that has to make room."""
        oldest = self._take(next(iter(self._by_slot))) if len(self._by_slot) == _MOST else None
        slot = next(slot for slot in range(_SLOTS) if slot not in self._by_slot)
        self._by_slot[slot] = example
        self.grams += len(example.wording.grams)
        bit = 1 << slot
        for gram in example.wording.grams:
            self._masks[gram] = self._masks.get(gram, 0) | bit
        return oldest

    def remove(self, wording: Wording) -> Example | None:
        """Take out the example with that wording, if there is one."""
        slot = self._slot_of(wording)
        return None if slot is None else self._take(slot)

    def like(self, said: Wording) -> list[tuple[float, Example]]:
        """The examples that share any gram with an utterance, each after its likeness to it."""
        if not self._by_slot:
            return []
        masks = np.array([self._masks.get(gram, 0) for gram in said.grams], "<u8")
        bits = np.unpackbits(masks.view(np.uint8), bitorder="little")
        shared = bits.reshape(-1, _SLOTS).sum(axis=0).tolist()
        size = len(said.grams)
        return [
            (cosine(shared[slot], size, len(example.wording.grams)), example)
            for slot, example in self._by_slot.items()
            if shared[slot]
        ]

    def _slot_of(self, wording: Wording) -> int | None:
        return next((slot for slot, example in self._by_slot.items() if example.wording == wording), None)

    def _take(self, slot: int) -> Example:
        example = self._by_slot.pop(slot)
        self.grams -= len(example.wording.grams)
        bit = 1 << slot
        for gram in example.wording.grams:
            if others := self._masks.pop(gram) ^ bit:
                self._masks[gram] = others
        return example
