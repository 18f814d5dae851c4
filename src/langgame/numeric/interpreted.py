"""A compiled function's own code, run by Python with numba's arithmetic, so that both give the same bits.

Left alone, NumPy would keep an int32 or a float32 narrow where numba widens it, Python's integers would never
wrap, its floats would refuse to be divided by zero, and `np.exp` might round otherwise than the C library.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from langgame.numeric.compiled import Loop

_LARGEST_EXPONENT = 709.0  # past it, `math.exp` may raise


def interpret(loop: Loop, /, *arguments: Any, **named: Any) -> Any:
    """Return what the compiled function would. Arrays that it would change are changed."""
    with np.errstate(all="ignore"):
        return _plain(_in_python(loop)(*arguments, **named))


@cache
def _in_python(loop: Loop) -> Callable[..., Any]:
    """Copy the function, with its global names standing for things that work as numba's do."""
    code = loop.function.__code__
    names = loop.function.__globals__
    used = {name: _stand_in(names[name]) for name in code.co_names if name in names}
    function = FunctionType(code, names | used, argdefs=loop.function.__defaults__)

    def call(*arguments: Any, **named: Any) -> Any:
        return function(*map(_widened, arguments), **{name: _widened(named[name]) for name in named})

    return call


def _stand_in(value: Any) -> Any:
    if isinstance(value, Loop):
        return _in_python(value)
    return _NUMPY if value is np else value


class _Array(np.ndarray[Any, Any]):
    """A view of an array that adds its numbers up one by one, where NumPy would pair them."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Have `max` and its like give a number, as a plain array's do."""
        return _widened(array[()] if return_scalar else array)

    def sum(self) -> Any:  # type: ignore[override]
        return self.cumsum()[-1] if self.size else super().sum()


class _Narrow(_Array):
    """A view of an array of numbers with fewer than 64 bits, which are widened as they are read."""

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return item if type(item) is _Narrow else _WIDE[self.dtype.kind](item)

    def __iter__(self) -> Iterator[Any]:
        return (self[at] for at in range(len(self)))


_WIDE: dict[str, Any] = {"i": np.int64, "u": np.int64, "f": np.float64}  # by NumPy's letter for the kind


def _widened(value: Any) -> Any:
    if type(value) is int or isinstance(value, np.integer):
        return np.int64(value)
    if isinstance(value, float | np.floating):
        return np.float64(value)
    if isinstance(value, np.ndarray):
        is_narrow = value.dtype.kind in _WIDE and value.itemsize < 8
        return value.view(_Narrow if is_narrow else _Array)
    return _each(_widened, value) if isinstance(value, tuple) else value


def _plain(value: Any) -> Any:
    """Give a result the types that compiled code returns."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, _Array):
        return value.view(np.ndarray)
    return _each(_plain, value) if isinstance(value, tuple) else value


def _each(change: Callable[[Any], Any], items: tuple[Any, ...]) -> Any:
    make = getattr(items, "_make", tuple)  # a named tuple keeps its class
    return make(map(change, items))


def _making(make: Callable[..., NDArray[Any]]) -> Callable[..., Any]:
    return lambda *arguments, **named: _widened(make(*arguments, **named))


def _exp(x: float) -> Any:
    return np.float64(math.exp(x)) if x < _LARGEST_EXPONENT else np.exp(x)


def _log(x: float) -> Any:
    return np.float64(math.log(x)) if x > 0 else np.log(x)


def _log1p(x: float) -> Any:
    return np.float64(math.log1p(x)) if x > -1 else np.log1p(x)


_NUMPY = SimpleNamespace(**vars(np))
_NUMPY.empty = _making(np.empty)
_NUMPY.zeros = _making(np.zeros)
_NUMPY.ones = _making(np.ones)
_NUMPY.full = _making(np.full)
_NUMPY.exp = _exp
_NUMPY.log = _log
_NUMPY.log1p = _log1p
