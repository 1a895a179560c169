"""`ink rollout`."""

import argparse
import contextlib
import re
import sys
import time

from ink_agents.cli.options import (
    add_env,
    add_gpus,
    add_sets,
    add_workers,
    check_outputs,
    env_options_of,
    one_or_all,
)

MAX_GAMES = 10**12


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agents",
        nargs="+",
        metavar="AGENT",
        help="one agent for all the seats, or one for each seat, named as for ink eval",
    )
    parser.add_argument(
        "--out",
        required=True,
        metavar="FILE.jsonl",
        help="write the records to this file, or with - to standard output",
    )
    parser.add_argument(
        "--level",
        action="append",
        metavar="L",
        help="the level of a solo game (default: principiante); may be repeated, and each game then "
        "draws one",
    )
    parser.add_argument(
        "--players",
        type=int,
        metavar="P",
        help="the number of players, from 1 to 4 (default: the number of agents)",
    )
    parser.add_argument(
        "--games", type=int, default=100, metavar="N", help="the number of games (default: 100)"
    )
    parser.add_argument(
        "--seed",
        type=int,
        default=0,
        metavar="S",
        help="take the deals from the seeds S, S + 1 and so on (default: 0)",
    )
    parser.add_argument(
        "--moves",
        metavar="A,B,...",
        help="record one game with these moves, given by their numbers, as a report's commands do to "
        "show a lost game",
    )
    exploring = parser.add_mutually_exclusive_group()
    exploring.add_argument(
        "--epsilon",
        type=float,
        metavar="E",
        help="play a random legal move with this probability, from 0 to 1",
    )
    exploring.add_argument(
        "--temperature",
        type=float,
        metavar="T",
        help="sample each move from the softmax of the agent's scores at this temperature",
    )
    add_env(parser)
    add_sets(parser)
    add_workers(parser)
    add_gpus(parser)


def run(args: argparse.Namespace) -> None:
    from ink_agents.matches.chunks import progress_bar
    from ink_agents.matches.deals import check_games
    from ink_agents.matches.entrants import files_of, seat
    from ink_agents.matches.exploration import Exploration
    from ink_agents.matches.tasks import as_seen_by, checked_options, files_of_task, task_for
    from ink_agents.matches.workers import worker_pool
    from ink_agents.offline.rollout import STANDARD_OUTPUT, roll_out, write_game
    from ink_env import InkError
    from ink_env.deals import check_level
    from ink_env.ids import env_id
    from ink_env.seeds import check_seed

    players = len(args.agents) if args.players is None else args.players
    for level in args.level or [None]:
        check_level(level, players)
    if len(args.agents) not in (1, players):
        raise InkError(f"name one agent, or one for each of the {players} players, not {len(args.agents)}")
    games = check_games(args.games, MAX_GAMES)
    seeds = range(check_seed(args.seed, games), args.seed + games)
    explores = args.epsilon is not None or args.temperature is not None
    exploration = Exploration(args.epsilon, args.temperature) if explores else None
    if args.moves is not None and (
        games > 1 or explores or not re.fullmatch(r"(\d{1,9}(,\d{1,9})*)?", args.moves)
    ):
        raise InkError("--moves takes numbers with commas between, and goes with --games 1 and no exploring")
    options = checked_options(
        env_options_of(args), level=one_or_all(args.level), components=one_or_all(args.components)
    )
    seating = seat(args.agents * (players // len(args.agents)))
    agents = [entrant.agent for entrant in seating]
    task = as_seen_by(agents[0], task_for(agents, args.env and env_id(args.env), players=players, **options))
    if args.out != STANDARD_OUTPUT:
        check_outputs(args.out, inputs=(*files_of_task(task, options), *files_of(seating)))

    began, wins, steps = time.perf_counter(), 0, 0
    if args.moves is not None:
        known = write_game(
            seating, args.seed, task, [int(move) for move in args.moves.split(",") if move], args.out
        )
        wins, steps = int(known.won.sum()), int(known.steps.sum())
    else:
        with worker_pool(args.workers, args.ray, args.gpus) as pool:
            chunks = roll_out(seating, seeds, task, exploration, pool, args.out)
            with contextlib.closing(chunks), progress_bar(games) as bar:
                for outcomes in chunks:
                    wins, steps = wins + int(outcomes.won.sum()), steps + int(outcomes.steps.sum())
                    bar.update(len(outcomes))
    length = f"at {', '.join(task.level)}" if task.level else f"in {task.turns} turns"
    result = f"{wins:,} won {length}" if players == 1 else f"{players} players"
    print(
        f"{args.out}: {games:,} game{'s' * (games > 1)}, {result}, {steps:,} moves, "
        f"in {time.perf_counter() - began:.1f} s",
        file=sys.stderr,
    )
