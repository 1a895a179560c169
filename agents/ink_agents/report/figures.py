"""Charts for a page or a paper, drawn by matplotlib.

A series has its own dashes and marker as well as a colour.
"""

import contextlib
import io
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ink_agents.evaluation.document import Document
from ink_agents.report import tables
from ink_agents.report.charts import COLOURS, compact, percent
from ink_agents.report.curves import Log, band_of

FORMATS = ("svg", "pdf", "png")
# For each horizontal axis, the key of a log and the size of its unit.
AXES = {"steps": ("steps", 1), "minutes": ("seconds", 60), "games": ("games", 1), "turn": ("turn", 1)}
WIDTH = 6.75  # inches: the text of a page with two columns
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)), (0, (3, 1.2, 1, 1.2, 1, 1.2)))
_MARKERS = "os^Dv*PXh<>pd"  # 13 and 5 have no common factor, so 65 series differ without colour
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e2e2e2",
    "axes.axisbelow": True,
    "text.parse_math": False,  # a name may hold a dollar sign
    "svg.fonttype": "none",
    "svg.hashsalt": "ink",
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}
_BAND = "The mean over seeds, in a band from the lowest run to the highest"
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Panel(NamedTuple):
    title: str
    metric: str  # a key of the logs
    by: str  # one of AXES
    logs: Mapping[str, Sequence[Log]]  # of each label's runs


def curves(rows: Sequence[Sequence[Panel]], title: str | None = None, width: float = WIDTH) -> Figure:
    """Each label's mean curve, in a band from its lowest run to its highest."""
    labels = list(dict.fromkeys(label for row in rows for panel in row for label in panel.logs))
    columns = _legend_columns(labels, width)
    with _styled():
        height = 2.3 * len(rows) + 0.18 * -(-len(labels) // columns) + 0.3
        figure = Figure(figsize=(width, height), layout="constrained")
        grid = figure.subplots(len(rows), max(map(len, rows)), squeeze=False)
        for row, places in zip(rows, grid, strict=True):
            for panel, axes in zip(row, places, strict=False):
                _draw_panel(axes, panel, labels)
            for axes in places[len(row) :]:
                axes.remove()
        is_banded = any(len(logs) > 1 for row in rows for panel in row for logs in panel.logs.values())
        figure.legend(
            [Line2D([], [], **_series(index)) for index in range(len(labels))],
            labels,
            title=textwrap.fill(_BAND, int(16 * width)) if is_banded else None,
            loc="outside lower center",
            ncols=columns,
            frameon=False,
            handlelength=4,
        )
        if title:
            figure.suptitle(title)
    return figure


def rates(table: tables.Table, levels: int, width: float = WIDTH) -> Figure:
    """The win rates in the `levels` columns that follow a table's first, as bars with their intervals."""
    labels = [row[0].text for row in table.rows if isinstance(row[0], tables.Label)]
    columns, pitch = _legend_columns(labels, width), 0.8 / max(len(labels), 1)
    with _styled():
        height = levels * (0.13 * len(labels) + 0.12) + 0.18 * -(-len(labels) // columns) + 0.7
        figure = Figure(figsize=(width, height), layout="constrained")
        axes: Any = figure.subplots()
        for index, row in enumerate(table.rows):
            style = _marker(index)
            for level, cell in enumerate(row[1 : 1 + levels]):
                if isinstance(cell, tables.Figure) and cell.interval:
                    place = level + pitch * (index - (len(labels) - 1) / 2)
                    axes.barh(place, cell.value, 0.9 * pitch, color=style["color"], alpha=0.35)
                    axes.hlines(place, *cell.interval, color=style["color"], linewidth=1.3)
                    axes.plot(cell.value, place, clip_on=False, **style)
        axes.set_yticks(range(levels), [str(name) for name in table.columns[1 : 1 + levels]])
        axes.set(xlabel="games won, with 95% intervals", ylim=(levels - 0.5, -0.5))
        axes.set_xlim(0, min(max(axes.get_xlim()[1], 0.02), 1))
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda fraction, _: percent(fraction)))
        axes.grid(axis="x")
        handles = [Line2D([], [], **_marker(index)) for index in range(len(labels))]
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
    return figure


