"""A search at the root in the manner of Gumbel AlphaZero (Danihelka and others, 2022).

Actions are drawn from the prior without replacement, and each is valued by a search to the end of the turn.
Sequential halving (Karnin and others, 2013) then tests the best of them in samples of the turns that follow.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ink_agents.planning.evaluator import Evaluator, Floats, Numbers
from ink_agents.planning.ranks import argmax, offsets_of, top
from ink_agents.planning.turn import Ends, Expansion, TurnSearch
from ink_env import Batch, InkError, Simulator, Task, reveals
from ink_env.checks.numbers import numbers_below, real_number, whole_number
from ink_env.encodings import GridEncoding, Legal
from ink_env.ids import GRID
from ink_env.seeds import MAX_SEED, derive

MAX_WIDTH, MAX_SAMPLES, MAX_FUTURES, MAX_TURNS = 256, 64, 4096, 4
LINES_AT_ONCE = 2048  # about; it bounds the memory
FUTURE_WIDTH = 4  # the turns of a future share it equally
TRACE_DECAY = 0.6  # the share of a future's value that comes from beyond each of its turns
PRIOR_FUTURES = 1.0  # how many futures the network's own value counts for


class Plan(NamedTuple):
    """What a search found in N games, in which it tried K actions. A finished game gets `pass`."""

    actions: Numbers  # This is the best action of each game, in the shape (N,).
    values: Floats  # This is the reward still to come if that action is played, in the shape (N,).
    searched: Legal  # These are the K actions that were tried, listed game by game.
    logits: Floats  # These are the policy's logits for those actions, in the shape (K,).
    q: Floats  # These are the values that the search found for those actions, in the shape (K,).


class Search:
    """Plans on `InkGrid-v0` with a policy and a critic, for a whole batch of games at once.

    - `evaluator` is an `Evaluator`, or just its function.
    - `task` gives the window, the reward and its discount. By default they are those of `InkGrid-v0`.
    - `width` is the number of first actions that are tried, from 1 to 256.
    - `samples` is the number of ways in which each reveal is drawn, from 1 to 64.
    - `futures` is about how many samples of what follows the turn are searched as well, up to 4,096. It
      counts only in solo games.
    - `turns` is the number of turns that each of those futures lasts, from 1 to 4. The more there are, the
      more narrowly each is searched.
    - `margin` leaves out an action whose logit trails the best by more than this, since a critic knows little
      of what its policy never does.
    - `prior_weight` is the weight of an action's logit when the search ranks actions by value. Raise it to
      trust the policy more.

    Raises `InkError` if the task has another encoding, or if a number is out of its range.
    """

    turns = 1  # for a search that release 0.3.0 pickled

    def __init__(
        self,
        evaluator: Evaluator | Callable[..., Any],
        task: Task | None = None,
        *,
        width: int = 8,
        samples: int = 1,
        futures: int = 0,
        turns: int = 1,
        margin: float = 6.0,
        prior_weight: float = 0.0,
    ) -> None:
        simulator = Simulator(Task.of(GRID) if task is None else task)
        if not isinstance(encoding := simulator.task.encoding, GridEncoding):
            raise InkError(f"a search needs a task with the grid encoding, and not {encoding}")
        self.width = whole_number(width, "width", 1, MAX_WIDTH)
        self.futures = whole_number(futures, "futures", 0, MAX_FUTURES)
        self.turns = whole_number(turns, "turns", 1, MAX_TURNS)
        self.encoding = encoding
        self._turn = TurnSearch(
            evaluator if isinstance(evaluator, Evaluator) else Evaluator(evaluator),
            simulator,
            encoding,
            whole_number(samples, "samples", 1, MAX_SAMPLES),
            margin if margin == math.inf else real_number(margin, "margin", 0, 1e9),
            real_number(prior_weight, "prior_weight", 0, 1e9),
        )

    def plan(
        self, batch: Batch, keys: ArrayLike, rng: np.random.Generator | None = None, noise: float = 1.0
    ) -> Plan:
        """Search each game of `batch`, and return a `Plan`. The batch is left as it is.

        - `keys` has a random key for each game, from which all that is hidden is redrawn.
        - `rng` makes the search draw the first actions from the policy, by adding Gumbel noise to their
          logits. By default it tries the likeliest ones.
        - `noise` is the scale of that noise, and so the temperature of the draw. It counts only with `rng`.

        Raises `InkError` if a game is an afterstate that waits for a reveal, or if the evaluator's answer is
        unsound.
        """
        batch = batch.copy()  # which no other thread can step
        keys, going = numbers_below(keys, len(batch), MAX_SEED + 1, "keys"), np.flatnonzero(~batch.over)
        if batch.waiting.any():
            raise InkError("an afterstate has no moves to search; go on with ink_env.reveals.samples")
        actions, values = np.full(len(batch), self.encoding.ended_mask.argmax()), np.zeros(len(batch))
        gumbel: Any = partial(rng.gumbel, 0, real_number(noise, "noise", 0, 1e9)) if rng else None
        parts = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), np.empty(0))]
        for rows in self._groups(going, self.width):
            found = self._turn.expand(batch.copy(rows), keys[rows], np.full(len(rows), self.width), gumbel)
            q, best = found.q, self._turn.best(found)
            if self.futures and found.ends and batch.players == 1:
                q, best = self._halve(found, keys[rows])
            actions[rows], values[rows] = found.searched.actions[best], q[best]
            parts.append((rows[found.searched.games], found.searched.actions, found.logits, q))
        games, tried, logits, q = map(np.concatenate, zip(*parts, strict=True))
        return Plan(actions, values, Legal(tried, offsets_of(games, len(batch))), logits, q)

    def _halve(self, found: Expansion, keys: Numbers) -> tuple[Floats, Numbers]:
        """The values with a look at the futures, and the place of each game's last survivor."""
        ends = Ends.joined(found.ends)
        games, q, alive = found.searched.games, found.q.copy(), np.arange(len(found.q))
        gains, counts = np.zeros(len(q)), np.zeros(len(q))
        leanings = self._turn.prior_weight * found.logits
        rounds = max(1, int(math.log2(self.futures)) - 2)
        rounds = min(rounds, max(1, math.ceil(math.log2(self.width))))
        for left in range(rounds, 0, -1):
            rivals, each = np.full(len(keys), 2**left), max(1, round(self.futures / rounds / 2**left))
            lists, _, places = top((q + leanings)[alive], offsets_of(games[alive], len(keys)), rivals)
            alive = alive[places]
            contested = alive[np.bincount(lists)[lists] > 1]
            gains += each * self._gains(ends, contested, derive(keys, left)[games], each, self.turns)
            counts[contested] += each
            q = found.q + gains / (counts + PRIOR_FUTURES)
        return q, alive[argmax((q + leanings)[alive], offsets_of(games[alive], len(keys)))]

    def _gains(self, ends: Ends, tested: Numbers, keys: Numbers, count: int, turns: int) -> Floats:
        """Shape (K,): what `count` futures add to the critic's value of each action that is `tested`.

        `keys` (K,) seed the futures of each action.
        """
        kept = np.flatnonzero(np.isin(ends.owners, tested))
        owners = ends.owners[kept]
        later = self._futures(ends.games.copy(ends.rows[kept]), keys[owners], count, turns)
        return np.bincount(owners, ends.weights[kept] * (later - ends.values[kept]), len(keys)).astype(float)

    def _futures(self, afterstates: Batch, keys: Numbers, count: int, turns: int) -> Floats:
        """Shape (N,): the mean λ-return of `count` samples of each one's next `turns`."""
        means = np.zeros(len(afterstates))
        for rows in self._groups(np.arange(len(afterstates)), count * FUTURE_WIDTH):
            outcomes = reveals.samples(afterstates.copy(rows), keys[rows], count)
            parents = np.arange(len(rows)).repeat(np.diff(outcomes.offsets))
            widths = np.full(len(parents), FUTURE_WIDTH // self.turns)
            found = self._turn.expand(outcomes.games, derive(keys[rows[parents]], 0), widths)
            q, best = found.q, self._turn.best(found)
            if turns > 1 and found.ends:
                numbers = np.arange(len(parents)) - outcomes.offsets[parents]
                later_keys = derive(keys[rows[parents]], 1 + numbers)[found.searched.games]
                q = q + TRACE_DECAY * self._gains(Ends.joined(found.ends), best, later_keys, 1, turns - 1)
            means[rows] = np.bincount(parents, outcomes.probabilities * q[best])
        return means

    def _groups(self, rows: Numbers, width: int) -> list[Numbers]:
        size = max(1, LINES_AT_ONCE // (width * self._turn.samples))
        return [rows[first : first + size] for first in range(0, len(rows), size)]
