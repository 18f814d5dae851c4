"""What a service holds in memory: the games in use, and no others."""

import time
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    def __init__(self, most: int, idle_seconds: float) -> None:
        self._most, self._idle = most, idle_seconds
        self._items: OrderedDict[Hashable, tuple[float, T]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[T]:
        return (item for _, item in self._items.values())

    def get(self, key: Hashable) -> T | None:
        found = self._items.pop(key, None)
        if found is None:
            return None
        self._items[key] = time.monotonic(), found[1]
        return found[1]

    def put(self, key: Hashable, item: T) -> T:
        self.drop(key)
        self._items[key] = time.monotonic(), item
        self.sweep()
        return item

    def drop(self, key: Hashable) -> None:
        self._items.pop(key, None)

    def sweep(self) -> None:
        """Drop what is idle, or the oldest where there are too many."""
        oldest = time.monotonic() - self._idle
        while self._items and (len(self) > self._most or next(iter(self._items.values()))[0] < oldest):
            self._items.popitem(last=False)
