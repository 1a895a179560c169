"""What the moves of some games lost, by kind of decision and by turn."""

from collections.abc import Iterator, Sequence

from ink_agents.analysis.kinds import in_order
from ink_agents.evaluation.document import Document
from ink_agents.report import charts, phrases
from ink_agents.report.benchmark_tables import series_of
from ink_agents.report.tables import MEAN, POINTS, Cell, Figure, Label, Table


def of_benchmark(document: Document) -> Iterator[tuple[list[Document], list[int]]]:
    """For each level at which games were reviewed, each agent's summary and its series."""
    for level in document["levels"]:
        if found := [each for each in document["results"] if each["level"] == level and "mistakes" in each]:
            yield [each["mistakes"] for each in found], [series_of(document, each["agent"]) for each in found]


def have_chances(rows: Sequence[Document]) -> bool:
    return all(row["loss"] is not None for row in rows)


def by_kind(rows: Sequence[Document], series: Sequence[int], note: str = "") -> Table:
    """A column for each of `rows`, which are agents at levels, in the colour of its `series`."""
    parts = [{part["kind"]: part for part in row["by_kind"]} for row in rows]
    # In a game that is all but lost, the turns still show where the weakness is.
    in_points = have_chances(rows) and any(row["loss"] >= 0.01 for row in rows)
    key, unit, measure = (
        ("loss", POINTS, "points of winning chance") if in_points else ("turns_lost", MEAN, "turns")
    )
    most = max((part[key] for kinds in parts for part in kinds.values()), default=0)

    def cell(part: Document | None, index: int | None = None) -> Figure | None:
        if part is None:
            return None
        details = (f"{part['turns_lost']:.2f} turns",) * in_points + (f"{part['mistakes']:.2f} mistakes",)
        bar = None if index is None else charts.bar(part[key], most, index)
        return Figure(part[key], unit, part.get(f"{key}_interval"), details=details, drawing=bar)

    has_intervals = any(row["games"] > 1 for row in rows)
    labels = [
        Label(phrases.player(row), phrases.tally(row), index) for row, index in zip(rows, series, strict=True)
    ]
    body: list[list[Cell]] = [
        [
            phrases.kind(kind),
            *(cell(kinds.get(kind), index) for kinds, index in zip(parts, series, strict=True)),
        ]
        for kind in in_order({kind for kinds in parts for kind in kinds})
    ]
    return Table(
        f"Mistakes by kind of decision: the {measure} lost in a game",
        f"Under each figure {'are its 95% interval and' if has_intervals else 'is'} the number of mistakes "
        f"in a game. {note}",
        ["Decision", *labels],
        [*body, ["All", *map(cell, rows)]],
    )


def by_turn(row: Document) -> Table:
    """A row for each turn of one agent's games."""
    shown = {"Points lost": ("loss", POINTS)} if have_chances([row]) else {}
    shown["Turns lost"] = "turns_lost", MEAN
    rows = [
        [part["turn"], *(Figure(part[key], unit) for key, unit in shown.values())] for part in row["by_turn"]
    ]
    return Table(f"Mistakes by turn: {phrases.player(row)}", "", ["Turn", *shown], rows)
