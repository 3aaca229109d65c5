"""Loads models and tokenizers from the Hugging Face hub or a folder."""

from typing import Any

import transformers

from nezaket.errors import InputError


def load(auto_class: Any, name: str, **options: Any) -> Any:
    # It would report each unused pre-training head, which is expected here.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return auto_class.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"cannot load {name!r} ({reason}); expected a folder, or a model on the Hugging Face "
            "hub and a connection to it"
        ) from None
