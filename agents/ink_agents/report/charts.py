"""Charts as inline SVG. A series has a shape as well as a colour."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ink_agents.report.markup import Content, tag

_COLOURS = ("#2f6596", "#c4452f", "#2e8159", "#8458b8", "#b97d0a", "#23222b", "#c2559a")
_SHAPES = (
    "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    "M-4-4h8v8h-8z",
    "M0-5.5l5.5 9.5h-11z",
    "M0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
    "M0 5.5l5.5-9.5h-11z",
    "M-1.7-5h3.4v3.3h3.3v3.4h-3.3v3.3h-3.4v-3.3h-3.3v-3.4h3.3z",
)
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 22, 12, 42
_STRIP = 110
_MARKERS_ON_A_LINE = 12

Scale = Callable[[float], float]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def percent(fraction: float) -> str:
    return f"{100 * fraction:g}%"


def compact(number: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:g}{suffix}"
    return f"{number:g}"


def swatch(series: int) -> Element:
    return tag("svg", _marker(series, 0, 0), viewBox="-7 -7 14 14", class_="swatch", aria_hidden="true")


def legend(names: Mapping[int, str]) -> Element:
    return tag("p", (tag("span", swatch(series), name) for series, name in names.items()), class_="legend")


def rate_chart(categories: Sequence[str], series: Sequence[Sequence[Estimate | None]]) -> Element:
    """For each category, each series' rate as a bar with its interval."""
    width, height = 960, 320
    ticks = _ticks(max((point.high for points in series for point in points if point), default=1))
    y = _scale(0, ticks[-1], height - _BOTTOM, _TOP)
    band = (width - _LEFT - _RIGHT) / len(categories)
    pitch = min(34, 0.8 * band / len(series))
    marks: list[Content] = [_grid(ticks, y, width, percent)]
    for column, category in enumerate(categories):
        middle = _LEFT + band * (column + 0.5)
        marks.append(_label(middle, height - _BOTTOM + 24, category))
        for index, points in enumerate(series):
            if point := points[column]:
                x, top = middle + pitch * (index - (len(series) - 1) / 2), y(point.value)
                bar = f"M{x - 0.43 * pitch:.1f} {top:.1f}h{0.86 * pitch:.1f}V{y(0)}h{-0.86 * pitch:.1f}z"
                whisker = f"M{x - 4:.1f} {y(point.low):.1f}h8m-4 0V{y(point.high):.1f}m-4 0h8"
                marks += [
                    tag("path", d=bar, fill=_colour(index), opacity=0.4),
                    tag("path", d=whisker, stroke=_colour(index), class_="line"),
                    _marker(index, x, top),
                ]
    return _chart(width, height, "Win rate by level; the table below has the figures", marks)


def line_chart(
    title: str, series: Mapping[int, Sequence[tuple[float, float]]], name_tick: Callable[[float], str]
) -> Element:
    """Lines over training steps."""
    width, height = 470, 270
    across = _ticks(max(x for points in series.values() for x, _ in points))
    up = _ticks(max(y for points in series.values() for _, y in points))
    x, y = _scale(0, across[-1], _LEFT, width - _RIGHT), _scale(0, up[-1], height - _BOTTOM, _TOP)
    marks: list[Content] = [_grid(up, y, width, name_tick), _label(width / 2, height - 4, "steps")]
    marks += [_label(x(tick), height - _BOTTOM + 18, compact(tick)) for tick in across]
    for index, points in series.items():
        path = " ".join(f"{x(step):.1f},{y(value):.1f}" for step, value in points)
        marks.append(tag("polyline", points=path, stroke=_colour(index), class_="line"))
        marked = points[:: -math.ceil(len(points) / _MARKERS_ON_A_LINE)]
        marks += [_marker(index, x(step), y(value), 0.7) for step, value in marked]
    return tag("figure", tag("figcaption", title), _chart(width, height, title, marks))


def interval_strip(estimate: Estimate, low: float, high: float, reference: float, series: int) -> Element:
    """An estimate on an axis from `low` to `high`, with a tick at `reference`."""
    x = _scale(low, high, 4, _STRIP - 4)
    return _strip(
        12,
        tag("path", d=f"M0 6H{_STRIP}", class_="grid"),
        tag("path", d=f"M{x(reference):.1f} 0v12", class_="reference"),
        tag(
            "path",
            d=f"M{x(estimate.low):.1f} 6H{x(estimate.high):.1f}",
            stroke=_colour(series),
            class_="line",
        ),
        _marker(series, x(estimate.value), 6, 0.6),
    )


def histogram(counts: Sequence[int], bins: int, series: int) -> Element:
    """Scaled to its tallest bar. The first bar is darker than the rest."""
    pitch, y = _STRIP / bins, _scale(0, max(counts), 33, 1)
    bars = (
        tag(
            "rect",
            tag("title", f"{index} left: {count:,} of {sum(counts):,} games"),
            x=pitch * index,
            y=y(count),
            width=0.85 * pitch,
            height=33 - y(count),
            opacity=0.5 if index else 1,
        )
        for index, count in enumerate(counts)
        if count
    )
    return _strip(34, tag("path", d=f"M0 33.5H{_STRIP}", class_="grid"), tag("g", bars, fill=_colour(series)))


def _colour(series: int) -> str:
    return _COLOURS[series % len(_COLOURS)]


def _marker(series: int, x: float, y: float, size: float = 1) -> Element:
    place = f"translate({x:.1f} {y:.1f}) scale({size})"
    return tag("path", d=_SHAPES[series % len(_SHAPES)], transform=place, fill=_colour(series))


def _scale(low: float, high: float, start: float, end: float) -> Scale:
    return lambda value: start + (end - start) * (value - low) / ((high - low) or 1)


def _ticks(most: float) -> list[float]:
    """At most six round numbers, from 0 to `most` or a little past it."""
    most = most if most > 1e-9 else 1
    power = 10.0 ** math.floor(math.log10(most / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if 5.000001 * power * factor >= most)
    return [step * index for index in range(math.ceil(most / step - 1e-5) + 1)]


def _label(x: float, y: float, text: str, anchor: str = "middle") -> Element:
    return tag("text", text, x=x, y=y, text_anchor=anchor)


def _grid(ticks: Sequence[float], y: Scale, width: int, name_tick: Callable[[float], str]) -> Content:
    return [
        (
            tag("path", d=f"M{_LEFT} {y(tick):.1f}H{width - _RIGHT}", class_="grid"),
            _label(_LEFT - 7, y(tick) + 4, name_tick(tick), "end"),
        )
        for tick in ticks
    ]


def _chart(width: int, height: int, label: str, marks: Content) -> Element:
    return tag("svg", marks, viewBox=f"0 0 {width} {height}", role="img", aria_label=label, class_="chart")


def _strip(height: int, *marks: Content) -> Element:
    return tag("svg", marks, viewBox=f"0 0 {_STRIP} {height}", class_="strip", aria_hidden="true")
