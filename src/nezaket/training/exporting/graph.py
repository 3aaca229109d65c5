"""Builds an ONNX graph node by node, for batches of texts with equally many tokens."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from nezaket.training.exporting.quantise import Array, row_scales

FUSED = "com.microsoft"


def as_array(tensor: Tensor) -> Array:
    return tensor.detach().float().cpu().numpy()


class Graph:
    """It takes `ids` [texts, tokens]."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | Array | Tensor, name: str = "", **more: Any) -> str:
        name = name or f"v{len(self._nodes)}"
        self._nodes.append(
            helper.make_node(operator, list(map(self._name, inputs)), [name], **more)
        )
        return name

    def _name(self, value: str | Array | Tensor) -> str:
        if isinstance(value, str):
            return value
        array = as_array(value) if isinstance(value, Tensor) else value
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def embed(self, table: nn.Embedding, rows: str, as_int8: bool = True) -> str:
        if not as_int8:
            return self.add("Gather", table.weight, rows)
        scales = row_scales(as_array(table.weight), 127)[:, None]
        whole = np.rint(as_array(table.weight) / scales).astype(np.int8)
        embedded = self.add("Cast", self.add("Gather", whole, rows), to=TensorProto.FLOAT)
        return self.add("Mul", embedded, self.add("Gather", scales, rows))

    def linear(self, states: str, module: nn.Linear) -> str:
        return self.add("Add", self.add("MatMul", states, module.weight.T), module.bias)

    def as_double(self, values: str) -> str:
        """For sums whose order, and so whose last float32 digit, depends on the batch's size."""
        return self.add("Cast", values, to=TensorProto.DOUBLE)

    def finish(self, summary: str, head: nn.Linear | None) -> bytes:
        """The graph gives each text's `pooled` vector and, with a head, its `logit` row."""
        pooled = self.add("Flatten", summary, name="pooled")
        outputs = [helper.make_tensor_value_info(pooled, TensorProto.FLOAT, ["texts", "width"])]
        if head:
            weights = (as_array(each).astype(np.float64) for each in (head.weight, head.bias))
            logit = self.add("Gemm", self.as_double(pooled), *weights, transB=1, name="logit")
            outputs.append(
                helper.make_tensor_value_info(logit, TensorProto.DOUBLE, ["texts", None])
            )
        inputs = [helper.make_tensor_value_info("ids", TensorProto.INT32, ["texts", "tokens"])]
        model = helper.make_model(
            helper.make_graph(self._nodes, "network", inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
            ir_version=8,
        )
        content: bytes = model.SerializeToString()
        return content
