"""What Nezaket is compared with. Speed does not depend on weights, so BERT's are random."""

import warnings

import numpy as np
import torch
import transformers
from tokenizers import BertWordPieceTokenizer

from benchmarks.common import CACHE, texts_of, training_file
from nezaket.runtime import onnx_session

FOLDER = CACHE / "bert-base"
_BATCH = 16


def _make_bert():
    if (FOLDER / "int8.onnx").exists():
        return
    from onnxruntime.quantization import quantize_dynamic

    FOLDER.mkdir(parents=True, exist_ok=True)
    tokenizer = BertWordPieceTokenizer(lowercase=False)
    tokenizer.train_from_iterator(texts_of(training_file()), 32_000, show_progress=False)
    tokenizer.save_model(str(FOLDER))
    config = transformers.BertConfig(vocab_size=32_000)
    config._attn_implementation = "eager"
    model = transformers.BertForSequenceClassification(config).eval()
    model.save_pretrained(FOLDER)
    names = ["input_ids", "attention_mask"]
    example = {name: torch.ones(2, 8, dtype=torch.long) for name in names}
    example["attention_mask"][0, -1] = 0
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            (),
            FOLDER / "float.onnx",
            kwargs=example,
            input_names=names,
            opset_version=17,
            dynamic_axes={name: {0: "batch", 1: "tokens"} for name in names},
            dynamo=False,
        )
    quantize_dynamic(FOLDER / "float.onnx", FOLDER / "int8.onnx")
    (FOLDER / "float.onnx").unlink()


def bert_pipeline():
    _make_bert()
    tokenizer = transformers.BertTokenizer.from_pretrained(FOLDER, do_lower_case=False)
    return transformers.pipeline("text-classification", str(FOLDER), tokenizer=tokenizer)


def int8_bert():
    """The baseline: dynamic int8, default threads, length-sorted batches, tokenising included."""
    _make_bert()
    tokenizer = BertWordPieceTokenizer(str(FOLDER / "vocab.txt"), lowercase=False)
    tokenizer.enable_truncation(512)
    session = onnx_session.onnxruntime.InferenceSession(FOLDER / "int8.onnx")

    def predict(texts):
        encoded = sorted((each.ids for each in tokenizer.encode_batch(texts)), key=len)
        for start in range(0, len(encoded), _BATCH):
            batch = encoded[start : start + _BATCH]
            ids = np.array([each + [0] * (len(batch[-1]) - len(each)) for each in batch])
            session.run(None, {"input_ids": ids, "attention_mask": (ids > 0).astype(np.int64)})

    return predict
