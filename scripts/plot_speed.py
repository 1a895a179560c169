"""Put a run of `ink bench --json` into docs/speed.md, as its tables and its chart."""

import argparse
import io
import json
import re
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from ink_agents.bench.plan import DOORS
from ink_agents.bench.suite import FORMAT, Document
from ink_agents.bench.table import figure_cells, machine_notes, markdown_table, number
from ink_env import InkError
from ink_env.storage.files import read_text, write_atomic

PAGE = Path(__file__).resolve().parents[1] / "docs" / "speed.md"
OURS, PEERS, TEXT, GRID = "#2a62c9", "#8a8f98", "#22252a", "#e3e5e8"


def closest_peers(document: Document) -> str:
    figures = document["figures"]
    rows = [
        (
            *figure_cells(figures[target["subject"]]),
            *figure_cells(figures[target["against"]]),
            f"{number(target['value'])}×",
        )
        for target in document["targets"]
        if target["group"] in ("interleaved", "single") and target["value"] is not None
    ]
    return markdown_table([("ours", "speed", "peer", "speed", "ratio"), *rows], right_aligned=(1, 3, 4))


def calls(document: Document) -> str:
    figures = document["figures"]
    rows = [figure_cells(figures[name]) for name in (*DOORS, "compile") if name in figures]
    return markdown_table([("what you call", "time"), *rows], right_aligned=(1,))


def chart(document: Document) -> Figure:
    """Steps a second with dense observations and masks, and with no work between the steps."""
    shown = {"vector", "grid"} | {each["against"] for each in document["targets"] if each["group"] == "peers"}
    figures = sorted(
        (each for name, each in document["figures"].items() if name in shown and each["status"] == "ok"),
        key=lambda figure: figure["value"],
    )
    drawing = Figure(figsize=(8, 1.1 + 0.32 * len(figures)), layout="constrained")
    axes = drawing.subplots()
    for place, figure in enumerate(figures):
        is_ours = figure["label"].startswith("ink-env")
        point, weight = (figure["value"], place), "bold" if is_ours else "normal"
        axes.plot(*point, "o", color=OURS if is_ours else PEERS, markersize=8)
        axes.annotate(
            number(figure["value"]),
            point,
            (8, 0),
            textcoords="offset points",
            va="center",
            color=TEXT,
            weight=weight,
        )
    axes.set_yticks(range(len(figures)), [figure["label"] for figure in figures], color=TEXT)
    axes.set_xscale("log")
    axes.margins(x=0.18)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("steps a second (log scale)", color=TEXT)
    axes.set_title("Random legal play on one core, with observations", loc="left", color=TEXT)
    axes.grid(axis="x", color=GRID)
    axes.tick_params(which="both", length=0)
    axes.spines[:].set_visible(False)
    return drawing


def publish(results: Path, page: Path) -> None:
    try:
        document = json.loads(read_text(results))
    except json.JSONDecodeError as error:
        raise InkError(f"{results}, line {error.lineno}: {error.msg}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT or "figures" not in document:
        raise InkError(f"{results}: this is not the output of `ink bench --json`")
    text, picture, image = read_text(page), page.with_suffix(".svg"), io.BytesIO()
    sections = {
        "peers": closest_peers(document),
        "calls": calls(document),
        "machine": "\n".join(machine_notes(document)),
    }
    for name, section in sections.items():
        marked = re.search(f"<!-- {name} -->\n(.*?)<!-- end of {name} -->", text, re.DOTALL)
        if not marked:
            raise InkError(f"{page}: it has no lines <!-- {name} --> and <!-- end of {name} -->")
        text = f"{text[: marked.start(1)]}\n{section}\n\n{text[marked.end(1) :]}"
    with rc_context({"svg.hashsalt": "ink"}):  # so that the same figures give the same file
        chart(document).savefig(image, format="svg", metadata={"Date": None})
    write_atomic(picture, image.getvalue())
    write_atomic(page, text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the output of `ink bench --json`")
    parser.add_argument(
        "--page", type=Path, default=PAGE, help="the page to rewrite; the chart goes beside it"
    )
    args = parser.parse_args()
    try:
        publish(args.results, args.page)
    except InkError as error:
        parser.error(str(error))
