"""Loads models and tokenizers from the Hugging Face hub or a folder."""

import json
from pathlib import Path
from typing import Any

import transformers
from tokenizers import Tokenizer

from nezaket.errors import InputError
from nezaket.training.encoder_names import full_name, needs_turkish_lowering, turkish_lowering

_MOST_POSITIONS = 512


def load(auto_class: Any, name: str, **options: Any) -> Any:
    # It would report each unused pre-training head, which is expected here.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return auto_class.from_pretrained(full_name(name), trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"cannot load {full_name(name)!r} ({reason}); expected a folder, or a model on the "
            "Hugging Face hub and a connection to it. Name another with --encoder"
        ) from None


def check_available(name: str) -> None:
    """For a job that would otherwise find out only after other long work."""
    load(transformers.AutoConfig, name)


def load_tokenizer(name: str) -> transformers.PreTrainedTokenizerFast:
    """With the casing that the encoder needs, in a class that keeps it when it is saved."""
    check_available(name)  # Or a folder with no model would give an empty tokenizer.
    loaded = load(transformers.AutoTokenizer, name)
    backend = loaded.backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    if needs_turkish_lowering(name):
        backend.normalizer = turkish_lowering()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        model_max_length=min(loaded.model_max_length, _MOST_POSITIONS),
        **loaded.special_tokens_map,
    )


def splitting_tokenizer(name: str) -> Tokenizer:
    """It cuts a text into parts of the length that the encoder was made for."""
    tokenizer = load_tokenizer(name)
    limit = min(
        tokenizer.model_max_length, load(transformers.AutoConfig, name).max_position_embeddings
    )
    settings = transformers.utils.hub.cached_file(
        full_name(name),
        "sentence_bert_config.json",
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
    )
    if settings:
        limit = min(limit, json.loads(Path(settings).read_bytes()).get("max_seq_length") or limit)
    backend: Tokenizer = tokenizer.backend_tokenizer
    backend.enable_truncation(limit)
    return backend
