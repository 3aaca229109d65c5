"""Small SVG charts."""

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import groupby

_LEFT, _TOP, _WIDTH, _HEIGHT = 80, 50, 380, 220
_HARMLESS, _OFFENSIVE, _GRID = "#3d7ea6", "#c2412d", "#d9dee3"
_WIDE = 900
_TICKS = (0, 0.25, 0.5, 0.75, 1)


def _x(value: float) -> float:
    return round(_LEFT + value * _WIDTH, 1)


def _y(value: float) -> float:
    return round(_TOP + (1 - value) * _HEIGHT, 1)


def _text(x: float, y: float, text: str, more: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x}" y="{y}" {more}>{escape(text)}</text>'


def _line(points: Iterable[tuple[float, float]], colour: str, more: str = "") -> str:
    path = " ".join(f"{_x(x)},{_y(y)}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" {more}/>'


def _svg(title: str, width: int, height: int, parts: Sequence[str]) -> str:
    """It also stands alone, as an .svg file."""
    return (
        f'<svg class="{"wide" * (width == _WIDE)}" xmlns="http://www.w3.org/2000/svg" '
        f'viewBox="0 0 {width} {height}" role="img" aria-label="{escape(title)}" '
        f'font-family="sans-serif" font-size="13">'
        f'<rect width="{width}" height="{height}" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _chart(
    title: str,
    axes: tuple[str, str],
    y_ticks: dict[float, str],
    marks: Sequence[str],
    right: float = 1,
) -> str:
    parts = [_text(_LEFT, 36, title, 'font-weight="bold" font-size="15"')]
    for height, label in y_ticks.items():
        parts += [
            _line([(0, height), (1, height)], _GRID),
            _text(_LEFT - 6, _y(height) + 4, label, 'text-anchor="end"'),
        ]
    parts += [_text(_x(tick), _y(0) + 18, f"{tick * right:,.10g}") for tick in _TICKS]
    parts.append(_text(_x(0.5), _y(0) + 38, axes[0]))
    parts.append(_text(-_y(0.5), 14, axes[1], 'text-anchor="middle" transform="rotate(-90)"'))
    return _svg(title, 480, 320, [*parts, *marks])


def curve(
    title: str,
    axes: tuple[str, str],
    xs: Sequence[float],
    ys: Sequence[float],
    diagonal: bool = False,
) -> str:
    points = list(zip(xs, ys, strict=True))
    marks = [_line([(0, 0), (1, 1)], "#888", 'stroke-dasharray="4"')] * diagonal
    marks.append(
        _line(points[:: len(points) // 400 + 1] + points[-1:], _OFFENSIVE, 'stroke-width="2"')
    )
    return _chart(title, axes, {tick: f"{tick:g}" for tick in _TICKS}, marks)


def score_histogram(counts: Sequence[int], threshold: float | None) -> str:
    """On a log scale, or the harmless texts would flatten all other bars."""
    decades = math.ceil(math.log10(max(*counts, 10))) + 0.3
    marks = []
    for number, count in enumerate(counts):
        left, height = number / len(counts), (math.log10(count) + 0.3) / decades if count else 0
        is_over = threshold is not None and left + 0.5 / len(counts) >= threshold
        colour = _OFFENSIVE if is_over else _HARMLESS
        marks.append(
            f'<rect x="{_x(left)}" y="{_y(height)}" width="{_WIDTH / len(counts) - 1:.1f}" '
            f'height="{height * _HEIGHT:.1f}" fill="{colour}"><title>{count:,}</title></rect>'
        )
    title = "Scores of the chosen labels"
    if threshold is not None:
        marks.append(_line([(threshold, 0), (threshold, 1)], "#1d2329", 'stroke-dasharray="4"'))
        title = f"Scores, with the threshold at {threshold:g}"
    ticks = {(power + 0.3) / decades: f"{10**power:,}" for power in range(int(decades) + 1)}
    return _chart(title, ("score", "texts"), ticks, marks)


def _bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="20" fill="{colour}"/>'


def strips(names: Sequence[str], panels: Mapping[str, Sequence[Sequence[bool]]]) -> str:
    """In each panel, a strip for each name with a column for each item, dark where it is true."""
    parts, y = [], 0
    for title, rows in panels.items():
        parts.append(_text(140, y + 24, title, 'font-weight="bold"'))
        y += 34
        for name, row in zip(names, rows, strict=True):
            parts += [_text(132, y + 15, name, 'text-anchor="end"'), _bar(140, y, 750, _GRID)]
            x = 140.0
            for is_dark, run in groupby(row):
                width = 750 * len(list(run)) / len(row)
                parts += [_bar(x, y, width, "#1d2329")] * is_dark
                x += width
            y += 24
    return _svg(next(iter(panels)), _WIDE, y + 8, parts)


def bars(title: str, values: Sequence[tuple[str, float]]) -> str:
    parts = [_text(300, 24, title, 'font-weight="bold"')]
    longest = max(value for _, value in values)
    for number, (name, value) in enumerate(values):
        y, width = 38 + 26 * number, 530 * value / longest
        parts += [_text(292, y + 15, name, 'text-anchor="end"'), _bar(300, y, width, _HARMLESS)]
        parts.append(_text(round(306 + width), y + 15, f"{value:.3g}", ""))
    return _svg(title, _WIDE, 46 + 26 * len(values), parts)


def lines(title: str, x_name: str, series: Mapping[str, Sequence[tuple[float, float]]]) -> str:
    """Up to two series of points from (0, 0) up."""
    points = [point for each in series.values() for point in each]
    right = max((x for x, _ in points), default=1)
    top = math.floor(max((y for _, y in points if y < math.inf), default=0)) + 1
    marks = []
    for number, (name, colour) in enumerate(zip(series, (_HARMLESS, _OFFENSIVE), strict=False)):
        scaled = [(x / right, y / top) for x, y in series[name]]
        marks.append(_line(scaled, colour, 'stroke-width="2"'))
        marks.append(_text(_x(0.8), _y(0.2) + 18 * number, name, f'fill="{colour}"'))
    ticks = {value / top: str(value) for value in range(0, top + 1, top // 8 + 1)}
    return _chart(title, (x_name, ""), ticks, marks, right)
