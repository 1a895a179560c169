"""`ink rollout`."""

import argparse
import contextlib
import sys
import time

from ink_agents.cli.options import add_components, add_env, add_workers, check_outputs

MAX_GAMES = 10**12


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="+", metavar="AGENT", help="one for all seats, or one for each seat")
    parser.add_argument("--out", required=True, metavar="FILE.jsonl", help="- for standard output")
    parser.add_argument("--level", metavar="L", help="of a solo game (default: principiante)")
    parser.add_argument("--players", type=int, metavar="P", help="1 to 4 (default: the number of agents)")
    parser.add_argument("--games", type=int, default=100, metavar="N", help="(default: 100)")
    parser.add_argument(
        "--seed",
        type=int,
        default=0,
        metavar="S",
        help="game i is dealt from S + i; for data to learn from, give 20000 or more",
    )
    exploring = parser.add_mutually_exclusive_group()
    exploring.add_argument("--epsilon", type=float, metavar="E", help="the chance of a random legal move")
    exploring.add_argument("--temperature", type=float, metavar="T", help="sample from the agent's scores")
    add_env(parser)
    add_components(parser)
    add_workers(parser)


def run(args: argparse.Namespace) -> None:
    from ink_agents.datasets.exploration import Exploration
    from ink_agents.datasets.rollout import STANDARD_OUTPUT, roll_out
    from ink_agents.evaluation.protocol import check_games
    from ink_agents.play.chunks import progress_bar
    from ink_agents.play.entrants import files_of, seat
    from ink_agents.play.workers import worker_pool
    from ink_env import InkError, load_components
    from ink_env.deals import check_level
    from ink_env.seeds import check_seed
    from ink_env.tasks import TASKS, task_id

    players = len(args.agents) if args.players is None else args.players
    level = check_level(args.level, players)
    if len(args.agents) not in (1, players):
        raise InkError(f"name one agent, or one for each of the {players} players, not {len(args.agents)}")
    games = check_games(args.games, MAX_GAMES)
    seeds = range(check_seed(args.seed, games), args.seed + games)
    explores = args.epsilon is not None or args.temperature is not None
    exploration = Exploration(args.epsilon, args.temperature) if explores else None
    env = None if args.env is None else task_id(args.env)
    components = load_components(args.components).with_bottles(TASKS[env].bottles if env else None)
    components.cards_for(players)
    seating = seat(args.agents * (players // len(args.agents)), env)
    if args.out != STANDARD_OUTPUT:
        check_outputs(args.out, inputs=(args.components, *files_of(seating)))

    began, wins, steps = time.perf_counter(), 0, 0
    with worker_pool(args.workers, args.ray) as pool:
        chunks = roll_out(seating, seeds, level, components, exploration, pool, args.out)
        with contextlib.closing(chunks), progress_bar(games) as bar:
            for outcomes in chunks:
                wins, steps = wins + int(outcomes.won.sum()), steps + int(outcomes.steps.sum())
                bar.update(len(outcomes))
    result = f"{wins:,} won at {level}" if level else f"{players} players"
    print(
        f"{args.out}: {games:,} game{'s' * (games > 1)}, {result}, {steps:,} moves, "
        f"in {time.perf_counter() - began:.1f} s",
        file=sys.stderr,
    )
