"""The report as a whole: its heading, its sections, and how to reproduce it."""

import base64
import json
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from ink_agents.evaluation.document import Document, read_document, task_phrase, without_games
from ink_agents.report import results
from ink_agents.report.curves import learning_curves
from ink_agents.report.exports import deals_phrase, to_csv, to_latex
from ink_agents.report.markup import Content, section, table, tag
from ink_agents.report.sheet import write_sheet
from ink_env.storage.files import AnyPath

_SECTIONS = (
    results.win_rates,
    results.comparisons,
    results.interquartile_means,
    results.paired_differences,
    results.luck_adjusted,
    results.mistakes_by_level,
    results.bottles_left,
    results.bottles_differences,
    results.time_per_game,
    results.by_card,
    results.by_palette,
    learning_curves,
    results.worst_losses,
)


def write_report(document: Document, path: AnyPath) -> None:
    """Write the page for `document`, the figures of a benchmark as `ink eval --json` prints them."""
    document = read_document(document)
    title = (
        f"INK benchmark: {', '.join(agent['name'] for agent in document['agents'])}{task_phrase(document)}"
    )
    summary = f"Solo games against Sumi on {deals_phrase(document['deals'])}"
    summary += f", with the {document['components']['name']} tiles{task_phrase(document)}."
    warning = failures(
        document, "This benchmark is incomplete", "Some results are missing or cover fewer games."
    )
    sections = warning, (part(document) for part in _SECTIONS), _provenance(document)
    files = (
        ("JSON", "results.json", json.dumps(without_games(document))),
        ("CSV", "results.csv", to_csv(document)),
        ("LaTeX", "results.tex", to_latex(document)),
    )
    write_sheet(path, title, "Benchmark report", summary, downloads(files), sections)


def downloads(files: Iterable[tuple[str, str, str | bytes]]) -> Element:
    """A link for each label, file name and contents."""
    links = (tag("a", label, download=name, href=_data_url(data)) for label, name, data in files)
    return tag("nav", links, aria_label="Downloads")


def image(svg: bytes, description: str) -> Element:
    return tag("img", src=_data_url(svg, "image/svg+xml"), alt=description, class_="figure")


def _data_url(data: str | bytes, kind: str = "application/octet-stream") -> str:
    raw = data.encode(errors="backslashreplace") if isinstance(data, str) else data
    return f"data:{kind};base64,{base64.b64encode(raw).decode()}"


def failures(document: Document, title: str, note: str) -> Content:
    if document["complete"] and not document["failures"]:
        return None
    causes = ((tag("h3", row["agent"]), tag("pre", row["message"])) for row in document["failures"])
    warning = section(title, note, causes)
    warning.set("class", "alarm")
    return warning


def _provenance(document: Document) -> Element:
    components, command = document["components"], document["command"]
    facts = {
        "deals": deals_phrase(document["deals"]),
        "components": f"{components['name']}, fingerprint {components['fingerprint']}",
        **document["versions"],
    }
    agents = (
        [agent["name"], agent["fingerprint"] or "–", agent["trained_on"] or "–"]
        for agent in document["agents"]
    )
    return section(
        "To reproduce",
        "Game i is dealt from the first seed plus i, for every agent and at every level.",
        tag("pre", command) if command else None,
        tag("dl", ((tag("dt", name), tag("dd", str(fact))) for name, fact in facts.items())),
        table(["Agent", "Fingerprint", "Trained on components"], agents),
    )
