"""A model that can go back, for undo: it keeps a snapshot or two, and the turns since are replayed."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")

SNAPSHOTS = 2  # at most
_LEAST_SPACING = 64  # turns between two snapshots
_SPACINGS_IN_A_GAME = 32  # at most; a longer game's snapshots are further apart


@dataclass(frozen=True)
class _Snapshot(Generic[T]):
    model: T
    turns: int
    nbytes: int


class Undoable(Generic[T]):
    """A model with its snapshots.

    A state is named by its head: the event number of the last feedback in it, or 0.
    """

    def __init__(self, fresh: Callable[[], T]) -> None:
        """`fresh` makes a model that has learned nothing."""
        self.fresh = fresh
        self.restart()

    def restart(self) -> None:
        """Forget all that was learned."""
        self.model = self.fresh()
        self.head = 0
        self.turns = 0  # how many feedbacks the model has taken
        self._snapshots: dict[int, _Snapshot[T]] = {}  # by head, from the oldest

    @property
    def heads(self) -> list[int]:
        """The heads of the states that are at hand."""
        return [self.head, *self._snapshots]

    @property
    def snapshot_bytes(self) -> int:
        """The memory of the snapshots, as `learned` was told it."""
        return sum([snapshot.nbytes for snapshot in self._snapshots.values()])

    def keep(self, snapshots: int) -> None:
        """Drop all but so many of the latest snapshots. An undo then replays more turns."""
        while len(self._snapshots) > snapshots:
            del self._snapshots[next(iter(self._snapshots))]

    def reach(self, head: int) -> bool:
        """Go to the state with that head, and say whether it was at hand."""
        if head == self.head:
            return True
        if head and head not in self._snapshots:
            return False
        self._drop_after(head)
        self.head = head
        self.turns = 0
        self.model = self.fresh()  # frees the present one before a copy is made
        if head:
            self.turns = self._snapshots[head].turns
            self.model = deepcopy(self._snapshots[head].model)
        return True

    def adopt(self, model: T, *, head: int, turns: int) -> None:
        """Go to a state that was kept elsewhere."""
        self._drop_after(head)
        self.model = model
        self.head = head
        self.turns = turns

    def learned(self, head: int, *, snapshots: int = SNAPSHOTS, nbytes: int = 0) -> None:
        """Note that the model has taken one more feedback, and that there is room for so many snapshots.

        `nbytes` is the memory that the model now takes.
        """
        self.head = head
        self.turns += 1
        self.keep(snapshots)
        if snapshots and self.turns % _spacing(self.turns) == 0:
            self.keep(snapshots - 1)
            self._snapshots[head] = _Snapshot(deepcopy(self.model), self.turns, nbytes)

    def _drop_after(self, head: int) -> None:
        self._snapshots = {earlier: saved for earlier, saved in self._snapshots.items() if earlier <= head}


def _spacing(turns: int) -> int:
    """Snapshots thin out as the model grows, which keeps their cost per turn flat.

    They depend only on the number of turns, so the two halves of a learner take them at the same heads.
    """
    next_power_of_two = 1 << turns.bit_length()
    return max(_LEAST_SPACING, next_power_of_two // _SPACINGS_IN_A_GAME)
