"""A study's document by method, as text for a terminal and as LaTeX."""

from statistics import fmean
from typing import NamedTuple

from ink_agents.evaluation.document import Document, task_phrase
from ink_agents.report import latex
from ink_agents.report.exports import deals_phrase, latex_origin, latex_rate
from ink_agents.report.terminal import columns, comparisons_text, rate_text, span_text

MEAN = "IQM"


class Row(NamedTuple):
    """A method in one task."""

    name: str
    runs: list[Document]  # those that finished; a fixed agent has none
    planned: int
    rates: dict[str, Document]  # by level, and the interquartile mean if there are several

    @property
    def sizes(self) -> list[str]:
        """Its runs, and the steps and minutes of one."""
        count = str(len(self.runs)) + f" of {self.planned}" * (len(self.runs) < self.planned)
        if not self.runs:
            return [count if self.planned else "-", "-", "-"]
        steps, seconds = (fmean(run[key] for run in self.runs) for key in ("steps", "seconds"))
        return [count, f"{steps:,.0f}", f"{seconds / 60:.1f}"]


def tasks_of(document: Document) -> list[Document]:
    return [document, *document["other_tasks"]]


def headings(task: Document) -> list[str]:
    """The keys of a row's rates."""
    return [*task["levels"], *[MEAN] * (len(task["levels"]) > 1)]


def titles(task: Document) -> list[str]:
    return [heading if heading == MEAN else heading.capitalize() for heading in headings(task)]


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


def study_text(document: Document) -> str:
    lines = []
    for task in tasks_of(document):
        table = [["method", "runs", "steps", "minutes", *headings(task)]]
        for row in rows_of(document, task):
            rates = [row.rates.get(heading) for heading in headings(task)]
            table.append([row.name, *row.sizes, *map(rate_text, rates)])
            table.append([""] * 4 + [span_text(rate["interval"]) if rate else "" for rate in rates])
        head, *body = columns(table)
        lines += [f"Win rate with 95% interval, on {deals_phrase(task['deals'])}{task_phrase(task)}", ""]
        lines += [head, "-" * len(head), *body, *comparisons_text(task), ""]
    return "\n".join(lines[:-1])


def results_latex(document: Document) -> str:
    """A row for each method."""
    blocks = []
    for task in tasks_of(document):
        blocks.append(_task_heading(document, task, 4 + len(headings(task))))
        for row in rows_of(document, task):
            cells = [latex_rate(row.rates.get(heading)) for heading in headings(task)]
            blocks[-1].append(
                [latex.escaped(row.name), *("--" if n == "-" else n for n in row.sizes), *cells]
            )
    head = ["Method", "Runs", "Steps", "Minutes", *titles(document)]
    return latex.tabular(_comments(document, "Win rates in %"), "l" + "r" * (len(head) - 1), head, *blocks)


def differences_latex(document: Document) -> str:
    """A row for each pair of methods at each level."""
    head = ["Difference", "Level", "Win rate", "Bottles left", "P(improvement)"]
    blocks = []
    for task in tasks_of(document):
        blocks.append(_task_heading(document, task, len(head)))
        for pair in task["paired_groups"]:
            chance, chances = pair["probability_of_improvement"], pair["improvement_interval"]
            blocks[-1].append(
                [
                    f"{latex.escaped(pair['first'])} $-$ {latex.escaped(pair['second'])}",
                    pair["level"].capitalize() + " (one run)" * (not pair["covers_seeds"]),
                    latex.estimate(pair["difference"], pair["interval"], form="+.1f"),
                    latex.estimate(pair["bottles_difference"], pair["bottles_interval"], 1, "+.2f"),
                    "--" if chance is None else latex.estimate(chance, chances, 1, ".2f"),
                ]
            )
    return latex.tabular(
        _comments(document, "Paired differences, of win rates in points"), "llrrr", head, *blocks
    )


def _task_heading(document: Document, task: Document, width: int) -> list[list[str]]:
    """A table names its task, unless it has only the real game."""
    if not (document["other_tasks"] or task_phrase(task)):
        return []
    name = task["task"]["env"] + " (a reduced task)" * task["task"]["reduced"]
    return [[rf"\multicolumn{{{width}}}{{l}}{{\emph{{{latex.escaped(name)}}}}}"]]


def _comments(document: Document, what: str) -> list[str]:
    return [
        f"{what}, on {deals_phrase(document['deals'])}.",
        "The 95% intervals are over deals, and over seeds where a method has several runs.",
        latex_origin(document),
    ]
