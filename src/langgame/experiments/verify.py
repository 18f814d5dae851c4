"""Recomputing every recorded list from the events before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from langgame.history.game import History
from langgame.history.records import Feedback
from langgame.learning.digest import digest
from langgame.learning.fillings import values_digest
from langgame.learning.halves import Ranking
from langgame.learning.learner import Learner, rank_of
from langgame.learning.snapshots import Undoable
from langgame.learning.table import LEARNERS
from langgame.protocol.advice import VERSION as ADVICE_VERSION
from langgame.sources.record import Record
from langgame.v1.events_pb2 import Event

_NEAR = 5e-9  # scores are compared at 9 decimals, and another machine's last bits can tip that


@dataclass
class Verdict:
    same: int = 0
    near_ties: int = 0
    unchecked: int = 0  # imported, or offered by another version of the learner
    faults: int = 0
    first_fault: str = ""

    def fault(self, record: Record, event: Event, cause: str) -> None:
        self.faults += 1
        where = f"{event.stream} (player {record.player}), event {event.number}"
        self.first_fault = self.first_fault or f"{where}: {cause}"

    def add(self, later: "Verdict") -> None:
        self.same += later.same
        self.near_ties += later.near_ties
        self.unchecked += later.unchecked
        self.faults += later.faults
        self.first_fault = self.first_fault or later.first_fault


def verdict_on(record: Record, events: Sequence[Event]) -> Verdict:
    verdict = Verdict()
    verify_game(record, events, verdict)
    return verdict


def verify_game(record: Record, events: Sequence[Event], verdict: Verdict) -> None:
    if record.learner not in LEARNERS:
        verdict.unchecked += len(record.turns)
        return
    game = History(events[0], record.referred)
    setup = game.setup(record.weights)
    current = LEARNERS[setup.learner].version, setup.weights.digest if setup.weights else ""
    learner = Undoable(lambda: Learner(setup))
    ranking: Ranking | None = None  # the list that awaits feedback, if it came out the same
    for event in events[1:]:
        epoch = game.position.epoch
        is_feedback = isinstance(game.apply(event), Feedback)
        if game.position.epoch != epoch:  # a phrase was forgotten, or that was undone
            learner.restart()
        last = ranking
        ranking = None
        if game.asked and game.offered:
            advice = game.asked.advice
            is_outdated = advice is not None and advice.version != ADVICE_VERSION
            if is_outdated or (game.offered.learner_version, game.offered.weights) != current:
                verdict.unchecked += 1
                continue
            _catch_up(learner, game)
            scene = game.asked.scene()
            ranked = learner.model.rank_advised(game.asked.utterance, scene, advice, game.world)
            first = scene.outcome(int(ranked.outcomes[0]))
            recorded = game.offered
            is_same = (first, digest(ranked.outcomes)) == (recorded.first, recorded.digest)
            varied = learner.model.varied(game.asked.utterance, scene, ranked)
            if is_same and values_digest(varied.values()) != recorded.values_digest:
                verdict.fault(record, event, f"the values for {game.asked.utterance[:60]!r} differ")
            elif is_same:
                verdict.same += 1
                ranking = ranked
            elif recorded.digest in _near_orders(ranked):
                verdict.near_ties += 1
            else:
                cause = f"it began with {recorded.first}, and now with {first}"
                cause = "its order differs below the first outcome" if first == recorded.first else cause
                verdict.fault(record, event, f"the list for {game.asked.utterance[:60]!r} differs: {cause}")
        elif is_feedback and last:
            turn = game.turns[-1]
            if (rank := rank_of(turn.chosen_in(turn.scene()), last)) != turn.rank:
                now = "isn't in the list" if rank is None else f"has rank {rank}"
                verdict.fault(record, event, f"the chosen outcome {now}, but rank {turn.rank} is recorded")


def _catch_up(learner: Undoable[Learner], game: History) -> None:
    turns = game.turns
    if learner.turns and (len(turns) < learner.turns or turns[learner.turns - 1].number != learner.head):
        standing = {turn.number for turn in turns}
        learner.reach(max(standing.intersection(learner.heads), default=0))
    for turn in turns[learner.turns :]:
        if not turn.forgotten:
            learner.model.take(turn, turn.scene())
        learner.learned(turn.number)


def _near_orders(ranking: Ranking) -> Iterator[str]:
    """The digests of the other lists that moving one outcome among nearly equal scores would give."""
    scores = ranking.scores[:200]
    for old, new in np.argwhere(np.abs(scores[:, None] - scores) < _NEAR):
        if old != new:
            yield digest(np.insert(np.delete(ranking.outcomes, old), new, ranking.outcomes[old]))
