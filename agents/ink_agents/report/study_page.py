"""The files that a study writes: its document, its tables, its figures, and the page that has them all."""

import json
from collections import Counter
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

from ink_agents.evaluation.document import Document, task_phrase
from ink_agents.report import drawings, figures
from ink_agents.report import study_tables as tables
from ink_agents.report.benchmark_tables import rate, renamed
from ink_agents.report.curves import Log
from ink_agents.report.markup import folded, section, tag
from ink_agents.report.phrases import deals_phrase
from ink_agents.report.sheet import downloads, facts, failures, write_sheet
from ink_agents.report.tables import Cell, Label, Sentence, Table, as_html, as_section
from ink_env import LEVELS
from ink_env.render.words import count_of
from ink_env.storage.files import write_atomic

MOST_PAIRS_DRAWN = 15  # at a level; past that, only those with the first method


def write_outputs(document: Document, out: Path) -> None:
    write_atomic(out / "results.json", json.dumps(document) + "\n")
    charts = [(tables.win_rates(document, task), len(task["levels"])) for task in tables.tasks_of(document)]
    rates, curves, differences = figures.rates(charts), _curves(document), _differences(document)
    files = {
        "results.tex": tables.results_latex(document).encode(),
        "differences.tex": tables.differences_latex(document).encode(),
        **{f"win_rates.{kind}": figures.rendered(rates, kind) for kind in ("svg", "pdf")},
        **curves.files,
        **differences.files,
    }
    for name, data in files.items():
        write_atomic(out / name, data)
    _write_page(document, files, curves.element, differences.element, out / "report.html")


def _titled(document: Document, task: Document, title: str) -> str:
    return f"{title}, {task['task']['env']}" if document["other_tasks"] or task_phrase(task) else title


def _curves(document: Document) -> drawings.Drawing:
    """Both measures are always drawn, since the bottles left show progress where almost nothing is won."""
    rows = []
    series: dict[str, int] = {}
    for task in tables.tasks_of(document):
        curves = {agent["name"]: agent["learning_curve"] or [] for agent in task["agents"]}
        trainings = _trainings(document, task)
        logs = {label: [curves[run["agent"]] for run in row.runs] for label, row in trainings.items()}
        series |= {label: tables.series_of(document, row.name) for label, row in trainings.items()}
        for level in _levels_to_draw(logs, task["levels"]):
            title = _titled(document, task, level.capitalize())
            for metric in (f"validation/{level}/win_rate", f"validation/{level}/bottles_left"):
                rows.append([figures.Panel(title, metric, by, logs) for by in ("steps", "minutes")])
    description = "Validation results against steps and against minutes"
    if not rows:
        return drawings.drawing("curves", description, partial(figures.notice, "No run was validated."))
    notes = ["The games are on validation deals, and not on the benchmark's.", *tables.caveats(document)]
    return drawings.curves("curves", description, rows, notes=notes, series=series)


def _levels_to_draw(logs: dict[str, list[Log]], benchmarked: list[str]) -> list[str]:
    """Those that were validated and benchmarked. A method that has none of them brings its own."""
    levels, validated = (*LEVELS, "table"), []
    for runs in logs.values():
        keys = {key for log in runs for row in log for key in row}
        validated.append({level for level in levels if f"validation/{level}/win_rate" in keys})
    shown = {level for own in validated for level in own if level in benchmarked}
    for own in validated:
        if not own & shown:
            shown |= own
    return [level for level in levels if level in shown]


def _trainings(document: Document, task: Document) -> dict[str, tables.Row]:
    """Runs that several methods share are drawn once. Their validation knew nothing of a method's effort."""
    methods = {method["name"]: method for method in document["study"]["methods"]}
    found: dict[str, tuple[str, tables.Row]] = {}
    rows = (row for row in tables.rows_of(document, task) if row.runs)
    for row in sorted(rows, key=lambda row: methods[row.name]["effort"] is not None):
        label = row.label if methods[row.name]["effort"] is None else f"the runs of {row.label}, as validated"
        found.setdefault(methods[row.name]["digest"], (label, row))
    return dict(found.values())


def _differences(document: Document) -> drawings.Drawing:
    blocks, notes, tasks = [], [], tables.tasks_of(document)
    for task in tasks:
        labels = tables.labels_of(document, task)
        for level in task["levels"]:
            pairs = [renamed(pair, labels) for pair in task["paired_groups"] if pair["level"] == level]
            if len(pairs) > MOST_PAIRS_DRAWN:
                pairs = [pair for pair in pairs if pair["first"] == pairs[0]["first"]]
                notes = ["Only the pairs with the first method are drawn."]
            blocks += [(_titled(document, task, level.capitalize()), pairs)] * bool(pairs)
    description = "The differences between methods; the tables above have the figures"
    if not blocks:
        nothing = partial(figures.notice, "There are no two methods to compare.")
        return drawings.drawing("differences", description, nothing)
    notes += [
        f"Every run played the same {deals_phrase(document['deals'])}.",
        tables.coverage([row for task in tasks for row in tables.rows_of(document, task)]),
        *tables.caveats(document),
    ]
    return drawings.drawing("differences", description, partial(figures.differences, blocks, notes))


def _write_page(
    document: Document, files: dict[str, bytes], curves: Element, differences: Element, path: Path
) -> None:
    study, tasks = document["study"], tables.tasks_of(document)
    runs = [run for method in study["methods"] for run in method["runs"]]
    summary = f"Solo games against Sumi on {deals_phrase(document['deals'])}"
    summary += f", with the {document['components']['name']} tiles."
    if runs:
        states = Counter(map(_state, runs))
        finished = len(runs) - states["failed"] - states["diverged"]
        summary += f" {finished} of {count_of(len(runs), 'run')} finished"
        summary += (
            "".join(f", {states[each]} {each}" for each in ("diverged", "failed") if states[each]) + "."
        )
    sections = (
        failures(document, "This study is incomplete", "What failed is left out, and its method is marked."),
        ((_win_rates(document, task), as_section(tables.comparisons(document, task))) for task in tasks),
        section("The differences", "Each method less each later one, on the same deals.", differences),
        section("Learning curves", "The validation during training, which chose each checkpoint.", curves),
        _runs(document),
        _provenance(document),
    )
    links = downloads((name, name, files[name]) for name in ("results.tex", "differences.tex"))
    write_sheet(path, f"INK study: {Path(study['file']).name}", "Study report", summary, links, sections)


def _win_rates(document: Document, task: Document) -> Element | None:
    rates = tables.win_rates(document, task)
    return as_section(rates, drawings.rates(rates, len(task["levels"])))


def _state(run: Document) -> str:
    if run["failed"]:
        return "failed"
    return "diverged" if run.get("diverged") else "resumed" if run["segments"] > 1 else ""


def _runs(document: Document) -> Element | None:
    rates = {
        (row["agent"], row["level"]): row for task in tables.tasks_of(document) for row in task["results"]
    }

    def cells(run: Document) -> list[Cell]:
        found = (rate(rates.get((run["agent"], level))) for level in document["levels"])
        return [Label(f"Seed {run['seed']}", _state(run)), *found, Sentence(run["directory"])]

    head = ["Run", *map(str.capitalize, document["levels"])]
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
