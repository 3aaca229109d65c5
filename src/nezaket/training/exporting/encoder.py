"""Writes an encoder as an int8 graph that gives mean-pooled vectors."""

import logging
from pathlib import Path

import numpy as np

from nezaket.runtime.encoding import Encoded
from nezaket.runtime.network import Network
from nezaket.training.exporting.transformer import export_transformer
from nezaket.training.networks import transformer
from nezaket.training.networks.sentence_vectors import FloatEncoder

_log = logging.getLogger(__name__)

_SAMPLES = Path(__file__).parents[2] / "assets" / "sample-sentences.txt"
_LEAST_COSINE = 0.99


def int8_files(name: str) -> tuple[bytes, bytes] | None:
    """The tokenizer and the graph; None for another architecture, or if int8 moves the vectors."""
    exact = FloatEncoder(name)
    if not transformer.is_supported(exact.config):
        return None
    _log.info("converting %s to int8, once", name)
    sentences = _SAMPLES.read_text("utf-8").splitlines()
    checked, others = sentences[::5], [each for n, each in enumerate(sentences) if n % 5]
    paragraphs = [" ".join(others[start::40]) for start in range(8)] + [" ".join(others[:40])]
    samples = Encoded.of(exact.tokenizer.encode_batch_fast(paragraphs + others)).parts
    model = transformer.from_pretrained(name, None, "all")
    rows = np.arange(model.shape.rows, dtype=np.int32)
    files = exact.tokenizer.to_str().encode(), export_transformer(model, rows, samples)
    ours, theirs = Network(*files).pooled(checked), exact.pooled(checked)
    norms = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    cosine = np.mean(np.sum(ours * theirs, axis=1) / norms)
    _log.info("int8 vectors have a mean cosine of %.4f with float32", cosine)
    return files if cosine >= _LEAST_COSINE else None
