"""Runs any masked language model with its vocabulary projection on the masked positions only."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor, nn

from nezaket.errors import InputError
from nezaket.training.device import best_device
from nezaket.training.networks import pretrained


class NoHeadError(InputError):
    """An encoder that gives vectors, and cannot guess words."""


class MaskedModel(nn.Module):
    def __init__(self, model: transformers.PreTrainedModel, has_head: bool = True) -> None:
        super().__init__()
        self.model, self.has_head = model, has_head

    @classmethod
    def load(cls, name: str, **config: Any) -> "MaskedModel":
        model, loading = pretrained.load(
            transformers.AutoModelForMaskedLM,
            name,
            dtype=torch.float32,
            output_loading_info=True,
            **config,
        )
        return cls(model, has_head=not loading["missing_keys"])

    def forward(self, ids: Tensor, masked: Tensor) -> tuple[Tensor, Tensor]:
        """[masks, pieces] logits and [batch, tokens, width] states, for `ids` with no padding."""
        states: list[Tensor] = []

        def keep_masked(module: nn.Module, inputs: object, output: Any) -> None:
            states.append(output.last_hidden_state)
            output.last_hidden_state = output.last_hidden_state[masked][None]

        with self.model.base_model.register_forward_hook(keep_masked):
            return self.model(input_ids=ids).logits[0], states[0]


class MaskPredictor:
    def __init__(self, name: str) -> None:
        self.tokenizer = pretrained.load_tokenizer(name)
        self._model = MaskedModel.load(name).to(best_device()).eval()
        if not self._model.has_head or self.tokenizer.mask_token is None:
            raise NoHeadError(
                f"{name} was saved without the layer that predicts masked words; "
                "name a masked language model with --encoder, such as berturk"
            )

    @torch.no_grad()
    def best(self, ids: Sequence[int], top: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The likeliest pieces and their probabilities, each as [masks, top]."""
        batch = torch.tensor([ids], device=best_device())
        logits, _ = self._model(batch, batch == self.tokenizer.mask_token_id)
        logits = logits[:, : len(self.tokenizer)]
        logits[:, self.tokenizer.all_special_ids] = -torch.inf
        scores, pieces = logits.softmax(-1).topk(min(top, logits.shape[1]))
        return pieces.cpu().numpy(), scores.cpu().numpy()
