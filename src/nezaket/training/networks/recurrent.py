"""The two recurrent networks of Özdemir and Yeniterzi (2020), with the authors' sizes.

A batch holds texts of one length, so there is no padding to pool over or attend to.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from nezaket.training.networks.network import Network

MOST_WORDS = 50
_DROPOUT = 0.2


class Recurrent(Network):
    is_large = False

    def __init__(self, vectors: Tensor, frozen: bool, classes: int, summary_width: int) -> None:
        super().__init__()
        self.pieces = nn.Embedding.from_pretrained(vectors, freeze=frozen, sparse=True)
        self.dropout = nn.Dropout(_DROPOUT)
        self.dense = nn.Linear(summary_width, 100)
        self.head = nn.Linear(100, 1 + classes)

    def summarise(self, words: Tensor) -> Tensor:
        """[batch, words, width] to [batch, summary width]."""
        raise NotImplementedError

    def forward(self, rows: Tensor) -> Tensor:
        summary = self.summarise(self.dropout(self.pieces(rows)))
        logits: Tensor = self.head(self.dense(self.dropout(summary)).relu())
        return logits


class CnnLstm(Recurrent):
    def __init__(self, vectors: Tensor, frozen: bool, classes: int) -> None:
        super().__init__(vectors, frozen, classes, summary_width=100)
        self.narrow = nn.Conv1d(vectors.shape[1], 128, 1)
        self.wide = nn.Conv1d(128, 128, 3, padding=1)
        self.lstm = nn.LSTM(128, 100, batch_first=True)

    def summarise(self, words: Tensor) -> Tensor:
        features = self.wide(self.narrow(words.mT).relu()).relu()
        pooled = functional.max_pool1d(features, 2, ceil_mode=True)
        states: Tensor = self.lstm(pooled.mT)[0]
        return states[:, -1]


class BiLstmAttention(Recurrent):
    def __init__(self, vectors: Tensor, frozen: bool, classes: int) -> None:
        super().__init__(vectors, frozen, classes, summary_width=256)
        self.lstm = nn.LSTM(vectors.shape[1], 128, batch_first=True, bidirectional=True)
        self.attention = nn.Linear(256, 1)

    def summarise(self, words: Tensor) -> Tensor:
        """Feed-forward attention (Raffel and Ellis 2015)."""
        states = self.lstm(words)[0]
        return torch.sum(self.attention(states).tanh().softmax(1) * states, dim=1)


NETWORKS: dict[str, type[CnnLstm | BiLstmAttention]] = {
    "cnn-lstm": CnnLstm,
    "bilstm-attention": BiLstmAttention,
}
