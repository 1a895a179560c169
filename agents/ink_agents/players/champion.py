"""The strongest agent: the value network, with a search over whole turns and determinized futures."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.search.decision import search
from ink_agents.players.search.lookahead import appraise
from ink_agents.players.search.params import params_for
from ink_agents.players.search.variations import actions_of, opening_of, single_moves
from ink_agents.players.value import Source, ValueAgent
from ink_agents.players.value_net.estimates import Estimates, of_actions
from ink_env import Batch, Game
from ink_env._checks.numbers import whole_number, whole_numbers
from ink_env.kernels import PASS, Array
from ink_env.seeds import derive

DEFAULT_EFFORT = 6000
MAX_EFFORT = 10**9
# An appraisal plays one future for so much effort, within these bounds.
EFFORT_A_FUTURE = 100
FEWEST_FUTURES, MOST_FUTURES = 16, 2048


@dataclass(frozen=True)
class Advice:
    """A way to go on, as far as the next thing to be revealed, and the champion's chance after it."""

    moves: tuple[str, ...]
    chance: float


class ChampionAgent(ValueAgent):
    """`effort` is about the most positions that the network judges for one decision."""

    track = "search"
    _plays_as = "champion"

    def __init__(
        self, source: Source, seed: int = 0, name: str = "champion", effort: int | None = None
    ) -> None:
        super().__init__(source, seed, name)
        self.effort = DEFAULT_EFFORT if effort is None else whole_number(effort, "effort", 1, MAX_EFFORT)

    @cached_property
    def _params(self) -> Array:
        return params_for(self.effort)

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        found = self.variations(batch, whole_numbers(keys, len(batch), "keys"))
        return np.array([opening_of(best[0]) if len(best) else PASS for best in found], np.int64)

    def variations(self, batch: Batch, keys: NDArray[np.int64]) -> Iterator[Array]:
        """For each game, the VARIATION records that the search finds, best first."""
        return search(batch, keys, self.network, self._params)

    def moves_alone(self, batch: Batch, actions: NDArray[np.int64]) -> Array:
        """Shape (N,): each game's action as a variation, with the network's own score."""
        variations, estimates = single_moves(actions), of_actions(batch, actions, self.network)
        variations["logit"], variations["score"] = estimates.logits, estimates.scores
        return variations

    def appraise(self, batch: Batch, variations: Array, keys: NDArray[np.int64]) -> Estimates:
        """What each game's variation is worth, in futures that had no part in choosing it.

        Rows with one key meet the same futures.
        """
        futures = np.arange(np.clip(self.effort // EFFORT_A_FUTURE, FEWEST_FUTURES, MOST_FUTURES))
        return appraise(batch, variations, derive(keys[:, None], -2 - futures), self.network)

    def advise(self, game: Game, count: int = 3) -> list[Advice]:
        """Up to `count` variations that begin with different moves, in the order of their chances.

        The first is what the champion would play.
        """
        if game.over or count < 1:
            return []
        batch, key = Batch.from_games([game]), self._next_key()
        found = next(self.variations(batch, key))
        _, firsts = np.unique([opening_of(variation) for variation in found], return_index=True)
        offered = found[np.sort(firsts)[:count]]
        rows = np.zeros(len(offered), np.int64)
        chances = self.calibration.chances("appraisal", self.appraise(batch.copy(rows), offered, key[rows]))
        # The search preferred the first, so a rival that does better in these futures is taken as its equal.
        chances = np.minimum(chances, chances[0])
        return [
            Advice(moves_of(game, actions_of(offered[index])), float(chances[index]))
            for index in np.argsort(-chances, kind="stable")
        ]


def moves_of(game: Game, actions: list[int]) -> tuple[str, ...]:
    """Only a variation's last move can reveal anything, so it is named and not played."""
    game, moves = game.copy(), []
    for action in actions[:-1]:
        moves.append(game.move_of(action))
        game.play_action(action)
    return (*moves, game.move_of(actions[-1]))
