"""Typed slots and their values, to and from their messages."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, Protocol

from google.protobuf.internal.containers import MessageMap

from langgame.errors import InputError
from langgame.protocol.limits import UTTERANCE_CHARS
from langgame.protocol.slots import MAX_NUMBER, Duration, Number, Slot, Text, Value, is_number
from langgame.v1 import world_pb2

_LONGEST_SECONDS = 315_576_000_000  # 10,000 years, the most that protobuf's Duration holds


class Answer(Protocol):
    """A message that may say which values were meant."""

    values_given: bool

    @property
    def values(self) -> "MessageMap[str, world_pb2.Value]":
        """The values, by slot."""


def given_in(answer: Answer) -> dict[str, Value] | None:
    """The values that were meant, or None if the message tells only the action."""
    return values_from(answer.values) if answer.values_given or answer.values else None


def give(answer: Answer, values: Mapping[str, object] | None) -> None:
    """Put the values that were meant into a message, if they are known."""
    if values is None:
        return
    if not (isinstance(values, Mapping) and all(isinstance(name, str) for name in values)):
        raise InputError("values must be a dictionary from the names of slots to their values")
    answer.values_given = True
    for name, value in values.items():
        answer.values[name].CopyFrom(value_message(name, value))


def values_from(messages: Mapping[str, world_pb2.Value]) -> dict[str, Value]:
    """Plain values, in the order of their names. A whole number is an `int`."""
    return {name: _value(name, messages[name]) for name in sorted(messages)}


def value_message(name: str, value: object) -> world_pb2.Value:
    """Refuse, by the slot's name, what no kind of slot takes."""
    if isinstance(value, str):
        return world_pb2.Value(text=value)
    if isinstance(value, timedelta):
        _check_length(name, value.total_seconds())
        message = world_pb2.Value()
        message.duration.FromTimedelta(value)
        return message
    if not is_number(value):
        kind = type(value).__name__
        raise InputError(f"the value of {name[:80]!r} must be text, a number or a timedelta, not {kind}")
    if fault := Number().fault(value):
        raise InputError(f"the value of {name[:80]!r} {fault}")
    return world_pb2.Value(number=float(value))


def slots_from(messages: Mapping[str, world_pb2.Slot]) -> dict[str, Slot]:
    slots = {}
    for name in sorted(messages):
        try:
            slots[name] = _slot(messages[name])
        except InputError as error:
            raise InputError(f"the slot {name[:80]!r}: {error}") from None
    return slots


def slot_message(slot: Slot) -> world_pb2.Slot:
    optional = not slot.required
    if isinstance(slot, Text):
        length = 0 if slot.max_length == UTTERANCE_CHARS else slot.max_length
        return world_pb2.Slot(kind=world_pb2.Slot.KIND_TEXT, optional=optional, max_length=length)
    return world_pb2.Slot(
        kind=world_pb2.Slot.KIND_NUMBER if isinstance(slot, Number) else world_pb2.Slot.KIND_DURATION,
        optional=optional,
        min=None if slot.min is None else value_message("min", slot.min),
        max=None if slot.max is None else value_message("max", slot.max),
    )


def _slot(message: world_pb2.Slot) -> Slot:
    required = not message.optional
    bounds: dict[str, Any] = {}  # the slot checks their types
    if message.HasField("min"):
        bounds["min"] = _value("min", message.min)
    if message.HasField("max"):
        bounds["max"] = _value("max", message.max)
    if message.kind == world_pb2.Slot.KIND_TEXT:
        if bounds:
            raise InputError("text has a max_length, and no min or max")
        return Text(required=required, max_length=message.max_length or UTTERANCE_CHARS)
    if message.max_length:
        raise InputError("only text has a max_length")
    if message.kind == world_pb2.Slot.KIND_NUMBER:
        return Number(required=required, **bounds)
    if message.kind == world_pb2.Slot.KIND_DURATION:
        return Duration(required=required, **bounds)
    raise InputError("it needs a kind: text, number or duration")


def _value(name: str, message: world_pb2.Value) -> Value:
    match message.WhichOneof("kind"):
        case "text":
            return message.text
        case "number":
            number = message.number
            return int(number) if number.is_integer() and abs(number) <= MAX_NUMBER else number
        case "duration":
            _check_length(name, message.duration.seconds)
            return timedelta(seconds=message.duration.seconds, microseconds=message.duration.nanos / 1000)
    raise InputError(f"the value of {name[:80]!r} is empty: give its text, number or duration")


def _check_length(name: str, seconds: float) -> None:
    if abs(seconds) > _LONGEST_SECONDS:
        raise InputError(f"the value of {name[:80]!r} is longer than 10,000 years")
