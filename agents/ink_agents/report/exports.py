"""A benchmark's document as CSV, as LaTeX and as a folder of files."""

import json
from collections.abc import Iterator
from pathlib import Path

from ink_agents.evaluation.document import Document, task_phrase
from ink_agents.report.benchmark_tables import is_adjusted, win_rates
from ink_agents.report.phrases import deals_phrase
from ink_agents.report.tables import Label, Table, as_csv, as_latex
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
    "by_set": ("agent", "level", "name", "fingerprint", *_RATE, "mean_bottles_left"),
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
    columns = (*COLUMNS[table], *_LATER_COLUMNS.get(table, ()), "env")
    if is_adjusted(document):
        columns += _ADJUSTED_COLUMNS.get(table, ())
    columns += ("task",)
    rows = []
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
        rows.append([cells.get(column, "") for column in columns])
    return as_csv(Table(table, "", columns, rows))


def to_latex(document: Document) -> str:
    """The win rates as a `tabular` in the style of booktabs."""
    table, deals = win_rates(document), document["deals"]
    comments = [
        f"Win rates in %, with 95% intervals, on {deals_phrase(deals)}{task_phrase(document)}.",
        latex_origin(document),
    ]
    rows = [[label.text, label.note, *rates] for label, *rates in table.rows if isinstance(label, Label)]
    return as_latex(
        [Table("", "", ["Agent", "Track", *table.columns[1:]], rows, table.footnotes)], comments, named=2
    )


def latex_origin(document: Document) -> str:
    return (
        f"ink-env {document['versions']['ink-env']}, components {document['components']['fingerprint']}."
        r" Needs \usepackage{booktabs}."
    )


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


def _rows(document: Document, table: str) -> Iterator[Document]:
    if table in document or table == "paired_groups":  # which earlier releases lack
        yield from document.get(table, [])
        return
    for result in document["results"]:
        rows = result.get(table, []) if table == "by_set" else result[table]
        if table == "per_game":
            columns = rows
            rows = (dict(zip(columns, game, strict=True)) for game in zip(*columns.values(), strict=True))
        yield from ({"agent": result["agent"], "level": result["level"]} | row for row in rows)
