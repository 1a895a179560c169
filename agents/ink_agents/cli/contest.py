"""`ink contest`."""

import argparse
import json
import os
import re
import sys
from pathlib import Path

from ink_agents.cli.options import add_components, add_resume, check_outputs

MOST_WORKERS_BY_DEFAULT = 8


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The limits guard against accidents. They are no sandbox: an entry runs with your rights."
    parser.add_argument(
        "agents",
        nargs="+",
        metavar="AGENT",
        help="the entries: FILE.py, exec:COMMAND, or any other agent, named as for ink eval",
    )
    parser.add_argument("--level", metavar="L", help="the level of a solo contest (default: principiante)")
    parser.add_argument(
        "--players",
        type=int,
        default=1,
        metavar="P",
        help="the number of entries at each table, from 2 to 4 (default: each plays solo, against Sumi)",
    )
    parser.add_argument(
        "--games",
        type=int,
        default=200,
        metavar="N",
        help="the number of games for each entry (default: 200)",
    )
    parser.add_argument(
        "--seed",
        type=int,
        metavar="S",
        help="take the deals from the seeds S, S + 1 and so on (default: a random seed, which nobody "
        "can prepare for)",
    )
    parser.add_argument(
        "--store",
        metavar="FILE",
        help="keep finished games in this file, and reuse those that it already has",
    )
    add_resume(parser, "stored games", "ENTRY")
    parser.add_argument(
        "--workers",
        type=int,
        metavar="W",
        help="the number of games that are played at once (default: one for each core, up to 8)",
    )
    add_components(parser)
    limits = parser.add_argument_group("limits on each entry")
    limits.add_argument("--move-seconds", type=float, metavar="S", help="the time for one move (default: 1)")
    limits.add_argument(
        "--bank-seconds",
        type=float,
        metavar="S",
        help="the extra time in each game, from which late moves are paid (default: 3)",
    )
    limits.add_argument(
        "--load-seconds", type=float, metavar="S", help="the time to load and to warm up (default: 30)"
    )
    limits.add_argument(
        "--memory-mb",
        type=int,
        metavar="M",
        help="the megabytes of memory for an entry and all the processes that it starts (default: 2048)",
    )
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print the figures as JSON, not as a table")
    output.add_argument("--report", metavar="FILE.html", help="write a report as one HTML file")
    output.add_argument("--csv", metavar="FILE", help="write the ranking as a CSV file")
    output.add_argument(
        "--logs", metavar="DIR", help="write what each entry printed to a file of its own in this folder"
    )


def run(args: argparse.Namespace) -> None:
    from loky import cpu_count

    from ink_agents.evaluation.contests.contest import Contest
    from ink_agents.evaluation.contests.document import contest_document
    from ink_agents.evaluation.contests.rules import Limits
    from ink_agents.report.contest_page import write_contest
    from ink_agents.report.contest_text import contest_text, ranking_csv
    from ink_env import InkError, Task
    from ink_env.deals import check_level
    from ink_env.storage.files import write_atomic

    task = Task(check_level(args.level, args.players), players=args.players, components=args.components)
    limits = Limits(**{name: given for name in vars(Limits()) if (given := getattr(args, name)) is not None})
    contest = Contest(args.agents, task, args.games, args.seed, limits)
    logs = {}
    if args.logs is not None:
        os.makedirs(args.logs, exist_ok=True)
        taken: set[str] = set()
        logs = {entry: Path(args.logs, _log_name(entry.name, taken)) for entry in contest.entries}

    inputs = args.components, *(file for entry in contest.entries for file in entry.files)
    check_outputs(args.store, args.report, args.csv, *logs.values(), inputs=inputs)
    workers = min(cpu_count(), MOST_WORKERS_BY_DEFAULT) if args.workers is None else args.workers
    try:
        contest.run(args.store, workers, progress=True, resume=args.resume, again=args.again)
    except (KeyboardInterrupt, InkError):
        if any(contest.scores.values()):  # a ranking of some of the games would not be fair
            advice = (
                "run the same command with --resume to go on"
                if args.store
                else "with --store FILE, a contest can resume"
            )
            print(f"note: {advice}", file=sys.stderr)
        raise
    document = contest_document(contest, args.components)
    try:
        print(json.dumps(document) if args.json else contest_text(document), flush=True)
    finally:
        if args.csv:
            write_atomic(args.csv, ranking_csv(document))
        if args.report:
            write_contest(document, args.report)
        for entry, path in logs.items():
            if entry.printed:
                write_atomic(path, entry.printed)


def _log_name(name: str, taken: set[str]) -> str:
    """The entry's name as far as a file's can hold it, and then a number if that is taken."""
    stem = name = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[-100:] or "entry"
    number = 1
    while name.lower() in taken:
        name = f"{stem}-{(number := number + 1)}"
    taken.add(name.lower())
    return f"{name}.log"
