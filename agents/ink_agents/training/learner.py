"""What an algorithm gives the training loop, and what it gets from it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ink_agents.adapters.choosing import adapt
from ink_agents.adapters.learners import having_learned_in
from ink_agents.agent import Agent
from ink_agents.matches.workers.pool import Pool
from ink_agents.registry import ALGORITHMS, resolved
from ink_agents.training import settings as tables
from ink_agents.training.clock import Clock
from ink_agents.training.config.schema import Config
from ink_agents.weights import Tensors, Weights
from ink_env.components import Components
from ink_env.envs.own_rewards import RewardFunction
from ink_env.envs.task import Task
from ink_env.errors import InkError
from ink_env.ids import SOLO
from ink_env.seeds import training_seeds

_DEALS_IN_A_SEGMENT = 1 << 40


class TrainingSeeds:
    """Deals that a run has not seen.

    Each segment of a run (its start, and every resume) numbers its deals apart, so even the deals played
    between the last checkpoint and a crash do not come again.
    """

    def __init__(self, run_seed: int, segment: int = 0) -> None:
        self._run_seed = run_seed
        self._next = segment * _DEALS_IN_A_SEGMENT

    def take(self, count: int) -> NDArray[np.int64]:
        self._next += count
        return training_seeds(self._run_seed, np.arange(self._next - count, self._next))


@dataclass(frozen=True)
class Context:
    """What a learner works with. torch is already seeded, and limited to `threads`."""

    device: str  # This is the torch device to learn on. It exists, and is never "auto".
    threads: int  # This is the number of threads that the engine and torch may use.
    sets: list[Components]  # Each game is to be dealt from one of these sets of components.
    # This is the config's reward, as environments take it. None leaves the choice to the algorithm.
    reward: str | RewardFunction | None
    pool: Pool  # `pool.map(function, items)` yields the results in order, from the workers if there are any.
    workers: int  # This is the number of processes in `pool`. If it is 1, the work is done in this process.
    seeds: TrainingSeeds  # `seeds.take(n)` gives deals that neither this run nor a benchmark has played.
    rng: np.random.Generator  # This comes from the run's seed, with a new stream after each resume.
    clock: Clock  # `with clock.part("environment"):` adds to the log's split of the time.

    @property
    def components(self) -> Components:
        """The set of a learner that takes only one."""
        return self.sets[0]

    def draw_levels(self, levels: Sequence[str], count: int) -> list[str] | None:
        """Return a level for each of `count` new games, drawn from `levels`, as `Batch` takes them.

        At a table there are no levels, and the result is None.
        """
        return [levels[index] for index in self.rng.integers(len(levels), size=count)] if levels else None


class Learner(ABC):
    """The base class of an algorithm, which the training loop drives.

    The loop makes it from the run's `config` and a `context`, and `settings` is then the algorithm's own
    table of that config. A subclass defines `advance`, `weights`, `load_agent`, `state` and `restore`. It
    adds its decisions to `steps` and its finished games to `games`, and the loop saves and restores both.
    """

    # This class checks the `[learner]` table of a user's algorithm, which then becomes `settings`.
    Settings: ClassVar[type[tables.Settings]] = tables.Settings
    takes_reward: ClassVar[bool] = False  # Set it if you use `context.reward`, or a `reward` is refused.
    takes_several_sets: ClassVar[bool] = False  # Set it if you deal from all of `context.sets`.
    takes_tables: ClassVar[bool] = False  # Set it if you learn with `config.players` above 1.
    takes_workers: ClassVar[bool] = False  # Set it if you use `context.pool`, or `--workers` is refused.
    starts_from: ClassVar[tuple[str, ...]] = ()  # `warm_start` also takes the weights of these algorithms.
    env: str = SOLO  # This is the id of the environment that it learns in.

    def __init__(self, config: Config, context: Context) -> None:
        self.config = config
        self.settings = config.settings
        self.context = context
        self.steps = 0
        self.games = 0

    @abstractmethod
    def advance(self, progress: float, levels: Sequence[str]) -> dict[str, float]:
        """Do a second or a few of work, and return its metrics.

        `progress` is the share of the budget that is spent, and all that a schedule may depend on.
        New games are dealt at `levels`, which is empty at a table and may name a level twice.
        The amount of work must not depend on the time, so that a budget of steps reproduces.
        """

    @abstractmethod
    def weights(self) -> tuple[Tensors, dict[str, Any]]:
        """Return the NumPy arrays, by name, and the JSON settings that a weights file is to hold."""

    @classmethod
    @abstractmethod
    def load_agent(cls, tensors: Tensors, settings: dict[str, Any]) -> Any:
        """Return what plays with the `tensors` and `settings` that `weights` gave.

        That is an `Agent`, or anything else that `ink eval` takes.
        """

    @abstractmethod
    def state(self) -> tuple[Tensors, dict[str, Any]]:
        """Return all that `restore` needs, as NumPy arrays by name and a dict that is fit for JSON."""

    @abstractmethod
    def restore(self, state: tuple[Tensors, dict[str, Any]]) -> None:
        """Go on from what `state` returned. Games that were under way are not part of it."""

    @classmethod
    def defaults_in(cls, config: Config) -> dict[str, Any]:
        """Return the keys of its table whose default depends on the rest of `config`, with those defaults."""
        return {}

    @classmethod
    def unused_settings(cls, config: Config) -> dict[str, str]:
        """Return the keys of its table that have no effect in `config`, so that a run which sets one is
        refused.

        Each has a phrase that says when it has none, such as "at a table".
        """
        return {}

    @classmethod
    def shape_of(cls, weights: Weights) -> dict[str, Any]:
        """Return the settings that a warm start from `weights` gives the run, such as a width."""
        return {}

    @classmethod
    def reconcile(cls, key: str, stored: Any, named: Any) -> Any:
        """Return the value of `key` to use when a warm start has `stored` and the config has `named`.

        By default it returns None, which refuses the run.
        """
        return None

    def learn_from(self, teacher: Weights) -> None:
        """Take the weights of the config's `teacher`. Only `value` is given one in this way."""
        raise NotImplementedError

    def warm_start(self, weights: Weights) -> None:
        """Begin a new run from the `weights` of another. Unless it is overridden, it raises `InkError`."""
        raise InkError(f"{type(self).__name__} has no warm_start method")

    def resize_games(self, turns: int | None, bottles: int | None) -> None:
        """Give new games so many `turns`, in place of a level, and `bottles`. None restores the usual number.

        It is called only if the curriculum has such stages. Unless it is overridden, it raises `InkError`.
        """
        raise InkError(f"curriculum: {type(self).__name__} has no resize_games method, for turns or bottles")

    def task(self) -> dict[str, Any]:
        """Return the task that the run learns once its curriculum is over, as a dict that is fit for JSON."""
        config, context = self.config, self.context
        options = {"players": config.players, "level": config.levels or None, "reward": context.reward}
        described = Task.of(self.env, components=context.sets, **options).to_dict()
        return (
            described
            if context.reward
            else described | {"reward": "the algorithm's own", "fingerprint": None}
        )

    def agent(self) -> Agent:
        """Return the agent that a checkpoint made now would load as. Validation plays it."""
        return having_learned_in(self.env, adapt(self.load_agent(*self.weights())))


def learner_class(config: Config) -> type[Learner]:
    return config.own_learner or resolved(ALGORITHMS[config.algorithm].learner)
