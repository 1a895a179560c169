"""A benchmark's document as CSV, as LaTeX and as a folder of files."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ink_agents.evaluation.document import Document, task_phrase
from ink_agents.report import latex
from ink_env.storage.files import AnyPath, write_atomic

_RATE = ("games", "wins", "win_rate", "low", "high")
COLUMNS = {
    "results": ("agent", "level", *_RATE, "mean_bottles_left", "mean_turns", "seconds_per_game", "complete"),
    "paired": ("first", "second", "level", "games", "difference", "low", "high", "only_first", "only_second"),
    "groups": ("group", "level", "runs", "games", "win_rate", "low", "high", "deviation"),
    "paired_groups": (
        *("first", "second", "level", "games", "difference", "low", "high"),
        *("bottles_difference", "bottles_low", "bottles_high"),
        *("probability_of_improvement", "within_noise", "seeds_needed"),
    ),
    "by_card": ("agent", "level", "card", "effect", *_RATE),
    "by_palette": ("agent", "level", "palette", *_RATE),
    "worst_losses": ("agent", "level", "seed", "bottles_left", "command"),
    "per_game": ("agent", "level", "seed", "won", "bottles_left", "turns", "steps"),
}
# These come last, so that the others keep their places.
_LATER_COLUMNS = {"paired": ("bottles_difference", "bottles_low", "bottles_high")}
_ADJUSTED_COLUMNS = {
    "results": ("adjusted_win_rate", "adjusted_low", "adjusted_high"),
    "paired": ("adjusted_difference", "adjusted_low", "adjusted_high"),
}


def to_csv(document: Document, table: str = "results") -> str:
    """One of the tables in COLUMNS."""
    text = io.StringIO()
    writer = csv.writer(text)
    columns = (*COLUMNS[table], *_LATER_COLUMNS.get(table, ()), "env")
    if is_adjusted(document):
        columns += _ADJUSTED_COLUMNS.get(table, ())
    columns += ("task",)
    writer.writerow(columns)
    env = document["versions"]["environment"]
    for row in _rows(document, table):
        cells = row | dict(zip(("low", "high"), row.get("interval", ()), strict=False))
        cells |= dict(
            zip(("bottles_low", "bottles_high"), row.get("bottles_interval", ()), strict=False), env=env
        )
        cells["task"] = task_phrase(document).removeprefix(", in ") or env
        if adjusted := row.get("adjusted"):
            figure = adjusted["win_rate" if table == "results" else "difference"]
            cells |= dict(zip(_ADJUSTED_COLUMNS[table], (figure, *adjusted["interval"]), strict=True))
        writer.writerow(csv_cell(cells.get(column, "")) for column in columns)
    return text.getvalue()


def to_latex(document: Document) -> str:
    """The win rates as a `tabular` in the style of booktabs."""
    levels, deals = document["levels"], document["deals"]
    comments = [
        f"Win rates in %, with 95% intervals, on {deals_phrase(deals)}{task_phrase(document)}.",
        latex_origin(document),
    ]
    rows = [
        [latex.escaped(name), track, *(latex_rate(by_level.get(level)) for level in levels)]
        for name, track, by_level in rate_rows(document)
    ]
    return latex.tabular(
        comments, "ll" + "r" * len(levels), ["Agent", "Track", *map(str.capitalize, levels)], rows
    )


def latex_origin(document: Document) -> str:
    return (
        f"ink-env {document['versions']['ink-env']}, components {document['components']['fingerprint']}."
        r" Needs \usepackage{booktabs}."
    )


def latex_rate(result: Document | None) -> str:
    if result is None or not result.get("complete", True):
        return "--"
    return latex.estimate(result["win_rate"], result["interval"])


def export(document: Document, folder: AnyPath) -> None:
    """Write the document, each of its tables and the LaTeX into `folder`, which exists."""
    write_atomic(Path(folder, "results.json"), json.dumps(document) + "\n")
    write_atomic(Path(folder, "results.tex"), to_latex(document))
    for table in COLUMNS:
        write_atomic(Path(folder, f"{table}.csv"), to_csv(document, table))


def files_in(folder: AnyPath) -> list[Path]:
    """Those that `export` writes."""
    return [
        Path(folder, name) for name in ("results.json", "results.tex", *(f"{table}.csv" for table in COLUMNS))
    ]


def deals_phrase(deals: Document) -> str:
    first, games = deals["first_seed"], deals["games"]
    named = f"{deals['name']}: " if deals["name"] else ""
    return f"seed {first}" if games == 1 else f"{games:,} deals ({named}seeds {first} to {first + games - 1})"


def is_adjusted(document: Document) -> bool:
    return any("adjusted" in result for result in document["results"])


def rate_rows(document: Document) -> Iterator[tuple[str, str, dict[str, Document]]]:
    """The name, track and results by level of each agent, and then of each group."""
    tracks = {agent["name"]: agent["track"] for agent in document["agents"]}
    for name, track in tracks.items():
        yield name, track, {row["level"]: row for row in document["results"] if row["agent"] == name}
    for name, runs in {row["group"]: row["agents"] for row in document["groups"]}.items():
        by_level = {row["level"]: row for row in document["groups"] if row["group"] == name}
        yield f"{name} ({len(runs)} runs)", ", ".join(sorted({tracks[run] for run in runs})), by_level


def _rows(document: Document, table: str) -> Iterator[Document]:
    if table in document or table == "paired_groups":  # which earlier releases lack
        yield from document.get(table, [])
        return
    for result in document["results"]:
        rows = result[table]
        if table == "per_game":
            columns = rows
            rows = (dict(zip(columns, game, strict=True)) for game in zip(*columns.values(), strict=True))
        yield from ({"agent": result["agent"], "level": result["level"]} | row for row in rows)


def csv_cell(value: Any) -> Any:
    if isinstance(value, str) and (value.lstrip()[:1] in set("=+-@") or value[:1] in set("\t\r\n")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return int(value) if isinstance(value, bool) else value
