"""The bundle files of a trained network."""

import logging
from collections.abc import Sequence

import numpy as np

from nezaket.bundle.folder import FILES
from nezaket.runtime.logits import label_probabilities
from nezaket.runtime.network import Network
from nezaket.text.normalise import normalise
from nezaket.training.exporting.recurrent import export_recurrent
from nezaket.training.exporting.transformer import export_transformer
from nezaket.training.networks.recurrent import Recurrent
from nezaket.training.networks.transformer import Classifier
from nezaket.training.trainer import Trained

_log = logging.getLogger(__name__)

_SAMPLES, _CHECKED = 300, 2000
_LEAST_AGREEMENT = 0.993


def network_files(kind: str, stage: Trained, texts: Sequence[str]) -> dict[str, bytes]:
    """A transformer is stored in int8, with scales from `texts`; with no texts, in float32."""
    model, vocabulary = stage.model, stage.vocabulary
    if isinstance(model, Classifier):
        samples = vocabulary.encode(texts[:: max(1, len(texts) // _SAMPLES)]).parts
        graph = export_transformer(model, vocabulary.rows, samples)
    else:
        assert isinstance(model, Recurrent)
        graph = export_recurrent(model)
    return dict(zip(FILES[kind], (vocabulary.tokenizer.to_str().encode(), graph), strict=True))


def faithful_transformer_files(
    stage: Trained, texts: Sequence[str], unseen: Sequence[str], is_binary: bool
) -> dict[str, bytes]:
    """For a transformer with the last word: int8 only if it keeps the labels of `unseen` texts."""
    files, checked = network_files("transformer", stage, texts), unseen[:_CHECKED]
    exported = Network(*files.values()).logits(normalise(checked, stage.vocabulary.preprocessing))
    ours, exact = (
        label_probabilities(logits, is_binary).argmax(axis=1)
        for logits in (exported, stage.logits(checked, exact=True))
    )
    agreement = np.mean(ours == exact)
    if agreement >= _LEAST_AGREEMENT:
        return files
    _log.info("int8 keeps only %.1f%% of the labels, so float32 is stored", 100 * agreement)
    return network_files("transformer", stage, [])
