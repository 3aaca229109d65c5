"""Writes a classifier as an int8 ONNX graph for one text a call.

The graph is built node by node, not traced, so it is made of ONNX Runtime's fused operators from
the start, needs no attention mask, and computes a single vector in the last layer.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from nezaket.training.transformer import Classifier, Layer
from nezaket.training.vocabulary import Vocabulary

# Without VNNI, x86 adds pairs of uint8 * int8 products in 16 bits. With weights up to 63 that
# cannot saturate (2 * 255 * 63 < 32,768); ONNX Runtime's guide calls this reduce_range.
WEIGHT_LIMIT = 63
_FUSED = "com.microsoft"
_SMOOTHING = 0.5

Array = NDArray[Any]


def _array(tensor: Tensor) -> Array:
    return tensor.detach().float().numpy()


def _input_peaks(model: Classifier, samples: Sequence[Array]) -> dict[nn.Module, Array]:
    """For each linear layer, the typical largest size of each input channel in one text."""
    peaks: dict[nn.Module, Array] = {}

    def record(module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peaks[module] = peaks.get(module, 0) + _array(inputs[0][0].abs().amax(0)) / len(samples)

    linears = [module for module in model.modules() if isinstance(module, nn.Linear)]
    hooks = [module.register_forward_pre_hook(record) for module in linears]
    with torch.no_grad():
        for rows in samples:
            model(torch.from_numpy(rows)[None])
    for hook in hooks:
        hook.remove()
    return peaks


def _quantise_rows(matrix: Array, limit: int) -> tuple[Array, Array]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-8) / np.float32(limit)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


class _Graph:
    def __init__(self, peaks: dict[nn.Module, Array]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._peaks = peaks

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
        """A few channels are far larger than the rest, and would take the whole 8-bit range.

        So part of each channel's size moves into the weights (SmoothQuant, Xiao et al. 2023).
        """
        weights = [_array(module.weight) for module in modules]
        weight_peaks = np.abs(np.concatenate(weights)).max(axis=0) + 1e-6
        moved = (self._peaks[modules[0]] + 1e-2) ** _SMOOTHING / weight_peaks ** (1 - _SMOOTHING)
        smoothed = self.add("Mul", states, 1 / moved)
        outputs = []
        for module, weight in zip(modules, weights, strict=True):
            whole, scales = _quantise_rows(weight * moved, WEIGHT_LIMIT)
            operands = (smoothed, whole.T.copy(), scales, "", module.bias)
            outputs.append(self.add("DynamicQuantizeMatMul", *operands, domain=_FUSED))
        return outputs

    def add_and_norm(self, states: str, skipped: str, norm: nn.LayerNorm) -> str:
        # Three times as fast on a CPU as the fused SkipLayerNormalization.
        summed = self.add("Add", states, skipped)
        return self.add("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)

    def layer(self, states: str, layer: Layer, last: bool) -> str:
        if last:
            key, value = self.linears(states, layer.key, layer.value)
            states = self.add("ReduceMean", states, axes=[1])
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
    """The graph takes `ids` [1, tokens] and gives `logit` [1, 1] and `pooled` [1, width]."""
    assert model.shape.summary == "mean"
    graph = _Graph(_input_peaks(model, vocabulary.encode(normalised_samples)))
    pieces, scales = _quantise_rows(_array(model.pieces.weight), 127)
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
    graph.add("Gemm", pooled, model.head.weight[:1], model.head.bias[:1], transB=1, name="logit")

    inputs = [helper.make_tensor_value_info("ids", TensorProto.INT32, [1, "tokens"])]
    outputs = [
        helper.make_tensor_value_info("logit", TensorProto.FLOAT, [1, 1]),
        helper.make_tensor_value_info("pooled", TensorProto.FLOAT, [1, model.shape.width]),
    ]
    exported = helper.make_model(
        helper.make_graph(graph.nodes, "classifier", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    content: bytes = exported.SerializeToString()
    return content
