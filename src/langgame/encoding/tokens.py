"""The vectors of a text's tokens, as the log records them. Reading them needs no model.

The first two bytes give the length of one token's components in bytes. Then each token has its first
character and the one after its last, in two bytes each, and two bits for each component, the lowest first.
"""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from langgame.errors import InputError
from langgame.protocol import limits

MOST_TOKENS = 128  # of a text, with the two that mark its ends

_HEADER_BYTES = 2
_SHIFTS = np.array([0, 2, 4, 6], np.uint8)
_LEVELS = np.array([-3, -1, 1, 3], np.float32)  # what each pair of bits stands for
_LEVELS_OF_BYTE = _LEVELS[(np.arange(256)[:, None] >> _SHIFTS) & 3]
_STEP = 1.25  # between two levels, in mean magnitudes; the best for a normal distribution (Max 1960)

Place = tuple[int, int]  # the first character, and the one after the last


def packed(places: Sequence[Place], states: NDArray[np.float32]) -> bytes:
    """`states` has a row for each token."""
    if not places:
        return b""
    steps = _STEP * np.abs(states).mean(axis=1, keepdims=True)
    codes = (states > -steps).astype(np.uint8) + (states > 0) + (states > steps)
    codes = np.pad(codes, ((0, 0), (0, -codes.shape[1] % len(_SHIFTS))))
    components = (codes.reshape(len(codes), -1, len(_SHIFTS)) << _SHIFTS).sum(axis=2)
    width: int = components.shape[1]
    tokens = np.zeros(len(places), _token_type(width))
    tokens["place"] = places
    tokens["components"] = components
    return width.to_bytes(_HEADER_BYTES, "little") + tokens.tobytes()


def checked_tokens(recorded: bytes) -> bytes:
    """Refuse what `packed` can't have given, as an edited log may hold."""
    if recorded:
        _tokens(recorded)
    return recorded


def have_width(recorded: bytes, components: int) -> bool:
    """Whether each of the tokens has room for just so many components."""
    return _width_bytes(recorded) == ceil(components / len(_SHIFTS))


def sums_within(recorded: bytes, places: Sequence[Place]) -> NDArray[np.float32]:
    """For each place in the text, the sum of the tokens that overlap it. Its components are whole numbers.

    >>> recorded = packed([(0, 2), (2, 5)], np.array([[9, 1, -1, -9], [1, 1, 1, -9]], np.float32))
    >>> sums_within(recorded, [(0, 1), (0, 5), (6, 7)]).tolist()
    [[3.0, 1.0, -1.0, -3.0], [4.0, 2.0, 0.0, -6.0], [0.0, 0.0, 0.0, 0.0]]
    """
    tokens = _tokens(recorded)
    starts, ends = np.array(places, np.int64).reshape(-1, 2).T
    overlaps = (tokens["place"][:, 0] < ends[:, None]) & (tokens["place"][:, 1] > starts[:, None])
    sums: NDArray[np.float32] = overlaps @ _LEVELS_OF_BYTE[tokens["components"]].reshape(len(tokens), -1)
    return sums


def _token_type(width: int) -> np.dtype[np.void]:
    return np.dtype([("place", "<u2", (2,)), ("components", "u1", (width,))])


def _width_bytes(recorded: bytes) -> int:
    return int.from_bytes(recorded[:_HEADER_BYTES], "little")


def _tokens(recorded: bytes) -> NDArray[Any]:
    width = _width_bytes(recorded)
    token = _token_type(width)
    count, rest = divmod(len(recorded) - _HEADER_BYTES, token.itemsize)
    if rest or not (0 < count <= MOST_TOKENS and 0 < width * len(_SHIFTS) <= limits.VECTOR_BYTES):
        raise InputError(
            f"the {len(recorded):,} bytes of token_vectors aren't the vectors of a text's tokens"
        )
    return np.frombuffer(recorded, token, offset=_HEADER_BYTES)
