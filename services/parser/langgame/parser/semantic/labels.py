"""The vectors of a set's labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from langgame.numeric.compiled import Floats, Ints, compiled
from langgame.worlds.world import Actions, Immutable, per_actions


class LabelLikeness(NamedTuple):
    """Cosines with an utterance, by action. An action without labels has 0."""

    whole: Floats  # with the sum of its labelled symbols
    best: Floats  # with the nearest of those symbols
    root: Floats  # with its root


def direction(vector: bytes) -> Floats:
    """A recorded vector, with a length of 1."""
    components = np.frombuffer(vector, np.int8).astype(np.float64)
    return components / max(float(np.sqrt(components @ components)), 1.0)


@dataclass(frozen=True)
class LabelVectors(Immutable):
    """A symbol's vector is the mean of its labels' vectors. Symbol 0 stands for any that has no label."""

    symbols: Floats  # symbols × components
    members: Ints  # the symbols of each action, with its root first
    starts: Ints  # by action: where they begin in `members`
    lengths: Floats  # by action: that of the sum of its symbols' vectors

    def likeness(self, utterance: Floats) -> LabelLikeness:
        by_symbol = self.symbols @ utterance if len(self.symbols) > 1 else np.zeros(1)
        cosines = by_symbol[self.members]
        return LabelLikeness(
            whole=np.add.reduceat(cosines, self.starts) / np.where(self.lengths > 0, self.lengths, 1.0),
            best=np.maximum.reduceat(cosines, self.starts),
            root=cosines[self.starts],
        )

    def directions(self, rows: Ints, width: int) -> Floats:
        """Rows × components: the direction of each action's labels together, or 0 if it has none."""
        found = np.zeros((len(rows), width))
        _add_directions(found, rows, self.symbols, self.members, self.starts, self.lengths)
        return found


@compiled
def _add_directions(
    found: Floats, rows: Ints, symbols: Floats, members: Ints, starts: Ints, lengths: Floats
) -> None:
    for at, row in enumerate(rows):
        if lengths[row] > 0:
            end = starts[row + 1] if row + 1 < len(starts) else len(members)
            for member in members[starts[row] : end]:
                for component in range(symbols.shape[1]):
                    found[at, component] += symbols[member, component] / lengths[row]


@per_actions
def label_vectors(actions: Actions) -> LabelVectors:
    numbers: dict[tuple[str, ...], int] = {(): 0}  # of the symbols, by their labels
    by_action = []
    for tree in actions.trees:
        labels = [tuple(filter(actions.vectors.__contains__, node.labels)) for node in tree.nodes()]
        by_action.append([numbers.setdefault(own, len(numbers)) for own in reversed(labels)])

    symbols = np.zeros((len(numbers), len(next(iter(actions.vectors.values()), b""))))
    for own, number in numbers.items():
        if own:
            total = np.sum([direction(actions.vectors[label]) for label in own], axis=0)
            symbols[number] = total / (np.linalg.norm(total) or 1.0)
    return LabelVectors(
        symbols=symbols,
        members=np.array([number for own in by_action for number in own], np.int32),
        starts=np.cumsum([0, *map(len, by_action[:-1])], dtype=np.int32),
        lengths=np.array([np.linalg.norm(symbols[own].sum(axis=0)) for own in by_action]),
    )
