"""Many tables as one Gymnasium vector environment, with one learner against agents at each."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from ink_agents.envs.seating import (
    Opponents,
    check_encoding,
    check_seat,
    illegal_choice,
    load_opponents,
    seats_and_keys,
)
from ink_agents.play.seats import Numbers, decide_by_owner, play_opponents
from ink_agents.players.adapters import GameAgent
from ink_agents.players.base import Agent
from ink_agents.players.heuristic import FormulaAgent
from ink_env import Batch, Components, Game, IllegalMove, InkError
from ink_env._checks.numbers import whole_numbers
from ink_env.batch import check_size
from ink_env.encodings.base import NO_MOVE, Encoding, Observations
from ink_env.envs import options as checks
from ink_env.envs.native import NativeVectorEnv, serialised, vector_infos
from ink_env.envs.own_rewards import RewardFunction
from ink_env.envs.recycling import Recycler
from ink_env.envs.rewards import FORFEITED, RUNNING
from ink_env.envs.seat_rewards import NOBODY, SeatReward
from ink_env.envs.sets import SetChoice, deal_from, index_of, load_sets
from ink_env.kernels import Array
from ink_env.seeds import derive, episode_seed, fresh_seed
from ink_env.streams import ENV_SAMPLER

# For each env: the seed of its last seeded reset and the episodes since; then those of the present episode.
_EPISODE = np.dtype(
    [
        (name, np.int64)
        for name in ("seed", "number", "set", "seat", "key", "stream", "decisions", "bottles", "status")
    ]
)


class AgainstAgentsVectorEnv(NativeVectorEnv):
    """`num_envs` tables that play as so many `AgainstAgents` in a `SyncVectorEnv` would.

    With `dense_masks=False`, infos have no "action_mask": use `action_masks`.
    """

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Opponents = "heuristic",
        *,
        seat: int | None = None,
        encoding: str | Encoding = "flat",
        reward: str | RewardFunction = "win",
        gamma: float = 1.0,
        components: SetChoice = None,
        strict: bool = False,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        dense_masks: bool = True,
        threads: int = 1,
    ) -> None:
        self.num_envs, self.lock = check_size(num_envs, "num_envs"), threading.RLock()
        self.component_sets = load_sets(components)
        self.components = self.component_sets[0]
        self.opponents = _batched(load_opponents(opponents, self.components))
        players = len(self.opponents) + 1
        load_sets(self.component_sets, players)
        self._fixed_seat = check_seat(seat, players)
        self.encoding, self._reward = check_encoding(encoding), SeatReward(reward, gamma)
        self.strict, self._warned = checks.check_flag(strict, "strict"), False
        self.render_mode = checks.check_render_mode(render_mode)
        self._set_up_batch(autoreset_mode, dense_masks, players)
        self._batch = Batch(self.num_envs, players=players, components=self.components, threads=threads)
        self._episodes, self._memory = np.zeros(self.num_envs, _EPISODE), Recycler()
        self._all_bottles = np.array([each.bottles for each in self.component_sets])

    @serialised
    def set_opponents(self, opponents: Opponents) -> None:
        """Replace the opponents with as many others, from their next decision."""
        self.opponents = _batched(load_opponents(opponents, self.components, len(self.opponents)))

    @serialised
    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Deal env `i` game `seed + i`, with the options "game" and "reset_mask" of the solo batch."""
        given = checks.check_options(options, "game", "reset_mask")
        chosen, episodes = self._reset_mask(given.get("reset_mask")), self._episodes
        seeds, games = checks.seeds_of_envs(seed, self.num_envs), self._games(given.get("game"))
        if not self._started:
            episodes["seed"] = fresh_seed() + np.arange(self.num_envs)
        seeded = chosen & (seeds >= 0)
        episodes["seed"][seeded], episodes["number"][seeded] = seeds[seeded], 0
        self._started = True
        self._begin(np.flatnonzero(chosen), {row: game for row, game in games.items() if chosen[row]})
        return self._observe(self.batch, episodes["seat"]), self._infos(chosen, self.dense_masks)

    @serialised
    def step(self, actions: ArrayLike) -> tuple[Observations, Array, Array, Array, dict[str, Any]]:
        """Play the learner's decision at each table, and then the opponents' up to its next one."""
        batch, episodes = self.batch, self._episodes
        checked, playing = whole_numbers(actions, self.num_envs, "actions"), episodes["status"] == RUNNING
        moves = np.where(playing, self.encoding.to_moves(batch, checked), NO_MOVE)
        illegal = playing & (moves == NO_MOVE) & ~batch.over
        self._object_to(illegal, checked)
        before = self._reward.snapshot(batch)
        batch.step(moves, skip=moves == NO_MOVE)
        self._play_opponents()

        rows, rewards = np.flatnonzero(playing), np.zeros(self.num_envs)
        seats, bottles = episodes["seat"][rows], self._all_bottles[episodes["set"][rows]]
        offenders = np.where(illegal[rows], seats, NOBODY)
        paid = self._reward.pay(before, batch, rows, seats, offenders, episodes["bottles"][rows], bottles)
        rewards[rows], episodes["status"][rows] = paid

        final, terminated = {}, episodes["status"] != RUNNING
        if self.autoreset_mode is AutoresetMode.NEXT_STEP:
            self._begin(np.flatnonzero(~playing), {})
            terminated &= playing
        elif self.autoreset_mode is AutoresetMode.SAME_STEP and terminated.any():
            finals = self._observe(batch.copy(terminated), episodes["seat"][terminated])
            final = self._final_infos(
                terminated, finals, self.encoding.ended_mask, self._infos(terminated, False)
            )
            self._begin(np.flatnonzero(terminated), {})
        infos = self._infos(np.ones(self.num_envs, np.bool_), self.dense_masks) | final
        return self._observe(batch, episodes["seat"]), rewards, terminated, np.zeros_like(terminated), infos

    @serialised
    def action_masks(self) -> NDArray[np.bool_]:
        masks = self.encoding.action_masks(self.batch, self._memory.take)
        masks[self._episodes["status"] == FORFEITED] = self.encoding.ended_mask
        return masks

    def components_of(self, row: int) -> Components:
        return self.component_sets[self._episodes["set"][row]]

    def seed_of(self, row: int) -> int:
        """The seed of an env's last seeded reset, or else the one that it drew."""
        return int(self._episodes["seed"][row])

    def _checked_game(self, game: object) -> Game:
        return checks.check_game(game, self._batch.players, *self.component_sets)

    def _object_to(self, illegal: Array, actions: Numbers) -> None:
        if illegal.any() and self.strict:
            row = int(illegal.argmax())
            raise IllegalMove(f"env {row}: action {actions[row]} of {self.encoding} is not legal now")
        if illegal.any() and not self._warned:
            self._warned = True
            checks.warn_of_illegal_action()

    def _begin(self, rows: Numbers, games: dict[int, Game]) -> None:
        """Start the next episode in `rows`, on a new deal or else on the game that is given for it."""
        if not len(rows):
            return
        batch, episodes = self._batch, self._episodes
        seeds = np.array([episode_seed(*pair) for pair in episodes[["seed", "number"]][rows].tolist()])
        episodes["set"][rows] = deal_from(self.component_sets, batch, seeds, rows)
        for row, game in games.items():
            batch.overwrite([row], Batch.from_games([game]))
            episodes["set"][row] = index_of(game.components, self.component_sets)
        episodes["seat"][rows], episodes["key"][rows] = seats_and_keys(seeds, batch.players, self._fixed_seat)
        episodes["number"][rows] += 1
        episodes["stream"][rows] = derive(seeds, ENV_SAMPLER) >> 1
        episodes["bottles"][rows] = batch.bottles_left[rows, episodes["seat"][rows]]
        episodes["decisions"][rows], episodes["status"][rows] = 0, RUNNING
        self._play_opponents()

    def _play_opponents(self) -> None:
        first, seats = self.opponents[0], self._episodes["seat"]
        if isinstance(first, FormulaAgent) and all(type(other) is type(first) for other in self.opponents):
            first.play_out(self._batch, seats)  # it needs no keys, so one kernel can play its whole turns
        else:
            play_opponents(self._batch, seats, self._opponents_moves)

    def _opponents_moves(self, games: Batch, rows: Numbers) -> Numbers:
        episodes = self._episodes
        episodes["decisions"][rows] += 1
        keys = derive(episodes["key"][rows], episodes["decisions"][rows])
        owners = (games.player - episodes["seat"][rows]) % games.players - 1
        moves = decide_by_owner(
            games, self.opponents, owners, lambda agent, own, at: agent.decide(own, keys[at])
        )
        if not (legal := games.are_legal(moves)).all():
            raise illegal_choice(self.opponents[owners[legal.argmin()]], moves[legal.argmin()])
        return moves

    def _observe(self, batch: Batch, seats: Numbers) -> Observations:
        return self.encoding.observe(batch, seats, self._memory.take)

    def _infos(self, present: Array, with_masks: bool) -> dict[str, Any]:
        seats, statuses = self._episodes["seat"] * present, self._episodes["status"] * present
        bottles = self._batch.bottles_left[np.arange(self.num_envs), seats] * present
        masks = self.action_masks().view(np.int8) if with_masks else None
        return vector_infos(masks, statuses, bottles, present) | {"seat": seats, "_seat": present.copy()}


def _batched(opponents: list[Agent]) -> list[Agent]:
    for opponent in opponents:
        if isinstance(opponent, GameAgent) and hasattr(opponent.wrapped, "begin_game"):
            raise InkError(
                f"the opponent {opponent.name!r} has begin_game, so it follows one game at a time; "
                "use AgainstAgents, or give it act(observations, masks)"
            )
    return opponents
