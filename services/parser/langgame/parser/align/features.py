"""A shortlist's features. Those that all the actions of an outcome share are computed once for it."""

import numpy as np

from langgame.numeric.compiled import Flags, Floats, Ints, compiled


class Features:
    """Blocks of features × actions and of features × outcomes, in the order in which they were added."""

    def __init__(self, rows: Ints, outcome_of: Ints, outcome_count: int) -> None:
        # Each shortlisted action's outcome; those outcomes, each once; and each action's place among them.
        self.outcomes, self.distinct, self.places = _outcomes(rows, outcome_of, outcome_count)
        self._blocks: list[tuple[Floats, bool]] = []  # each with whether its columns are outcomes

    def add_of_actions(self, block: Floats) -> None:
        self._blocks.append((block, False))

    def add_of_outcomes(self, block: Floats) -> None:
        """`block` has a column for each of `distinct`."""
        self._blocks.append((block, True))

    def of_actions(self) -> Floats:
        return np.concatenate([block for block, of_outcomes in self._blocks if not of_outcomes])

    def of_outcomes(self) -> Floats:
        blocks = [block for block, of_outcomes in self._blocks if of_outcomes]
        return np.concatenate(blocks) if blocks else np.zeros((0, len(self.distinct)))

    def are_of_outcomes(self) -> Flags:
        """By feature: whether it is among `of_outcomes`."""
        return np.array([of_outcomes for block, of_outcomes in self._blocks for _ in range(len(block))])

    def whole(self) -> Floats:
        """All features × actions."""
        return np.concatenate(
            [block[:, self.places] if of_outcomes else block for block, of_outcomes in self._blocks]
        )


@compiled
def _outcomes(rows: Ints, outcome_of: Ints, outcome_count: int) -> tuple[Ints, Ints, Ints]:
    outcomes = np.empty(len(rows), np.int32)
    distinct = np.empty(len(rows), np.int32)
    places = np.empty(len(rows), np.int32)
    number_of = np.zeros(outcome_count, np.int32)  # by outcome: its place + 1, or 0 if it has none yet
    found = 0
    for i in range(len(rows)):
        outcome = outcome_of[rows[i]]
        if not number_of[outcome]:
            distinct[found] = outcome
            found += 1
            number_of[outcome] = found
        outcomes[i] = outcome
        places[i] = number_of[outcome] - 1
    return outcomes, distinct[:found], places
