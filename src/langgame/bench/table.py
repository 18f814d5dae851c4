"""The benchmarks by name, and their figures as the rows of a Markdown table."""

from collections.abc import Callable, Iterator

from langgame.bench import (
    applications,
    categories,
    commands,
    crowding,
    keystrokes,
    learners,
    live,
    restart,
    semantic,
    values,
)
from langgame.bench.measure import Bench, Figure

_ROUNDS_TO_ONE = 0.9995  # at three significant digits

BENCHMARKS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "start": commands.starts,
    "learners": learners.figures,
    "values": values.figures,
    "logs": commands.logs,
    "live": live.figures,
    "restart": restart.figures,
    "applications": applications.figures,
    "keystrokes": keystrokes.figures,
    "crowding": crowding.figures,
    "categories": categories.figures,
    "semantic": semantic.figures,
}

DEFAULT_PARTS = [name for name in BENCHMARKS if name != "semantic"]
"""The parts that run when none is named. They download nothing."""

HEADER = "| What | Input | Time | Peak MB | Baseline | Ratio | Target |\n" + "| --- " * 7 + "|"


def row(figure: Figure) -> str:
    """
    >>> row(Figure("align", "70 turns", 2e-4, "turn", "plain", 4e-3, faster=15))
    '| align | 70 turns | 200 µs a turn |  | plain, 4 ms | 20× the speed | 15× or more: met |'
    """
    baseline = ratio = target = ""
    if figure.baseline_seconds:
        baseline = f"{figure.baseline}, {_time(figure.baseline_seconds)}"
        cost = figure.seconds / figure.baseline_seconds
        as_speed = figure.faster or (cost < 1 and not figure.slower)
        ratio = f"{1 / cost:.3g}× the speed" if as_speed else f"{cost:.3g}× the time"
    if figure.budget_mb:
        target = f"{figure.budget_mb:.0f} MB or less: {'met' if figure.met else 'missed'}"
    elif figure.most_bytes:
        target = f"{_kilobytes(figure.most_bytes)} or less: {'met' if figure.met else 'missed'}"
    elif figure.met is not None:
        bound = f"{figure.faster:g}× or more" if figure.faster else f"{figure.slower:g}× or less"
        target = f"{bound}: {'met' if figure.met else 'missed'}"
    amount = _time(figure.seconds) if figure.nbytes is None else _kilobytes(figure.nbytes)
    time = f"{amount} a {figure.unit}"
    peak = f"{figure.peak_mb:.0f}" if figure.peak_mb else ""
    return f"| {' | '.join([figure.what, figure.size, time, peak, baseline, ratio, target])} |"


def _kilobytes(nbytes: int) -> str:
    return f"{nbytes / 1e3:,.1f} kB"


def _time(seconds: float) -> str:
    if seconds >= _ROUNDS_TO_ONE:
        return f"{seconds:.3g} s"
    if seconds * 1e3 >= _ROUNDS_TO_ONE:
        return f"{seconds * 1e3:.3g} ms"
    return f"{seconds * 1e6:.3g} µs"
