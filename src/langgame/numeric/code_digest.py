"""A hash of all that goes into a compiled function's machine code.

numba checks its cache only against the function's own file, as that is on disk. After an upgrade it would go
on using constants and functions that have changed in other files, and a process that still runs the old
release would store its code as the new one's.
"""

from collections.abc import Iterator
from hashlib import blake2b
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from langgame.numeric.compiled import Loop


def code_digest(loop: Loop) -> str:
    """It covers the code as this process has it, with the constants and compiled functions that it uses."""
    return blake2b(repr(list(_of_loop(loop, set()))).encode(), digest_size=16).hexdigest()


def _of_loop(loop: Loop, seen: set[Loop]) -> Iterator[object]:
    if loop in seen:
        return
    seen.add(loop)
    function = loop.function
    yield loop.options, function.__defaults__
    for code in _with_inner(function.__code__):
        yield code.co_code, code.co_names
        for constant in code.co_consts:
            if constant is not function.__doc__:  # which `python -OO` drops
                yield from _of_value(constant, seen)
        for value in _named(code.co_names, function.__globals__):
            yield from _of_value(value, seen)


def _of_value(value: object, seen: set[Loop]) -> Iterator[object]:
    if isinstance(value, Loop):
        yield from _of_loop(value, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, type):
        yield value, getattr(value, "_fields", ())
    elif isinstance(value, int | float | str | bytes | tuple | np.generic):
        yield value


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of any comprehensions and functions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _named(names: tuple[str, ...], members: dict[str, Any]) -> list[object]:
    """What those names stand for in a module, and in the modules among them."""
    found = [members[name] for name in names if name in members]
    modules = [vars(value) for value in found if isinstance(value, ModuleType) and value is not np]
    return found + [module[name] for module in modules for name in names if name in module]
