"""A model that can go back, for undo: it keeps a snapshot or two, and the turns since are replayed."""

from collections.abc import Callable
from copy import deepcopy
from typing import Generic, TypeVar

T = TypeVar("T")

_SPACING = 64  # turns


class Lineage(Generic[T]):
    """A state is named by its head: the event number of the last feedback in it, or 0."""

    def __init__(self, fresh: Callable[[], T]) -> None:
        self._fresh = fresh
        self.model = fresh()
        self.head = self.turns = 0
        self._snapshots: dict[int, tuple[int, T]] = {}

    @property
    def heads(self) -> list[int]:
        return [self.head, *self._snapshots]

    def reach(self, head: int) -> bool:
        """Go to the state with that head, if it is at hand."""
        if head != self.head:
            if head and head not in self._snapshots:
                return False
            self.turns, model = self._snapshots[head] if head else (0, None)
            self.head, self.model = head, self._fresh() if model is None else deepcopy(model)
            self._snapshots = {at: kept for at, kept in self._snapshots.items() if at <= head}
        return True

    def learned(self, head: int) -> None:
        """Note that the model has taken one more feedback."""
        self.head, self.turns = head, self.turns + 1
        # Snapshots thin out as the model grows, which keeps their cost per turn flat. They depend only on the
        # number of turns, so the two halves of a learner take them at the same heads.
        if self.turns % max(_SPACING, 1 << self.turns.bit_length() >> 5) == 0:
            self._snapshots = dict([*self._snapshots.items()][-1:])
            self._snapshots[head] = self.turns, deepcopy(self.model)
