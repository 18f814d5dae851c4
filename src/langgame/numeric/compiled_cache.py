"""numba's cache on disk, made unable to stop the program: it only ever saves time.

numba's own raises where no folder can be written or a file is damaged, and runs damaged machine code.
"""

# mypy: allow-untyped-calls

import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from zlib import crc32

import numba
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


class Cache(caching.FunctionCache):
    """A function that can't be loaded is compiled again, and one that can't be saved still runs."""

    _impl_class = _Checked

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)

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


def cached_dispatcher(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """Return numba's function for `function`. It compiles nothing until it is called."""
    shared: dict[str, Any] = {
        "error_model": "numpy",
        "no_cfunc_wrapper": True,  # nothing calls from C, and it compiles sooner
        "nogil": True,  # so that a long loop for one game holds up no other
    }
    dispatcher: Any = numba.njit(**shared, **options)(function)
    dispatcher._cache = Cache(function)  # what `cache=True` does with numba's own class
    return dispatcher
