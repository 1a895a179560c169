"""`ink advise`."""

import argparse
import json
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ink_env import Game

MOST_LINES = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE.json", help="a file with a position, or with the record of an unfinished game"
    )
    parser.add_argument(
        "--lines", type=int, default=3, metavar="N", help="the most lines of play to print (default: 3)"
    )
    parser.add_argument(
        "--agent",
        default="builtin:champion",
        metavar="NAME",
        help="the agent that advises: champion (the default), champion@EFFORT, or a run of value as "
        "RUN@EFFORT",
    )
    parser.add_argument(
        "--json", action="store_true", help="print the lines of play as JSON, and do not draw the game"
    )


def run(args: argparse.Namespace) -> None:
    from ink_agents.agent import note_components
    from ink_agents.algorithms.value.champion import ChampionAgent
    from ink_agents.loading import load
    from ink_agents.report.phrases import percent
    from ink_env import InkError
    from ink_env.checks.messages import show
    from ink_env.checks.numbers import whole_number

    count, game = whole_number(args.lines, "the number of lines", 1, MOST_LINES), _game_in(args.file)
    if game.over:
        raise InkError(f"{args.file}: the game is over, so there is no move to advise")
    if not isinstance(agent := load(args.agent), ChampionAgent):
        raise InkError(f"{show(args.agent)} cannot advise: name champion, or a value run as RUN@EFFORT")
    note_components(agent, game.components)
    lines = agent.advise(game, count)
    if args.json:
        listed = [{"moves": line.moves, "chance": line.chance} for line in lines]
        print(json.dumps({"format": 1, "agent": agent.name, "player": game.player, "lines": listed}))
        return
    print(f"{game}\n\nThe lines of {agent.name}, its choice first, each as far as the next reveal:")
    for number, line in enumerate(lines, 1):
        chance = "" if line.chance is None else f"  ({percent(line.chance)} to win)"
        print(f"{number}. {'; '.join(line.moves)}{chance}")
    if game.players == 1 and lines[0].chance is None:
        print("No chances are given, since they have not been checked in such a game; see `ink calibrate`.")


def _game_in(path: str) -> "Game":
    from ink_env import Game, InkError
    from ink_env.storage.json_lines import read_objects

    found = [each for _, each in islice(read_objects(path), 2)]
    if len(found) != 1:
        raise InkError(f"{path}: the file must hold one position, and it has {'more' if found else 'none'}")
    try:
        if "moves" in found[0] and "seats" not in found[0]:
            return Game.from_record(found[0]).redrawn(0)
        return Game.from_position(found[0], 0)
    except InkError as error:
        raise InkError(f"{path}: {str(error).removeprefix('position: ')}") from None
