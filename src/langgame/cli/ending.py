"""How a process ends: soon, and with one line for a fault that isn't the program's."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from langgame.cli.terminal import tell
from langgame.errors import LanggameError


@contextmanager
def ending_cleanly() -> Iterator[None]:
    atexit.register(gc.freeze)  # or Python ends by collecting all that numba imported, which is slow
    try:
        yield
    except LanggameError as error:
        tell(f"langgame: {error}")
        sys.exit(1)
    except UnicodeEncodeError as error:  # Python reads an argument's undecodable bytes as lone surrogates
        tell(f"langgame: the character {error.object[error.start]!a} can't be written in {error.encoding}")
        sys.exit(1)
    except SystemError as error:  # how numba reports a Ctrl-C that comes while it returns an array
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        if not isinstance(cause, KeyboardInterrupt):
            raise
        sys.exit(130)
    except OSError as error:
        tell(f"langgame: {error.filename}: {error.strerror}" if error.filename else f"langgame: {error}")
        sys.exit(1)
