"""numba's cache on disk, made unable to stop the program: it only ever saves time.

numba's own raises where no folder can be written or a file is damaged, and runs damaged machine code.
"""

# mypy: allow-untyped-calls

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from numba.core import caching, config, serialize


class _ReadOnlyLocator(caching.InTreeCacheLocator):
    """The last resort, where nothing can be written. What was compiled at install time is still found."""

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> Any:
        chosen = getattr(config, "CACHE_DIR", "")  # NUMBA_CACHE_DIR
        locator: Any = caching.UserProvidedCacheLocator if chosen else cls
        return locator(py_func, py_file)


class _Checked(caching.CompileResultCacheImpl):
    """Stores the code with a checksum."""

    _locator_classes = [*caching.CompileResultCacheImpl._locator_classes, _ReadOnlyLocator]  # noqa: RUF012

    def reduce(self, cres: Any) -> tuple[int, bytes]:
        data = serialize.dumps(super().reduce(cres))
        return crc32(data), data

    def rebuild(self, target_context: Any, payload: tuple[int, bytes]) -> Any:
        checksum, data = payload
        if crc32(data) != checksum:
            raise ValueError("the cached code is damaged")
        return super().rebuild(target_context, pickle.loads(data))


class _Files(caching.IndexDataCacheFile):
    """One function's files, which several processes may write and read at once."""

    def save(self, key: Any, data: Any) -> None:
        # numba takes the first free number, as another writer might, and lists the file before it writes it.
        types, processor, _ = key
        name = self._data_name(crc32(repr((types, processor)).encode()))
        self._save_data(name, data)
        self._save_index({**self._load_index(), key: name})


class Cache(caching.FunctionCache):
    """A function that can't be loaded is compiled again, and one that can't be saved still runs."""

    _impl_class = _Checked

    def __init__(self, function: Callable[..., Any], digest: str = "") -> None:
        """Code that was stored with another `digest` is stale."""
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp(), digest
        self._cache_file = _Files(self.cache_path, self._impl.filename_base, stamp)

    def holds(self, sig: Any, target_context: Any) -> bool:
        """Say whether code for these types is stored. This is much quicker than loading it."""
        with suppress(Exception):  # a damaged index
            return self._cache_file.load(self._index_key(sig, target_context.codegen())) is not None
        return False

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # a full or read-only disk, or a damaged index that couldn't be replaced
            super().save_overload(sig, data)


@cache
def jobs_folder() -> Path:
    """Where work is left for the background process: in the cache, and apart for each Python."""
    return Path(Cache(jobs_folder.__wrapped__).cache_path, f"jobs-{crc32(os.fsencode(sys.prefix)):x}")
