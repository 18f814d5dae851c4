"""numba's dispatcher, which picks machine code by the arguments' types, and asks before it compiles any."""

# mypy: allow-untyped-calls

from typing import Any

from numba.core.registry import CPUDispatcher

from langgame.numeric.code_digest import code_digest
from langgame.numeric.compiled import Loop
from langgame.numeric.compiled_cache import Cache, jobs_folder
from langgame.numeric.waiting import meanwhile

_OPTIONS = {
    "nopython": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,  # nothing calls from C, and it compiles sooner
    "nogil": True,  # so that a long loop for one game holds up no other
}


class Dispatcher(CPUDispatcher):
    def __init__(self, loop: Loop) -> None:
        super().__init__(loop.function, targetoptions=_OPTIONS | loop.options)
        self._loop = loop
        self._cache: Cache = Cache(loop.function, code_digest(loop))  # in place of `cache=True`

    def _compile_for_args(self, *arguments: Any) -> Any:
        """numba calls this when it holds no code for these arguments, and then calls what it returns."""
        types = tuple(map(self.typeof_pyval, arguments))
        is_cached = self._cache.holds(types, self.targetctx)
        if not is_cached and (stand_in := meanwhile(self._loop, types, jobs_folder())):
            return stand_in
        return super()._compile_for_args(*arguments)  # type: ignore[misc]  # numba's stubs leave it out
