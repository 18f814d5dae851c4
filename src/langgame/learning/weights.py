"""Weights fitted offline. Outside the learner that reads them they are bytes, known by their hash."""

from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from langgame.worlds.world import Immutable


@dataclass(frozen=True)
class Weights(Immutable):
    data: bytes = field(repr=False, compare=False)
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", sha256(self.data).hexdigest())


@cache
def shipped() -> Weights:
    return Weights(files("langgame.learning").joinpath("weights.npz").read_bytes())


def read_weights(path: Path) -> Weights:
    return Weights(path.read_bytes())
