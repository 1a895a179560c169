"""The charts that matplotlib draws, as parts of a page."""

from collections.abc import Callable, Sequence
from xml.etree.ElementTree import Element

from matplotlib.figure import Figure

from ink_agents.evaluation.document import Document
from ink_agents.report import blunders, figures, phrases
from ink_agents.report.markup import section, tag
from ink_agents.report.sheet import data_url
from ink_agents.report.tables import Table
from ink_env import LEVELS

_PHONE_WIDTH = 3.0  # This is in inches, so that a label of 8 points is 12 pixels high on a phone.


def rates(table: Table, levels: int) -> Element:
    """The win rates in the `levels` columns that follow a table's first."""
    description = "Win rate by level; the table below has the figures"
    return _for_both_widths(description, lambda width: figures.rates(table, levels, width))


def curves(rows: Sequence[Sequence[figures.Panel]], description: str) -> Element:
    """On a phone, the panels stand one under another."""
    stacked = [[panel] for row in rows for panel in row]
    return _for_both_widths(
        description, lambda width: figures.curves(rows if width == figures.WIDTH else stacked, width=width)
    )


def learning_curves(document: Document) -> Element | None:
    def drawn(log: list[Document]) -> Element:
        logs = {level.capitalize(): _at_level(log, level) for level in (*LEVELS, "table")}
        logs = {label: rows for label, rows in logs.items() if rows}
        if not logs:
            return tag("p", "This run has logged no validation yet.")
        runs = {label: [rows] for label, rows in logs.items()}
        titles = {"validation/win_rate": "Win rate", "validation/bottles_left": "Bottles left"}
        panels = [figures.Panel(title, metric, "steps", runs) for metric, title in titles.items()]
        return curves([panels], "Validation results against steps of training")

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
    return section("Mistakes by turn", note, curves([panels], "What the moves of each turn lost"))


def _at_level(log: list[Document], level: str) -> list[Document]:
    """The rows that validated at `level`, with the level taken out of their keys."""
    prefix = f"validation/{level}/"
    rows = (row for row in log if any(key.startswith(prefix) for key in row))
    return [{key.replace(prefix, "validation/"): value for key, value in row.items()} for row in rows]


def _for_both_widths(description: str, draw: Callable[[float], Figure]) -> Element:
    """The style sheet shows the one that suits the screen."""
    images = (
        tag(
            "img",
            src=data_url(figures.rendered(draw(width), "svg"), "image/svg+xml"),
            alt=description,
            class_=f"figure {kind}",
        )
        for kind, width in (("wide", figures.WIDTH), ("narrow", _PHONE_WIDTH))
    )
    return tag("figure", images)
