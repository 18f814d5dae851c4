"""What Prometheus can scrape from a service. docs/deploy.md lists it."""

import time
from collections.abc import Callable, Coroutine
from typing import Any

from prometheus_client import Gauge

READY = Gauge("langgame_ready", "1 while the service can do its work")
LAG = Gauge(
    "langgame_projection_lag_seconds", "How long ago a projection was last up to date", ["projection"]
)

Work = Callable[[], Coroutine[Any, Any, None]]


def lagging(projection: str, catch_up: Work) -> Work:
    """The same work, with the time since it last succeeded reported as the projection's lag."""
    current = time.monotonic()
    LAG.labels(projection).set_function(lambda: time.monotonic() - current)

    async def work() -> None:
        nonlocal current
        begun = time.monotonic()
        await catch_up()
        current = begun

    return work
