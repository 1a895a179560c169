"""`ink arena`."""

import argparse
import json

from ink_agents.cli.options import add_components, add_gpus, add_workers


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
    add_components(parser)
    add_workers(parser)
    add_gpus(parser)


def run(args: argparse.Namespace) -> None:
    from ink_agents.evaluation.arena import MAX_ENTRANTS, Arena
    from ink_agents.matches.deals import check_games, choose_deals
    from ink_agents.matches.entrants import seat
    from ink_agents.matches.workers import worker_pool
    from ink_agents.report.terminal import arena_text
    from ink_env import InkError, load_components
    from ink_env.pieces import MAX_PLAYERS

    if not 2 <= len(args.agents) <= MAX_ENTRANTS:
        raise InkError(f"an arena takes 2 to {MAX_ENTRANTS} agents, not {len(args.agents)}")
    round_robin = args.round_robin or len(args.agents) > MAX_PLAYERS
    players = 2 if round_robin else len(args.agents)
    seeds = choose_deals(None, args.seed, -(-check_games(args.games) // players))
    arena = Arena(seat(args.agents), seeds, load_components(args.components), round_robin)
    try:
        with worker_pool(args.workers, args.ray, args.gpus) as pool:
            arena.run(pool, progress=True)
    finally:
        if document := arena.document():
            print(json.dumps(document) if args.json else arena_text(document))
