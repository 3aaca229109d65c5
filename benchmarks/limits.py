"""The fastest that this CPU could do a piece of work, to tell what is left to gain."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from unittest.mock import patch

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer

import nezaket
from benchmarks.common import seconds, test_file, texts_of
from nezaket.bundle.folder import SHIPPED, TOKENIZER, TRANSFORMER
from nezaket.runtime.cores import usable_cores
from nezaket.runtime.network import Network
from nezaket.runtime.onnx_session import open_session

_SIDE, _REPEATS = 768, 40
_FOR_EACH_TEXT = 4  # The last layer's query, merge, expand and contract see one vector.


@cache
def int8_rate():
    """Multiply-adds a second of one large product in ONNX Runtime, on every core."""
    random = np.random.default_rng(0)
    weights = numpy_helper.from_array(random.integers(-63, 64, (_SIDE, _SIDE), np.int8), "b")
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["a", "b"], ["c"])],
        "product",
        [helper.make_tensor_value_info("a", TensorProto.UINT8, [_SIDE, _SIDE])],
        [helper.make_tensor_value_info("c", TensorProto.INT32, None)],
        [weights],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    session = open_session(model.SerializeToString())
    inputs = [{"a": random.integers(0, 256, (_SIDE, _SIDE), np.uint8)}] * _REPEATS
    with ThreadPoolExecutor(usable_cores()) as pool:
        times = [
            seconds(lambda: list(pool.map(session.run, [None] * _REPEATS, inputs)))
            for _ in range(5)
        ]
    return _REPEATS * _SIDE**3 / min(times)


def float_rate():
    matrix = torch.randn(2 * _SIDE, 2 * _SIDE)
    return len(matrix) ** 3 / min(seconds(torch.mm, matrix, matrix) for _ in range(5))


@cache
def tokenizer_rate():
    """Characters a second, on every core."""
    texts = texts_of(test_file())
    times = [seconds(_tokenizer().encode_batch_fast, texts) for _ in range(5)]
    return sum(map(len, texts)) / min(times)


def _tokenizer():
    return Tokenizer.from_file(str(SHIPPED / TOKENIZER))


def detector_rate(texts):
    """Texts a second if the cheap stage ran as fast as a tokenizer, and the rest as a product."""
    with patch.object(Network, "logits", autospec=True, side_effect=Network.logits) as spy:
        nezaket.load().predict(texts)
    asked = [text for call in spy.call_args_list for text in call.args[1]]
    graph = onnx.load(SHIPPED / TRANSFORMER).graph
    sizes = {each.name: np.prod(each.dims) for each in graph.initializer}
    weights = [sizes[node.input[1]] for node in graph.node if "MatMul" in node.op_type]
    tokens = sum(map(len, _tokenizer().encode_batch_fast(asked)))
    work = tokens * sum(weights[:-_FOR_EACH_TEXT]) + len(asked) * sum(weights[-_FOR_EACH_TEXT:])
    return len(texts) / (work / int8_rate() + sum(map(len, texts)) / tokenizer_rate())
