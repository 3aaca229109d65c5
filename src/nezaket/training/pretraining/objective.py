"""What pre-training minimises: the masked-language loss, and the distance from a teacher."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedTokenizerFast

from nezaket.errors import InputError
from nezaket.training.networks import pretrained
from nezaket.training.networks.masked import MaskedModel

_TEMPERATURE = 2.0


class Teacher:
    """Reads the student's very tokens, so their states and predictions can be compared."""

    def __init__(self, name: str, pieces: PreTrainedTokenizerFast, device: torch.device) -> None:
        theirs, ours = pretrained.load_tokenizer(name).get_vocab(), pieces.get_vocab()
        if missing := ours.keys() - theirs.keys():
            raise InputError(
                f"the teacher {name} lacks {len(missing):,} of the student's pieces; start a new "
                "student with --size, which takes the teacher's"
            )
        self._ids = torch.tensor(
            [theirs[piece] for piece in sorted(ours, key=ours.__getitem__)]
        ).to(device)
        self._model = MaskedModel.load(name).to(device).eval().requires_grad_(False)
        self.width: int = self._model.model.config.hidden_size

    def __call__(self, shown: Tensor, masked: Tensor) -> tuple[Tensor | None, Tensor]:
        has_head = self._model.has_head
        logits, states = self._model(self._ids[shown], masked & has_head)
        return logits[:, self._ids] if has_head else None, states


class Objective(nn.Module):
    def __init__(self, student: MaskedModel, teacher: Teacher | None) -> None:
        super().__init__()
        self.student, self._teacher = student, teacher
        if teacher:
            self.to_teacher = nn.Linear(student.model.config.hidden_size, teacher.width)

    def forward(self, truth: Tensor, shown: Tensor, masked: Tensor) -> tuple[Tensor, Tensor]:
        """The loss to minimise and the masked-language loss, each summed over the masks."""
        logits, states = self.student(shown, masked)
        guessing = functional.cross_entropy(logits, truth[masked], reduction="sum")
        if not self._teacher or not self.training:
            return guessing, guessing.detach()
        their_logits, their_states = self._teacher(shown, masked)
        # All of a teacher's states share a large part, which would teach nothing.
        wanted = their_states - their_states.mean((0, 1))
        cosines = functional.cosine_similarity(self.to_teacher(states), wanted, dim=-1)
        loss = guessing + (1 - cosines).mean() * len(logits)
        if their_logits is not None:
            soft = (their_logits / _TEMPERATURE).softmax(-1)
            ours = logits[:, : soft.shape[1]] / _TEMPERATURE
            loss = loss + _TEMPERATURE**2 * functional.cross_entropy(ours, soft, reduction="sum")
        return loss, guessing.detach()
