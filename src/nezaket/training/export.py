"""Writes a classifier as an int8 ONNX graph for batches of texts with equally many tokens.

The graph is built node by node, not traced, so it is made of ONNX Runtime's fused operators from
the start, needs no attention mask, and computes a single vector in the last layer.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from nezaket.training.quantise import Array, input_range, round_weights, row_scales
from nezaket.training.transformer import Classifier, Layer
from nezaket.training.vocabulary import Vocabulary

_FUSED = "com.microsoft"


def _array(tensor: Tensor) -> Array:
    return tensor.detach().float().numpy()


def _sample_inputs(model: Classifier, samples: Sequence[Array]) -> dict[nn.Module, list[Array]]:
    """What each linear layer is given for each sample, as [tokens, channels]."""
    seen: dict[nn.Module, list[Array]] = {}

    def record(module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        seen.setdefault(module, []).append(_array(inputs[0][0]))

    linears = [module for module in model.modules() if isinstance(module, nn.Linear)]
    hooks = [module.register_forward_pre_hook(record) for module in linears]
    with torch.no_grad():
        for rows in samples:
            model(torch.from_numpy(rows)[None])
    for hook in hooks:
        hook.remove()
    return seen


class _Graph:
    def __init__(self, inputs: dict[nn.Module, list[Array]]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._inputs = inputs

    def add(self, operator: str, *inputs: str | Array | Tensor, name: str = "", **more: Any) -> str:
        name = name or f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, list(map(self._name, inputs)), [name], **more))
        return name

    def _name(self, value: str | Array | Tensor) -> str:
        if isinstance(value, str):
            return value
        array = _array(value) if isinstance(value, Tensor) else value
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def linears(self, states: str, *modules: nn.Linear) -> list[str]:
        """Scales are fixed: one from the batch would make a score depend on its neighbours."""
        inputs = np.concatenate(self._inputs[modules[0]])
        weights = [_array(module.weight) for module in modules]
        limits = input_range(inputs, np.concatenate(weights))
        one, zero = np.array(1, np.float32), np.array(limits.zero, np.uint8)
        quantised = self.add("QuantizeLinear", self.add("Mul", states, 1 / limits.steps), one, zero)
        outputs = []
        for module, weight in zip(modules, weights, strict=True):
            whole, scales = round_weights(weight * limits.steps, inputs / limits.steps)
            operands = (quantised, whole, one, scales, zero, "", module.bias)
            outputs.append(self.add("MatMulIntegerToFloat", *operands, domain=_FUSED))
        return outputs

    def as_double(self, values: str) -> str:
        """For sums whose order, and so whose last float32 digit, depends on the batch's size."""
        return self.add("Cast", values, to=TensorProto.DOUBLE)

    def add_and_norm(self, states: str, skipped: str, norm: nn.LayerNorm) -> str:
        # Three times as fast on a CPU as the fused SkipLayerNormalization.
        summed = self.add("Add", states, skipped)
        return self.add("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)

    def layer(self, states: str, layer: Layer, last: bool) -> str:
        if last:
            key, value = self.linears(states, layer.key, layer.value)
            mean = self.add("ReduceMean", self.as_double(states), axes=[1])
            states = self.add("Cast", mean, to=TensorProto.FLOAT)
            (query,) = self.linears(states, layer.query)
        else:
            query, key, value = self.linears(states, layer.query, layer.key, layer.value)
        attended = self.add(
            "MultiHeadAttention", query, key, value, domain=_FUSED, num_heads=layer.heads
        )
        states = self.add_and_norm(
            self.linears(attended, layer.merge)[0], states, layer.attention_norm
        )
        inner = self.add("Gelu", self.linears(states, layer.expand)[0], domain=_FUSED)
        return self.add_and_norm(self.linears(inner, layer.contract)[0], states, layer.output_norm)


def export(model: Classifier, vocabulary: Vocabulary, normalised_samples: Sequence[str]) -> bytes:
    """The graph takes `ids` [texts, tokens], and gives each text's `logit` and `pooled` vector."""
    assert model.shape.summary == "mean"
    graph = _Graph(_sample_inputs(model, vocabulary.encode(normalised_samples)))
    scales = row_scales(_array(model.pieces.weight), 127)
    pieces = np.rint(_array(model.pieces.weight) / scales[:, None]).astype(np.int8)
    rows = graph.add("Gather", vocabulary.rows, "ids")
    embedded = graph.add("Cast", graph.add("Gather", pieces, rows), to=TensorProto.FLOAT)
    embedded = graph.add("Mul", embedded, graph.add("Gather", scales[:, None], rows))
    length = graph.add("Shape", "ids", start=1)
    positions = graph.add(
        "Slice", model.positions.weight[None], np.array([0]), length, np.array([1])
    )
    states = graph.add_and_norm(embedded, positions, model.norm)
    for layer in model.layers:
        assert isinstance(layer, Layer)
        states = graph.layer(states, layer, last=layer is model.layers[-1])
    pooled = graph.add("Flatten", states, name="pooled")
    head = (_array(each[:1]).astype(np.float64) for each in (model.head.weight, model.head.bias))
    graph.add("Gemm", graph.as_double(pooled), *head, transB=1, name="logit")

    inputs = [helper.make_tensor_value_info("ids", TensorProto.INT32, ["texts", "tokens"])]
    outputs = [
        helper.make_tensor_value_info("logit", TensorProto.DOUBLE, ["texts", 1]),
        helper.make_tensor_value_info("pooled", TensorProto.FLOAT, ["texts", model.shape.width]),
    ]
    exported = helper.make_model(
        helper.make_graph(graph.nodes, "classifier", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    content: bytes = exported.SerializeToString()
    return content
