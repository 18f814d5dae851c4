"""The learners by name. Halves are named, not imported, so that each service loads only its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import cast

from langgame.errors import InputError
from langgame.learning.fillings import Filler
from langgame.learning.halves import Literal, Ranker, Setup
from langgame.learning.weights import Weights, shipped


@dataclass(frozen=True)
class Kind:
    """How to make a learner."""

    literal: str  # the literal half as module:callable, which is called with the Setup
    ranker: str  # the ranking half, likewise
    parameters: Mapping[str, float] = field(default_factory=dict)  # with their defaults
    version: int = 1  # goes up whenever the same turns would give another list
    fitted: bool = False  # whether it takes weights from `langgame fit`
    signals: int = 2  # columns of a Reading; the pragmatics service compiles the ranking half on that many
    encoded: bool = False  # whether it takes vectors from the encoder, so that it runs only when asked for
    base: str = ""  # the learner whose fitted models it also takes


_STEP = {"eta": 0.1, "lambda": 0.001}
_PRAGMATICS = {**_STEP, "alpha": 1.0, "beta": 3.0, "epsilon": 0.01}
_MODEL = "langgame.parser.loglinear"
_LITERAL = "langgame.pragmatics.listener:LiteralListener"
_PRAGMATIC = "langgame.pragmatics.listener:PragmaticListener"
_ALIGN = Kind(
    "langgame.parser.align.learner:Align",
    "langgame.pragmatics.decision:DecidingListener",
    {"alpha": 100.0, "beta": 1.0, "epsilon": 100.0},
    version=2,
    fitted=True,
    signals=1,
)

LEARNERS: dict[str, Kind] = {
    "memorize": Kind(f"{_MODEL}:memorize", _LITERAL, {**_STEP, "eta": 10.0}),
    "half": Kind(f"{_MODEL}:half", _LITERAL, _STEP),
    "half+prag": Kind(f"{_MODEL}:half", _PRAGMATIC, _PRAGMATICS),
    "full": Kind(f"{_MODEL}:full", _LITERAL, _STEP),
    "full+prag": Kind(f"{_MODEL}:full", _PRAGMATIC, _PRAGMATICS),
    "align": _ALIGN,
    "community": _ALIGN,
    "semantic": replace(
        _ALIGN,
        literal="langgame.parser.semantic.learner:semantic",
        ranker="langgame.pragmatics.semantic:SemanticListener",
        version=_ALIGN.version + 3,  # its lists change whenever those of `align` do
        encoded=True,
        base="align",
    ),
}
DEFAULT_LEARNER = "align"

_RANGES = {
    "eta": (1e-6, 100.0),
    "lambda": (0.0, 100.0),
    "alpha": (1e-9, 1e6),
    "beta": (0.01, 100.0),
    "epsilon": (1e-12, 1e6),
}
_WIDEST_RANGE = (-1e12, 1e12)  # for the parameters of a researcher's own learner


def usual_learners() -> list[str]:
    """The learners that run where none is named: all that need no encoder."""
    return [name for name, kind in LEARNERS.items() if not kind.encoded]


def kind_of(learner: str) -> Kind:
    if learner not in LEARNERS:
        raise InputError(f"unknown learner {learner[:80]!r}; choose from {', '.join(LEARNERS)}")
    return LEARNERS[learner]


def set_up(
    learner: str, parameters: Mapping[str, float] | None = None, weights: Weights | None = None
) -> Setup:
    """Check a learner's name and parameters, and fill in the defaults."""
    kind = kind_of(learner)
    for name, value in (parameters or {}).items():
        if name not in kind.parameters:
            known = ", ".join(kind.parameters) or "none"
            raise InputError(f"{learner} has no parameter {name[:80]!r}; it has {known}")
        low, high = _RANGES.get(name, _WIDEST_RANGE)
        if not low <= value <= high:
            raise InputError(f"parameter {name} is {value:g}; it must be from {low:g} to {high:g}")
    filled = {name: float(value) for name, value in {**kind.parameters, **(parameters or {})}.items()}
    return Setup(learner, filled, (weights or shipped()) if kind.fitted else None)


def literal_half(setup: Setup) -> Literal:
    return cast(Literal, resolve_name(kind_of(setup.learner).literal)(setup))


def ranking_half(setup: Setup) -> Ranker:
    return cast(Ranker, resolve_name(kind_of(setup.learner).ranker)(setup))


def filler() -> Filler:
    """What reads the values of typed slots, which is the same for every learner."""
    return cast(Filler, resolve_name("langgame.parser.filler:SlotFiller")())
