import os

# Before NumPy is imported: as in the command, its threads would only compete for cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
