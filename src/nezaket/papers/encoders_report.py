"""Our figures beside those of Kesgin, Yüce and Amasyali (2023)."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nezaket.reports import charts, page

UNTRAINED = "untrained tiny"

# Mask top-1 / top-5 on news and on sentiment; the probe, then zero-shot, on sentiment and on news.
_PUBLISHED = {
    "tiny": ("34.2 / 47.5", "22.4 / 36.4", "0.825", "0.715", "55.4", "27.9"),
    "mini": ("50.8 / 66.5", "31.6 / 49.4", "0.851", "0.757", "60.6", "26.9"),
    "small": ("61.2 / 74.5", "40.5 / 60.3", "0.888", "0.780", "68.3", "25.1"),
    "medium": ("65.7 / 80.2", "45.1 / 64.9", "0.897", "0.794", "67.7", "28.7"),
    "base": ("79.5 / 91.1", "52.0 / 72.7", "0.919", "0.870", "82.2", "32.7"),
}


@dataclass(frozen=True)
class Results:
    """Each is by encoder. The first two are then by data set: `news` or `sentiment`."""

    masks: dict[str, dict[str, Any]]
    vectors: dict[str, dict[str, Any]]
    speeds: dict[str, float]
    quick: bool


def _title(name: str) -> str:
    return Path(name).name


def _mask_cells(figures: dict[str, Any]) -> list[str]:
    if not figures:
        return ["cannot fill masks", "", ""]
    columns = (("news", ""), ("sentiment", ""), ("news", "commonest_"))
    return [
        " / ".join(f"{100 * figures[kind][f'{prefix}top_{top}']:.1f}" for top in (1, 5))
        for kind, prefix in columns
    ]


def _probe_cells(figures: dict[str, float]) -> list[str]:
    honest = f"{figures['accuracy']:.3f} ± {figures['deviation']:.3f}"
    return [honest, f"{figures['best_test_accuracy']:.3f}"]


def tables(results: Results) -> Iterator[page.TitledTable]:
    papers = {f"paper: {size}": cells for size, cells in _PUBLISHED.items()}
    yield (
        "Mask prediction, top-1 / top-5 in per cent",
        ["Encoder", "News", "Reviews", "Commonest pieces, news"],
        [[_title(name), *_mask_cells(figures)] for name, figures in results.masks.items()]
        + [[name, *cells[:2], ""] for name, cells in papers.items()],
    )
    yield (
        "Probe accuracy",
        ["Encoder", "Sentiment", "Best test epoch", "Topics", "Best test epoch"],
        [
            [_title(name), *_probe_cells(figures["sentiment"]), *_probe_cells(figures["news"])]
            for name, figures in results.vectors.items()
        ]
        + [[name, "", cells[2], "", cells[3]] for name, cells in papers.items()],
    )
    yield (
        "Zero-shot accuracy in per cent",
        ["Encoder", "Sentiment", "Topics"],
        [
            [_title(name), *(f"{100 * figures[k]['zero_shot']:.1f}" for k in ("sentiment", "news"))]
            for name, figures in results.vectors.items()
        ]
        + [[name, *cells[4:]] for name, cells in papers.items()],
    )
    yield (
        "Vectorisation",
        ["Encoder", "Texts a second"],
        [[_title(name), f"{speed:,.0f}"] for name, speed in results.speeds.items()],
    )


def speed_chart(results: Results) -> str:
    seconds = [(_title(name), 1000 / speed) for name, speed in results.speeds.items()]
    return charts.bars("Seconds to vectorise 1,000 news paragraphs, float32, batch 32", seconds)


def write_report(path: Path, results: Results) -> None:
    notes = [
        "This is a quick run on a few rows. Its figures mean nothing." * results.quick,
        "The paper's data sets are not public. Ours are film reviews, the SIB-200 topics and news "
        "paragraphs, so the figures compare in kind only. Mask figures also depend on the "
        "tokenizer, since shorter pieces are easier to guess.",
        "The probe's first figure takes the epoch that is best on validation rows. The paper takes "
        "the one that is best on the test rows, which flatters. On a GPU, the paper's tiny "
        "vectorises about 50 times as fast as its base.",
    ]
    sections = [page.paragraph(note) for note in notes if note]
    sections += [*(page.table(*each) for each in tables(results)), speed_chart(results)]
    subtitle = "Kesgin, Yüce and Amasyali, Tiny to Medium-Sized Turkish BERT Models (2023)."
    page.write_page(path, "Turkish encoders", subtitle, sections)
