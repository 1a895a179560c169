"""Which tables of a benchmark and of an arena a terminal shows."""

from ink_agents.evaluation.document import Document
from ink_agents.report import benchmark_tables as tables
from ink_agents.report import blunders, replies
from ink_agents.report.phrases import deals_phrase
from ink_agents.report.tables import MEAN, RATE, Cell, Figure, Table, Unit, as_text

_RATING = Unit(1, "+.0f")


def benchmark_text(document: Document) -> str:
    """Only the first agent is compared with the others, since a page has more room for every pair."""
    pairs = [pair for pair in document["paired"] if pair["first"] == document["agents"][0]["name"]]
    shown = [
        tables.win_rates(document),
        tables.rates_by_set(document),
        tables.bottles_left(document),
        replies.replies(document),
        tables.rate_differences(document, pairs),
        tables.bottles_differences(document, pairs),
        tables.time_per_game(document),
        tables.adjusted_rates(document),
        tables.adjusted_differences(document, pairs),
        *(blunders.by_kind(rows, series) for rows, series in blunders.of_benchmark(document)),
        tables.interquartile_means(document),
        tables.comparisons(document),
    ]
    parts = [as_text(table) for table in shown if table]
    return "\n\n".join(parts if document["complete"] else [*parts, "Not every game was played."])


def arena_text(document: Document) -> str:
    is_round_robin = len(document["results"]) > document["players"]
    rows: list[list[Cell]] = [
        [
            row["agent"],
            Figure(row["win_share"], RATE, row["interval"]),
            row["wins"],
            row["ties"],
            Figure(row["mean_bottles_left"], MEAN),
            Figure(row["rating"], _RATING, row["rating_interval"]),
        ]
        for row in document["results"]
    ]
    how = "each played by every pair from both seats" if is_round_robin else "each with the seats rotated"
    title = f"{document['games']:,} games: {deals_phrase(document['deals'])}, {how}"
    columns = ["Agent", "Win share", "Outright", "Shared", "Bottles left", "Rating"]
    table = Table(title, "", columns, rows, tables.versions(document["results"], "agent"))
    parts = [as_text(table), "Under a figure is its 95% interval."]
    if is_round_robin:
        parts.append(as_text(_cross_table(document)))
    seats = ", ".join(f"{share:.1%}" for share in document["seat_shares"])
    return "\n\n".join([*parts, f"Win share by seat: {seats}"])


def _cross_table(document: Document) -> Table:
    count = len(document["results"])
    rows: list[list[Cell]] = [
        [f"{number} {row['agent']}", *[""] * count] for number, row in enumerate(document["results"], 1)
    ]
    for pair in document["pairs"]:
        rows[pair["first"]][1 + pair["second"]] = Figure(pair["win_share"], RATE)
        rows[pair["second"]][1 + pair["first"]] = Figure(1 - pair["win_share"], RATE)
    return Table("The row's win share against the column", "", ["", *range(1, count + 1)], rows)
