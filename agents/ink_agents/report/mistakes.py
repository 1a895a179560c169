"""The sections that add up mistakes, in the page of an analysis and in that of a benchmark."""

from collections.abc import Callable, Sequence
from xml.etree.ElementTree import Element

from ink_agents.analysis.kinds import in_order
from ink_agents.evaluation.document import Document
from ink_agents.report import charts, phrases
from ink_agents.report.markup import Content, section, table, tag


def by_kind(rows: Sequence[Document], series: Sequence[int], note: str = "") -> Element:
    """A column for each of `rows`, which are agents at levels, in the colour of its `series`."""
    parts = [{part["kind"]: part for part in row["by_kind"]} for row in rows]
    # In a game that is all but lost, the turns still show where the weakness is.
    key = "loss" if _have_chances(rows) and any(row["loss"] >= 0.01 for row in rows) else "turns_lost"
    most = max((part[key] for kinds in parts for part in kinds.values()), default=0)

    def details(part: Document) -> Content:
        return tag("small", f"{part['turns_lost']:.2f} turns"), tag(
            "small", f"{part['mistakes']:.2f} mistakes"
        )

    def cell(part: Document | None, index: int) -> Content:
        if part is None:
            return "–"
        return phrases.points(part["loss"]), charts.bar(part[key], most, index), details(part)

    def total(row: Document) -> Content:
        span = row["loss_interval"] and "{:.1f} to {:.1f}".format(
            *(100 * end for end in row["loss_interval"])
        )
        return tag("b", phrases.points(row["loss"])), tag("small", span), details(row)

    heads: list[Content] = [
        [charts.swatch(index), phrases.player(row), tag("small", phrases.tally(row))]
        for row, index in zip(rows, series, strict=True)
    ]
    body: list[list[Content]] = [
        [
            phrases.kind(kind),
            *(cell(kinds.get(kind), index) for kinds, index in zip(parts, series, strict=True)),
        ]
        for kind in in_order({kind for kinds in parts for kind in kinds})
    ]
    return section(
        "Mistakes by kind of decision",
        f"The chance of winning lost in a game, in points, over the turns lost and the mistakes. {note}",
        table(["Decision", *heads], [*body, [tag("b", "All"), *map(total, rows)]]),
    )


def by_turn(rows: Sequence[Document], series: Sequence[int]) -> Element | None:
    played = {index: row for row, index in zip(rows, series, strict=True) if row["by_turn"]}
    if not played:
        return None

    def chart(title: str, key: str, name_tick: Callable[[float], str]) -> Element:
        lines = {
            index: [(part["turn"], part[key]) for part in row["by_turn"]] for index, row in played.items()
        }
        return charts.line_chart(title, lines, name_tick, "turn")

    return section(
        "Mistakes by turn",
        "The mean over all games. A player with little chance left can lose little, but still loses turns.",
        charts.legend({index: phrases.player(row) for index, row in played.items()}),
        tag(
            "div",
            chart("Points lost", "loss", lambda tick: f"{100 * tick:g}") if _have_chances(rows) else None,
            chart("Turns lost", "turns_lost", charts.compact),
            class_="pair",
        ),
    )


def _have_chances(rows: Sequence[Document]) -> bool:
    return all(row["loss"] is not None for row in rows)
