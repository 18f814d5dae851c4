"""Encoding texts with a model that `preparing` has converted."""

from pathlib import Path

import numpy as np
import onnxruntime
import orjson
from numpy.typing import NDArray

from langgame.encoding.pieces import Pieces
from langgame.encoding.tokens import packed

GRAPH = "graph.onnx"
TABLE = "table.npy"
POSITIONS = "positions.npy"
ABOUT = "about.json"

_LARGEST = 127  # of a recorded vector's components

onnxruntime.disable_telemetry_events()


class Encoder:
    """Any thread may call it.

    Each text is run by itself. A batch would share the scale of its 8-bit activations, so a text's vector
    would depend on the others.
    """

    def __init__(self, prepared: Path) -> None:
        self.fingerprint: str = orjson.loads((prepared / ABOUT).read_bytes())["fingerprint"]
        self._table = np.load(prepared / TABLE, mmap_mode="r")  # only the rows in use take memory
        self._positions = np.load(prepared / POSITIONS)
        self.pieces = Pieces(prepared, len(self._positions))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(prepared / GRAPH, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def encode(self, text: str) -> bytes:
        """The text's vector as the log records it: its direction, in a signed byte for each component."""
        last, _ = self._states(_well_formed(text))
        return _pooled(last)

    def encode_with_tokens(self, text: str) -> tuple[bytes, bytes]:
        """The text's vector and those of its tokens, from one pass."""
        text = _well_formed(text)
        last, thirds = self._states(text)
        inner = thirds[1:-1] - thirds.mean(axis=0)  # what all the tokens share tells none apart
        places = self.pieces.places(text)[: len(inner)]
        return _pooled(last), packed(places, inner[: len(places)])

    def _states(self, text: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The graph's two outputs, with a row for each token."""
        ids = self.pieces.ids(text)
        tokens = self._table[ids] + self._positions[: len(ids)]
        last, thirds = self._session.run(None, {self._input: tokens[None]})
        return last[0], thirds[0]


def _well_formed(text: str) -> str:
    """A lone surrogate becomes "?"."""
    return text.encode(errors="replace").decode()


def _pooled(states: NDArray[np.float32]) -> bytes:
    vector = states.mean(axis=0)
    return bytes(np.rint(vector * (_LARGEST / np.abs(vector).max())).astype(np.int8).tobytes())
