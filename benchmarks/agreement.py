"""How often each kind of bundle gives the label of its torch model. The argument is an encoder."""

import sys
from functools import partial

import numpy as np

from benchmarks.common import ROOT, print_header, print_row, test_file, texts_of, training_file
from nezaket.bundle.folder import Bundle
from nezaket.bundle.manifest import Manifest
from nezaket.papers.offenseval_report import voted
from nezaket.runtime.cascade import Cascade
from nezaket.runtime.stages import open_stages
from nezaket.tables.labelled import read_rows
from nezaket.tables.table import ReadOptions
from nezaket.text.normalise import normalise
from nezaket.training.exporting.files import faithful_transformer_files, network_files
from nezaket.training.settings import RECURRENT, Settings
from nezaket.training.stages import train_recurrent, train_transformer
from nezaket.training.task import task_of

CACHE = ROOT / ".cache/nezaket"


def main(encoder):
    task, texts = task_of(read_rows(training_file(), ReadOptions())), texts_of(test_file())
    settings = partial(Settings, preprocessing="paper")
    stages = {"transformer": train_transformer(task, settings("transformer", encoder), CACHE)}
    known = task.training.texts
    files = faithful_transformer_files(stages["transformer"], known, task.validation.texts, True)
    for kind in RECURRENT:
        stages[kind] = train_recurrent(kind, task, settings(kind), CACHE)
        files |= network_files(kind, stages[kind], known)
    exact = {kind: stage.logits(texts, exact=True)[:, 0] for kind, stage in stages.items()}
    exact["ensemble"] = voted(*exact.values())
    print_header("Kind", "Same label as torch")
    for kind, logits in exact.items():
        manifest = Manifest(kind, task.labels, [], kind, "paper")
        cascade = Cascade(manifest, open_stages(Bundle(manifest, files), "balanced"))
        exported = cascade.read(normalise(texts, "paper")).logits
        print_row(f"`{kind}`", f"{np.mean((exported >= 0) == (logits >= 0)):.2%}")


if __name__ == "__main__":
    main(sys.argv[1])
