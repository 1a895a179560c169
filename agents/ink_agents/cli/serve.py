"""`ink serve`."""

import argparse
import json
import math


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        'Use it for an agent in a container or in another Python, as in "exec:venv/bin/ink serve agent.py".'
    )
    parser.add_argument(
        "agent",
        metavar="AGENT",
        help="the agent that answers: FILE.py, or any other agent, named as for ink eval",
    )


def run(args: argparse.Namespace) -> None:
    from ink_agents.evaluation.contests.host import private_streams, write
    from ink_agents.evaluation.contests.rules import take_limits
    from ink_agents.loading import load
    from ink_agents.matches.loop import prepared_for_users
    from ink_agents.matches.single import SingleSeat
    from ink_env import Game, InkError
    from ink_env.limits import MAX_RECORD_CHARACTERS
    from ink_env.seeds import check_seed

    with private_streams() as (questions, answers):
        player, turn = SingleSeat(load(args.agent)), math.inf
        while line := questions.readline(MAX_RECORD_CHARACTERS):
            try:
                message = json.loads(line) if line.strip() else {}
            except (ValueError, RecursionError):
                raise InkError("each line of standard input must be one JSON object") from None
            if not isinstance(message, dict) or "moves" not in message:
                continue
            take_limits(message)
            key = check_seed(message.get("key", 0))
            game = Game.from_position(message.get("position"), key)  # type: ignore[arg-type]
            with prepared_for_users(key):
                # No message announces a game, and the last one may have ended in its first turn.
                if game.turn < turn or (game.turn == 1 and game.position()["phase"] == "getting"):
                    player.begin(game, key)
                turn = game.turn
                write(answers, {"move": player.move(game, key)})
