"""One game of a contest. The true game never leaves this process."""

import hashlib
from collections.abc import Sequence

import numpy as np

from ink_agents.agent import Agent
from ink_agents.evaluation.contests.entry import Entry, Forfeited
from ink_agents.evaluation.contests.rules import Forfeit, Score
from ink_agents.matches.loop import play_episodes
from ink_agents.matches.seats import Seat
from ink_env import Batch, Game, IllegalMove, Task
from ink_env.movers import RESIGN, Numbers

_DECLINING = ("pass", "skip", "done")


class _Contestant(Agent):
    """An entry in one seat of one game. Whatever goes wrong forfeits that game, and stops nothing.

    `forfeits` is shared by the whole table, and has each seat that has forfeited.
    """

    takes_games = True

    def __init__(self, entry: Entry, seed: int, forfeits: dict[int, Forfeit]) -> None:
        super().__init__(entry.name)
        self._entry, self._deal, self._forfeits = entry, seed, forfeits
        self.steps, self.seconds = 0, 0.0

    def decide(self, batch: Batch, keys: Numbers) -> Numbers:
        return self.moves_in(batch, keys, [batch.game(0)])

    def moves_in(self, batch: Batch, keys: Numbers, games: Sequence[Game] | None = None) -> Numbers:
        """The loop's keys could be turned back into the seed, so the entry gets secret ones."""
        assert games
        [game] = games
        if game.player not in self._forfeits:
            begin = None if self.steps else secret_key(self._deal, "game", game.player)
            try:
                move, took = self._entry.move(
                    game, secret_key(self._deal, "move", game.player, self.steps), begin
                )
                if not batch.are_legal([action := game.action_of(move)])[0]:
                    game.copy().play_action(action)  # which says why
                self.steps, self.seconds = self.steps + 1, self.seconds + took
                return np.array([action])
            except (Forfeited, IllegalMove) as error:
                self._forfeits[game.player] = self._entry.forfeit(error, game.turn)
        if len(self._forfeits) == game.players:
            return np.array([RESIGN])
        moves = game.legal_moves()
        return np.array([game.action_of(next((move for move in _DECLINING if move in moves), moves[0]))])


def play_game(seating: Sequence[Entry], task: Task, seed: int) -> list[Score]:
    """A score for each seat. At a table, a seat that forfeits passes from then on, and cannot win."""
    forfeits, seeds = dict[int, Forfeit](), np.array([seed])
    contestants = [_Contestant(entry, seed, forfeits) for entry in seating]
    game = play_episodes([Seat(each, task, seeds) for each in contestants], seeds, task).game(0)
    winners = _winners(game, [player for player in range(task.players) if player not in forfeits])
    return [
        Score(
            share=(player in winners) / max(len(winners), 1),
            bottles_left=game.components.bottles if player in forfeits else game.bottles_left[player],
            turns=forfeits[player].turn if player in forfeits else game.turn,
            steps=contestant.steps,
            seconds=round(contestant.seconds, 6),
            forfeit=forfeits.get(player),
        )
        for player, contestant in enumerate(contestants)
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
