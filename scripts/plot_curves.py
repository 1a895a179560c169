"""Draw the learning curves of runs against their training time, steps or games. Needs matplotlib.

    python scripts/plot_curves.py runs/a runs/b --out curves.svg

There is a panel for each level that was validated, unless --metric names others.
"""

import argparse
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ink_agents.matches.inputs import files_of_weights
from ink_agents.training import read_metrics
from ink_env import InkError
from ink_env._checks.messages import suggest_or_list
from ink_env._io.files import atomic_writer
from ink_env._io.outputs import check_outputs

FORMATS = (".png", ".svg", ".pdf")
AXES = {
    "steps": ("steps", 1000, "thousands of steps"),
    "minutes": ("seconds", 60, "minutes of training"),
    "games": ("games", 1000, "thousands of games"),
}
LEVEL_WIN_RATE = re.compile(r"validation/(\w+)/win_rate")
Curve = tuple[str, list[dict[str, Any]]]  # a label, and the rows of a run


def choose_metrics(curves: list[Curve], named: list[str] | None) -> list[str]:
    logged = list(dict.fromkeys(key for _, rows in curves for row in rows for key in row))
    for metric in named or []:
        if metric not in logged:
            raise InkError(f"no run has logged {metric!r}{suggest_or_list(metric, logged, 'metrics')}")
    metrics = named or [key for key in logged if LEVEL_WIN_RATE.fullmatch(key)]
    if not metrics:
        raise InkError("no run has been validated yet; name a --metric")
    return metrics


def draw(curves: list[Curve], metrics: list[str], by: str, title: str | None, out: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    matplotlib.rcParams.update({"text.parse_math": False, "svg.hashsalt": "ink", "svg.fonttype": "none"})
    figure = Figure(figsize=(max(4.5 * len(metrics), 6), 3.6), layout="constrained")
    labels = list(dict.fromkeys(label for label, _ in curves))
    key, unit, caption = AXES[by]
    lines = {}
    for axes, metric in zip(figure.subplots(1, len(metrics), squeeze=False)[0], metrics, strict=True):
        for label, rows in curves:
            spent = [row[key] / unit for row in rows if metric in row]
            values = [row[metric] for row in rows if metric in row]
            [lines[label]] = axes.plot(spent, values, ".-", color=f"C{labels.index(label)}", markersize=4)
        level = LEVEL_WIN_RATE.fullmatch(metric)
        axes.set(title=level[1].capitalize() if level else metric, xlabel=caption, xlim=0)
        if metric.endswith("win_rate"):
            axes.set(ylabel="validation games won", ylim=0)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=min(len(lines), 4), frameon=False)
    if title:
        figure.suptitle(title)
    with atomic_writer(out) as stream:
        figure.savefig(stream, format=out.suffix[1:].lower(), dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("runs", nargs="+", metavar="RUN", help="run directories")
    parser.add_argument("--out", type=Path, required=True, help=f"a file ending in {', '.join(FORMATS)}")
    parser.add_argument(
        "--labels", nargs="+", help="one for each run; runs that share a label share a colour"
    )
    parser.add_argument("--metric", action="append", help="a key of metrics.jsonl; may be repeated")
    parser.add_argument("--by", choices=AXES, default="minutes", help="the horizontal axis")
    parser.add_argument("--title")
    args = parser.parse_args()
    labels = args.labels or args.runs
    if len(labels) != len(args.runs):
        parser.error(f"there are {len(labels)} labels for {len(args.runs)} runs")
    if args.out.suffix.lower() not in FORMATS:
        parser.error(f"--out must end in one of {', '.join(FORMATS)}")
    try:
        if find_spec("matplotlib") is None:
            raise InkError("this needs matplotlib; run: pip install matplotlib")
        check_outputs(args.out, inputs=[file for run in args.runs for file in files_of_weights(Path(run))])
        curves = list(zip(labels, map(read_metrics, args.runs), strict=True))
        draw(curves, choose_metrics(curves, args.metric), args.by, args.title, args.out)
    except InkError as error:
        parser.exit(2, f"plot_curves.py: error: {error}\n")


if __name__ == "__main__":
    main()
