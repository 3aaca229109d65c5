"""Makes the tokenizer of a new encoder: learned from the corpus, or cut from a teacher's."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast

from nezaket.errors import InputError
from nezaket.tables.texts import in_batches
from nezaket.training.encoder_names import turkish_lowering
from nezaket.training.pretraining.settings import POSITIONS

PIECES = 32_000
_SPECIAL = {name + "_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
_ALPHABET = "abcçdefgğhıijklmnoöpqrsştuüvwxyz0123456789"


def _finished(backend: Tokenizer, special: dict[str, str]) -> PreTrainedTokenizerFast:
    start, end = special["cls_token"], special["sep_token"]
    backend.add_special_tokens(list(special.values()))
    backend.post_processor = processors.TemplateProcessing(
        single=f"{start} $A {end}",
        pair=f"{start} $A {end} $B {end}",
        special_tokens=[(each, backend.token_to_id(each)) for each in (start, end)],
    )
    return PreTrainedTokenizerFast(tokenizer_object=backend, model_max_length=POSITIONS, **special)


def learn_tokenizer(texts: Iterable[str]) -> PreTrainedTokenizerFast:
    """Uncased WordPiece, with Turkish casing built in."""
    backend = Tokenizer(models.WordPiece(unk_token=_SPECIAL["unk_token"]))
    backend.normalizer = turkish_lowering()
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.decoder = decoders.WordPiece()
    learner = trainers.WordPieceTrainer(
        vocab_size=PIECES,
        special_tokens=list(_SPECIAL.values()),
        limit_alphabet=1000,
        show_progress=False,
    )
    # However small the corpus, every letter gets a piece, at the start of a word and inside one.
    backend.train_from_iterator(chain([" ".join(each * 2 for each in _ALPHABET)], texts), learner)
    return _finished(backend, _SPECIAL)


def cut_tokenizer(whole: PreTrainedTokenizerFast, texts: Iterable[str]) -> PreTrainedTokenizerFast:
    """The pieces that `texts` use most, so a multilingual teacher's student keeps its size."""
    if len(whole) <= PIECES:
        return whole
    described, ids = json.loads(whole.backend_tokenizer.to_str()), whole.get_vocab()
    counts: Counter[int] = Counter()
    for batch in in_batches(texts):
        for encoding in whole.backend_tokenizer.encode_batch_fast(batch):
            counts.update(encoding.ids)
    needed = {ids[piece] for piece in ids if piece.lstrip("#▁").lower() in set(_ALPHABET)}
    needed |= set(whole.all_special_ids)
    kept = sorted(sorted(ids.values(), key=lambda n: (n not in needed, -counts[n], n))[:PIECES])
    model = described["model"]
    if model["type"] == "Unigram":
        model["unk_id"] = kept.index(model["unk_id"])
        model["vocab"] = [model["vocab"][n] for n in kept if n < len(model["vocab"])]
    elif model["type"] == "WordPiece":
        model["vocab"] = {piece: n for n, piece in enumerate(whole.convert_ids_to_tokens(kept))}
    else:
        raise InputError(f"expected a WordPiece or Unigram teacher, found {model['type']}")
    described |= {"added_tokens": [], "post_processor": None}
    return _finished(Tokenizer.from_str(json.dumps(described)), whole.special_tokens_map)
