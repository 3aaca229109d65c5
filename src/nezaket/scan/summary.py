"""What a scan found, in memory that does not grow with the file."""

import heapq
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from nezaket.reports import charts, page
from nezaket.runtime.detector import Detector
from nezaket.scan.job import Piece
from nezaket.scan.scoring import Verdicts

Progress = Callable[[int, float | None], None]
"""Is told the rows done and, if it is known, the share of the whole that they are."""

_BINS, _WORST, _SHOWN_CHARACTERS = 40, 50, 500


@dataclass
class Summary:
    rows: int = 0
    errors: int = 0
    categories: Counter[str] = field(default_factory=Counter)
    """The flagged rows by category, or by label for a model without categories."""
    many_labels: bool = False
    histogram: Counter[int] = field(default_factory=Counter)
    worst: list[tuple[float, str, str, str]] = field(default_factory=list)
    """The score, category, place and text of the highest-scoring flagged rows."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, piece: Piece, verdicts: Verdicts) -> "Summary":
        scores, lines, offensive = verdicts["score"], piece.batch.lines, verdicts["offensive"]
        categories = [
            c or label for c, label in zip(verdicts["category"], verdicts["label"], strict=True)
        ]
        flagged = [
            row for row, name in enumerate(categories) if name and offensive[row] is not False
        ]
        many_labels = any(offensive[row] is None for row in flagged[:1])
        bins = Counter(min(int(s * _BINS), _BINS - 1) for s in scores if s is not None)
        worst = [
            (
                scores[r],
                categories[r],
                f"{piece.source.name}:{lines[r]}",
                str(piece.texts[r])[:_SHOWN_CHARACTERS],
            )
            for r in heapq.nlargest(_WORST, flagged, scores.__getitem__)
        ]
        found = Counter(categories[row] for row in flagged)
        return cls(
            len(scores),
            len(scores) - bins.total(),
            found,
            many_labels,
            bins,
            worst,
            list(piece.notes),
        )

    def add(self, other: "Summary") -> None:
        self.rows += other.rows
        self.errors += other.errors
        self.categories += other.categories
        self.many_labels |= other.many_labels
        self.histogram += other.histogram
        self.worst = heapq.nlargest(_WORST, self.worst + other.worst)
        self.notes += other.notes

    def __str__(self) -> str:
        offensive = self.categories.total()
        failed = f", {self.errors:,} not scored (see the error column)" if self.errors else ""
        if self.many_labels:
            counts = (f"{count:,} {label}" for label, count in self.categories.most_common())
            return f"{self.rows:,} rows: {', '.join(counts)}{failed}"
        share = offensive / (self.rows or 1)
        return f"{self.rows:,} rows, {offensive:,} offensive ({share:.1%}){failed}"

    def write_report(self, path: Path, detector: Detector) -> None:
        categories = [(name, f"{count:,}") for name, count in self.categories.most_common()]
        sections = [
            charts.score_histogram(
                [self.histogram[each] for each in range(_BINS)], detector.threshold
            ),
            page.table("Categories", ("Category", "Texts"), categories),
            page.table(
                "The surest texts" if self.many_labels else "The worst texts",
                ("Score", "Category", "Place", "Text"),
                [(f"{score:.3f}", *rest) for score, *rest in self.worst],
            ),
        ]
        subtitle = f"{self}. Model {detector.version}, profile {detector.profile}."
        page.write_page(path, "Nezaket scan", subtitle, sections)
