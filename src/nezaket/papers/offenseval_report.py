"""Our figures beside those of Özdemir and Yeniterzi (2020), with their two analyses."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nezaket.bundle.manifest import Kind
from nezaket.evaluation.metrics import macro_f1
from nezaket.reports import charts, page
from nezaket.runtime.gate import VoteGate
from nezaket.runtime.logits import Floats, logit, sigmoid
from nezaket.training.encoder_names import BERTURK
from nezaket.training.settings import RECURRENT

_NAMES = {
    "cnn-lstm": "CNN-LSTM",
    "bilstm-attention": "BiLSTM-Attention",
    "transformer": "Transformer",
    "ensemble": "Ensemble",
}
# Macro-F1 / accuracy: on validation with and without downsampling, then on the test set.
_PUBLISHED: dict[tuple[Kind, str], tuple[str, ...]] = {
    ("cnn-lstm", "news"): (".731 / .850", ".711 / .856", "", ""),
    ("cnn-lstm", "informal"): (".751 / .867", ".742 / .855", ".773 / .865", ".766 / .863"),
    ("cnn-lstm", "stems"): ("",) * 4,
    ("bilstm-attention", "news"): (".707 / .827", ".679 / .847", "", ""),
    ("bilstm-attention", "informal"): (".748 / .870", ".763 / .859", ".760 / .868", ".781 / .871"),
    ("bilstm-attention", "stems"): ("",) * 4,
    ("transformer", ""): (".789 / .866", ".814 / .888", ".808 / .873", ".806 / .877"),
    ("ensemble", "informal"): (".809 / .881", ".822 / .896", ".816 / .883", ".813 / .887"),
    ("ensemble", "stems"): ("",) * 4,
}
_PUBLISHED_ANALYSIS = {
    "Validation tweets": 6251,
    "All three models right": 4466,
    "All three wrong": 373,
    "The models disagree": 1412,
    "The transformer is confident": 4351,
    "... and right": 4128,
    "The vote is asked": 1900,
    "... and changes the label": 324,
    "... for the better": 220,
}


@dataclass(frozen=True)
class Cell:
    kind: Kind
    vectors: str
    downsample: bool
    seed: int


@dataclass(frozen=True)
class Results:
    logits: dict[Cell, Floats]
    """For the validation tweets, then the test tweets."""
    truth: NDArray[np.bool_]
    validation_rows: int
    encoder: str
    quick: bool

    def members(self, vectors: str, downsample: bool, seed: int) -> list[Floats]:
        """The transformer, which has one seed, then the two recurrent networks."""
        cells = [Cell(kind, vectors, downsample, seed) for kind in RECURRENT]
        return [self.logits[cell] for cell in (Cell("transformer", "", downsample, 0), *cells)]

    def verdicts(self, kind: Kind, vectors: str, downsample: bool) -> NDArray[np.bool_]:
        """[seeds, tweets]"""
        seeds = sorted({cell.seed for cell in self.logits if cell.vectors == vectors})
        if kind == "ensemble":
            return np.array([voted(*self.members(vectors, downsample, s)) for s in seeds]) >= 0
        return np.array([self.logits[Cell(kind, vectors, downsample, s)] for s in seeds]) >= 0


def voted(transformer: Floats, *recurrent: Floats) -> Floats:
    gate, logits = VoteGate(), transformer.astype(np.float64)
    asked = gate.unsure(logits)
    logits[asked] = gate.blend(logits[asked], logit(sigmoid(recurrent).mean(axis=0))[asked])
    return logits


def _ours(truth: NDArray[np.bool_], verdicts: NDArray[np.bool_]) -> str:
    f1 = macro_f1(truth, verdicts)
    spread = f" ± {f1.std(ddof=1):.3f}" if len(f1) > 1 else ""
    return f"{f1.mean():.3f}{spread} / {np.mean(truth == verdicts):.3f}".replace("0.", ".")


def _analysis(truth: NDArray[np.bool_], members: list[Floats]) -> list[int]:
    right = (np.array(members) >= 0) == truth
    asked = np.isin(np.arange(len(truth)), VoteGate().unsure(members[0]))
    changed = (voted(*members) >= 0) != (members[0] >= 0)
    agreement = (right.all(axis=0), ~right.any(axis=0), right.any(axis=0) & ~right.all(axis=0))
    gate = (~asked, ~asked & right[0], asked, changed, changed & ~right[0])
    return [len(truth), *(int(each.sum()) for each in (*agreement, *gate))]


def tables(results: Results) -> Iterator[page.TitledTable]:
    validation = slice(results.validation_rows)
    parts = {"Validation": validation, "Test": slice(results.validation_rows, None)}
    for place, (title, rows) in enumerate(parts.items()):
        body = []
        for (kind, vectors), published in _PUBLISHED.items():
            body.append([_NAMES[kind], vectors])
            for downsample, theirs in zip((True, False), published[2 * place :], strict=False):
                verdicts = results.verdicts(kind, vectors, downsample)[:, rows]
                body[-1] += [_ours(results.truth[rows], verdicts), theirs]
        header = ["Model", "Vectors", "Downsampled", "Paper", "All rows", "Paper"]
        yield f"{title}: macro-F1 / accuracy", header, body
    members = [each[validation] for each in results.members("informal", False, 0)]
    counts = zip(
        _PUBLISHED_ANALYSIS.items(), _analysis(results.truth[validation], members), strict=True
    )
    body = [[name, f"{ours:,}", f"{theirs:,}"] for (name, theirs), ours in counts]
    yield (
        "Agreement and the gate",
        ["Informal vectors, all rows, first seed", "Ours", "Paper"],
        body,
    )


def agreement_chart(results: Results) -> str:
    rows = slice(results.validation_rows)
    verdicts = [each[rows] >= 0 for each in results.members("informal", False, 0)]
    strips = np.array([results.truth[rows], *verdicts])
    strips = strips[:, np.lexsort(strips[::-1])]
    disputed = strips[:, strips[1:].any(axis=0) != strips[1:].all(axis=0)]
    names = ["Gold label", *(_NAMES[kind] for kind in ("transformer", *RECURRENT))]
    return charts.strips(
        names,
        {
            f"All {strips.shape[1]:,} validation tweets, sorted; dark is OFF": strips.tolist(),
            f"The {disputed.shape[1]:,} on which the models disagree": disputed.tolist(),
        },
    )


def write_report(path: Path, results: Results) -> None:
    notes = [
        "This is a quick run on a few hundred rows. Its figures mean nothing." * results.quick,
        "The paper's informal vectors come from 24 million tweets and its news vectors from 4.76 "
        "million articles without stop words. Ours come from the far smaller data folder, with "
        "stop words. The stem vectors are ours: skip-gram on each word's first five letters.",
        f"The transformer is {results.encoder}, where the paper has {BERTURK}."
        * (results.encoder != BERTURK),
        "Each model keeps its best epoch on validation and says OFF from 0.5. Figures with ± are "
        "the mean and standard deviation over the recurrent networks' seeds.",
    ]
    sections = [page.paragraph(note) for note in notes if note]
    sections += [*(page.table(*each) for each in tables(results)), agreement_chart(results)]
    subtitle = "Özdemir and Yeniterzi, SU-NLP at SemEval-2020 Task 12, repeated with Nezaket."
    page.write_page(path, "OffensEval 2020, Turkish", subtitle, sections)
