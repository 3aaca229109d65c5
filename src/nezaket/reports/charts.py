"""Small SVG charts whose x axis runs from 0 to 1."""

import math
from collections.abc import Iterable, Sequence
from html import escape

_LEFT, _TOP, _WIDTH, _HEIGHT = 80, 50, 380, 220
_HARMLESS, _OFFENSIVE, _GRID = "#3d7ea6", "#c2412d", "#d9dee3"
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


def _chart(
    title: str, axes: tuple[str, str], y_ticks: dict[float, str], marks: Sequence[str]
) -> str:
    parts = [_text(_LEFT, 36, title, 'font-weight="bold" font-size="15"')]
    for height, label in y_ticks.items():
        parts += [
            _line([(0, height), (1, height)], _GRID),
            _text(_LEFT - 6, _y(height) + 4, label, 'text-anchor="end"'),
        ]
    parts += [_text(_x(tick), _y(0) + 18, f"{tick:g}") for tick in _TICKS]
    parts.append(_text(_x(0.5), _y(0) + 38, axes[0]))
    parts.append(_text(-_y(0.5), 14, axes[1], 'text-anchor="middle" transform="rotate(-90)"'))
    content = "".join([*parts, *marks])
    return f'<svg viewBox="0 0 480 320" role="img" aria-label="{escape(title)}">{content}</svg>'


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


def score_histogram(counts: Sequence[int], threshold: float) -> str:
    """On a log scale, or the harmless texts would flatten all other bars."""
    decades = math.ceil(math.log10(max(*counts, 10))) + 0.3
    marks = []
    for number, count in enumerate(counts):
        left, height = number / len(counts), (math.log10(count) + 0.3) / decades if count else 0
        colour = _OFFENSIVE if left + 0.5 / len(counts) >= threshold else _HARMLESS
        marks.append(
            f'<rect x="{_x(left)}" y="{_y(height)}" width="{_WIDTH / len(counts) - 1:.1f}" '
            f'height="{height * _HEIGHT:.1f}" fill="{colour}"><title>{count:,}</title></rect>'
        )
    marks.append(_line([(threshold, 0), (threshold, 1)], "#1d2329", 'stroke-dasharray="4"'))
    ticks = {(power + 0.3) / decades: f"{10**power:,}" for power in range(int(decades) + 1)}
    return _chart(f"Scores, with the threshold at {threshold:g}", ("score", "texts"), ticks, marks)
