"""An event loop on a thread of its own, for synchronous callers, even those inside a notebook's loop."""

import asyncio
import inspect
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class Background:
    def __init__(self, last: Callable[[], Awaitable[None]] | None = None) -> None:
        """`last` is awaited on the loop when it is closed."""
        started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()

        async def idle() -> None:
            started.set_result((asyncio.get_running_loop(), asyncio.Event()))
            await started.result()[1].wait()
            if last:
                await last()

        self._thread = threading.Thread(target=lambda: asyncio.run(idle()), daemon=True)
        self._thread.start()
        self._loop, self._stop = started.result()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()


def blocking(items: AsyncGenerator[T, None]) -> Iterator[T]:
    async def following() -> list[T]:
        async for item in items:
            return [item]
        return []

    async def close() -> None:
        """The loop would close `items` at once with the generators inside it, and they would collide."""
        if not inspect.isasyncgen(items) or not items.ag_running:  # a running one is cancelled instead
            await items.aclose()

    background = Background(close)
    try:
        while found := background.submit(following()).result():
            yield found[0]
    finally:
        background.close()
