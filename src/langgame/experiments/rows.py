"""Replay as one Python function."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from langgame.experiments.replay import Plan, Row, replay_games
from langgame.learning import own
from langgame.learning.table import LEARNERS
from langgame.sources.reading import Source, Warn, read_records


def replay_rows(
    sources: Source | Iterable[Source],
    learners: str | Sequence[str] = (),
    parameters: Mapping[str, float] | None = None,
    jobs: int = 1,
    warn: Warn = lambda _: None,
) -> Iterator[Row]:
    """A row for each turn under each learner, as `pandas.DataFrame(rows)` takes them."""
    names = [learners] if isinstance(learners, str) else list(learners or LEARNERS)
    own.load(names)
    records = read_records([sources] if isinstance(sources, Source) else sources, warn)
    for results in replay_games(records, Plan(names, parameters or {}, rows=True), jobs):
        for result in results:
            yield from result.rows
