"""`ink arena`."""

import argparse
import json

from ink_agents.cli.options import add_gpus, add_sets, add_workers, one_or_all


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agents",
        nargs="+",
        metavar="AGENT",
        help="two or more agents, named as for ink eval; a name may be repeated",
    )
    parser.add_argument(
        "--round-robin",
        action="store_true",
        help="give each pair of agents a table for two; without this, up to four agents share one table",
    )
    parser.add_argument(
        "--games",
        type=int,
        default=1200,
        metavar="N",
        help="the number of games at each table, rounded up so that each deal is played in every "
        "rotation of the seats (default: 1200)",
    )
    parser.add_argument(
        "--seed",
        type=int,
        metavar="S",
        help="take the deals from the seeds S, S + 1 and so on (default: the test deals)",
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
