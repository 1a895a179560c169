"""`ink bench`."""

import argparse
import json
from pathlib import Path

from ink_agents.bench.plan import GROUPS

_MOST_SECONDS = 60


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--only",
        nargs="+",
        action="extend",
        choices=GROUPS,
        metavar="GROUP",
        help=f"measure only these: {', '.join(GROUPS)}",
    )
    parser.add_argument(
        "--seconds", type=float, default=1.0, metavar="S", help="the time of each timing (default: 1)"
    )
    parser.add_argument(
        "--against",
        metavar="DIR",
        help="also measure another checkout of ink-env, and give ratios. Their targets are for release 0.3.0",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def run(args: argparse.Namespace) -> int:
    """The exit status is 1 if a measurement failed. A missed target or a missing peer is only reported."""
    from ink_agents.bench.suite import run_bench
    from ink_agents.bench.table import to_markdown
    from ink_env.errors import InkError

    if not 0 < args.seconds <= _MOST_SECONDS:
        raise InkError(f"--seconds must be above 0 and at most {_MOST_SECONDS}, not {args.seconds:g}")
    if args.against is not None and not Path(args.against, "agents/ink_agents/bench").is_dir():
        raise InkError(f"{args.against}: this is not a checkout of ink-env")
    document = run_bench(args.only or GROUPS, args.seconds, args.against)
    print(json.dumps(document, indent=1) if args.json else to_markdown(document))
    return int(any(figure["status"] == "failed" for figure in document["figures"].values()))
