"""Writes a transformer as an ONNX graph, in int8 or float32.

The graph is built, not traced, so it is made of ONNX Runtime's fused operators from the start,
needs no attention mask, and computes a single vector in a classifier's last layer.
"""

from collections.abc import Sequence

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor, nn

from nezaket.runtime.encoding import Rows
from nezaket.training.exporting.graph import FUSED, Graph, as_array
from nezaket.training.exporting.quantise import Array, input_range, round_weights
from nezaket.training.networks.transformer import Classifier, Layer, Summary

_SAMPLE_TOKENS = 12_000


def _sample_inputs(model: Classifier, samples: Sequence[Rows]) -> dict[nn.Module, list[Array]]:
    """What each linear layer is given for each sample, as [tokens, channels]."""
    seen: dict[nn.Module, list[Array]] = {}

    def record(module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        seen.setdefault(module, []).append(as_array(inputs[0][0]))

    linears = [module for module in model.modules() if isinstance(module, nn.Linear)]
    hooks = [module.register_forward_pre_hook(record) for module in linears]
    enough = np.cumsum(list(map(len, samples))).searchsorted(_SAMPLE_TOKENS) + 1
    with torch.no_grad():
        for rows in samples[: int(enough)]:
            model(torch.from_numpy(rows)[None].to(model.head.weight.device))
    for hook in hooks:
        hook.remove()
    return seen


class _TransformerGraph(Graph):
    def __init__(self, inputs: dict[nn.Module, list[Array]]) -> None:
        super().__init__()
        self._inputs = inputs

    def linears(self, states: str, *modules: nn.Linear) -> list[str]:
        """Scales are fixed: one from the batch would make a score depend on its neighbours."""
        if not self._inputs:
            return [self.linear(states, module) for module in modules]
        inputs = np.concatenate(self._inputs[modules[0]])
        weights = [as_array(module.weight) for module in modules]
        limits = input_range(inputs, np.concatenate(weights))
        one, zero = np.array(1, np.float32), np.array(limits.zero, np.uint8)
        quantised = self.add("QuantizeLinear", self.add("Mul", states, 1 / limits.steps), one, zero)
        outputs = []
        for module, weight in zip(modules, weights, strict=True):
            whole, scales = round_weights(weight * limits.steps, inputs / limits.steps)
            operands = (quantised, whole, one, scales, zero, "", module.bias)
            outputs.append(self.add("MatMulIntegerToFloat", *operands, domain=FUSED))
        return outputs

    def add_and_norm(self, states: str, skipped: str, norm: nn.LayerNorm) -> str:
        # Three times as fast on a CPU as the fused SkipLayerNormalization.
        summed = self.add("Add", states, skipped)
        return self.add("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)

    def summary(self, states: str, summary: Summary) -> str:
        if summary == "first":
            return self.add("Gather", states, np.array([0]), axis=1)
        mean = self.add("ReduceMean", self.as_double(states), axes=[1])
        return self.add("Cast", mean, to=TensorProto.FLOAT)

    def layer(self, states: str, layer: Layer, summary: Summary | None) -> str:
        if summary:
            key, value = self.linears(states, layer.key, layer.value)
            states = self.summary(states, summary)
            (query,) = self.linears(states, layer.query)
        else:
            query, key, value = self.linears(states, layer.query, layer.key, layer.value)
        attended = self.add(
            "MultiHeadAttention", query, key, value, domain=FUSED, num_heads=layer.heads
        )
        states = self.add_and_norm(
            self.linears(attended, layer.merge)[0], states, layer.attention_norm
        )
        inner = self.add("Gelu", self.linears(states, layer.expand)[0], domain=FUSED)
        return self.add_and_norm(self.linears(inner, layer.contract)[0], states, layer.output_norm)


def export_transformer(model: Classifier, rows: Rows, samples: Sequence[Rows]) -> bytes:
    """`rows` has each token id's embedding row. `samples` set the int8 scales; none, float32."""
    graph = _TransformerGraph(_sample_inputs(model, samples))
    embedded = graph.embed(model.pieces, graph.add("Gather", rows, "ids"), bool(samples))
    length = graph.add("Shape", "ids", start=1)
    positions = graph.add(
        "Slice", model.positions.weight[None], np.array([0]), length, np.array([1])
    )
    states = graph.add_and_norm(embedded, positions, model.norm)
    summary = model.shape.summary
    for layer in model.layers:
        assert isinstance(layer, Layer)
        summarises = layer is model.layers[-1] and summary != "all"
        states = graph.layer(states, layer, summary if summarises else None)
    if summary == "all":
        return graph.finish(graph.summary(states, "mean"), None)
    return graph.finish(states, model.head)
