"""Readings as packed bytes."""

import numpy as np

from langgame.learning.halves import Reading
from langgame.v1 import learner_pb2


def pack(reading: Reading, message: learner_pb2.Reading) -> None:
    message.actions = reading.actions.astype("<i4", copy=False).tobytes()
    message.outcomes = reading.outcomes.astype("<i4", copy=False).tobytes()
    message.signals = reading.signals.astype("<f8", copy=False).tobytes()


def unpack(message: learner_pb2.Reading) -> Reading:
    # Copied, since numba would compile everything a second time for read-only arrays.
    actions = np.frombuffer(message.actions, "<i4").copy()
    signals = np.frombuffer(message.signals, "<f8").reshape(len(actions), -1).copy()
    return Reading(actions, np.frombuffer(message.outcomes, "<i4").copy(), signals)
