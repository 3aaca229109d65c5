"""An encoder's vocabulary for a body of text, worked out once."""

import logging
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

from nezaket.bundle.folder import SHIPPED, TOKENIZER
from nezaket.training.cache import cache_folder
from nezaket.training.encoder_names import change_times
from nezaket.training.networks import pretrained
from nezaket.training.networks.vocabulary import Vocabulary, prune

_log = logging.getLogger(__name__)

_FEWEST_USES_OF_A_PIECE = 5
_TEXTS_THAT_COVER_TURKISH = 100_000


def cached_vocabulary(encoder: str, texts: Sequence[str], cache: Path) -> Vocabulary:
    """Few texts do not show all the pieces that Turkish needs, so the shipped ones stay too."""
    also: list[str] = []
    if len(texts) < _TEXTS_THAT_COVER_TURKISH:
        also = sorted(Tokenizer.from_file(str(SHIPPED / TOKENIZER)).get_vocab())
    inputs = (encoder, texts, *also, *change_times(encoder))
    path = cache_folder(cache, "vocabulary", *inputs) / "vocabulary.npz"
    if not path.exists():
        tokenizer = pretrained.load_tokenizer(encoder).backend_tokenizer
        _log.info("pruning the vocabulary of %s", encoder)
        prune(tokenizer, texts, _FEWEST_USES_OF_A_PIECE, set(also)).save(path)
    return Vocabulary.load(path)
