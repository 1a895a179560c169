"""A policy that learned behind wrappers plays behind them: an env for each game, one call for them all.

A wrapper expects `step` to play the game on, but here the game belongs to whoever asks the player. So each
game's wrappers run in a greenlet, which pauses inside `step` until that seat has its next decision.
"""

from typing import Any, NamedTuple

import gymnasium
import numpy as np
from greenlet import getcurrent, greenlet
from gymnasium.vector.utils import concatenate, create_empty_array

from ink_agents.adapters.importing import USER_ERRORS, describe
from ink_agents.adapters.policies.players import PolicyPlayer, one_for_each
from ink_agents.agent import Fault
from ink_env import InkError, Simulator, Task, streams
from ink_env.encodings.base import NO_MOVE
from ink_env.envs.mirror import MirrorEnv
from ink_env.movers import RESIGN, Decisions, Numbers
from ink_env.notation.refusals import action_number
from ink_env.seeds import MAX_SEED, derive


class _Seen(NamedTuple):
    """What the outermost wrapper shows, for the policy to answer."""

    observation: Any
    mask: Any


class WrappedPlayer(PolicyPlayer):
    def __init__(self, agent: Any, task: Task) -> None:
        super().__init__(agent, task)
        self._simulator = Simulator(task.replace(encoding="flat"))
        self._seeds: dict[int, int] = {}
        self._games: dict[int, tuple[MirrorEnv, greenlet]] = {}
        self._space: Any = None  # of the wrapped observations

    def begin(self, slots: Numbers, keys: Numbers, seeds: Numbers) -> None:
        for slot, seed in zip(slots.tolist(), seeds.tolist(), strict=True):
            self._games.pop(slot, None)
            self._seeds[slot] = seed
        super().begin(slots, keys, seeds)

    def act(self, decisions: Decisions) -> Numbers:
        batch, slots, keys, games = decisions
        redraws, answers = derive(keys, streams.AGENT_REDRAW).tolist(), []
        for row, slot in enumerate(slots.tolist()):
            if slot not in self._games:
                self._games[slot] = self._wrapped(self._seeds.get(slot, int(keys[row])) & MAX_SEED)
            self._games[slot][0].show((games[row] if games else batch.game(row)).redrawn(redraws[row]))
            answers.append(self._resume(slot))
        # A wrapper may answer without the policy, as one that repeats actions does.
        while rows := [row for row, answer in enumerate(answers) if isinstance(answer, _Seen)]:
            empty: Any = create_empty_array(self._space, len(rows))
            observations = concatenate(self._space, [answers[row].observation for row in rows], empty)
            masks = np.array([answers[row].mask for row in rows], np.bool_)
            actions = one_for_each(self.ask(observations, masks, slots[rows], keys[rows]), len(rows))
            for row, action in zip(rows, actions, strict=True):
                answers[row] = self._resume(int(slots[row]), action)
        for slot, answer in zip(slots.tolist(), answers, strict=True):
            if answer == RESIGN:
                self.refusals[slot] = "its wrappers ended the episode before the game was over"
        return np.array(answers, np.int64)

    def _wrapped(self, seed: int) -> tuple[MirrorEnv, greenlet]:
        mirror = MirrorEnv(self.task, self._simulator, _hand_over)
        mirror.begin(seed)
        env = self._in_a_wrapper(self.agent.wrap, mirror)
        if not isinstance(env, gymnasium.Env) or env.unwrapped is not mirror:
            raise Fault("its wrap must return the env that it is given, in wrappers")
        if self._space is None:
            self.agent.check_spaces(env.observation_space, env.action_space)
            self._space = env.observation_space
        return mirror, greenlet(lambda: _play(env, seed))

    def _resume(self, slot: int, *action: Any) -> Any:
        """Let a game's wrappers go on, until they show the policy something or give the game an action."""
        _, running = self._games[slot]
        if running.dead:
            return RESIGN
        try:
            running.parent = getcurrent()
        except ValueError:
            raise Fault("it has a wrap, so each of its games must stay on the thread that began it") from None
        return self._in_a_wrapper(running.switch, *action)

    def _in_a_wrapper(self, function: Any, *args: Any) -> Any:
        try:
            return self.agent.call(function, *args)
        except USER_ERRORS as error:
            raise Fault(f"its wrap raised {describe(error)}") from error

    def __getstate__(self) -> dict[str, Any]:
        if self._games:
            raise InkError(f"{self.agent.name} is playing behind wrappers, so its games cannot be copied")
        return vars(self)


def _play(env: gymnasium.Env, seed: int) -> int:
    observation, _ = env.reset(seed=seed)
    while True:
        action = _pause(_Seen(observation, env.get_wrapper_attr("action_masks")()))
        observation, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            return RESIGN


def _hand_over(action: Any) -> None:
    number = action_number(action)
    _pause(number if 0 <= number < 1 << 62 else NO_MOVE)


def _pause(answer: Any) -> Any:
    asker = getcurrent().parent
    assert asker is not None
    return asker.switch(answer)
