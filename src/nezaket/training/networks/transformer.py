"""A BERT-family classifier, written to match the graph that `export` builds."""

from dataclasses import dataclass, replace
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, PretrainedConfig

from nezaket.errors import InputError
from nezaket.training.examples import CATEGORIES
from nezaket.training.networks import pretrained
from nezaket.training.networks.network import Network
from nezaket.training.networks.vocabulary import MOST_TOKENS, Vocabulary

_PRETRAINED_NAMES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "merge": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}

Summary = Literal["first", "mean", "all"]
"""What the last layer starts from, to compute one vector for the text. With `all`, it computes one
for each token, and the text's is their mean."""


@dataclass(frozen=True)
class Shape:
    rows: int
    positions: int
    layers: int
    width: int
    heads: int
    inner_width: int
    epsilon: float
    summary: Summary
    classes: int


class Layer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.query = nn.Linear(shape.width, shape.width)
        self.key = nn.Linear(shape.width, shape.width)
        self.value = nn.Linear(shape.width, shape.width)
        self.merge = nn.Linear(shape.width, shape.width)
        self.attention_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.expand = nn.Linear(shape.width, shape.inner_width)
        self.contract = nn.Linear(shape.inner_width, shape.width)
        self.output_norm = nn.LayerNorm(shape.width, shape.epsilon)

    def forward(self, asking: Tensor, states: Tensor, mask: Tensor) -> Tensor:
        """`asking` attends to `states`; both are [batch, tokens, width]."""
        query, key, value = (
            each.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for each in (self.query(asking), self.key(states), self.value(states))
        )
        # On a CPU, plain products beat the fused kernel at the length of a tweet.
        affinity = (query * query.shape[-1] ** -0.5) @ key.transpose(-1, -2) + mask.to(key.dtype)
        attended = (affinity.softmax(-1).to(value.dtype) @ value).transpose(1, 2).flatten(2)
        states = self.attention_norm(asking + self.merge(attended))
        output: Tensor = self.output_norm(
            states + self.contract(functional.gelu(self.expand(states)))
        )
        return output


class Classifier(Network):
    is_large = True

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.pieces = nn.Embedding(shape.rows, shape.width)
        self.positions = nn.Embedding(shape.positions, shape.width)
        self.norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        self.head = nn.Linear(shape.width, 1 + shape.classes)
        nn.init.normal_(self.head.weight, std=0.01)

    def forward(self, rows: Tensor) -> Tensor:
        mask = torch.where(rows < 0, -1e4, 0.0)[:, None, None, :]
        states = self.norm(self.pieces(rows.clamp(min=0)) + self.positions.weight[: rows.shape[1]])
        *lower, last = self.layers
        for layer in lower:
            states = layer(states, states, mask)
        present = (rows >= 0)[..., None]

        def mean(states: Tensor) -> Tensor:
            return (states * present).sum(1, keepdim=True) / present.sum(1, keepdim=True)

        if self.shape.summary == "all":
            states = mean(last(states, states, mask))
        else:
            summary = states[:, :1] if self.shape.summary == "first" else mean(states)
            states = last(summary, states, mask)
        with torch.autocast(states.device.type, enabled=False):
            logits: Tensor = self.head(states[:, 0].float())
        return logits

    def freeze(self, layers: int) -> None:
        """Stop training the embeddings and the lowest `layers` layers."""
        for module in (self.pieces, self.positions, self.norm, *self.layers[:layers]):
            module.requires_grad_(False)

    def narrow(self, inner_width: int) -> None:
        """Keep the feed-forward units with the largest weights."""
        self.shape = replace(self.shape, inner_width=min(inner_width, self.shape.inner_width))
        for layer in self.layers:
            assert isinstance(layer, Layer)
            expand, contract = layer.expand, layer.contract
            sizes = expand.weight.norm(dim=1) * contract.weight.norm(dim=0)
            kept = sizes.topk(self.shape.inner_width).indices
            expand.weight, expand.bias, contract.weight = map(
                nn.Parameter, (expand.weight[kept], expand.bias[kept], contract.weight[:, kept])
            )


def is_supported(config: PretrainedConfig) -> bool:
    return config.model_type in ("bert", "xlm-roberta") and config.hidden_act == "gelu"


def from_pretrained(
    name: str,
    vocabulary: Vocabulary | None,
    summary: Summary,
    layers: int | None = None,
    classes: int = len(CATEGORIES),
) -> Classifier:
    """A classifier on the encoder `name`, keeping at most its lowest `layers` layers."""
    encoder = pretrained.load(AutoModel, name, dtype=torch.float32)
    config = encoder.config
    if not is_supported(config):
        raise InputError(f"expected a BERT or XLM-R encoder, but {name} is {config.model_type}")
    embeddings = encoder.embeddings
    sources = encoder.encoder.layer[:layers]
    # XLM-R counts positions from the one after its padding id.
    first_position = config.pad_token_id + 1 if config.model_type == "xlm-roberta" else 0
    positions = embeddings.position_embeddings.weight[first_position:]
    if vocabulary and len(positions) < MOST_TOKENS:
        raise InputError(f"{name} reads {len(positions)} tokens; expected at least {MOST_TOKENS}")
    pieces = embeddings.word_embeddings.weight.detach().numpy()
    if vocabulary:
        pieces = vocabulary.sources @ pieces[: vocabulary.sources.shape[1]]
    model = Classifier(
        Shape(
            rows=len(pieces),
            positions=len(positions),
            layers=len(sources),
            width=config.hidden_size,
            heads=config.num_attention_heads,
            inner_width=config.intermediate_size,
            epsilon=config.layer_norm_eps,
            summary=summary,
            classes=classes,
        )
    )
    with torch.no_grad():
        model.pieces.weight.copy_(torch.from_numpy(pieces))
        model.positions.weight.copy_(positions + embeddings.token_type_embeddings.weight[0])
    model.norm.load_state_dict(embeddings.LayerNorm.state_dict())
    for layer, source in zip(model.layers, sources, strict=True):
        for ours, theirs in _PRETRAINED_NAMES.items():
            layer.get_submodule(ours).load_state_dict(source.get_submodule(theirs).state_dict())
    return model
