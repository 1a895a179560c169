"""The one engine of episodes. Every environment, benchmark, rollout and dataset steps through it."""

import threading
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from ink_env import deals
from ink_env._compile.structs import Array, copied
from ink_env._compile.threads import Serialised, check_threads, run_sliced, serialised
from ink_env.batch import Batch, check_size
from ink_env.checks.numbers import whole_number, whole_numbers
from ink_env.core.observe import observation_size
from ink_env.encodings.base import NO_MOVE, Observations, listed_by, lists_of
from ink_env.envs import episode_kernels as kernels
from ink_env.envs import options as checks
from ink_env.envs.episode_kernels import DEAL_AGAIN, EPISODE, MOVE, NOBODY, SETTLE
from ink_env.envs.memory import Recycler
from ink_env.envs.others import Others
from ink_env.envs.own_rewards import Transition, checked_rewards
from ink_env.envs.setups import changed_tasks, setups_of
from ink_env.envs.task import Task
from ink_env.errors import IllegalMove, InkError
from ink_env.game import Game
from ink_env.migrations.pickles import FORMAT, check_format
from ink_env.movers import Numbers
from ink_env.notation.refusals import action_number, refusal
from ink_env.seeds import fresh_seed

__all__ = ["Episodes", "Stepped"]

Flags = NDArray[np.bool_]
_UNSEEDED = -1
_NEXT_STEP, _SAME_STEP, _DISABLED = AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP, AutoresetMode.DISABLED
_NO_OBSERVATION, _NO_MASK = np.empty(0, np.uint8), np.empty(0, np.int8)


class Stepped(NamedTuple):
    """How N episodes stand after a step, from the learner's seat. Each array has the shape (N, ...)."""

    observations: Observations  # What the learner sees, in the task's encoding.
    masks: NDArray[np.int8] | None  # Each legal action has a 1. It is None without dense masks.
    rewards: NDArray[np.float64]  # What the step paid the learner.
    terminated: Flags  # Whether the game, or an illegal action, has ended the episode.
    truncated: Flags  # Whether the episode has reached `max_episode_steps`.
    illegal: Flags  # Whether an illegal action ended the episode.
    won: Flags  # Whether the learner has won.
    bottles_left: Numbers  # The number of bottles that the learner has left.
    # After a same-step reset: how the episodes that were replaced ended, with a row for each of those alone.
    finals: "Stepped | None" = None


