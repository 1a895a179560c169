"""The strongest agent: the value network, with a search over whole turns and determinized futures."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ink_agents.ahead import compiling_ahead
from ink_agents.algorithms.value.agent import Source, ValueAgent
from ink_agents.algorithms.value.network.estimates import Estimates, of_actions
from ink_agents.algorithms.value.network.traits import bag_of
from ink_agents.algorithms.value.search.decision import search
from ink_agents.algorithms.value.search.lookahead import appraisal_of, futures_of
from ink_agents.algorithms.value.search.params import params_for
from ink_agents.algorithms.value.search.variations import actions_of, opening_of, single_moves
from ink_env import Batch, Game
from ink_env.checks.numbers import whole_number, whole_numbers
from ink_env.kernels import PASS, Array
from ink_env.seeds import derive

DEFAULT_EFFORT = 80_000
ADVICE_EFFORT = 3500  # lower, since a person waits for it
MAX_EFFORT = 10**9
# An appraisal plays one future for so much effort, within these bounds.
EFFORT_A_FUTURE = 100
FEWEST_FUTURES, MOST_FUTURES = 16, 2048
LINES_ADVISED = 3
DIGITS = 4  # of a chance


@dataclass(frozen=True)
class Advice:
    """A way to go on, as far as the next thing to be revealed, and the champion's chance after it."""

    moves: tuple[str, ...]
    chance: float | None  # None where it would be an estimate that has not been checked, as at a table
    margin: float = 0.0  # the turns that are expected to be left over when the last bottle goes down


class ChampionAgent(ValueAgent):
    """`effort` is about the most positions that the network judges for one decision.

    Without one, it plays with DEFAULT_EFFORT, and advises and appraises with ADVICE_EFFORT.
    """

    track = "search"
    _warm_ups = ("value network", "champion")
    _plays_as = "champion"

    def __init__(
        self, source: Source, seed: int = 0, name: str = "champion", effort: int | None = None
    ) -> None:
        super().__init__(source, seed, name)
        self.effort = DEFAULT_EFFORT if effort is None else whole_number(effort, "effort", 1, MAX_EFFORT)
        self.advice_effort = ADVICE_EFFORT if effort is None else self.effort

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        found = self.variations(batch, whole_numbers(keys, len(batch), "keys"))
        return np.array([opening_of(best[0]) if len(best) else PASS for best in found], np.int64)

    def variations(self, batch: Batch, keys: NDArray[np.int64]) -> Iterator[Array]:
        """For each game, the VARIATION records that the search finds, best first."""
        return search(batch, keys, self.network, params_for(self.effort))

    def moves_alone(self, batch: Batch, actions: NDArray[np.int64]) -> Array:
        """Shape (N,): each game's action as a variation, with the network's own score."""
        variations, estimates = single_moves(actions), of_actions(batch, actions, self.network)
        variations["logit"], variations["score"] = estimates.logits, estimates.scores
        return variations

    def offers(self, batch: Batch, count: int = LINES_ADVISED) -> Iterator[Array]:
        """For each game, up to `count` variations that begin with different moves, the search's pick first.

        Every position is searched with the key of an agent's first choice, so it always gets the same ones.
        """
        keys = derive(self.seed, np.ones(len(batch), np.int64))
        for found in search(batch, keys, self.network, params_for(self.advice_effort)):
            _, firsts = np.unique([opening_of(variation) for variation in found], return_index=True)
            yield found[np.sort(firsts)[:count]]

    def futures(self, batch: Batch, variations: Array, times: int = 1, draw: int = 0) -> Estimates:
        """Shape (N, F): each game's variation played on, in `times` as many futures as an appraisal has.

        They had no part in choosing it. They depend on `draw`, and on nothing that changes between two
        reveals, so rival lines meet the same futures, and a line does from each of its own moves.
        """
        count = times * np.clip(self.advice_effort // EFFORT_A_FUTURE, FEWEST_FUTURES, MOST_FUTURES)
        bags = [int(bag_of(batch, row).sum(dtype=np.int64)) for row in range(len(batch))]
        keys = derive(derive(derive(self.seed, -1 - draw), bags), batch.turn)
        return futures_of(batch, variations, derive(keys[:, None], np.arange(count)), self.network)

    def appraise(self, batch: Batch, variations: Array) -> Estimates:
        """Shape (N,): what each game's variation is worth. Hints and analyses all come from here."""
        return appraisal_of(batch, variations, self.futures(batch, variations))

    def rounded_chances(self, appraised: Estimates, batch: Batch) -> NDArray[np.float64]:
        """Shape (N,): the chances of some appraisals, as users see them. Only a decided game has 0 or 1."""
        chances, least = self.calibration.chances("appraisal", appraised, batch), 10.0**-DIGITS
        return np.where(appraised.settled, chances, chances.clip(least, 1 - least)).round(DIGITS)

    @compiling_ahead("value network", "move", "appraisal")
    def advise(self, game: Game, count: int = LINES_ADVISED) -> list[Advice]:
        """Up to `count` variations that begin with different moves. A position always gets the same.

        The first is the choice of the search, and the others follow in the order of their appraisals.
        """
        if game.over or count < 1:
            return []
        batch = Batch.from_games([game])
        offered = next(self.offers(batch, count))
        games, lines = [game.copy() for _ in offered], list(map(actions_of, offered))
        # The race soon drops a rival, so how to go on from its first move is searched anew, as a review does.
        goes_on = np.array([row > 0 and len(line) > 1 for row, line in enumerate(lines)])
        for row in np.flatnonzero(goes_on):
            games[row].play_action(lines[row][0])
        starts = Batch.from_games(games)
        for row, sequel in zip(np.flatnonzero(goes_on), self.offers(starts.copy(goes_on), 1), strict=True):
            offered[row], lines[row][1:] = sequel[0], actions_of(sequel[0])
        appraised = self.appraise(starts, offered)
        chances = self.rounded_chances(appraised, starts).tolist()
        margins = appraised.margins.round(DIGITS).tolist()
        rivals = sorted(range(1, len(offered)), key=lambda row: (-chances[row], -appraised.margins[row]))
        is_known = appraised.settled | self.calibration.is_checked("appraisal", batch)
        return [
            Advice(moves_of(game, lines[row]), chances[row] if is_known[row] else None, margins[row])
            for row in (0, *rivals)
        ]

    def _content(self) -> object:
        return self.network, self.effort


def moves_of(game: Game, actions: list[int]) -> tuple[str, ...]:
    """Only a variation's last move can reveal anything, so it is named and not played."""
    game, moves = game.copy(), []
    for action in actions[:-1]:
        moves.append(game.move_of(action))
        game.play_action(action)
    return (*moves, game.move_of(actions[-1]))
