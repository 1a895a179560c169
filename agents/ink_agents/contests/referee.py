"""One game of a contest. The true game never leaves this process."""

import hashlib
from collections.abc import Sequence

from ink_agents.contests.entry import Entry, Forfeited
from ink_agents.contests.rules import Forfeit, Score
from ink_env import Game, IllegalMove, Task

_DECLINING = ("pass", "skip", "done")


def play_game(seating: Sequence[Entry], task: Task, seed: int) -> list[Score]:
    """A score for each seat. At a table, a seat that forfeits passes from then on, and cannot win."""
    level = task.level[0] if task.level else None
    # Made from its record, it has its deal at hand, which each redraw needs.
    game = Game.from_record(Game(seed, level, task.players, task.sets[0]).record())
    forfeits: dict[int, Forfeit] = {}
    steps, seconds = [0] * task.players, [0.0] * task.players
    while not game.over and len(forfeits) < task.players:
        if (player := game.player) in forfeits:
            moves = game.legal_moves()
            game.play(next((move for move in _DECLINING if move in moves), moves[0]))
            continue
        entry, step = seating[player], steps[player]
        begin = None if step else secret_key(seed, "game", player)
        try:
            move, took = entry.move(game, secret_key(seed, "move", player, step), begin)
            game.play(move)
        except (Forfeited, IllegalMove) as error:
            forfeits[player] = entry.forfeit(error, game.turn)
        else:
            steps[player] += 1
            seconds[player] += took
    winners = _winners(game, [player for player in range(task.players) if player not in forfeits])
    return [
        Score(
            share=(player in winners) / max(len(winners), 1),
            bottles_left=game.components.bottles if player in forfeits else game.bottles_left[player],
            turns=forfeits[player].turn if player in forfeits else game.turn,
            steps=steps[player],
            seconds=round(seconds[player], 6),
            forfeit=forfeits.get(player),
        )
        for player in range(task.players)
    ]


def secret_key(seed: int, *purpose: object) -> int:
    """A random key of the game. Unlike those of `derive`, it cannot be turned back into the seed."""
    return int.from_bytes(hashlib.blake2b(repr((seed, *purpose)).encode(), digest_size=8).digest()) >> 1


def _winners(game: Game, finishers: list[int]) -> list[int]:
    if game.players == 1:
        return game.winners
    black = [seat["black_bottles"] for seat in game.position()["seats"]]
    standings = {player: (game.bottles_left[player], -black[player]) for player in finishers}
    return [player for player in finishers if standings[player] == min(standings.values())]
