"""The one way in which inner loops are compiled, and the array types that they take."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compile on first use and cache on disk. No fastmath: lists must come out the same on every run."""
    return cast(F, Loop(function))


def inlined(function: F) -> F:
    """Compile a function that makes no array, so that calling it from a loop costs nothing.

    Its code is copied into its callers, and it counts no references to the arrays that it is given.
    """
    return cast(F, Loop(function, forceinline=True, _nrt=False))


class Loop:
    """Stands for a compiled function, so that only a process that calls one imports numba."""

    # As a slot, `__call__` can be pointed at the machine code, and a call then runs no Python on its way.
    __slots__ = ("__call__", "__dict__")

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self.function = function
        self.options = options
        self.__call__: Callable[..., Any] = self._first_call

    @cached_property
    def dispatcher(self) -> Any:
        """numba's function, which holds machine code for each combination of argument types."""
        from langgame.numeric.dispatch import Dispatcher

        return Dispatcher(self)

    @property
    def _numba_type_(self) -> Any:
        """What numba asks for when one compiled function calls another."""
        return self.dispatcher._numba_type_

    def __reduce__(self) -> str:
        """Pickle it by its name, like a function."""
        return self.function.__qualname__

    def _first_call(self, *arguments: Any, **named: Any) -> Any:
        self.__call__ = self.dispatcher
        return self.dispatcher(*arguments, **named)
