"""What the trainer needs of a network."""

from torch import nn


class Network(nn.Module):
    """Takes [batch, tokens] embedding rows, and gives [batch, 1 + classes] logits.

    The first is that of the positive label. `Examples` says what the classes are.
    """

    pieces: nn.Embedding
    head: nn.Linear
    is_large: bool
    """A large network gains from bf16 and from full batches, so it takes rows padded with -1."""
