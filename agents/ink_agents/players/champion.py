"""The strongest agent: the value network, with a search over whole turns and redrawn futures."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.lines import LINE, MAX_LINES, opening_of
from ink_agents.players.plans import NO_ACTION
from ink_agents.players.search import Tuning, line_chance, search, tuning_for
from ink_agents.players.value import Source, ValueAgent
from ink_env import Batch, Game, InkError
from ink_env._compile.threads import run_sliced
from ink_env.arrays import whole_numbers
from ink_env.kernels import CROSS, OVER, PASS, Array, kernel, local_array

DEFAULT_EFFORT = 6000
MAX_EFFORT = 10**9


@dataclass(frozen=True)
class Advice:
    """A way to go on, as far as the next thing to be revealed, and its chance of winning."""

    moves: tuple[str, ...]
    chance: float


@kernel
def _search_rows(
    tables: Array, seats: Array, keys: Array, actions: Array, network: Array, tuning: Tuning
) -> None:
    lines = local_array(MAX_LINES, LINE)
    for row in range(len(tables)):
        if tables[row].phase != OVER:
            search(tables[row], seats[row], keys[row], network, tuning, lines)
            actions[row] = opening_of(lines[0])


class ChampionAgent(ValueAgent):
    """`effort` is about the most positions that the network judges for one decision."""

    def __init__(
        self, source: Source, seed: int = 0, name: str = "champion", effort: int | None = None
    ) -> None:
        super().__init__(source, seed, name)
        self.effort = DEFAULT_EFFORT if effort is None else effort
        if (
            isinstance(self.effort, bool)
            or not isinstance(self.effort, int)
            or not 1 <= self.effort <= MAX_EFFORT
        ):
            raise InkError(
                f"effort must be a whole number of positions from 1 to {MAX_EFFORT}, not {effort!r}"
            )
        self._tuning = tuning_for(self.effort)

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        actions = np.full(len(batch), PASS)
        sliced = batch.tables, batch.seats, whole_numbers(keys, len(batch), "keys"), actions
        run_sliced(_search_rows, batch.threads, sliced, self.network, self._tuning[0])
        return actions

    def advise(self, game: Game, count: int = 3) -> list[Advice]:
        """Up to `count` lines that begin with different moves, best first."""
        if game.over:
            return []
        batch, lines = Batch.from_games([game]), np.zeros(MAX_LINES, LINE)
        found = search(
            batch.tables[0], batch.seats[0], self._next_key()[0], self.network, self._tuning[0], lines
        )
        advice: dict[int, Advice] = {}
        for line in lines[:found]:
            pairs = np.stack([line["firsts"], line["seconds"]], axis=1)[: line["length"]]
            actions = [CROSS] if line["crossing"] else pairs[pairs != NO_ACTION].tolist()
            if actions[0] not in advice and len(advice) < count:
                advice[actions[0]] = Advice(_moves(game, actions), line_chance(line, self._tuning[0]))
        return list(advice.values())


def _moves(game: Game, actions: list[int]) -> tuple[str, ...]:
    """Only a line's last move can reveal anything, so it is named and not played."""
    game, moves = game.copy(), []
    for action in actions[:-1]:
        moves.append(game.move_of(action))
        game.play_action(action)
    return (*moves, game.move_of(actions[-1]))
