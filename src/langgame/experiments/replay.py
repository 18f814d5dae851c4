"""Replaying recorded games under any learner."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from langgame.errors import InputError
from langgame.experiments.fitting.fingerprints import is_held_out
from langgame.experiments.vectors import encoded
from langgame.experiments.workers import ordered_map
from langgame.learning.fillings import Values
from langgame.learning.halves import Setup
from langgame.learning.learner import Learner, play
from langgame.learning.table import kind_of, set_up
from langgame.learning.turn import Turn
from langgame.learning.weights import Weights
from langgame.sources.record import Record


class Row(NamedTuple):
    """One turn under one learner."""

    player: str
    turn: int  # from 1
    learner: str
    rank: int | None  # of the chosen outcome, from 0; None if it wasn't in the list, or there is none
    top_state: str
    probability: float  # that the learner gave to the first outcome
    utterance: str
    state: str
    outcome: str
    game: str
    held_out: bool  # false if the learner's weights were fitted on this game
    simulated: bool
    rejected: bool  # whether the player meant none of the actions
    none_probability: float  # that the learner gave to that
    values_right: bool | None  # whether the meant action's first candidate had the meant values, if known


@dataclass
class Replayed:
    """One game under one learner."""

    player: str
    game: str
    learner: str
    recorded_scrolls: float | None
    simulated: bool = False
    held_out: bool = True
    ranks: list[int | None] = field(default_factory=list)  # a rejection has none, so it isn't scored
    values_right: list[bool] = field(default_factory=list)  # for each turn whose values are known
    turns: int = 0  # with the rejections
    rows: list[Row] = field(default_factory=list)  # only if asked for

    def add(self, turn: Turn, rank: int | None, values: Values | None = None) -> None:
        """`values` are those that were offered for the meant action."""
        self.turns += 1
        if turn.values is not None:
            self.values_right.append(values == turn.values)
        if not turn.rejected:
            self.ranks.append(rank)

    def add_row(self, turn: Turn, top_state: str, *, probability: float, none_probability: float) -> None:
        """Add the row of the turn that was added last."""
        row = Row(
            player=self.player,
            turn=self.turns,
            learner=self.learner,
            rank=None if turn.rejected else self.ranks[-1],
            top_state=top_state,
            probability=probability,
            utterance=turn.utterance,
            state=turn.state,
            outcome=turn.outcome,
            game=self.game,
            held_out=self.held_out,
            simulated=self.simulated,
            rejected=turn.rejected,
            none_probability=none_probability,
            values_right=None if turn.values is None else self.values_right[-1],
        )
        self.rows.append(row)


@dataclass(frozen=True)
class Plan:
    """What to replay each game under."""

    learners: Sequence[str]
    parameters: Mapping[str, float] = field(default_factory=dict)  # for each learner that has them
    weights: Weights | None = None
    rows: bool = False
    folds: Mapping[str, Weights] = field(default_factory=dict)  # by player, in place of any other weights

    def __post_init__(self) -> None:
        known = {name for learner in self.learners for name in kind_of(learner).parameters}
        for name in self.parameters.keys() - known:
            raise InputError(
                f"no chosen learner has a parameter {name!r}; they have {', '.join(sorted(known))}"
            )

    def setup(self, record: Record, learner: str) -> Setup:
        """A game's own learner keeps the game's parameters and weights, unless the plan gives others."""
        own = learner == record.learner
        known = kind_of(learner).parameters
        parameters = {**(record.parameters if own else {}), **self.parameters}
        weights = self.folds.get(record.player) or self.weights or (record.weights if own else None)
        return set_up(learner, {name: value for name, value in parameters.items() if name in known}, weights)


def replay_game(record: Record, setup: Setup, rows: bool = False) -> Replayed:
    result = Replayed(record.player, record.game, setup.learner, record.scrolls, record.simulated)
    result.held_out = is_held_out(record.turns, setup)
    learner = Learner(setup)
    turns = encoded(record.turns) if kind_of(setup.learner).encoded else record.turns
    try:
        for turn, scene, ranking, rank in play(learner, turns):
            meant = None if turn.values is None else turn.chosen_in(scene)
            result.add(turn, rank, None if meant is None else learner.values(turn.utterance, scene, meant))
            if rows:
                probability = float(ranking.probabilities[0])
                none_probability = float(ranking.none_probability)
                if len(scene.actions.typed):
                    listing, fillings = learner.listing(turn.utterance, scene, ranking)
                    probability = listing.head(1, fillings)[0].probability
                    none_probability = listing.none_probability
                first = scene.outcome(int(ranking.outcomes[0]))
                result.add_row(turn, first, probability=probability, none_probability=none_probability)
    except InputError as error:
        raise InputError(f"{record.player}, turn {result.turns + 1}, {setup.learner}: {error}") from None
    return result


def replay_games(records: Iterable[Record], plan: Plan, jobs: int = 1) -> Iterator[list[Replayed]]:
    """Yield each game's results, one for each learner, in the order of the games."""
    return ordered_map(partial(replay_under_each, plan), records, jobs)


def replay_under_each(plan: Plan, record: Record) -> list[Replayed]:
    return [replay_game(record, plan.setup(record, learner), plan.rows) for learner in plan.learners]
