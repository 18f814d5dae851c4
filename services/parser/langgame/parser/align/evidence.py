"""The evidence that `align` gives the pragmatics service, in a world without states."""

from math import log, log1p
from sys import intern
from typing import NamedTuple

import numpy as np

from langgame.learning.evidence import CANDIDATES, COUNTED, Evidence, hashed
from langgame.learning.weights import Network
from langgame.numeric.compiled import Floats, Ints
from langgame.parser.align import accounts
from langgame.parser.align.accounts import Accounts, Candidate
from langgame.parser.align.extractor import Shortlist
from langgame.parser.align.names import LabelMoves, having, names_of
from langgame.parser.align.tags import INNER, plain_tags
from langgame.parser.align.tokens import all_tokens
from langgame.parser.align.wording import Wording, wording_of
from langgame.worlds.features import named_features
from langgame.worlds.world import Scene

FEATURE = named_features(
    probability="The action's probability, if some action on offer was meant.",
    log_probability="Its log, and at least -12.",
    lead="Its log less that of the best other candidate, within 12 either way.",
    log_rest="The log of the probability of all but the candidates, and at least -12.",
    log_outcomes="The log of the number of outcomes on offer.",
)

_FAR = 12.0  # in log probability
_LEFT_BEHIND = 30.0  # how far an action falls in log probability when its label has moved


class Lookup(NamedTuple):
    """An utterance, looked up among the names and labels of the actions."""

    wording: Wording
    phrase: int
    spelled: list[str]  # the labels in it
    left: frozenset[str]  # the symbols that any of those labels has moved away from
    named: Ints  # rows


class EvidenceCollector:
    def __init__(self, shortlisted: list[str], network: Network | None) -> None:
        """`shortlisted` names a shortlist's features. Without a network, the evidence has every feature."""
        names = [
            *shortlisted,
            *[f"standing.{name}" for name in FEATURE.meanings],
            *[f"account.{name}" for name in accounts.FEATURE.meanings],
        ]
        self.features = list(map(intern, names))  # so that all games share one copy of each
        self._inputs = network.inputs_among(self.features, but=COUNTED) if network else None
        self._accounts = Accounts()
        self._moves = LabelMoves()

    @property
    def nbytes(self) -> int:
        return self._accounts.nbytes + self._moves.nbytes

    def look_up(self, utterance: str, scene: Scene) -> Lookup:
        tokens = all_tokens(utterance)
        names = names_of(scene.actions)
        spelled = names.spelled(tokens)
        moved = self._moves.moved(spelled, names)
        # A phrase is another one once a label in it has moved, or where letter case tells two names apart.
        phrase = [" ".join(tokens), *[owner for label in moved for owner in names.owners[label]]]
        named = names.named(tokens, scene)
        exact = [row for row in named.tolist() if utterance.strip() in _spellings(scene, row)]
        if 0 < len(exact) < len(named):
            named = np.array(exact, np.int32)
            phrase.append(utterance.strip())
        return Lookup(
            wording=wording_of(tokens),
            phrase=hashed("\n".join(phrase)),
            spelled=spelled,
            left=frozenset(concept for concepts in moved.values() for concept in concepts),
            named=named,
        )

    def collect(self, lookup: Lookup, shortlist: Shortlist, rows: Ints, logs: Floats) -> Evidence:
        """`logs` are the log probabilities of the `rows` on offer. Those that a label left fall, in place."""
        scene = shortlist.context.scene
        places = np.arange(len(shortlist.rows))
        if lookup.left:
            left = having(lookup.left, scene.actions)
            logs -= _LEFT_BEHIND * left[rows]
            logs -= np.logaddexp.reduce(logs)
            places = places[~left[shortlist.rows]]

        listed = logs[np.searchsorted(rows, shortlist.rows)]
        masses = np.bincount(scene.outcome_of[shortlist.rows], np.exp(listed))
        best: dict[int, int] = {}  # by outcome: the place of its best action in the shortlist
        for place in places[np.argsort(-listed[places], kind="stable")].tolist():
            best.setdefault(int(scene.outcome_of[shortlist.rows[place]]), place)
            if len(best) == CANDIDATES:
                break
        chosen = list(best.values())
        candidates = [_candidate(scene, row) for row in shortlist.rows[chosen].tolist()]

        features = np.zeros((0, len(self.features)))
        explained = np.zeros((0, len(lookup.wording.words)))
        if candidates:
            accounted, explained = self._accounts.weigh(lookup.wording, candidates, names_of(scene.actions))
            standing = _standing(masses[list(best)].tolist(), scene.outcomes)
            features = np.hstack((shortlist.features[:, chosen].T, standing, accounted))
        words = {word: weight for word, weight in lookup.wording.words.items() if not word.isspace()}
        ids = scene.actions.ids
        return Evidence(
            phrase=lookup.phrase,
            words=np.array([hashed(word) for word in words], np.int64),
            weights=np.array(list(words.values())),
            named=ids[lookup.named],
            candidates=ids[shortlist.rows[chosen]],
            explained=explained[:, : len(words)],
            features=features if self._inputs is None else features.take(self._inputs, axis=1),
        )

    def learn(self, lookup: Lookup, scene: Scene, row: int) -> None:
        """The action in `row` was picked."""
        picked = _candidate(scene, row)
        self._accounts.learn(lookup.wording, picked)
        self._moves.learn(lookup.spelled, names_of(scene.actions), picked.concepts)

    def reject(self, lookup: Lookup) -> None:
        self._accounts.reject(lookup.wording)


def _spellings(scene: Scene, row: int) -> tuple[str, ...]:
    return *scene.actions.names[row : row + 1], *scene.actions.trees[row].labels


def _candidate(scene: Scene, row: int) -> Candidate:
    inventory, starts, members, _ = plain_tags(scene.actions).symbols
    tags = members[starts[row] + 1 : starts[row + 1]].tolist()
    concepts = dict.fromkeys([inventory.names[tag] for tag in tags])
    meaningful = dict.fromkeys([inventory.names[tag] for tag in tags if inventory.family_of[tag] != INNER])
    return Candidate(int(scene.actions.ids[row]), list(concepts), list(meaningful))


def _standing(probabilities: list[float], outcomes: int) -> Floats:
    """Candidates × features."""
    least = np.exp(-_FAR)
    logs = [log(max(probability, least)) for probability in probabilities]
    x = np.zeros((len(logs), len(FEATURE)))
    x[:, FEATURE.probability] = probabilities
    x[:, FEATURE.log_probability] = logs
    x[:, FEATURE.lead] = [own - max(logs[:at] + logs[at + 1 :], default=-_FAR) for at, own in enumerate(logs)]
    x[:, FEATURE.log_rest] = log(max(1 - sum(probabilities), least))
    x[:, FEATURE.log_outcomes] = log1p(outcomes - 1)
    return x
