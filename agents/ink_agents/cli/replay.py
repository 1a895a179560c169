"""`ink replay`."""

import argparse
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ink_agents.cli.options import check_outputs

if TYPE_CHECKING:
    from ink_agents.offline.recorded import Recorded
    from ink_env import Game

LISTED = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE.jsonl", help="a file of recorded games, such as ink rollout writes"
    )
    parser.add_argument(
        "--game",
        type=int,
        metavar="K",
        help="show this game of the file, counted from 0 (default: show the first, and check the others)",
    )
    parser.add_argument("--gif", metavar="FILE", help="draw the game as an animation in this file")
    parser.add_argument(
        "--brief", action="store_true", help="print the moves, and draw the position only at the end"
    )
    parser.add_argument("--list", action="store_true", help="check every game, and print a line for each")


def run(args: argparse.Namespace) -> None:
    from ink_agents.offline.recorded import read_games
    from ink_env import InkError

    if args.list and (args.gif is not None or args.game is not None):
        raise InkError("--list covers every game, so it goes with neither --game nor --gif")
    check_outputs(args.gif, inputs=(args.file,))
    games = read_games(args.file)
    if args.list:
        for number, recorded in enumerate(games):
            print(_summary(number, recorded, recorded.end()))
        return
    number = args.game or 0
    recorded = _find(games, number, args.file)
    summary = _summary(number, recorded, recorded.end())
    if args.gif is not None:
        from ink_env.render import write_gif

        write_gif(recorded.record, args.gif)
        print(f"{summary}\nwrote {args.gif}")
        return
    _show(recorded, args.brief)
    print(f"\n{summary}")
    if args.game is None:
        _check_others(games)


def _find(games: Iterator["Recorded"], wanted: int, path: str) -> "Recorded":
    from ink_env import InkError

    if wanted < 0:
        raise InkError(f"games are counted from 0, so there is no game {wanted}")
    for number, recorded in enumerate(games):
        if number == wanted:
            return recorded
    raise InkError(f"{path}: there is no game {wanted}; the games are counted from 0 to {number}")


def _show(recorded: "Recorded", brief: bool) -> None:
    """The table before each turn, and that turn's moves."""
    game = recorded.start()
    turn, moves = None, list[str]()
    for move in recorded.record["moves"]:
        if turn != (game.turn, game.player):
            _print_moves(turn, moves, game.players)
            turn, moves = (game.turn, game.player), []
            if not brief:
                print(f"\n{game}\n")
        moves.append(game.move_of(game.action_of(move)))
        game.play(move)
    _print_moves(turn, moves, game.players)
    print(f"\n{game}")


def _print_moves(turn: tuple[int, int] | None, moves: list[str], players: int) -> None:
    if turn:
        who = f"Turn {turn[0]}" if players == 1 else f"Round {turn[0]}, player {turn[1]}"
        print(f"> {who}: {'; '.join(moves)}")


def _check_others(games: Iterator["Recorded"]) -> None:
    from ink_agents.matches.chunks import progress_bar

    number = 0
    with progress_bar(None) as bar:
        for number, recorded in enumerate(games, 1):
            game = recorded.end()
            if number < LISTED:
                print(_summary(number, recorded, game))
            bar.update()
    if number:
        sys.stdout.flush()
        print(f"All {number + 1:,} games replay. --game K shows one; --list lists them all.", file=sys.stderr)


def _summary(number: int, recorded: "Recorded", game: "Game") -> str:
    deal = "" if recorded.seed is None else f", seed {recorded.seed}"
    if not game.over:
        result = "unfinished"
    elif game.players == 1:
        result = "won" if game.winners else "lost"
    else:
        result = "won by " + " and ".join(f"player {player}" for player in game.winners)
    bottles = ", ".join(map(str, game.bottles_left))
    return f"game {number} ({game.kind}{deal}): {result} in turn {game.turn}; bottles left: {bottles}"
