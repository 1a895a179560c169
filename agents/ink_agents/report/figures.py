"""Charts for a page or a paper, drawn by matplotlib.

A series has its own dashes and marker as well as a colour. A figure goes into a paper without the page
around it, so its caption says whatever is needed to read it truly.
"""

import contextlib
import io
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure, FigureBase
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ink_agents.evaluation.document import Document
from ink_agents.report import tables
from ink_agents.report.charts import COLOURS, compact, percent
from ink_agents.report.curves import Log, band_of, points_of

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
_BAND = (
    "Each line is the mean over seeds, in a band from the lowest run to the highest. "
    "A run that ended before the others keeps its last value."
)
_LINE_HEIGHT = 0.14  # inches
_LETTERS_AN_INCH = 16
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Panel(NamedTuple):
    title: str
    metric: str  # a key of the logs
    by: str  # one of AXES
    logs: Mapping[str, Sequence[Log]]  # of each label's runs


def curves(
    rows: Sequence[Sequence[Panel]],
    title: str | None = None,
    width: float = WIDTH,
    notes: Sequence[str] = (),
    series: Mapping[str, int] | None = None,
) -> Figure:
    """Each label's mean curve, in a band from its lowest run to its highest.

    `notes` join the caption. `series` gives each label the colour that it has in other figures.
    """
    panels = [panel for row in rows for panel in row]
    labels = dict.fromkeys(label for panel in panels for label in panel.logs)
    styles = {label: _series(series[label] if series else index) for index, label in enumerate(labels)}
    is_banded = any(len(logs) > 1 for panel in panels for logs in panel.logs.values())
    caption = [*[_BAND] * is_banded, *_unmeasured(panels), *notes]
    with _styled():
        figure = Figure(layout="constrained")
        grid = figure.subplots(len(rows), max(map(len, rows)), squeeze=False)
        for row, places in zip(rows, grid, strict=True):
            if len({panel.metric for panel in row}) == 1:
                for axes in places[1:]:
                    axes.sharey(places[0])
            for panel, axes in zip(row, places, strict=False):
                _draw_curves(axes, panel, styles)
            for panel, axes in zip(row, places, strict=False):
                _label_panel(axes, panel)
            for axes in places[len(row) :]:
                axes.remove()
        margins = _add_legend(figure, styles, width, title) + _add_caption(figure, caption, width)
        figure.set_size_inches(width, 2.0 * len(rows) + margins)
    return figure


def rates(charts: Sequence[tuple[tables.Table, int]], width: float = WIDTH) -> Figure:
    """The win rates of some tables, as bars with their intervals.

    With each table comes the number of its levels, whose columns follow its first.
    """
    with _styled():
        figure, heights = Figure(layout="constrained"), []
        grid = figure.add_gridspec(len(charts), 1)
        for place, (table, levels) in enumerate(charts):
            part = figure.add_subfigure(grid[place]) if len(charts) > 1 else figure
            _draw_rates(part.subplots(), table, levels)
            names = (row[0] for row in table.rows if isinstance(row[0], tables.Label))
            styles = {name.text: _marker(name.series or 0) for name in names}
            caption = [f"{table.title}.", *table.footnotes]
            margins = _add_legend(part, styles, width) + _add_caption(part, caption, width)
            heights.append(levels * (0.13 * len(table.rows) + 0.12) + 0.6 + margins)
        grid.set_height_ratios(heights)
        figure.set_size_inches(width, sum(heights))
    return figure


def differences(
    blocks: Sequence[tuple[str, Sequence[Document]]], notes: Sequence[str] = (), width: float = WIDTH
) -> Figure:
    """Under each title, entries of `paired_groups` with their intervals, in win rate and in bottles.

    All blocks share their scales. A narrow figure has each pair's name over its row, and not beside it.
    """
    is_narrow = width < WIDTH
    letters = int(_LETTERS_AN_INCH * (width - 0.2)) if is_narrow else 40
    labels = [[_pair_label(pair, letters) for pair in pairs] for _, pairs in blocks]
    pitches = [1.5 + is_narrow + max(label.count("\n") for label in each) for each in labels]
    lines = [pitch * len(each) for pitch, each in zip(pitches, labels, strict=True)]
    with _styled():
        figure = Figure(layout="constrained")
        grid = figure.subplots(len(blocks), 2, sharex="col", sharey="row", squeeze=False, height_ratios=lines)
        for (title, pairs), names, pitch, (rates, bottles) in zip(blocks, labels, pitches, grid, strict=True):
            _draw_intervals(rates, pairs, "", 100)
            _draw_intervals(bottles, pairs, "bottles_", 1)
            rates.set_title(title, loc="left")
            if is_narrow:
                _name_rows_above(rates, names, pitch)
            else:
                rates.set_yticks(range(len(pairs)), names)
                rates.set_ylim(len(pairs) - 0.5, -0.5)
        grid[-1, 0].set_xlabel("win rate, in points")
        grid[-1, 1].set_xlabel(
            "bottles left\n(fewer is better)" if is_narrow else "bottles left (fewer is better)"
        )
        caption = ["Differences with 95% intervals. A marker is hollow where its interval contains zero."]
        if not all(pair["covers_seeds"] for _, pairs in blocks for pair in pairs):
            caption.append("A dashed interval involves a method with one run.")
        margin = _add_caption(figure, [*caption, *notes], width)
        figure.set_size_inches(width, _LINE_HEIGHT * sum(lines) + 0.5 * len(blocks) + 0.45 + margin)
    return figure


def notice(text: str, width: float = WIDTH) -> Figure:
    """What stands in for a figure that has nothing to show."""
    with _styled():
        figure = Figure(figsize=(width, 0.5))
        figure.text(0.5, 0.5, _wrapped(text, width), ha="center", va="center")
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


