"""What all of a client's calls share: a check of their text, an id, and retries."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from functools import wraps
from typing import ParamSpec, TypeVar

from google.protobuf.message import Message

from langgame.errors import InputError
from langgame.protocol import limits

DEFAULT_ADDRESS = "127.0.0.1:50051"
DEFAULT_TIMEOUT = 30  # seconds

_COMMAND_ID_BYTES = 8
_FIRST_PAUSE = 0.05  # seconds before a retry; each pause is twice the last
_LONGEST_PAUSE = 0.5

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


def checking_text(call: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Refuse a string that UTF-8 can't hold, as JSON's escapes and undecodable input can give."""

    @wraps(call)
    def checked(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return call(*arguments, **options)
        except UnicodeEncodeError as error:
            raise InputError(  # the string isn't quoted, since it may be a token
                f"{call.__name__}: character {error.start + 1} of a string is the lone surrogate "
                f"{error.object[error.start]!r}, which is no Unicode text"
            ) from None

    return checked


def new_command_id() -> str:
    """The id by which a retry takes effect only once."""
    return os.urandom(_COMMAND_ID_BYTES).hex()


def attempts(request: Message, timeout: float) -> Iterator[tuple[float, float]]:
    """Yield, for each try at a call, the seconds to wait before it and the seconds that are left for it."""
    if request.ByteSize() > limits.MESSAGE_BYTES:
        raise InputError(f"the call has {request.ByteSize():,} bytes; the limit is {limits.MESSAGE_BYTES:,}")
    deadline = time.monotonic() + timeout
    pause = _FIRST_PAUSE
    yield 0, timeout
    while (left := deadline - time.monotonic() - pause) > pause:
        yield pause, left
        pause = min(2 * pause, _LONGEST_PAUSE)
