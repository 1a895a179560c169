"""`ink analyse`."""

import argparse
import json
from typing import Any

from ink_agents.cli.options import add_workers, check_outputs


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE.jsonl", help="a file of recorded solo games, such as ink rollout writes"
    )
    parser.add_argument(
        "--game",
        type=int,
        metavar="K",
        help="analyse only this game of the file, counted from 0 (default: all of them)",
    )
    parser.add_argument(
        "--judge",
        default="builtin:champion",
        metavar="NAME",
        help="the agent that looks for better moves: champion (the default), or a run of value",
    )
    parser.add_argument(
        "--effort",
        type=int,
        metavar="E",
        help="about how many positions the judge searches for each decision; fewer are quicker and "
        "noisier (default: 3500)",
    )
    add_workers(parser)
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print every move of every game as JSON")
    output.add_argument("--report", metavar="FILE.html", help="write a report as one HTML file")


def run(args: argparse.Namespace) -> None:
    from ink_agents.analysis.document import Analysis, numbered
    from ink_agents.analysis.judge import Judge
    from ink_agents.matches.workers import worker_pool
    from ink_agents.report import write_analysis
    from ink_agents.report.analysis_text import analysis_text

    analysis = Analysis(Judge(args.judge, args.effort))
    check_outputs(args.report, inputs=(args.file, *analysis.judge.files))
    heading, complete = analysis.heading(), False
    first: list[dict[str, Any]] = []  # only a game that is alone is shown move by move
    try:
        with worker_pool(args.workers, args.ray) as pool:
            for entry in analysis.run(numbered(args.file, args.game), pool, progress=args.game is None):
                if args.json:
                    before = ",\n" if first else f'{json.dumps(heading)[:-1]}, "games": [\n'
                    print(before + json.dumps(entry), end="", flush=True)
                first = first or [entry]
        complete = True
    finally:  # what was analysed before a bad record or Ctrl-C is still worth having
        ending = analysis.ending(complete)
        document = heading | {"games": first} | ending
        if first:
            print(f"\n], {json.dumps(ending)[1:]}" if args.json else analysis_text(document), flush=True)
    if args.report:
        write_analysis(document, args.report)
