"""A study's results by method, as tables."""

from statistics import fmean
from typing import NamedTuple

from ink_agents.evaluation.document import Document, task_phrase
from ink_agents.report.benchmark_tables import comparisons, rate
from ink_agents.report.exports import latex_origin
from ink_agents.report.phrases import deals_phrase
from ink_agents.report.tables import Cell, Label, Table, as_latex, as_text

MEAN = "IQM"


class Row(NamedTuple):
    """A method in one task."""

    name: str
    runs: list[Document]  # those that finished; a fixed agent has none
    planned: int
    rates: dict[str, Document]  # by level, and the interquartile mean if there are several

    @property
    def sizes(self) -> list[Cell]:
        """Its runs, and the steps and minutes of one."""
        count = str(len(self.runs)) + f" of {self.planned}" * (len(self.runs) < self.planned)
        if not self.runs:
            return [count if self.planned else None, None, None]
        steps, seconds = (fmean(run[key] for run in self.runs) for key in ("steps", "seconds"))
        return [count, f"{steps:,.0f}", f"{seconds / 60:.1f}"]


def tasks_of(document: Document) -> list[Document]:
    return [document, *document["other_tasks"]]


def rows_of(document: Document, task: Document) -> list[Row]:
    rows = []
    for method in document["study"]["methods"]:
        if task["task"]["env"] in method["envs"]:
            name, runs = method["name"], [run for run in method["runs"] if not run["failed"]]
            alone = runs[0]["agent"] if len(runs) == 1 else name
            rates = {
                row["level"]: row for row in task["results"] if row["agent"] == alone and row["complete"]
            }
            rates |= {row["level"]: row for row in task["groups"] if row["group"] == name}
            rates |= next(({MEAN: row} for row in task["interquartile_means"] if row["group"] == name), {})
            rows.append(Row(name, runs, len(method["runs"]), rates))
    return rows


def win_rates(document: Document, task: Document) -> Table:
    """A row for each method that plays in `task`."""
    means = [MEAN] * (len(task["levels"]) > 1)
    rows: list[list[Cell]] = [
        [
            Label(row.name, series=series),
            *(rate(row.rates.get(key)) for key in (*task["levels"], *means)),
            *row.sizes,
        ]
        for series, row in enumerate(rows_of(document, task))
    ]
    title = f"Win rate with 95% interval, on {deals_phrase(task['deals'])}{task_phrase(task)}"
    note = "The mean over runs, with a 95% interval that covers the luck of training and of the deals."
    note += " IQM is the mean of the middle half of all runs and levels." * len(means)
    columns = ["Method", *map(str.capitalize, task["levels"]), *means, "Runs", "Steps", "Minutes"]
    return Table(title, note, columns, rows)


def study_text(document: Document) -> str:
    tables = (
        table for task in tasks_of(document) for table in (win_rates(document, task), comparisons(task))
    )
    return "\n\n".join(as_text(table) for table in tables if table)


def results_latex(document: Document) -> str:
    """A row for each method."""
    tables = [
        win_rates(document, task)._replace(title=_task_name(document, task)) for task in tasks_of(document)
    ]
    return as_latex(tables, _comments(document, "Win rates in %"))


def differences_latex(document: Document) -> str:
    """A row for each pair of methods at each level."""
    compared = ((task, comparisons(task)) for task in tasks_of(document))
    tables = [table._replace(title=_task_name(document, task)) for task, table in compared if table]
    nothing = Table("", "", ["There are no two methods to compare."], [])
    comments = _comments(document, "Paired differences, of win rates in points")
    return as_latex(tables, comments, named=2) if tables else as_latex([nothing], comments)


def _task_name(document: Document, task: Document) -> str:
    """A table names its task, unless it has only the real game."""
    if not (document["other_tasks"] or task_phrase(task)):
        return ""
    return task["task"]["env"] + " (a reduced task)" * task["task"]["reduced"]


def _comments(document: Document, what: str) -> list[str]:
    return [
        f"{what}, on {deals_phrase(document['deals'])}.",
        "The 95% intervals are over deals, and over seeds where a method has several runs.",
        latex_origin(document),
    ]
