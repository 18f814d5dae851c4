"""The section that compares a study's conditions, on what happened as they were played."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations

from langgame.experiments import resampling
from langgame.experiments.report.document import Cell, Column, Part, Section, Table
from langgame.experiments.report.findings import ByPlayer, Findings, Game
from langgame.experiments.report.learners import learning_curves
from langgame.experiments.scores import means
from langgame.sources.record import Record

Played = Sequence[tuple[Record, Game]]

_MOST_COMPARED = 12  # conditions of one study; beyond it, pairs are too many to read or to test


def _ranks(record: Record) -> list[int]:
    return [turn.rank for turn in record.turns if turn.rank is not None and not turn.taught]


_MEASURES: dict[str, Callable[[Record, Game], float | None]] = {
    "accuracy": lambda record, _: 100 * ranks.count(0) / len(ranks) if (ranks := _ranks(record)) else None,
    "scrolls": lambda record, _: record.scrolls,
    "turns": lambda record, _: sum(not turn.taught for turn in record.turns),
    "length": lambda _, game: game.language.whole.length,
    "consistency": lambda _, game: game.language.whole.consistency,
}


def section(found: Findings) -> Section:
    studies: dict[str, dict[str, list[tuple[Record, Game]]]] = defaultdict(lambda: defaultdict(list))
    for record, game in zip(found.sample.records, found.games, strict=True):
        if record.condition:
            studies[record.study][record.condition].append((record, game))
    parts: list[Part] = []
    for at, (study, conditions) in enumerate(sorted(studies.items())):
        parts.append(
            f"The study {study}, as it was played. Everyone who gave feedback counts, finished or not."
        )
        parts += _study(dict(sorted(conditions.items())), f"-{at + 1}" * (len(studies) > 1), found.seed)
    return Section("Conditions", parts)


def _study(conditions: dict[str, Played], ending: str, seed: int) -> list[Part]:
    values = {
        name: {key: means((r.player, of(r, game)) for r, game in played) for key, of in _MEASURES.items()}
        for name, played in conditions.items()
    }
    rows: list[list[Cell]] = [
        [
            name,
            ", ".join(sorted({record.learner for record, _ in played})),
            len(values[name]["turns"]),
            *[resampling.mean(list(some.values()), seed) if some else None for some in values[name].values()],
        ]
        for name, played in conditions.items()
    ]
    columns = [*map(Column, ("condition", "learner", "players"))]
    columns += [Column(key, ".2f" if key in ("scrolls", "consistency") else ".1f") for key in _MEASURES]
    parts: list[Part] = [Table(f"conditions{ending}", "Means over players.", columns, rows)]
    if 1 < len(conditions) <= _MOST_COMPARED:
        parts.append(_tests(values, f"condition-tests{ending}", seed))
    elif len(conditions) > 1:
        parts.append(f"With more than {_MOST_COMPARED} conditions no pairs are tested; use players.csv.")
    games = {
        name: [(r.player, _ranks(r)) for r, _ in played if _ranks(r)] for name, played in conditions.items()
    }
    if games := {name: some for name, some in games.items() if some}:
        parts += learning_curves(f"condition-curves{ending}", "condition", games, seed)
    return parts


def _tests(values: dict[str, dict[str, ByPlayer]], name: str, seed: int) -> Table:
    rows: list[list[Cell]] = []
    for key in _MEASURES:
        pairs = [(a, b) for a, b in combinations(values, 2) if values[a][key] and values[b][key]]
        tests = [_compare(values[a][key], values[b][key], seed) for a, b in pairs]
        adjusted = resampling.holm([p for _, _, p in tests])
        rows += [[key, *pair, *test[:2], p] for pair, test, p in zip(pairs, tests, adjusted, strict=True)]
    columns = [*map(Column, ("measure", "condition", "against", "test"))]
    caption = (
        "Two-sided permutation tests, paired if the same players played both conditions. p has Holm's "
        "adjustment for the pairs of each measure, but none for the number of measures."
    )
    return Table(name, caption, [*columns, Column("difference", "+.2f"), Column("p", "p")], rows)


def _compare(first: ByPlayer, second: ByPlayer, seed: int) -> tuple[str, resampling.Estimate, float]:
    if first.keys() == second.keys():
        gains = [first[player] - second[player] for player in first]
        return "paired", resampling.mean(gains, seed), resampling.paired_test(gains, seed)
    groups = list(first.values()), list(second.values())
    return "unpaired", resampling.difference(*groups, seed), resampling.unpaired_test(*groups, seed)
