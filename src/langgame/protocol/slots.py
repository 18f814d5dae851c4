"""The typed slots of an action, which are filled with values from the utterance."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from numbers import Integral, Real
from typing import TypeGuard, TypeVar

from langgame.errors import InputError
from langgame.protocol.limits import NAME_CHARS, UTTERANCE_CHARS

MAX_SLOTS = 16  # typed ones, in one action
MAX_NUMBER = 2**53  # the size up to which a double holds every whole number

Value = str | int | float | timedelta
Ordered = TypeVar("Ordered", float, timedelta)


@dataclass(frozen=True, slots=True, kw_only=True)
class Text:
    """Free text, exactly as it was typed, of at most `max_length` characters.

    >>> Text(max_length=3).fault("milk")
    'must have at most 3 characters, not 4'
    """

    required: bool = True
    max_length: int = UTTERANCE_CHARS

    def __post_init__(self) -> None:
        if not _is_whole(self.max_length) or not 1 <= self.max_length <= UTTERANCE_CHARS:
            raise InputError(f"Text: max_length must be a whole number from 1 to {UTTERANCE_CHARS}")

    def fault(self, value: object) -> str | None:
        """Say why the value can't fill this slot, or return None if it can."""
        if not isinstance(value, str):
            return f"must be text, not {type(value).__name__}"
        if not value.strip():
            return "must not be blank"
        if len(value) > self.max_length:
            return f"must have at most {self.max_length} characters, not {len(value)}"
        return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Number:
    """An `int` or a `float`. The bounds themselves are allowed.

    >>> Number(min=5, max=30).fault(45)
    'must be at most 30, not 45'
    """

    required: bool = True
    min: float | None = None
    max: float | None = None

    def __post_init__(self) -> None:
        _check_bounds(self)

    def fault(self, value: object) -> str | None:
        """Say why the value can't fill this slot, or return None if it can."""
        if not is_number(value):
            return f"must be a number, not {type(value).__name__}"
        if not -MAX_NUMBER <= value <= MAX_NUMBER:
            return f"must be a number between -{MAX_NUMBER} and {MAX_NUMBER}"
        return _past_bounds(value, self.min, self.max)


@dataclass(frozen=True, slots=True, kw_only=True)
class Duration:
    """A `datetime.timedelta` that isn't negative. The bounds themselves are allowed.

    >>> Duration(max=timedelta(hours=1)).fault(300)
    'must be a timedelta, not int'
    """

    required: bool = True
    min: timedelta | None = None
    max: timedelta | None = None

    def __post_init__(self) -> None:
        _check_bounds(self)

    def fault(self, value: object) -> str | None:
        """Say why the value can't fill this slot, or return None if it can."""
        if not isinstance(value, timedelta):
            return f"must be a timedelta, not {type(value).__name__}"
        if value < timedelta():
            return "must not be negative"
        return _past_bounds(value, self.min, self.max)


Slot = Text | Number | Duration


def is_number(value: object) -> TypeGuard[float]:
    """Whether it is one of Python's or NumPy's numbers. A truth value isn't."""
    return _is_whole(value) or (isinstance(value, Real) and not isinstance(value, Integral))


def _is_whole(value: object) -> bool:
    """NumPy's durations pass for `Integral`, but have no `__index__`."""
    return isinstance(value, Integral) and hasattr(value, "__index__") and not isinstance(value, bool)


def check_slots(slots: Mapping[str, Slot]) -> None:
    """Refuse too many slots, and a name that is empty or too long."""
    if len(slots) > MAX_SLOTS:
        raise InputError(f"an action may have {MAX_SLOTS} typed slots, not {len(slots)}")
    if not all(0 < len(name) <= NAME_CHARS for name in slots):
        raise InputError(f"a slot's name must have 1 to {NAME_CHARS} characters")


def check_values(slots: Mapping[str, Slot], values: Mapping[str, object]) -> None:
    """Refuse, by name, a value for an unknown slot, of the wrong type or past its bounds."""
    for name, value in values.items():
        if name not in slots:
            known = ", ".join(map(repr, sorted(slots))) or "none"
            raise InputError(f"the action has no typed slot {name!r}; it has {known}")
        if fault := slots[name].fault(value):
            raise InputError(f"the value of {name!r} {fault}")


def _check_bounds(slot: Number | Duration) -> None:
    kind = type(slot)
    if slot.min is not None and (fault := kind().fault(slot.min)):
        raise InputError(f"{kind.__name__}: min {fault}")
    if slot.max is not None and (fault := kind().fault(slot.max) or slot.fault(slot.max)):
        raise InputError(f"{kind.__name__}: max {fault}")


def _past_bounds(value: Ordered, least: Ordered | None, most: Ordered | None) -> str | None:
    if least is not None and value < least:
        return f"must be at least {least}, not {value}"
    if most is not None and value > most:
        return f"must be at most {most}, not {value}"
    return None
