"""What an application calls its actions, as a command palette would look it up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from langgame.numeric.compiled import Flags, Ints
from langgame.parser.align.counts import ENTRY_BYTES
from langgame.parser.align.tags import plain_tags
from langgame.parser.align.tokens import all_tokens, label_tokens
from langgame.parser.align.wording import Wording, wording_of
from langgame.worlds.changes import text_bytes
from langgame.worlds.world import Actions, Immutable, Scene, per_actions

_LONGEST_LABEL = 8  # tokens of a label that is looked for inside an utterance
_MAX_TOKENS = 40  # of an utterance in which labels are looked for
_KEPT_WORDINGS = 256  # labels; those of a whole set would take several times its memory


@dataclass(frozen=True)
class Names(Immutable):
    """Every name and label here is its tokens, with spaces between."""

    rows: dict[str, list[int]]  # the actions that a whole text names
    owners: dict[str, tuple[str, ...]]  # by label: the concepts that have it
    labels: dict[str, list[str]]  # by concept
    words: frozenset[str]  # of all the labels
    wording: Callable[[str], Wording]  # of a label

    def named(self, tokens: Sequence[str], scene: Scene) -> Ints:
        """The rows on offer whose name or label is just these tokens."""
        return _on_offer(self.rows.get(" ".join(tokens), []), scene)

    def spelled(self, tokens: Sequence[str]) -> list[str]:
        """The labels that stand whole among these tokens."""
        if not self.owners:
            return []
        count = min(len(tokens), _MAX_TOKENS)
        runs = [
            " ".join(tokens[start:end])
            for start in range(count)
            if tokens[start] in self.words
            for end in range(start + 1, min(start + _LONGEST_LABEL, count) + 1)
        ]
        return [run for run in dict.fromkeys(runs) if run in self.owners]


@per_actions
def names_of(actions: Actions) -> Names:
    """An action goes by its name, and by its root's labels if no other action has that root."""
    labels = {
        concept: [" ".join(label_tokens(label)) for label in given]
        for concept, given in plain_tags(actions).labels.items()
    }
    owners = defaultdict(list)
    for concept, texts in labels.items():
        for text in texts:
            owners[text].append(concept)

    roots = Counter(tree.symbol for tree in actions.trees)
    rows = defaultdict(list)
    for row, tree in enumerate(actions.trees):
        given = list(tree.labels) if roots[tree.symbol] == 1 or not tree.children else []
        if actions.names and (actions.names[row] != tree.text or not tree.children):
            given.append(actions.names[row])
        for text in dict.fromkeys(" ".join(all_tokens(text)) for text in given):
            rows[text].append(row)
    words = frozenset(word for text in owners for word in text.split())
    return Names(
        rows=dict(rows),
        owners={text: tuple(concepts) for text, concepts in owners.items()},
        labels=labels,
        words=words,
        wording=lru_cache(_KEPT_WORDINGS)(_label_wording),
    )


class LabelMoves:
    """A user who said a label meant whatever has it. When it moves, those picks no longer hold."""

    def __init__(self) -> None:
        self.nbytes = 0
        self._picked: dict[str, tuple[str, ...]] = {}  # by label: the concepts that were picked under it

    def moved(self, spelled: Sequence[str], names: Names) -> dict[str, list[str]]:
        """For each of these labels that has moved, the concepts that it has left."""
        left = {
            label: [concept for concept in self._picked.get(label, ()) if concept not in names.owners[label]]
            for label in spelled
        }
        return {label: concepts for label, concepts in left.items() if concepts}

    def learn(self, spelled: Sequence[str], names: Names, concepts: Collection[str]) -> None:
        """`concepts` are those of the action that was picked."""
        for label in spelled:
            known = self._picked.get(label, ())
            for concept in concepts:
                if label in names.labels.get(concept, ()) and concept not in known:
                    known = self._picked[label] = (*known, concept)
                    self.nbytes += ENTRY_BYTES + text_bytes(label)


def having(concepts: Collection[str], actions: Actions) -> Flags:
    """Which rows have any of these symbols."""
    inventory, starts, members, _ = plain_tags(actions).symbols
    wanted = np.array([name in concepts for name in inventory.names])
    found: Flags = np.logical_or.reduceat(wanted[members], starts[:-1])
    return found


def _label_wording(label: str) -> Wording:
    return wording_of(label.split() or [" "])


def _on_offer(rows: list[int], scene: Scene) -> Ints:
    found = np.array(rows, np.int32)
    return found[scene.outcome_of[found] >= 0]
