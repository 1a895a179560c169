"""`ink arena`."""

import argparse
import json

from ink_agents.cli.options import add_gpus, add_sets, add_workers, one_or_all


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="+", metavar="AGENT", help="2 or more agents; a name may be repeated")
    parser.add_argument(
        "--round-robin",
        action="store_true",
        help="seat each pair at a table for two, and not all at one table; more than 4 agents always do",
    )
    parser.add_argument(
        "--games",
        type=int,
        default=1200,
        metavar="N",
        help="at each table, rounded up so that each deal is played in every rotation (default: 1200)",
    )
    parser.add_argument(
        "--seed", type=int, metavar="S", help="deal i comes from S + i (default: the test deals)"
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON, not as a table")
    add_sets(parser)
    add_workers(parser)
    add_gpus(parser)


def run(args: argparse.Namespace) -> None:
    from ink_agents.evaluation.arena import Arena
    from ink_agents.matches.workers import worker_pool
    from ink_agents.report.terminal import arena_text

    arena = Arena(args.agents, args.games, args.seed, one_or_all(args.components), args.round_robin)
    try:
        with worker_pool(args.workers, args.ray, args.gpus) as pool:
            arena.run(pool, progress=True)
    finally:
        if document := arena.document():
            print(json.dumps(document) if args.json else arena_text(document))
