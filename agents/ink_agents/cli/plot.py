"""`ink plot`."""

import argparse
import sys
from pathlib import Path

from ink_agents.cli.options import check_outputs

MAX_LABELS = 64
_PANELS_IN_A_ROW = 2


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="the run directories whose curves are drawn")
    parser.add_argument(
        "--out",
        required=True,
        metavar="FILE",
        help="write the figure to this file, whose name ends in .svg, .pdf or .png",
    )
    parser.add_argument(
        "--labels",
        nargs="+",
        metavar="LABEL",
        help="a label for each run; runs that share a label are drawn as their mean, with a band",
    )
    parser.add_argument(
        "--metric",
        action="append",
        metavar="KEY",
        help="draw this key of the run's log; may be repeated (default: the validation win rate at each "
        "level)",
    )
    parser.add_argument(
        "--by",
        choices=("minutes", "steps", "games"),
        default="minutes",
        help="what the horizontal axis counts (default: minutes)",
    )
    parser.add_argument("--title", help="a heading for the figure")


def run(args: argparse.Namespace) -> None:
    from ink_agents.report import figures
    from ink_agents.report.curves import Log
    from ink_agents.report.tables import printable
    from ink_agents.runs import files_of_weights, read_metrics
    from ink_env import InkError
    from ink_env.storage.files import write_atomic

    labels, kind = args.labels or args.runs, Path(args.out).suffix[1:].lower()
    if len(labels) != len(args.runs):
        raise InkError(f"there are {len(labels)} labels for {len(args.runs)} runs")
    if len(set(labels)) > MAX_LABELS:
        raise InkError(f"a figure has at most {MAX_LABELS} curves; give the runs of a method the same label")
    if kind not in figures.FORMATS:
        raise InkError(f"--out must end in one of .{', .'.join(figures.FORMATS)}")
    check_outputs(args.out, inputs=[file for each in args.runs for file in files_of_weights(Path(each))])
    logs: dict[str, list[Log]] = {}
    for label, folder in zip(labels, args.runs, strict=True):
        logs.setdefault(printable(label), []).append(read_metrics(folder))
    logged = dict.fromkeys(key for each in logs.values() for log in each for row in log for key in row)
    panels = [
        figures.Panel(_titles().get(metric, metric), metric, args.by, logs)
        for metric in _metrics(list(logged), args.metric)
    ]
    rows = [panels[start : start + _PANELS_IN_A_ROW] for start in range(0, len(panels), _PANELS_IN_A_ROW)]
    write_atomic(args.out, figures.rendered(figures.curves(rows, args.title and printable(args.title)), kind))
    print(f"wrote {args.out}", file=sys.stderr)


def _metrics(logged: list[str], named: list[str] | None) -> list[str]:
    from ink_env import InkError
    from ink_env.checks.messages import show, suggest_or_list

    for metric in named or []:
        if metric not in logged:
            raise InkError(f"no run has logged {show(metric)}{suggest_or_list(metric, logged, 'metrics')}")
    if metrics := named or [key for key in _titles() if key in logged]:
        return metrics
    raise InkError("no run has been validated yet; name a --metric")


def _titles() -> dict[str, str]:
    """By the key of each level's win rate."""
    from ink_env import LEVELS

    return {f"validation/{level}/win_rate": level.capitalize() for level in (*LEVELS, "table")}
