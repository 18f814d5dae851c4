"""The header of a half's stored snapshot, which ties it to one state of one game under one code."""

import struct
import sys
from hashlib import blake2b
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from langgame.v1.learner_pb2 import Base

VERSION = 1

_DIGEST_BYTES = 16
_HEADER = struct.Struct(f"<B{_DIGEST_BYTES}sI")  # the version, the origin and the turns
_COMMON_PACKAGES = ("encoding", "learning", "numeric", "protocol", "worlds")  # that both halves build on


class Saved(NamedTuple):
    """A half's state."""

    turns: int  # how many feedbacks are in it
    data: bytes


class Seal:
    """Puts the header on a snapshot, and checks it. The store adds the checksum."""

    def __init__(self, package: str) -> None:
        """`package` holds the half. It is read now, since an upgrade may replace its files later."""
        code = blake2b(f"{sys.version} {np.__version__} {regex.__version__}".encode())
        for name in (package, *_COMMON_PACKAGES):
            (folder,) = import_module(f"langgame.{name}").__path__
            for path in sorted(Path(folder).rglob("*.py")):
                code.update(path.read_bytes())
        self._code = code.digest()

    def close(self, base: Base, saved: Saved) -> bytes:
        """The snapshot of the state that `base` names."""
        return _HEADER.pack(VERSION, self._origin(base), saved.turns) + saved.data

    def open(self, base: Base) -> Saved | None:
        """What is in `base.snapshot`, if this code made it of the state that `base` names."""
        snapshot = base.snapshot
        if len(snapshot) < _HEADER.size:
            return None
        version, origin, turns = _HEADER.unpack_from(snapshot)
        if version != VERSION or origin != self._origin(base):
            return None
        return Saved(turns, snapshot[_HEADER.size :])

    def _origin(self, base: Base) -> bytes:
        """The setup names the game, the learner with its version and parameters, and the weights."""
        state = f"{base.epoch} {base.head} ".encode() + base.setup
        return blake2b(self._code + state, digest_size=_DIGEST_BYTES).digest()
