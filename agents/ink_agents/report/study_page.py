"""The files that a study writes: its document, its tables, its figures, and the page that has them all."""

import json
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from ink_agents.evaluation.document import Document, task_phrase
from ink_agents.report import drawings, figures
from ink_agents.report import study_tables as tables
from ink_agents.report.benchmark_tables import comparisons, rate
from ink_agents.report.markup import folded, section, tag
from ink_agents.report.phrases import deals_phrase
from ink_agents.report.sheet import data_url, downloads, facts, failures, write_sheet
from ink_agents.report.tables import Cell, Label, Table, as_html, as_section
from ink_env import LEVELS
from ink_env.storage.files import write_atomic

MOST_PAIRS_DRAWN = 15  # at a level; past that, only those with the first method


def write_outputs(document: Document, out: Path) -> None:
    write_atomic(out / "results.json", json.dumps(document) + "\n")
    files = {
        "results.tex": tables.results_latex(document).encode(),
        "differences.tex": tables.differences_latex(document).encode(),
    }
    for name, figure in {"curves": _curves(document), "differences": _differences(document)}.items():
        files |= {f"{name}.{kind}": figures.rendered(figure, kind) for kind in ("svg", "pdf")}
    for name, data in files.items():
        write_atomic(out / name, data)
    _write_page(document, files, out / "report.html")


def _titled(document: Document, task: Document, title: str) -> str:
    return f"{title}, {task['task']['env']}" if document["other_tasks"] or task_phrase(task) else title


def _curves(document: Document) -> Any:
    """A row of panels for each level that was both validated and benchmarked, or else for each validated."""
    rows = []
    for task in tables.tasks_of(document):
        curves = {agent["name"]: agent["learning_curve"] or [] for agent in task["agents"]}
        logs = {label: [curves[run["agent"]] for run in runs] for label, runs in _trainings(document, task)}
        logged = {key for log in curves.values() for row in log for key in row}
        metrics = {level: f"validation/{level}/win_rate" for level in (*LEVELS, "table")}
        validated = [level for level in metrics if metrics[level] in logged and logs]
        # A method that was validated only at other levels must not go missing.
        shown = [level for level in validated if level in task["levels"]]
        for log, *_ in logs.values():
            own = [level for level in validated if any(metrics[level] in row for row in log)]
            shown += [] if set(own) & set(shown) else own
        for level in shown:
            title, metric = _titled(document, task, level.capitalize()), metrics[level]
            if not any(row.get(metric) for log in curves.values() for row in log):  # nothing was ever won
                metric = f"validation/{level}/bottles_left"
            rows.append([figures.Panel(title, metric, by, logs) for by in ("steps", "minutes")])
    return figures.curves(rows) if rows else figures.notice("No method of this study was trained.")


def _trainings(document: Document, task: Document) -> list[tuple[str, list[Document]]]:
    """Runs that several methods share are drawn once. Their validation knew nothing of a method's effort."""
    methods = {method["name"]: method for method in document["study"]["methods"]}
    found: dict[str, tuple[str, list[Document]]] = {}
    rows = (row for row in tables.rows_of(document, task) if row.runs)
    for row in sorted(rows, key=lambda row: methods[row.name]["effort"] is not None):
        label = row.name if methods[row.name]["effort"] is None else f"the runs of {row.name}, as validated"
        found.setdefault(methods[row.name]["digest"], (label, row.runs))
    return list(found.values())


def _differences(document: Document) -> Any:
    blocks = []
    for task in tables.tasks_of(document):
        for level in task["levels"]:
            pairs = [pair for pair in task["paired_groups"] if pair["level"] == level]
            if len(pairs) > MOST_PAIRS_DRAWN:
                pairs = [pair for pair in pairs if pair["first"] == pairs[0]["first"]]
            blocks += [(_titled(document, task, level.capitalize()), pairs)] * bool(pairs)
    return figures.differences(blocks) if blocks else figures.notice("There are no two methods to compare.")


def _write_page(document: Document, files: dict[str, bytes], path: Path) -> None:
    study, tasks = document["study"], tables.tasks_of(document)
    runs = [run for method in study["methods"] for run in method["runs"]]
    summary = f"Solo games against Sumi on {deals_phrase(document['deals'])}"
    summary += f", with the {document['components']['name']} tiles."
    if runs:
        summary += f" {sum(not run['failed'] for run in runs)} of {len(runs)} runs finished."

    def figure(name: str, text: str) -> Element:
        links = downloads(
            (kind.upper(), f"{name}.{kind}", files[f"{name}.{kind}"]) for kind in ("svg", "pdf")
        )
        source = data_url(files[f"{name}.svg"], "image/svg+xml")
        return tag("figure", tag("img", src=source, alt=text, class_="figure"), links)

    sections = (
        failures(document, "This study is incomplete", "What failed is left out of every figure."),
        ((_win_rates(document, task), as_section(comparisons(task))) for task in tasks),
        section(
            "The differences",
            "Each method less each later one, on the same deals.",
            figure("differences", "The differences between methods; the tables above have the figures"),
        ),
        section(
            "Learning curves",
            "Measured during training on the validation deals, which chose each run's checkpoint. "
            "They are not the benchmark's deals.",
            figure("curves", "Validation win rates against steps and against minutes"),
        ),
        _runs(document),
        _provenance(document),
    )
    links = downloads((name, name, files[name]) for name in ("results.tex", "differences.tex"))
    write_sheet(path, f"INK study: {Path(study['file']).name}", "Study report", summary, links, sections)


def _win_rates(document: Document, task: Document) -> Element | None:
    rates = tables.win_rates(document, task)
    return as_section(rates, drawings.rates(rates, len(task["levels"])))


def _runs(document: Document) -> Element | None:
    rates = {
        (row["agent"], row["level"]): row for task in tables.tasks_of(document) for row in task["results"]
    }

    def cells(run: Document) -> list[Cell]:
        state = "failed" if run["failed"] else "resumed" if run["segments"] > 1 else ""
        found = (rate(rates.get((run["agent"], level))) for level in document["levels"])
        return [Label(str(run["seed"]), state), *found, run["directory"]]

    head = ["Seed", *map(str.capitalize, document["levels"]), "Directory"]
    methods = [method for method in document["study"]["methods"] if method["runs"]]
    note = "A run that was resumed met other training deals than it would have without the interruption."
    folds = [
        folded(method["name"], as_html(Table("", "", head, list(map(cells, method["runs"])))))
        for method in methods
    ]
    return section("Each run", note, folds) if folds else None


def _provenance(document: Document) -> Element:
    study = document["study"]
    runs = [run for method in study["methods"] for run in method["runs"]]
    trained_with: dict[str, dict[str, None]] = {}
    for run in runs:
        for name, fact in ((run["versions"] or {}) | {"device": run["device"]}).items():
            trained_with.setdefault(f"{name}, in training", {}).update({str(fact): None} if fact else {})
    training = {name: ", ".join(found) for name, found in trained_with.items() if "environment" not in name}
    commands = [task["command"] for task in tables.tasks_of(document)]
    return section(
        "To reproduce",
        "On one machine's CPU, a run with a budget of steps repeats exactly, unless it was resumed.",
        tag("pre", study["command"]),
        folded(study["file"], tag("pre", study["text"]), is_open=True),
        folded("The benchmark alone", (tag("pre", command) for command in commands)),
        facts(document, deals=deals_phrase(document["deals"]), **training),
    )
