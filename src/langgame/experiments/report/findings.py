"""Everything that a report states, measured once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from langgame.errors import InputError
from langgame.experiments.each_game import for_each_held, usual_jobs
from langgame.experiments.fitting.shipped_folds import FOLDS, folds_that_hold_out
from langgame.experiments.replay import Plan, replay_game
from langgame.experiments.report.language import Language, language_of
from langgame.experiments.sample import Progress, Sample, silently
from langgame.experiments.scores import score
from langgame.sources.record import Record

Ranks = Sequence[int | None]
ByPlayer = dict[str, float]


@dataclass(frozen=True)
class Game:
    language: Language
    ranks: dict[str, Ranks]  # these three by learner
    accuracy: dict[str, float]
    scrolls: dict[str, float | None]


@dataclass(frozen=True)
class Findings:
    sample: Sample
    plan: Plan
    games: Sequence[Game]  # one for each of the sample's records
    notes: Sequence[str]
    seed: int

    @cached_property
    def accuracy(self) -> dict[str, ByPlayer]:
        return {
            name: self.sample.by_player(game.accuracy[name] for game in self.games)
            for name in self.plan.learners
        }

    def scrolls(self, learner: str) -> ByPlayer:
        return self.sample.by_player(game.scrolls[learner] for game in self.games)

    @cached_property
    def recorded_scrolls(self) -> ByPlayer:
        return self.sample.by_player(record.scrolls for record in self.sample.records)

    @cached_property
    def systematicity(self) -> ByPlayer:
        return self.sample.by_player(game.language.systematicity for game in self.games)

    @cached_property
    def spam_share(self) -> ByPlayer:
        """The share of each player's games that are likely spam, of those that are judged."""
        return self.sample.by_player(game.language.spam for game in self.games)

    @cached_property
    def spam(self) -> set[str]:
        """The players with a game that the dashboard marks."""
        return {player for player, share in self.spam_share.items() if share}

    def speech(self, measure: str, part: str = "whole") -> ByPlayer:
        return self.sample.by_player(getattr(getattr(game.language, part), measure) for game in self.games)


def measure(
    sample: Sample, plan: Plan, seed: int = 0, jobs: int | None = 1, progress: Progress = silently
) -> Findings:
    """Replay the sample under the plan's learners, with no weights that were fitted on the game in hand."""
    notes = list(sample.notes)
    if not sample.records:
        return Findings(sample, plan, [], [*notes, "Nobody has taken a turn, so no learner is scored."], seed)
    plan, holding_out = _held_out(sample, plan, progress)
    notes += holding_out
    unfair = sample.seen_by(plan)
    if unfair:
        why = "fitted on these games, and there are too few players to fit again without them"
        if len(unfair) == len(plan.learners):
            raise InputError(f"the weights of {' and '.join(unfair)} were {why}")
        notes.append(f"Left out: {' and '.join(unfair)}. The weights were {why}.")
    learners = [learner for learner in plan.learners if learner not in unfair]
    games = []
    with progress("Replaying", len(sample.records)) as advance:
        # Each game travels with its own weights alone.
        items = [
            (r, replace(plan, folds={r.player: w} if (w := plan.folds.get(r.player)) else {}))
            for r in sample.records
        ]
        turns = [len(record.turns) for record in sample.records]
        for game in for_each_held(partial(_game, learners), items, turns, jobs or usual_jobs(learners)):
            games.append(game)
            advance(1)
    known = {name for learner in learners for name in plan.setup(sample.records[0], learner).parameters}
    applicable = {name: value for name, value in plan.parameters.items() if name in known}
    return Findings(sample, replace(plan, learners=learners, parameters=applicable), games, notes, seed)


def _held_out(sample: Sample, plan: Plan, progress: Progress) -> tuple[Plan, list[str]]:
    """The plan with other weights for the players whom its own have seen, and notes that say which."""
    notes = []
    seen = sample.seen_by(plan)
    if ready := folds_that_hold_out(sample.records, plan, seen):
        plan = replace(plan, folds=ready)
        notes.append(
            f"The weights of {' and '.join(seen)} were fitted on {len(ready):,} of these players. So each of "
            f"them is scored with weights that never saw them: those of {FOLDS}-fold cross-validation on the "
            "paper's players, which ship with langgame."
        )
        seen = sample.seen_by(plan)
    if fitted := sample.fold_weights(seen, progress):
        plan = replace(plan, folds=ready | fitted)
        unfair = sample.seen_by(plan)
        if refitted := [learner for learner in seen if learner not in unfair]:
            notes.append(
                f"The weights of {' and '.join(refitted)} were fitted on {len(fitted):,} "
                f"{'more ' if ready else ''}of these players. So they were fitted again in {FOLDS} folds, "
                "and no player is scored with weights that saw them."
            )
    return plan, notes


def _game(learners: Sequence[str], item: tuple[Record, Plan]) -> Game:
    record, plan = item
    results = {learner: replay_game(record, plan.setup(record, learner)) for learner in learners}
    return Game(
        language_of([turn for turn in record.turns if turn.is_choice]),
        {learner: result.ranks for learner, result in results.items()},
        {learner: score(result).accuracy for learner, result in results.items()},
        {learner: score(result).scrolls for learner, result in results.items()},
    )
