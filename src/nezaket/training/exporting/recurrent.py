"""Writes a recurrent network as an ONNX graph, with int8 word vectors."""

import numpy as np
import torch
from torch import Tensor, nn

from nezaket.training.exporting.graph import Graph
from nezaket.training.networks.recurrent import BiLstmAttention, CnnLstm, Recurrent


def _lstm(graph: Graph, steps_first: str, lstm: nn.LSTM) -> str:
    """[steps, texts, width] to [steps, directions, texts, hidden]."""

    def stacked(name: str) -> Tensor:
        endings = ("", "_reverse")[: 1 + lstm.bidirectional]
        each = torch.stack([lstm.get_parameter(f"{name}_l0{ending}") for ending in endings])
        # torch orders the gates input, forget, cell, output; ONNX input, output, forget, cell.
        return torch.flatten(each.unflatten(1, (4, -1))[:, [0, 3, 1, 2]], 1, 2)

    return graph.add(
        "LSTM",
        steps_first,
        stacked("weight_ih"),
        stacked("weight_hh"),
        torch.cat([stacked("bias_ih"), stacked("bias_hh")], dim=1),
        hidden_size=lstm.hidden_size,
        direction="bidirectional" if lstm.bidirectional else "forward",
    )


def _cnn_lstm(graph: Graph, words: str, model: CnnLstm) -> str:
    features = graph.add("Transpose", words, perm=[0, 2, 1])
    for layer in (model.narrow, model.wide):
        assert layer.bias is not None
        summed = graph.add("Conv", features, layer.weight, layer.bias, pads=layer.padding * 2)
        features = graph.add("Relu", summed)
    pooled = graph.add("MaxPool", features, kernel_shape=[2], strides=[2], pads=[0, 1])
    states = _lstm(graph, graph.add("Transpose", pooled, perm=[2, 0, 1]), model.lstm)
    return graph.add("Squeeze", graph.add("Gather", states, np.array(-1)), np.array([0]))


def _bilstm_attention(graph: Graph, words: str, model: BiLstmAttention) -> str:
    states = _lstm(graph, graph.add("Transpose", words, perm=[1, 0, 2]), model.lstm)
    states = graph.add("Transpose", states, perm=[2, 0, 1, 3])
    states = graph.add("Reshape", states, np.array([0, 0, -1]))
    shares = graph.add("Softmax", graph.add("Tanh", graph.linear(states, model.attention)), axis=1)
    return graph.add("ReduceSum", graph.add("Mul", shares, states), np.array([1]), keepdims=0)


def export_recurrent(model: Recurrent) -> bytes:
    graph = Graph()
    words = graph.embed(model.pieces, "ids")
    if isinstance(model, CnnLstm):
        summary = _cnn_lstm(graph, words, model)
    else:
        assert isinstance(model, BiLstmAttention)
        summary = _bilstm_attention(graph, words, model)
    return graph.finish(graph.add("Relu", graph.linear(summary, model.dense)), model.head)
