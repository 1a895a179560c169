"""A study's results by method, as tables."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ink_agents.evaluation.document import Document, task_phrase
from ink_agents.report import benchmark_tables
from ink_agents.report.benchmark_tables import rate, versions
from ink_agents.report.exports import latex_origin
from ink_agents.report.phrases import deals_phrase, interval_coverage
from ink_agents.report.tables import Cell, Label, Table, as_latex, as_text
from ink_env.render.words import count_of

MEAN = "IQM"


class Row(NamedTuple):
    """A method in one task."""

    name: str
    runs: list[Document]  # those that count; a fixed agent has none
    planned: int
    rates: dict[str, Document]  # by level, and the interquartile mean if there are several

    @property
    def diverged(self) -> int:
        return sum(run.get("diverged", False) for run in self.runs)

    @property
    def label(self) -> str:
        """Its name, with whatever sets its runs apart. Every table and figure calls it this."""
        marks = []
        if len(self.runs) < self.planned:
            marks.append(f"{len(self.runs)} of {count_of(self.planned, 'run')}")
        elif self.planned == 1:
            marks.append("1 run")
        elif not self.rates:
            marks.append("failed")
        if self.diverged:
            marks.append(f"{self.diverged} diverged")
        return f"{self.name} ({', '.join(marks)})" if marks else self.name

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


def caveats(document: Document) -> list[str]:
    """What the marks in the labels mean, and which methods have no results at all."""
    rows = [row for task in tasks_of(document) for row in rows_of(document, task)]
    measured = Counter(row.name for row in rows if row.rates)
    absent = [
        each["name"] for each in document["study"]["methods"] if measured[each["name"]] < len(each["envs"])
    ]
    notes = []
    if any(row.diverged for row in rows):
        notes.append("A run that diverged counts, with a checkpoint from before it did.")
    if any(0 < len(row.runs) < row.planned for row in rows):
        notes.append("Runs that failed are left out, which may flatter their method.")
    if absent:
        notes.append(f"Results are missing for {', '.join(absent)}, which failed.")
    return notes


def coverage(rows: Sequence[Row]) -> str:
    counts = [len(row.runs) for row in rows]
    return interval_coverage(has_several=max(counts, default=0) > 1, has_single=1 in counts)


def win_rates(document: Document, task: Document) -> Table:
    """A row for each method that plays in `task`."""
    means, methods = [MEAN] * (len(task["levels"]) > 1), rows_of(document, task)
    rows: list[list[Cell]] = [
        [
            Label(row.label, series=series_of(document, row.name)),
            *(rate(row.rates.get(key)) for key in (*task["levels"], *means)),
            *row.sizes,
        ]
        for row in methods
    ]
    title = f"Win rate with 95% interval, on {deals_phrase(task['deals'])}{task_phrase(task)}"
    if not task["components"]["standard"]:
        title += f", with the components {task['components']['name']!r}"
    note = "A trained method's rate is the mean over its runs, and so are its steps and minutes."
    note += " IQM is the mean of the middle half of all runs and levels." * len(means)
    columns = ["Method", *map(str.capitalize, task["levels"]), *means, "Runs", "Steps", "Minutes"]
    return Table(
        title, note, columns, rows, [coverage(methods), *caveats(document), *versions(task["agents"])]
    )


def comparisons(document: Document, task: Document) -> Table | None:
    """A row for each pair of methods at each level."""
    table = benchmark_tables.comparisons(task, labels_of(document, task))
    return table and table._replace(footnotes=[*table.footnotes, *caveats(document)])


def labels_of(document: Document, task: Document) -> dict[str, str]:
    return {row.name: row.label for row in rows_of(document, task)}


def series_of(document: Document, name: str) -> int:
    """A method keeps its colour and marker throughout a study."""
    return [method["name"] for method in document["study"]["methods"]].index(name)


def study_text(document: Document) -> str:
    tables = (
        table
        for task in tasks_of(document)
        for table in (win_rates(document, task), comparisons(document, task))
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
    compared = ((task, comparisons(document, task)) for task in tasks_of(document))
    tables = [table._replace(title=_task_name(document, task)) for task, table in compared if table]
    nothing = Table("", "", ["There are no two methods to compare."], [], caveats(document))
    comments = _comments(document, "Paired differences, of win rates in points")
    return as_latex(tables, comments, named=2) if tables else as_latex([nothing], comments)


def _task_name(document: Document, task: Document) -> str:
    """A table names its task, unless it has only the real game."""
    if not (document["other_tasks"] or task_phrase(task)):
        return ""
    return task["task"]["env"] + " (a reduced task)" * task["task"]["reduced"]


def _comments(document: Document, what: str) -> list[str]:
    return [
        f"{what}, with 95% intervals, on {deals_phrase(document['deals'])}.",
        latex_origin(document),
    ]
