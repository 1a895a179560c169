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

    device: str  # one that exists, never "auto"
    threads: int
    sets: list[Components]  # each game is dealt from one of them
    # The config's, as environments take it. None leaves it to the algorithm.
    reward: str | RewardFunction | None
    pool: Pool  # `pool.map(function, items)` is ordered and lazy, over `workers` processes or else this one
    workers: int
    seeds: TrainingSeeds  # `seeds.take(n)` gives deals that neither this run nor a benchmark has played
    rng: np.random.Generator  # from the run's seed, with a new stream after each resume
    clock: Clock  # `with clock.part("environment"):` adds to the log's split of the time

    @property
    def components(self) -> Components:
        """The set of a learner that takes only one."""
        return self.sets[0]

    def draw_levels(self, levels: Sequence[str], count: int) -> list[str] | None:
        """A level for each of `count` new games, as `Batch` takes them: None at a table."""
        return [levels[index] for index in self.rng.integers(len(levels), size=count)] if levels else None


class Learner(ABC):
    """One algorithm. It adds to `steps` (decisions) and `games`; the loop saves and restores both."""

    # For an algorithm that is not built in: the keys of its `[learner]` table, which becomes `settings`.
    Settings: ClassVar[type[tables.Settings]] = tables.Settings
    # What it makes use of. A run that asks for any of the others is refused.
    takes_reward: ClassVar[bool] = False  # `context.reward`
    takes_several_sets: ClassVar[bool] = False  # all of `context.sets`
    takes_tables: ClassVar[bool] = False  # `config.players` above 1
    takes_workers: ClassVar[bool] = False  # `context.pool`
    starts_from: ClassVar[tuple[str, ...]] = ()  # other algorithms whose weights `warm_start` takes
    env: str = SOLO  # the id of the environment that it learns in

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
        """The NumPy arrays and the JSON settings of a weights file."""

    @classmethod
    @abstractmethod
    def load_agent(cls, tensors: Tensors, settings: dict[str, Any]) -> Any:
        """What plays with those `weights`: an `Agent`, or anything else that `ink eval` takes."""

    @abstractmethod
    def state(self) -> tuple[Tensors, dict[str, Any]]:
        """All that `restore` needs, as NumPy arrays and JSON."""

    @abstractmethod
    def restore(self, state: tuple[Tensors, dict[str, Any]]) -> None:
        """Go on from a `state`. Games that were under way are not part of it."""

    @classmethod
    def defaults_in(cls, config: Config) -> dict[str, Any]:
        """The keys of its table whose default depends on the rest of the config."""
        return {}

    @classmethod
    def unused_settings(cls, config: Config) -> dict[str, str]:
        """The keys of its table that have no effect in this config, each with when, as in "at a table"."""
        return {}

    @classmethod
    def shape_of(cls, weights: Weights) -> dict[str, Any]:
        """The settings that a warm start from `weights` needs, such as a width. The run then has them."""
        return {}

    @classmethod
    def reconcile(cls, key: str, stored: Any, named: Any) -> Any:
        """The setting to use where a warm start's shape is not the config's, or None to refuse it."""
        return None

    def learn_from(self, teacher: Weights) -> None:
        """Take the config's `teacher`, which only `value` may have."""
        raise NotImplementedError

    def warm_start(self, weights: Weights) -> None:
        """Begin a new run from the weights of another. An algorithm need not offer it."""
        raise InkError(f"{type(self).__name__} has no warm_start method")

    def resize_games(self, turns: int | None, bottles: int | None) -> None:
        """Give new games these turns, in place of `levels`, and bottles. None restores the usual ones.

        It is called only if the curriculum has such stages, so an algorithm need not offer it.
        """
        raise InkError(f"curriculum: {type(self).__name__} has no resize_games method, for turns or bottles")

    def task(self) -> dict[str, Any]:
        """What the run learns to play once its curriculum is over, ready for JSON."""
        config, context = self.config, self.context
        options = {"players": config.players, "level": config.levels or None, "reward": context.reward}
        described = Task.of(self.env, components=context.sets, **options).to_dict()
        return (
            described
            if context.reward
            else described | {"reward": "the algorithm's own", "fingerprint": None}
        )

    def agent(self) -> Agent:
        """The agent that a checkpoint made now would load as."""
        return having_learned_in(self.env, adapt(self.load_agent(*self.weights())))


def learner_class(config: Config) -> type[Learner]:
    return config.own_learner or resolved(ALGORITHMS[config.algorithm].learner)