def _wrapped(text: str, width: float) -> str:
    return textwrap.fill(text, int(_LETTERS_AN_INCH * width), break_on_hyphens=False)


def _add_legend(
    figure: FigureBase, styles: Mapping[str, dict[str, Any]], width: float, title: str | None = None
) -> float:
    """Returns the inches of height that it takes."""
    labels = [_wrapped(label, width - 0.7) for label in styles]
    longest = max((len(line) for label in labels for line in label.splitlines()), default=0)
    columns = max(1, min(len(labels), int(15 * width) // (longest + 10)))
    handles = [Line2D([], [], **style) for style in styles.values()]
    figure.legend(
        handles,
        labels,
        title=title,
        title_fontsize=10,
        loc="outside upper center",
        ncols=columns,
        frameon=False,
        handlelength=1 if all(style["linestyle"] == "none" for style in styles.values()) else 4,
    )
    lines = sum(1 + label.count("\n") for label in labels)
    return 0.18 * -(-lines // columns) + 0.25 * bool(title) + 0.1


def _add_caption(figure: FigureBase, sentences: Sequence[str], width: float) -> float:
    """Returns the inches of height that it takes."""
    if not sentences:
        return 0.0
    text = _wrapped(" ".join(sentences), width)
    figure.supxlabel(text, x=0.01, ha="left", fontsize=7.5, color="#444444")
    return _LINE_HEIGHT * (1 + text.count("\n"))


def _unmeasured(panels: Sequence[Panel]) -> Iterator[str]:
    """A sentence for each label that has runs which no panel can draw."""
    for label, logs in {label: logs for panel in panels for label, logs in panel.logs.items()}.items():
        drawn = sum(any(points_of(log, each.metric, AXES[each.by][0]) for each in panels) for log in logs)
        if not drawn:
            yield f"{label} has no such measurement, and so no curve."
        elif drawn < len(logs):
            yield f"The curve of {label} has only the {drawn} of its {len(logs)} runs that were measured."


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


def _draw_curves(axes: Any, panel: Panel, styles: Mapping[str, dict[str, Any]]) -> None:
    key, unit = AXES[panel.by]
    for label, logs in panel.logs.items():
        if band := band_of(logs, key, panel.metric):
            style, spent = styles[label], band.spent / unit
            if len(spent) == 1:
                axes.vlines(spent, band.low, band.high, color=style["color"], alpha=0.3, linewidth=5)
            elif len(logs) > 1:
                axes.fill_between(spent, band.low, band.high, color=style["color"], alpha=0.17, linewidth=0)
            marked = slice(None, None, -(len(spent) // 8 + 1))
            axes.plot(spent, band.mean, markevery=marked, clip_on=False, **style)


def _label_panel(axes: Any, panel: Panel) -> None:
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


def _draw_rates(axes: Any, table: tables.Table, levels: int) -> None:
    pitch = 0.8 / max(len(table.rows), 1)
    for index, (name, *cells) in enumerate(table.rows):
        assert isinstance(name, tables.Label)
        style = _marker(name.series or 0)
        for level, cell in enumerate(cells[:levels]):
            place = level + pitch * (index - (len(table.rows) - 1) / 2)
            if isinstance(cell, tables.Figure) and cell.interval:
                axes.barh(place, cell.value, 0.9 * pitch, color=style["color"], alpha=0.35)
                axes.hlines(place, *cell.interval, color=style["color"], linewidth=1.3)
                axes.plot(cell.value, place, clip_on=False, **style)
                remark, start = cell.warning, cell.interval[1]
            else:  # An empty row would read as a rate of zero.
                remark, start = "no result", 0.0
            if remark:
                beside = {"xytext": (4, 0), "textcoords": "offset points", "va": "center"}
                axes.annotate(remark, (start, place), fontsize=7, color=style["color"], **beside)
    axes.set_yticks(range(levels), [str(name) for name in table.columns[1 : 1 + levels]])
    axes.set(xlabel="games won", ylim=(levels - 0.5, -0.5))
    axes.set_xlim(0, min(max(axes.get_xlim()[1], 0.02), 1))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda fraction, _: percent(fraction)))
    axes.grid(axis="x")


def _pair_label(pair: Document, letters: int) -> str:
    whole = f"{pair['first']} − {pair['second']}"
    halves = [pair["first"], f"− {pair['second']}"]
    return whole if len(whole) <= letters else "\n".join(textwrap.fill(half, letters) for half in halves)


def _name_rows_above(axes: Any, names: Sequence[str], pitch: float) -> None:
    """`pitch` is the height of a row, in lines of text. The names may reach over the next axes."""
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
    for row, name in enumerate(names):
        place = {"transform": axes.get_yaxis_transform(), "va": "bottom", "in_layout": False}
        axes.text(0, row - 0.45 / pitch, name, bbox=backing, **place)
    axes.set(yticks=[], ylim=(len(names) - 1 + 0.6 / pitch, 0.6 / pitch - 1), zorder=1)


def _draw_intervals(axes: Any, pairs: Sequence[Document], prefix: str, scale: float) -> None:
    axes.axvline(0, color="#777777", linewidth=0.8)
    for row, pair in enumerate(pairs):
        low, high = (scale * end for end in pair[f"{prefix}interval"])
        face, line = "white" if low <= 0 <= high else "black", "-" if pair["covers_seeds"] else "--"
        axes.plot([low, high], [row, row], f"k|{line}", linewidth=1.1, markersize=5)
        axes.plot(scale * pair[f"{prefix}difference"], row, "ko", markerfacecolor=face, markersize=4.5)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.tick_params(axis="x", labelbottom=True)
    axes.grid(axis="x")
