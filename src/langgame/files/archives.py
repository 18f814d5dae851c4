"""What is common to the NumPy archives that users keep: weights and category models."""

import zlib
from tokenize import TokenError
from zipfile import BadZipFile

DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),  # in the archive
    *(SyntaxError, TokenError),  # in an array's header, which NumPy reads before its checksum is known
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),  # in what it holds
)
"""What reading a damaged or foreign archive can raise."""
