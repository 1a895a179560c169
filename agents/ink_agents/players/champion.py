"""The strongest agent: the value network, with a search over whole turns and determinized futures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.search.halving import SearchParams, params_for, search, variation_chance
from ink_agents.players.search.variations import MAX_VARIATIONS, VARIATION, opening_of
from ink_agents.players.shortlist.macro_actions import NO_ACTION
from ink_agents.players.value import Source, ValueAgent
from ink_env import Batch, Game
from ink_env._checks.numbers import whole_number, whole_numbers
from ink_env.kernels import CROSS, OVER, PASS, Array, kernel, local_array, run_sliced

DEFAULT_EFFORT = 6000
MAX_EFFORT = 10**9


@dataclass(frozen=True)
class Advice:
    """A way to go on, as far as the next thing to be revealed, and its chance of winning."""

    moves: tuple[str, ...]
    chance: float


@kernel
def _search_rows(
    tables: Array, seats: Array, keys: Array, actions: Array, network: Array, params: SearchParams
) -> None:
    variations = local_array(MAX_VARIATIONS, VARIATION)
    for row in range(len(tables)):
        if tables[row].phase != OVER:
            search(tables[row], seats[row], keys[row], network, params, variations)
            actions[row] = opening_of(variations[0])


class ChampionAgent(ValueAgent):
    """`effort` is about the most positions that the network judges for one decision."""

    track = "search"

    def __init__(
        self, source: Source, seed: int = 0, name: str = "champion", effort: int | None = None
    ) -> None:
        super().__init__(source, seed, name)
        self.effort = DEFAULT_EFFORT if effort is None else whole_number(effort, "effort", 1, MAX_EFFORT)
        self._params = params_for(self.effort)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The layout of the parameters is not stored, since it differs between releases.
        vars(self).update(state, _params=params_for(state["effort"]))

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        actions = np.full(len(batch), PASS)
        sliced = batch.tables, batch.seats, whole_numbers(keys, len(batch), "keys"), actions
        run_sliced(_search_rows, batch.threads, sliced, self.network, self._params[0])
        return actions

    def advise(self, game: Game, count: int = 3) -> list[Advice]:
        """Up to `count` variations that begin with different moves, best first."""
        if game.over:
            return []
        batch, variations = Batch.from_games([game]), np.zeros(MAX_VARIATIONS, VARIATION)
        found = search(
            batch.tables[0], batch.seats[0], self._next_key()[0], self.network, self._params[0], variations
        )
        advice: dict[int, Advice] = {}
        for variation in variations[:found]:
            pairs = np.stack([variation["firsts"], variation["seconds"]], axis=1)[: variation["length"]]
            actions = [CROSS] if variation["crossing"] else pairs[pairs != NO_ACTION].tolist()
            if actions[0] not in advice and len(advice) < count:
                advice[actions[0]] = Advice(
                    _moves(game, actions), variation_chance(variation, self._params[0])
                )
        return list(advice.values())


def _moves(game: Game, actions: list[int]) -> tuple[str, ...]:
    """Only a variation's last move can reveal anything, so it is named and not played."""
    game, moves = game.copy(), []
    for action in actions[:-1]:
        moves.append(game.move_of(action))
        game.play_action(action)
    return (*moves, game.move_of(actions[-1]))
