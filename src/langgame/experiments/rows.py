"""Replay as one Python function."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from langgame.experiments.replay import Plan, Row, replay_games
from langgame.learning import own
from langgame.learning.table import usual_learners
from langgame.sources.parts import Warn
from langgame.sources.reading import Source, read_records


def replay_rows(
    sources: Source | Iterable[Source],
    learners: str | Sequence[str] = (),
    parameters: Mapping[str, float] | None = None,
    *,
    jobs: int = 1,
    warn: Warn = lambda _: None,
) -> Iterator[Row]:
    """Replay recorded games, and yield a `Row` for each turn under each learner.

    `sources` are what `langgame replay` takes: logs, data folders or a Redis URL. With no `learners`, all but
    `semantic` are used. Each of `parameters` goes to the learners that have it. `jobs` is the number of
    processes, and `warn` is told of anything in the sources that is skipped. `pandas.DataFrame` takes the
    rows as they are.

    >>> from tempfile import TemporaryDirectory
    >>> from langgame.embedded import in_memory
    >>> with TemporaryDirectory() as folder:
    ...     with in_memory(folder) as client:
    ...         game = client.start(["lamp on", "lamp off"])
    ...         for _ in range(2):
    ...             offer = game.say("hell")
    ...             view = game.choose("lamp on")
    ...     rows = list(replay_rows(folder, "align"))
    >>> rows[-1].turn, rows[-1].utterance, rows[-1].rank
    (2, 'hell', 0)
    """
    names = [learners] if isinstance(learners, str) else list(learners or usual_learners())
    own.load(names)
    records = read_records([sources] if isinstance(sources, Source) else sources, warn)
    for results in replay_games(records, Plan(names, parameters or {}, rows=True), jobs):
        for result in results:
            yield from result.rows