class Episodes(Serialised):
    """Many episodes of a task, with their rewards, ends and resets. Every environment is built on this.

    - `task` is the `Task` to play.
    - `size` is the number of episodes that run side by side. Each has a *row* in every array.
    - `autoreset_mode` is "disabled", "next_step" or "same_step", with Gymnasium's meanings.
    - `dense_masks` makes each step return the masks. Without them, use `legal_actions` or `sample`.
    - `dense_planes` can be False on the grid, to get the observations of `GridEncoding.observe_sparse`.
    - `keep_games` gives each episode a live `Game` with its history, which is slower.
    - `threads` is the number of threads that share each step.

    There is no game until `reset` is called. Calls from several threads take turns, by holding `lock`.

    Raises `InkError` if an argument is out of range, or if `dense_planes` is False for a task without planes.

    ```python
    episodes = ink_env.Episodes(ink_env.Task(level="maestro"), 8)
    episodes.reset(seed=0)
    print(episodes.step(episodes.sample()).rewards)
    ```
    """

    def __init__(
        self,
        task: Task,
        size: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.DISABLED,
        dense_masks: bool = True,
        dense_planes: bool = True,
        keep_games: bool = False,
        threads: int = 1,
    ) -> None:
        size, self.lock = check_size(size, "num_envs"), threading.RLock()
        self.autoreset_mode = checks.check_autoreset_mode(autoreset_mode)
        self.dense_masks = checks.check_flag(dense_masks, "dense_masks")
        self.dense_planes = checks.check_flag(dense_planes, "dense_planes")
        if not dense_planes and task.encoding.name != "grid":
            raise InkError(f"only the grid has planes, so dense_planes=False does not fit {task.encoding}")
        self.state = np.zeros(size, EPISODE)
        self.state["seed"] = _UNSEEDED
        self.started = self._warned = False
        self._keeps_games = keep_games or any(mover.takes_games for mover in task.movers)
        self._games: list[Game] = []
        self._others = Others()
        self._adopt(Batch._of_state(*deals.new_state(size, task.players), [], check_threads(threads)), [task])

    def _adopt(self, batch: Batch, tasks: list[Task]) -> None:
        self._batch, batch.lock, batch._set_of = batch, self.lock, self.state["components"]
        self.encoding, self._memory = tasks[0].encoding, Recycler()
        self._all = np.ones(len(batch), np.bool_)
        # The kernel writes the flat encoding while the game is in the processor's cache.
        self._is_flat = self.encoding.name == "flat"
        self._widths = observation_size(batch.players), self.encoding.action_count
        self._follow(tasks, self.state["task"])

    def _follow(self, tasks: list[Task], followed: Numbers) -> None:
        self._setups = setups_of(tasks, self._batch)
        self.tasks, self.state["task"], self._strict = tasks, followed, tasks[0].strict
        self._has_others = bool(tasks[0].movers)
        self._others.follow(tasks)
        if "note" in vars(self):  # a curriculum may leave InkMini-v0 for the whole game
            self.note["env"] = self.task_of(0).env
        self._has_own_reward = any(callable(task.reward) for task in tasks)
        needs_python = self._has_others or self._has_own_reward or self._strict or self._keeps_games
        self._is_fused = not needs_python  # a step is then one kernel

    def __len__(self) -> int:
        return len(self.state)

    @property
    def batch(self) -> Batch:
        """The games themselves, and not a copy. It raises Gymnasium's `ResetNeeded` before a reset."""
        if not self.started:
            raise ResetNeeded("there is no game until reset() is called")
        return self._batch

    def game(self, row: int) -> Game:
        """Return the live game of the episode in `row` if games are kept, and else a copy of its position."""
        return self._games[row] if self._games else self.batch.game(row)

    @cached_property
    def note(self) -> dict[str, Any]:
        """What a saved model needs to know of the task, as plain data. The environment's spaces carry it."""
        task = self.task_of(0).to_dict()
        return {key: task.get(key) for key in ("format", "env", "window", "partner", "reward", "gamma")}

    def task_of(self, row: int) -> Task:
        """Return the task of one `row`. It differs from the others' only if `change` has made it so."""
        return self.tasks[self.state["task"][row]]

    @serialised
    def change(self, options: Mapping[str, Any], rows: Sequence[int] | None = None) -> None:
        """Change some of the task's `options`, given by name, in `rows`, or by default in all the rows.

        Options of the deal, such as `level`, apply from each row's next episode. Raises `InkError` for an
        option that cannot change, such as `window`.
        """
        self._follow(*changed_tasks(self.tasks, self.state["task"], options, rows))

    @serialised
    def seeds(self) -> Numbers:
        """Shape (N,): the seed of each row's last seeded reset. Rows that have none draw one now."""
        seeds = self.state["seed"]
        if not self.started and (unseeded := seeds == _UNSEEDED).any():
            seeds[unseeded] = fresh_seed() + np.flatnonzero(unseeded)
        return seeds

    @serialised
    def seed(self, seeds: ArrayLike) -> None:
        """Let each row's next episode be the deal of its one of `seeds`. A negative seed changes nothing."""
        seeds = whole_numbers(seeds, len(self), "seeds")
        seeded = seeds >= 0
        self.state["seed"][seeded], self.state["number"][seeded] = seeds[seeded], 0

    @serialised
    def reset(
        self, seed: Any = None, rows: ArrayLike | None = None, games: Mapping[int, object] | None = None
    ) -> None:
        """Begin new episodes.

        - `seed` is a list with a seed for each row, or one number, in which case row `i` is dealt from
          `seed + i`. By default each row goes on to its next deal.
        - `rows` chooses the rows, by their indices or as a mask. By default all are reset, as they must be
          the first time.
        - `games` maps a row to a `Game`. That row starts from a copy of the game, and not from a new deal.
        """
        chosen = self._all if rows is None else self._mask_of(rows)
        if not self.started and not chosen.all():
            raise InkError("the first reset must cover every env")
        given = {row: self._checked_game(row, game) for row, game in (games or {}).items() if chosen[row]}
        if seed is not None:
            self.seed(np.where(chosen, checks.seeds_of_envs(seed, len(self)), _UNSEEDED))
        if not self.started:
            self.seeds()
            self.started = True
        self._begin(chosen, given)

    def step(
        self,
        actions: ArrayLike,
        rows: ArrayLike | None = None,
        *,
        moves: ArrayLike | None = None,
        observe: bool = True,
    ) -> Stepped:
        """Play one action in each episode, and then the moves of the partner or the opponents.

        - `actions` has the shape (N,), in the numbering of the task's encoding.
        - `rows` chooses the rows that take the step, and none is then reset. By default all take it.
        - `moves` are the first moves that the actions make, for a caller that has already worked them out.
        - `observe` can be False to save time. The result then has no observations and no masks.

        Returns a `Stepped`. An illegal action ends its episode, or raises `IllegalMove` if the task is
        `strict`.
        """
        with self.lock:
            batch, actions = self.batch, whole_numbers(actions, len(self.state), "actions")
            if moves is None:
                moves = actions if self._is_flat else self.encoding.to_moves(batch, actions)
            else:
                moves = whole_numbers(moves, len(self), "moves")
            chosen, mode = (
                (self._all, self.autoreset_mode) if rows is None else (self._mask_of(rows), _DISABLED)
            )
            stepped, stages = (
                self._blank(observe, whole=rows is None),
                MOVE | DEAL_AGAIN * (mode is _NEXT_STEP),
            )
            if self._is_fused:
                self._run(chosen, moves, stepped, stages | SETTLE)
            else:
                self._step_in_stages(chosen, actions, moves, stepped, stages)
            if not self._warned and b"\x01" in stepped.illegal.tobytes():
                self._warn()
            if mode is _SAME_STEP and (ended := stepped.terminated | stepped.truncated).any():
                stepped = self._deal_again(ended, moves, stepped, observe)
            return (
                stepped if self._is_flat and observe and self.dense_masks else self._encoded(stepped, observe)
            )

    def _step_in_stages(
        self, chosen: Flags, actions: Numbers, moves: Numbers, stepped: Stepped, stages: int
    ) -> None:
        """A step with Python between its kernels: checks, histories, agents or a reward function."""
        batch, state, moving = self._batch, self.state, chosen
        if stages & DEAL_AGAIN:
            moving = ~(state["ended"] | state["truncated"])
        if self._strict:
            self._refuse_illegal(moving, actions, moves)
        if stages & DEAL_AGAIN and not moving.all():
            self._begin(~moving, {})
        before = batch.copy() if self._has_own_reward else None
        self._run(moving, moves, stepped, MOVE, showing=False)
        if self._games:
            made = np.flatnonzero(state["moved"])
            for row, move in zip(made.tolist(), moves[made].tolist(), strict=True):
                self._games[row]._actions.append(move)
        if self._has_others:
            self._others.play(batch, state, self._games or None, actions)
        self._run(chosen, moves, stepped, SETTLE)
        if before is not None:
            self._pay_by_functions(before, stepped)

    def _deal_again(self, ended: Flags, moves: Numbers, stepped: Stepped, observe: bool) -> Stepped:
        """The same-step reset."""
        rows = ended.nonzero()[0]
        parts: Any = stepped[:-1]
        finals = self._encoded(Stepped(*[part.take(rows, 0) for part in parts]), observe, rows)
        if not self._is_fused:
            self._begin(ended, {})
        self._run(ended, moves, stepped, DEAL_AGAIN)
        return Stepped(*stepped[:-1], finals)

    def step_row(self, row: int, action: Any, observe: bool = True) -> tuple[Any, Any, tuple[Any, ...]]:
        """Play `action` in one `row`, as a single environment does.

        Returns the observation, the mask, and a tuple with the fields of `Stepped` from `rewards` to
        `bottles_left`. If `observe` is False, the observation and the mask are empty.
        """
        number = (
            int(action)
            if type(action) is np.int64
            else action
            if type(action) is int
            else action_number(action)
        )
        with self.lock:
            is_shared = self._has_others and len(self.state) > 1  # the others are asked about every row
            if self._strict or self._has_own_reward or is_shared or not self.started:
                actions = np.full(len(self), number if abs(number) < 1 << 62 else NO_MOVE)
                self.step(actions, [row], observe=False)
                return self.show_row(row, observe)
            action = move = number if 0 <= number < self._widths[1] else NO_MOVE
            if not self._is_flat:
                move = self.encoding._move_in_row(self._batch, self._row(row), action)
            if not self._has_others:
                return self.show_row(row, observe, move, MOVE | SETTLE)
            self.show_row(row, False, move, MOVE)
            self._others.play(self._batch, self.state, self._games or None, np.array([action]))
            return self.show_row(row, observe, NO_MOVE, SETTLE)

    def show_row(
        self, row: int, observe: bool = True, move: int = NO_MOVE, stages: int = 0
    ) -> tuple[Any, Any, tuple[Any, ...]]:
        """Return how one `row` stands, in the form that `step_row` gives. `observe` means the same as there.

        `step_row` uses `move` and `stages` to run a part of a step first. Leave them at their defaults.
        """
        batch, row, seen, mask = self._batch, self._row(row), _NO_OBSERVATION, _NO_MASK
        if observe and self._is_flat:
            seen, mask = np.empty(self._widths[0], np.uint8), np.empty(self._widths[1], np.int8)
        is_made, result = kernels.step_row(
            batch.tables, batch.seats, self.state, self._setups, row, move, stages, seen, mask
        )
        if is_made and self._games:
            self._games[row]._actions.append(move)
        elif result[3] and not self._warned and stages != MOVE:  # a warning may raise, so the step ends first
            self._warn()
        if observe and not self._is_flat:
            seat = int(self.state["seat"][row]) if self.tasks[0].opponents else None
            seen, mask = self.encoding._show_row(self.batch, row, seat)
            if result[3]:  # a forfeit has ended the episode, and not the game
                mask = self.encoding.ended_mask.astype(np.int8)
        return seen, mask, result

    @serialised
    def show(self) -> Stepped:
        """Return how the episodes stand, without taking a step."""
        stepped = self._blank(True, whole=False)
        self._run(self._all, np.empty(len(self), np.int64), stepped, 0)
        return self._encoded(stepped, True)

    @serialised
    def observe(self, rows: ArrayLike | None = None) -> Observations:
        """Return what the learner sees in `rows`, which are indices or a mask, and all by default.

        Without opponents, the learner is whoever decides. Raises `InkError` if there is no such row.
        """
        batch, state = self._part(rows)
        seats = state["seat"].astype(np.int64) if self.tasks[0].opponents else None
        encoding: Any = self.encoding
        observe = encoding.observe if self.dense_planes else encoding.observe_sparse
        return observe(batch, seats, self._memory.take if rows is None else np.empty)

    @serialised
    def action_masks(self, rows: ArrayLike | None = None) -> Flags:
        """Shape (N, actions): which actions are legal in `rows`, or by default in all the rows.

        An episode that has ended has the encoding's `ended_mask`.
        """
        batch, state = self._part(rows)
        masks = self.encoding.action_masks(batch, self._memory.take if rows is None else np.empty)
        if self._warned:  # else nobody has forfeited
            masks[state["offender"] != NOBODY] = self.encoding.ended_mask
        return masks

    def mask_of_row(self, row: int) -> Flags:
        """Return what `action_masks` gives for one `row`. Raises `InkError` if there is no such row."""
        if not self._is_flat:
            return self.action_masks(None if len(self) == 1 else [row])[0]
        with self.lock:
            batch, mask = self.batch, np.empty(self._widths[1], np.int8)
            arrays = batch.tables, batch.seats, self.state, self._setups
            kernels.step_row(*arrays, self._row(row), NO_MOVE, 0, _NO_OBSERVATION, mask)
        return mask.view(np.bool_)

    @serialised
    def legal_actions(self) -> tuple[Array, Numbers]:
        """Return the masks as `actions, offsets`: row `i` may play `actions[offsets[i]:offsets[i + 1]]`."""
        if not self._is_flat:
            is_plain = self.encoding.name == "grid" and not self._warned  # nobody has forfeited
            return self.encoding.legal_actions(self.batch) if is_plain else lists_of(self.action_masks())
        arrays = self.batch.tables, self.batch.seats, self.state
        return listed_by(partial(kernels.list_rows, *arrays), len(self), np.int16)

    @serialised
    def sample(self, rows: Any = None) -> Numbers:
        """A uniformly random legal action for `rows` (all by default), from each episode's own stream."""
        if self._is_flat and rows is None:
            actions = np.empty(len(self), np.int64)
            self.batch.run(kernels.sample_rows, (self.state, actions))
            return actions
        batch, state = self._part(rows)
        streams = state["stream"].copy()
        actions = self.encoding.sample(batch, streams)
        self.state["stream"][slice(None) if rows is None else rows] = streams
        if self._warned:
            actions[state["offender"] != NOBODY] = self.encoding.ended_mask.argmax()
        return actions

    @serialised
    def sample_row(self, row: int) -> int:
        """Return a uniformly random legal action for one `row`, as `sample` would give it."""
        if self._is_flat:
            return kernels.sample_row(self.batch.tables, self._batch.seats, self.state, self._row(row))
        return int(self.sample(None if len(self) == 1 else [row])[0])

    def _row(self, row: int) -> int:
        if type(row) is int and 0 <= row < len(self.state):  # a single env asks at every step
            return row
        return whole_number(row, "row", 0, len(self) - 1)

    def _mask_of(self, rows: ArrayLike) -> Flags:
        """A mask of our own, from the caller's mask or indices."""
        mask = np.zeros(len(self), np.bool_)
        mask[self._batch._rows(rows)] = True
        return mask

    def _part(self, rows: Any) -> tuple[Batch, Array]:
        return (self.batch, self.state) if rows is None else (self.batch.copy(rows), self.state[rows])

    def _blank(self, observe: bool, whole: bool) -> Stepped:
        """Room for a step's results. Unless the kernel fills in the `whole`, the small arrays are zero."""
        count, make = len(self.state), np.empty if whole else np.zeros
        seen, actions = self._widths if observe and self._is_flat else (0, 0)
        flags = make((4, count), np.bool_)
        return Stepped(
            self._memory.take((count, seen), np.uint8),
            self._memory.take((count, actions * self.dense_masks), np.int8),
            make(count),
            flags[0],
            flags[1],
            flags[2],
            flags[3],
            make(count, np.int64),
        )

    def _run(
        self, chosen: Flags, moves: Numbers, stepped: Stepped, stages: int, showing: bool = True
    ) -> None:
        batch = self._batch
        shown = stepped[:2] if showing else [np.empty((len(self), 0), each) for each in (np.uint8, np.int8)]
        arrays: Any = batch.tables, batch.seats, self.state, chosen, moves, *stepped[2:8], *shown
        if batch.threads == 1:
            kernels.step_rows(*arrays, self._setups, stages)  # type: ignore[call-arg]
        else:
            run_sliced(kernels.step_rows, batch.threads, arrays, self._setups, stages)

    def _encoded(self, stepped: Stepped, observe: bool, rows: Numbers | None = None) -> Stepped:
        """With the observations and masks that the kernel has not written."""
        seen, masks = stepped[:2] if observe else (None, None)
        if observe and not self._is_flat:
            seen, masks = (
                self.observe(rows),
                self.action_masks(rows).view(np.int8) if self.dense_masks else None,
            )
        return Stepped(seen, masks if self.dense_masks else None, *stepped[2:])

    def _begin(self, chosen: Flags, given: Mapping[int, Game]) -> None:
        batch, state, is_given = self._batch, self.state, np.zeros(len(self), np.bool_)
        rows = chosen.nonzero()[0].tolist() if self._keeps_games else []
        # A game outlives its episode, so it keeps the arrays or else gets a copy.
        if self._games and len(rows) == len(self):
            batch.tables, batch.seats = deals.new_state(*batch.seats.shape)
        elif self._games:
            for game in [self._games[row] for row in rows]:
                state_alone = copied(game._tables), copied(game._all_seats)
                game._adopt(*state_alone, game.components, game._origin, game._actions)
        for row, game in given.items():
            batch.overwrite([row], Batch.from_games([game]))
            state["all_bottles"][row], is_given[row] = game.components.bottles, True
        batch.run(kernels.begin_rows, (state, chosen, is_given), self._setups)
        for row in rows:
            deal = int(state["deal"][row])
            origin, history = (given[row]._origin, given[row]._actions) if row in given else (deal, [])
            self._games[row : row + 1] = [self._live_game(row, origin, history)]
        if self._others.remember:
            self._others.begin(chosen.nonzero()[0], state)
        if self._has_others and (given or self.tasks[0].opponents):
            self._others.play(batch, state, self._games or None, None)

    def _live_game(self, row: int, origin: Any, history: list[int]) -> Game:
        batch, part = self._batch, slice(row, row + 1)
        components = batch._sets[batch._set_of[row]]
        game = Game._of_state(batch.tables[part], batch.seats[part], components, origin, history.copy())
        game.lock = self.lock
        return game

    def _checked_game(self, row: int, game: object) -> Game:
        task = self.task_of(row)
        return checks.check_game(game, task.players, *task.sets, *task.components).copy()

    def _refuse_illegal(self, chosen: Flags, actions: Numbers, moves: Numbers) -> None:
        batch = self._batch
        if (illegal := chosen & ~self.state["ended"] & ~batch.over & ~batch.are_legal(moves)).any():
            row = int(illegal.argmax())
            cause: object = f"action {actions[row]} of {self.encoding} is not legal now"
            if self._is_flat and not self._has_others:
                cause = refusal(batch.tables[row], batch.seats[row], int(actions[row]))
            raise IllegalMove(f"env {row}: {cause}" if len(self) > 1 else cause)

    def _warn(self) -> None:
        self._warned = True
        checks.warn_of_illegal_action()

    def _pay_by_functions(self, before: Batch, stepped: Stepped) -> None:
        """One call for each task and set, so that a function can trust `step.before.components`."""
        state, players = self.state, self._batch.players
        groups = np.where(state["acted"], state["task"] + len(self.tasks) * state["components"], NOBODY)
        for group in np.unique(groups[state["acted"]]).tolist():
            task, rows = self.tasks[group % len(self.tasks)], np.flatnonzero(groups == group)
            if not callable(task.reward):
                continue
            seats = state["seat"][rows].astype(np.int64)
            if not task.opponents:
                rows, seats = rows.repeat(players), np.tile(np.arange(players), len(rows))
            own = state[rows]
            flags = own["ended"].copy(), own["winners"] >> seats & 1 == 1, own["offender"] == seats
            step = Transition(before.copy(rows), self._batch.copy(rows), seats.copy(), *flags)
            state["rewards"][rows, seats] = checked_rewards(task.reward, step)
            stepped.rewards[rows] = state["rewards"][rows, own["seat"]]

    @serialised
    def __getstate__(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "tasks": self.tasks,
            "batch": self._batch,
            "episodes": {name: self.state[name].copy() for name in EPISODE.names or ()},
            "histories": [(game._origin, game._actions) for game in self._games]
            if self._keeps_games
            else None,
            "autoreset_mode": self.autoreset_mode.value,
            "dense_masks": self.dense_masks,
            "dense_planes": self.dense_planes,
            "started": self.started,
            "warned": self._warned,
            "others": self._others,
        }

    def __setstate__(self, stored: dict[str, Any]) -> None:
        check_format(stored)
        self.lock, self.state = threading.RLock(), np.zeros(len(stored["batch"]), EPISODE)
        for name, column in stored["episodes"].items():
            self.state[name] = column
        self.autoreset_mode, self.dense_masks = AutoresetMode(stored["autoreset_mode"]), stored["dense_masks"]
        self.dense_planes = stored.get("dense_planes", True)
        self.started, self._warned = stored["started"], stored["warned"]
        self._keeps_games = stored["histories"] is not None
        self._others = stored.get("others") or Others()
        self._adopt(stored["batch"], list(stored["tasks"]))
        self._games = [
            self._live_game(row, *history) for row, history in enumerate(stored["histories"] or ())
        ]
