"""The charts that matplotlib draws, as parts of a page."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from matplotlib.figure import Figure

from ink_agents.evaluation.document import Document
from ink_agents.report import blunders, figures, phrases
from ink_agents.report.markup import section, tag
from ink_agents.report.sheet import data_url, downloads
from ink_agents.report.tables import Table
from ink_env import LEVELS

_PHONE_WIDTH = 3.0  # This is in inches, so that a label of 8 points is 12 pixels high on a phone.


class Drawing(NamedTuple):
    """A figure as a part of a page, and as the files that the page offers to save."""

    element: Element
    files: dict[str, bytes]


def drawing(name: str, description: str, draw: Callable[[float], Figure]) -> Drawing:
    """`draw` takes a width. It is called for a desk and for a phone, and the style sheet shows one."""
    wide = draw(figures.WIDTH)
    files = {f"{name}.{kind}": figures.rendered(wide, kind) for kind in ("svg", "pdf")}
    shown = {"wide": files[f"{name}.svg"], "narrow": figures.rendered(draw(_PHONE_WIDTH), "svg")}
    images = (
        tag("img", src=data_url(data, "image/svg+xml"), alt=description, class_=f"figure {screen}")
        for screen, data in shown.items()
    )
    links = downloads((file[-3:].upper(), file, data) for file, data in files.items())
    return Drawing(tag("figure", images, links), files)


def rates(table: Table, levels: int) -> Element:
    """The win rates in the `levels` columns that follow a table's first."""
    description = "Win rate by level; the table below has the figures"
    return drawing("win_rates", description, lambda width: figures.rates([(table, levels)], width)).element


def curves(name: str, description: str, rows: Sequence[Sequence[figures.Panel]], **options: Any) -> Drawing:
    """On a phone, the panels stand one under another. `options` are those of `figures.curves`."""

    def draw(width: float) -> Figure:
        stacked = [[panel] for row in rows for panel in row]
        return figures.curves(rows if width == figures.WIDTH else stacked, width=width, **options)

    return drawing(name, description, draw)


def learning_curves(document: Document) -> Element | None:
    def drawn(log: list[Document]) -> Element:
        logs = {level.capitalize(): _at_level(log, level) for level in (*LEVELS, "table")}
        logs = {label: rows for label, rows in logs.items() if rows}
        if not logs:
            return tag("p", "This run has logged no validation yet.")
        runs = {label: [rows] for label, rows in logs.items()}
        titles = {"validation/win_rate": "Win rate", "validation/bottles_left": "Bottles left"}
        panels = [figures.Panel(title, metric, "steps", runs) for metric, title in titles.items()]
        return curves("curves", "Validation results against steps of training", [panels]).element

    runs = [agent for agent in document["agents"] if agent["learning_curve"] is not None]
    note = (
        "Measured during training on the validation deals, which chose the checkpoint. "
        "They are not the benchmark's deals."
    )
    parts = [(tag("h3", run["name"]), drawn(run["learning_curve"])) for run in runs]
    return section("Learning curves", note, parts) if parts else None


def mistakes_by_turn(rows: Sequence[Document]) -> Element | None:
    if not (logs := {phrases.player(row): [row["by_turn"]] for row in rows if row["by_turn"]}):
        return None
    panels = [figures.Panel("Points lost", "loss", "turn", logs)] * blunders.have_chances(rows)
    panels.append(figures.Panel("Turns lost", "turns_lost", "turn", logs))
    note = "The mean over all games. A player with little chance left can lose little, but still loses turns."
    chart = curves("mistakes_by_turn", "What the moves of each turn lost", [panels])
    return section("Mistakes by turn", note, chart.element)


def _at_level(log: list[Document], level: str) -> list[Document]:
    """The rows that validated at `level`, with the level taken out of their keys."""
    prefix = f"validation/{level}/"
    rows = (row for row in log if any(key.startswith(prefix) for key in row))
    return [{key.replace(prefix, "validation/"): value for key, value in row.items()} for row in rows]
