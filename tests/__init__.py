import os

# Before NumPy is imported: as in the command, its threads would only compete for cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Tests run machine code, and leave no compiler running behind them. Those in `compiling/` unset it.
os.environ["LANGGAME_COMPILE_FIRST"] = "1"
