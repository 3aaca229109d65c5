"""Mean-pooled vectors from any encoder, in torch and float32."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModel

from nezaket.errors import InputError
from nezaket.runtime.encoding import Encoded
from nezaket.training.device import best_device
from nezaket.training.networks import pretrained

_BATCH = 32


class FloatEncoder:
    def __init__(self, name: str) -> None:
        self.config = pretrained.load(AutoConfig, name)
        if self.config.is_encoder_decoder or not hasattr(self.config, "max_position_embeddings"):
            raise InputError(f"expected a text encoder, but {name} is {self.config.model_type}")
        self.tokenizer = pretrained.splitting_tokenizer(name)
        self._model = pretrained.load(AutoModel, name, dtype=torch.float32).to(best_device()).eval()

    @torch.no_grad()
    def pooled(self, texts: Sequence[str]) -> NDArray[np.float32]:
        encoded = Encoded.of(self.tokenizer.encode_batch_fast(list(texts)))
        vectors = np.empty((len(encoded.parts), self.config.hidden_size), np.float32)
        order = np.argsort(list(map(len, encoded.parts)), kind="stable")
        for start in range(0, len(order), _BATCH):
            rows = order[start : start + _BATCH]
            parts = [torch.from_numpy(encoded.parts[row]).long() for row in rows]
            ids = torch.nn.utils.rnn.pad_sequence(parts, True, -1).to(best_device())
            present = ids >= 0
            states = self._model(
                input_ids=ids.where(present, self.config.pad_token_id or 0), attention_mask=present
            ).last_hidden_state
            sums = (states * present[..., None]).sum(1)
            vectors[rows] = (sums / present.sum(1, keepdim=True)).cpu().numpy()
        return encoded.mean_for_each_text(vectors).astype(np.float32)
