"""The small drawings in tables, and a game's chance of winning, as inline SVG.

A series has a shape as well as a colour.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ink_agents.analysis.results import MoveAnalysis
from ink_agents.report.markup import Content, tag

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00", "#56b4e9")  # Okabe and Ito's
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
_LABEL_WIDTH = 19  # A short turn gets no number, where that would run into the one before.
_WIDE, _NARROW = 960, 340  # a chart is drawn for a desk and for a phone, and the style shows one

BAD_LUCK, MISTAKE, GOOD_LUCK = 4, 1, 2  # the series that mark them: a triangle down, a square, a triangle up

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


def chance_chart(moves: Sequence[MoveAnalysis], final: float) -> Element:
    """The chance of winning through a game, with its mistakes and its swings of luck marked."""
    return _for_both_widths(_chances(moves, final, _WIDE, 300), _chances(moves, final, _NARROW, 240))


def _chances(moves: Sequence[MoveAnalysis], final: float, width: int, height: int) -> Element:
    x, y = _scale(0, len(moves), _LEFT, width - _RIGHT), _scale(0, 1, height - _BOTTOM, _TOP)
    marks: list[Content] = [
        _grid([0, 0.25, 0.5, 0.75, 1], y, width, percent),
        _label(width / 2, height - 4, "turn"),
    ]
    labelled_at = 0.0
    for turn in dict.fromkeys(move.turn for move in moves):
        steps = [step for step, move in enumerate(moves) if move.turn == turn]
        marks.append(tag("path", d=f"M{x(steps[0]):.1f} {y(0)}v6", class_="reference"))
        if (middle := x((steps[0] + steps[-1] + 1) / 2)) - labelled_at >= _LABEL_WIDTH:
            marks.append(_label(middle, height - _BOTTOM + 18, str(turn)))
            labelled_at = middle
    # A move's own loss falls in the first half of its step, and its luck in the second.
    corners, markers, size = [], [], 1.2 if width == _WIDE else 0.8
    for step, move in enumerate(moves):
        assert move.chance is not None and move.loss is not None
        after = move.chance - move.loss
        corners += [(step, move.chance), (step + 0.5, after)]
        if move.is_mistake:
            markers.append(_marker(MISTAKE, x(step + 0.5), y(after), size))
        if move.luck and move.is_swing:
            markers.append(
                _marker(GOOD_LUCK if move.luck > 0 else BAD_LUCK, x(step + 1), y(after + move.luck), size)
            )
    path = " ".join(f"{x(step):.1f},{y(chance):.1f}" for step, chance in [*corners, (len(moves), final)])
    marks += [
        tag("polygon", points=f"{x(0)},{y(0)} {path} {x(len(moves))},{y(0)}", fill=_colour(0), opacity=0.12),
        tag("polyline", points=path, stroke=_colour(0), class_="line"),
        markers,
    ]
    return _chart(width, height, "Chance of winning by move; the list below has the turning points", marks)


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


def bar(value: float, most: float, series: int) -> Element:
    return _strip(7, tag("rect", width=_scale(0, most, 0, _STRIP)(value), height=7, fill=_colour(series)))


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
    return COLOURS[series % len(COLOURS)]


def _marker(series: int, x: float, y: float, size: float = 1) -> Element:
    place = f"translate({x:.1f} {y:.1f}) scale({size})"
    return tag("path", d=_SHAPES[series % len(_SHAPES)], transform=place, fill=_colour(series))


def _scale(low: float, high: float, start: float, end: float) -> Scale:
    return lambda value: start + (end - start) * (value - low) / ((high - low) or 1)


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


def _for_both_widths(wide: Element, narrow: Element) -> Element:
    return tag("div", tag("div", wide, class_="wide"), tag("div", narrow, class_="narrow"))


def _strip(height: int, *marks: Content) -> Element:
    return tag("svg", marks, viewBox=f"0 0 {_STRIP} {height}", class_="strip", aria_hidden="true")