def differences(blocks: Sequence[tuple[str, Sequence[Document]]]) -> Figure:
    """Under each title, entries of `paired_groups` with their intervals, in win rate and in bottles."""
    labels = [[_pair_label(pair) for pair in pairs] for _, pairs in blocks]
    lines = [len(each) * (1.5 + max(label.count("\n") for label in each)) for each in labels]
    with _styled():
        figure = Figure(figsize=(WIDTH, 0.14 * sum(lines) + 0.5 * len(blocks) + 0.6), layout="constrained")
        grid = figure.subplots(len(blocks), 2, sharey="row", squeeze=False, height_ratios=lines)
        for (title, pairs), names, (rates, bottles) in zip(blocks, labels, grid, strict=True):
            _draw_intervals(rates, pairs, "", 100)
            _draw_intervals(bottles, pairs, "bottles_", 1)
            rates.set_yticks(range(len(pairs)), names)
            rates.set_ylim(len(pairs) - 0.5, -0.5)
            rates.set_title(title, loc="left")
        grid[-1, 0].set_xlabel("win rate, in points")
        grid[-1, 1].set_xlabel("bottles left (fewer is better)")
        figure.supxlabel("Differences with 95% intervals. A hollow marker is within the noise.", fontsize=8)
    return figure


def notice(text: str) -> Figure:
    """What stands in for a figure that has nothing to show."""
    with _styled():
        figure = Figure(figsize=(WIDTH, 0.5))
        figure.text(0.5, 0.5, text, ha="center", va="center")
    return figure


def rendered(figure: Figure, kind: str) -> bytes:
    """The file of a figure, in one of FORMATS. It holds no date, so the same figure gives the same bytes."""
    stream = io.BytesIO()
    with _styled():
        figure.savefig(stream, format=kind, dpi=200, metadata=_UNDATED.get(kind))
    return stream.getvalue()


@contextlib.contextmanager
def _styled() -> Iterator[None]:
    style: Any = _STYLE
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an SVG keeps the text, for its viewer's fonts
        yield


def _legend_columns(labels: Sequence[str], width: float) -> int:
    return max(1, min(len(labels), int(15 * width) // (max(map(len, labels), default=0) + 10)))


def _series(index: int) -> dict[str, Any]:
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "markersize": 4,
        "linewidth": 1.3,
    }


def _marker(index: int) -> dict[str, Any]:
    return _series(index) | {"linestyle": "none"}


def _draw_panel(axes: Any, panel: Panel, labels: list[str]) -> None:
    key, unit = AXES[panel.by]
    for label, logs in panel.logs.items():
        if band := band_of(logs, key, panel.metric):
            style, spent = _series(labels.index(label)), band.spent / unit
            if len(spent) == 1:
                axes.vlines(spent, band.low, band.high, color=style["color"], alpha=0.3, linewidth=5)
            elif len(logs) > 1:
                axes.fill_between(spent, band.low, band.high, color=style["color"], alpha=0.17, linewidth=0)
            marked = slice(None, None, -(len(spent) // 8 + 1))
            axes.plot(spent, band.mean, markevery=marked, clip_on=False, **style)
    axes.set(title=panel.title, xlabel="turn" if panel.by == "turn" else f"{panel.by} of training", xlim=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda number, _: compact(number)))
    if panel.metric.endswith("win_rate"):
        games = "validation" if panel.metric.startswith("validation/") else "training"
        axes.set(ylabel=f"{games} games won", ylim=(0, min(max(axes.get_ylim()[1], 0.02), 1.02)))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda fraction, _: percent(fraction)))
    elif panel.metric == "loss" and panel.by == "turn":
        axes.yaxis.set_major_formatter(FuncFormatter(lambda fraction, _: percent(fraction)))
    elif panel.metric.endswith("bottles_left"):
        axes.set(ylabel="bottles left", ylim=0)
    axes.grid()


def _pair_label(pair: Document) -> str:
    whole = f"{pair['first']} − {pair['second']}"
    halves = [pair["first"], f"− {pair['second']}"]
    return whole if len(whole) <= 40 else "\n".join(textwrap.fill(half, 40) for half in halves)


def _draw_intervals(axes: Any, pairs: Sequence[Document], prefix: str, scale: float) -> None:
    axes.axvline(0, color="#777777", linewidth=0.8)
    for row, pair in enumerate(pairs):
        low, high = (scale * end for end in pair[f"{prefix}interval"])
        face = "black" if pair["covers_seeds"] and not low <= 0 <= high else "white"
        axes.plot([low, high], [row, row], "k|-", linewidth=1.1, markersize=5)
        axes.plot(scale * pair[f"{prefix}difference"], row, "ko", markerfacecolor=face, markersize=4.5)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
