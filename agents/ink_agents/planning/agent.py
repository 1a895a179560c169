"""An agent that plays by priors and values of the grid encoding: by its policy alone, or with a search."""

from abc import abstractmethod

import numpy as np
from numpy.typing import NDArray

from ink_agents.agent import Agent
from ink_agents.planning import Evaluator, Search
from ink_agents.planning.ranks import argmax
from ink_agents.planning.search import MAX_WIDTH
from ink_env import Batch, Task
from ink_env.checks.numbers import whole_number
from ink_env.encodings import GridEncoding, Legal
from ink_env.encodings.base import NO_MOVE
from ink_env.ids import GRID

NARROW_WIDTH, MAX_EFFORT = 8, 4096
_UNSEEN = -30.0  # the log-probability of a move outside the window, which the policy cannot name


class GridAgent(Agent):
    """Without a `search`, it plays the first action whose logit is within `tie` of the highest."""

    track = "observation"
    encoding: GridEncoding
    search: Search | None = None
    tie = 0.0
    prior_weight = 0.0  # A search weights the logits by this, since critics differ in how sound they are.
    # More first actions and a second turn pay only when there are futures to spare.
    ample_effort = 32

    @abstractmethod
    def evaluator(self) -> Evaluator:
        """Its network."""

    def reward_task(self) -> Task:
        """The task whose reward and discount its values predict."""
        return Task.of(GRID)

    def use_effort(self, effort: int, task: Task) -> None:
        """Share the effort between the first actions that a search tries and the futures that test them."""
        if effort := whole_number(effort, "effort", 0, MAX_EFFORT):
            if effort >= self.ample_effort:
                width, futures, turns = min(effort // 2, MAX_WIDTH), effort, 2
            else:
                width, futures, turns = min(effort, NARROW_WIDTH), max(effort - NARROW_WIDTH, 0), 1
            self.search = Search(
                self.evaluator(),
                task,
                width=width,
                samples=2 if futures else 1,
                futures=futures,
                turns=turns,
                prior_weight=self.prior_weight,
            )
            self.track = "search"

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        games = batch.copy()  # which no other thread can step between the calls
        if self.search:
            return self.encoding.to_moves(games, self.search.plan(games, keys).actions)
        legal, logits = self._priors(games)
        return self.encoding.to_moves(games, self.likeliest(legal, logits))

    def likeliest(self, legal: Legal, logits: NDArray[np.float64]) -> NDArray[np.int64]:
        """Shape (N,): the action that the policy plays in each game."""
        enough = logits[argmax(logits, legal.offsets)] - self.tie
        return legal.actions[argmax(np.minimum(logits, enough[legal.games]), legal.offsets)]

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        """The policy's log-probabilities."""
        games = batch.copy()
        (legal, logits), moves = self._priors(games), Legal(*games.legal_actions())
        logits -= np.logaddexp.reduceat(logits, legal.offsets[:-1])[legal.games]
        actions, count = (
            self.encoding.to_actions(games.copy(moves.games), moves.actions),
            self.encoding.action_count,
        )
        places = (legal.games * count + legal.actions).searchsorted(moves.games * count + actions)
        return np.where(actions == NO_MOVE, _UNSEEN, logits[places]).astype(np.float32)

    def _priors(self, games: Batch) -> tuple[Legal, NDArray[np.float64]]:
        legal, rows = self.encoding.legal_actions(games), np.arange(len(games))
        return legal, self.evaluator().judge(self.encoding, games, rows, games.player, legal)[0]
