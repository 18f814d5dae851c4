"""A BERT's weights as an ONNX graph with 8-bit matrices. It takes the vectors of one text's tokens."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

INPUT = "tokens"

_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
_OPSET = 20
_IR_VERSION = 9
_LARGEST_WEIGHT = 63  # seven bits, since processors without VNNI overflow on eight


def graph_of(config: Mapping[str, Any], tensor: Callable[[str], Any]) -> bytes:
    """The serialised graph. `tensor` gives a weight by its name. The positions are added by the caller.

    Its outputs are the last layer, and the sum of the layers at each third of the depth. That sum keeps more
    of what each token is by itself.
    """
    builder = _Builder(config, tensor)
    states = builder.normalised(INPUT, "embeddings.LayerNorm")
    layers = []
    for layer in range(config["num_hidden_layers"]):
        states = builder.layer(states, f"encoder.layer.{layer}")
        layers.append(states)
    thirds = builder.summed([layers[(third * len(layers) - 1) // 3] for third in (1, 2, 3)])
    shape: list[int | str] = [1, "length", config["hidden_size"]]
    graph = helper.make_graph(
        builder.nodes,
        "encoder",
        [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape) for output in (states, thirds)],
        builder.constants,
    )
    opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME, 1)]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString())


class _Builder:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, config: Mapping[str, Any], tensor: Callable[[str], Any]) -> None:
        self._config = config
        self._tensor = tensor
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def layer(self, states: str, name: str) -> str:
        parts = [self._dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", parts, domain=_RUNTIME, num_heads=heads)
        states = self._added(states, attended, f"{name}.attention.output")
        widened = self._node("Gelu", [self._dense(states, f"{name}.intermediate.dense")])
        return self._added(states, widened, f"{name}.output")

    def normalised(self, states: str, name: str) -> str:
        terms = [self._constant(self._tensor(f"{name}.{term}")) for term in ("weight", "bias")]
        return self._node("LayerNormalization", [states, *terms], epsilon=self._config["layer_norm_eps"])

    def summed(self, terms: list[str]) -> str:
        return self._node("Sum", terms)

    def _added(self, states: str, update: str, name: str) -> str:
        total = self._node("Add", [states, self._dense(update, f"{name}.dense")])
        return self.normalised(total, f"{name}.LayerNorm")

    def _dense(self, states: str, name: str) -> str:
        """Each output unit's weights have a scale of their own."""
        weights = self._tensor(f"{name}.weight").T
        scales = np.maximum(np.abs(weights).max(axis=0), np.finfo(np.float32).eps) / _LARGEST_WEIGHT
        rounded = np.rint(weights / scales).astype(np.int8)
        terms = [rounded, scales, np.zeros(len(scales), np.int8), self._tensor(f"{name}.bias")]
        return self._node("DynamicQuantizeMatMul", [states, *map(self._constant, terms)], domain=_RUNTIME)

    def _node(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        name = f"node {len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def _constant(self, array: Any) -> str:
        name = f"constant {len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name
