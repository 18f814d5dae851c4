"""Every setting on every game, and the best setting scored on players who didn't choose it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from langgame.errors import InputError
from langgame.experiments.fitting.folds import folds_of
from langgame.experiments.fitting.shipped_folds import FOLDS
from langgame.experiments.replay import Plan, replay_game
from langgame.experiments.report import charts
from langgame.experiments.report.document import Cell, Chart, Column, Part, Section, Table
from langgame.experiments.report.findings import ByPlayer
from langgame.experiments.report.learners import by_group, differences
from langgame.experiments.report.provenance import code_hash, parameters_text
from langgame.experiments.resampling import Estimate
from langgame.experiments.sample import Sample
from langgame.experiments.scores import score
from langgame.experiments.sweeps.file import Setting
from langgame.experiments.sweeps.journal import Runner, key_of
from langgame.learning.halves import Setup
from langgame.learning.table import kind_of, set_up
from langgame.learning.weights import shipped
from langgame.sources.record import Record

MOST_ROWS = 2_000_000
_TASK_TURNS = 3_000  # replayed in one task, if its game is shorter

Results = dict[Setting, list[list[Any]]]
"""For each of the sample's games, its turns, accuracy and scrolls."""


def replay_all(settings: Sequence[Setting], sample: Sample, runner: Runner) -> Results:
    records = sample.records
    learners = list(dict.fromkeys(setting.name for setting in settings))
    if len(sample.players) < 2:
        raise InputError(
            "a sweep needs at least two players, to choose a setting on one and score it on another"
        )
    if len(settings) * len(records) > MOST_ROWS:
        raise InputError(f"{len(settings):,} settings on {len(records):,} games make over {MOST_ROWS:,} rows")
    seen = sample.seen_by(plan := Plan(learners))
    # Refitting is slow and gives the same weights from the same games, so their hash stands for the weights.
    causes = {
        name: (
            kind_of(name).version,
            code_hash(name),
            kind_of(name).fitted and (shipped().digest, bool(seen) and sample.hash),
        )
        for name in learners
    }
    stems = {s: key_of(s.name, set_up(s.name, s.parameters).parameters, causes[s.name]) for s in settings}
    keys = {setting: [key_of(stems[setting], game) for game in sample.digests] for setting in settings}
    missing = runner.missing(key for some in keys.values() for key in some)
    if any(setting.name in seen and missing.intersection(keys[setting]) for setting in settings):
        plan = replace(plan, folds=sample.fold_weights(seen, runner.progress))
        if unfair := sample.seen_by(plan):
            raise InputError(
                f"too few players to fit {' and '.join(unfair)} again without the games that it saw"
            )

    def tasks() -> Iterator[tuple[Record, dict[str, Setup]]]:
        for at, record in enumerate(records):
            due = [setting for setting in settings if keys[setting][at] in missing]
            weights = plan.folds.get(record.player)
            step = max(1, _TASK_TURNS // len(record.turns))
            for start in range(0, len(due), step):
                yield (
                    record,
                    {keys[s][at]: set_up(s.name, s.parameters, weights) for s in due[start : start + step]},
                )

    runner.run("Replaying", _replay, tasks(), len(missing))
    return {setting: [runner.journal.results[key] for key in keys[setting]] for setting in settings}


def _replay(task: tuple[Record, dict[str, Setup]]) -> dict[str, Any]:
    scores = {key: score(replay_game(task[0], setup)) for key, setup in task[1].items()}
    return {key: [found.turns, found.accuracy, found.scrolls] for key, found in scores.items()}


def defaults(settings: Sequence[Setting]) -> dict[str, str]:
    """Return each learner's value for the parameters that a setting leaves out."""
    found = {}
    for name in dict.fromkeys(setting.name for setting in settings):
        kind = kind_of(name)
        found[name] = f"version {kind.version}; defaults: {parameters_text(kind.parameters) or 'none'}"
        if hashed := shipped().digest if kind.fitted else code_hash(name):
            refitted = f", fitted again in {FOLDS} folds for players whom they saw"
            found[name] += f"; weights {hashed[:16]}{refitted}" if kind.fitted else f"; code {hashed[:16]}"
    return found


def choose(accuracy: Mapping[Setting, ByPlayer], folds: Mapping[str, int]) -> dict[int, Setting]:
    """Choose for each fold the setting that did best on the others. A tie goes to the earlier setting."""
    others = {fold: [player for player in folds if folds[player] != fold] for fold in set(folds.values())}
    return {fold: _best(accuracy, players) for fold, players in sorted(others.items())}


def _best(accuracy: Mapping[Setting, ByPlayer], players: Sequence[str]) -> Setting:
    return max(accuracy, key=lambda setting: fmean(map(accuracy[setting].__getitem__, players)))


def sections(results: Results, sample: Sample, fold_count: int, seed: int) -> list[Section]:
    accuracy: dict[str, dict[Setting, ByPlayer]] = {}
    for setting, games in results.items():
        accuracy.setdefault(setting.name, {})[setting] = sample.by_player(game[1] for game in games)
    folds = folds_of(sample.players, fold_count)
    chosen = {learner: choose(found, folds) for learner, found in accuracy.items()}
    held_out = {
        learner: {player: found[chosen[learner][folds[player]]][player] for player in sample.players}
        for learner, found in accuracy.items()
    }
    best = {learner: _best(found, sample.players) for learner, found in accuracy.items()}
    tuned = Table(
        "tuned",
        f"Online accuracy, held out: in each of {len(set(folds.values()))} folds, players are scored under "
        "the setting that did best on the other folds. The one to use did best on everyone.",
        [Column("learner"), *map(Column, sample.groups), Column("setting to use")],
        [
            [name, *by_group(sample, held_out[name], seed), parameters_text(best[name].parameters)]
            for name in best
        ],
    )
    choices: list[list[Cell]] = [
        [learner, fold, list(folds.values()).count(fold), parameters_text(setting.parameters)]
        for learner, found in chosen.items()
        for fold, setting in found.items()
    ]
    columns = list(map(Column, ("learner", "fold", "players", "setting")))
    return [
        Section("Tuned learners", [tuned, *differences(sample, held_out, seed)]),
        Section(
            "Settings",
            [
                *_profiles(accuracy, best),
                Table("folds", "The setting that each fold was scored under.", columns, choices, True),
                *_every_setting(results, sample, accuracy),
            ],
        ),
    ]


def _profiles(accuracy: Mapping[str, Mapping[Setting, ByPlayer]], best: Mapping[str, Setting]) -> list[Part]:
    panels: dict[str, dict[str, charts.Curve]] = {}
    edges = []
    for learner, found in accuracy.items():
        for name, chosen in best[learner].values:
            highest: dict[float, float] = {}
            for setting, values in found.items():
                if (value := setting.parameters.get(name)) is not None:
                    highest[value] = max(highest.get(value, 0), fmean(values.values()))
            if len(highest) > 1:
                panels.setdefault(name, {})[learner] = [(x, Estimate(highest[x])) for x in sorted(highest)]
                edges += [f"{name}={chosen:g} for {learner}"] * (chosen in (min(highest), max(highest)))
    caption = (
        "The best accuracy at each value, over all players and all other parameters. It is not held out."
    )
    warning = f"At the edge of the grid, so a wider one may do better: {', '.join(edges)}."
    return [Chart("parameters", caption, charts.profiles(panels)), *[warning] * bool(edges)] if panels else []


def _every_setting(
    results: Results, sample: Sample, accuracy: Mapping[str, Mapping[Setting, ByPlayer]]
) -> list[Table]:
    swept = list(dict.fromkeys(name for setting in results for name, _ in setting.values))
    columns = [Column("learner"), *[Column(name, "g") for name in swept]]
    cells: dict[Setting, list[Cell]] = {
        s: [s.name, *map(set_up(s.name, s.parameters).parameters.get, swept)] for s in results
    }
    overall = {setting: fmean(accuracy[setting.name][setting].values()) for setting in results}
    return [
        Table(
            "settings",
            "Every setting on all players, best first. The best of these figures is too high, by its luck.",
            [*columns, Column("accuracy", ".2f")],
            [[*cells[setting], overall[setting]] for setting in sorted(results, key=lambda s: -overall[s])],
            folded=True,
        ),
        Table(
            "rows",
            "Every setting on every game.",
            [*columns, *map(Column, ("player", "turns", "accuracy", "scrolls"))],
            [
                [*cells[setting], sample.shown[record.player], *game]
                for setting, games in results.items()
                for record, game in zip(sample.records, games, strict=True)
            ],
            folded=True,
        ),
    ]
