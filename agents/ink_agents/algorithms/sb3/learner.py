"""A stock algorithm in our training loop. Its own `learn` does all the work, a rollout or a few at a time."""

import inspect
import warnings
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from ink_agents.adapters.networks.base import tensors_of
from ink_agents.agent import Agent
from ink_agents.algorithms.grid.architecture import Architecture
from ink_agents.algorithms.grid.learning import reconciled
from ink_agents.algorithms.sb3.agent import MODELS, Sb3Agent, arguments_of, policy_class
from ink_agents.algorithms.sb3.grid_policy import GridPolicy
from ink_agents.algorithms.sb3.settings import GRID_RECIPE, Sb3Settings
from ink_agents.training import torch_state
from ink_agents.training.config.schema import Config
from ink_agents.training.learner import Context, Learner
from ink_agents.vec_env import make_vec_env
from ink_agents.weights import Tensors, Weights, fingerprints_of
from ink_env import InkError, Task
from ink_env.ids import ENVS

STEPS_AT_LEAST = 1024  # of one update, since A2C's and DQN's own are a few steps each


class Sb3Learner(Learner):
    settings: Sb3Settings
    takes_reward = takes_several_sets = True
    starts_from = ("bc", "cnn", "zero")

    def __init__(self, config: Config, context: Context) -> None:
        super().__init__(config, context)
        settings, arguments = self.settings, self.settings.arguments()
        model, self.env = MODELS[settings.model], settings.env
        for key in sorted(arguments.keys() - inspect.signature(model).parameters.keys()):
            raise InkError(f"sb3.{key}: {settings.model} has no such setting")
        self.envs = make_vec_env(
            settings.envs,
            env=settings.env,
            reward=context.reward,
            gamma=settings.gamma if settings.gamma is not None else _default(model, "gamma"),
            components=context.sets,
            threads=context.threads,
        )
        policy = policy_class(settings.model, self.envs.episodes.task_of(0).encoding)
        if settings.net_arch is not None:
            if policy is GridPolicy:
                raise InkError("sb3.net_arch: MaskablePPO learns the grid with GridPolicy, which has its own")
            arguments["policy_kwargs"] = {"net_arch": settings.net_arch}
        self.architecture = settings.architecture() if policy is GridPolicy else None
        if self.architecture:
            self.architecture.check_can_learn()
            arguments["policy_kwargs"] = arguments_of(self.architecture)
        elif settings.network or settings.width or settings.depth is not None:
            raise InkError(
                "sb3.network: only MaskablePPO in InkGrid-v0 or InkMini-v0 takes a network, a width or a "
                f"depth, and this is {settings.model} in {settings.env}"
            )
        self.model = model(
            policy, self.envs, seed=int(context.rng.integers(1 << 32)), device=context.device, **arguments
        )
        self.envs.seed(int(context.seeds.take(1)[0]))  # the model has seeded them with a small number
        self.model.set_logger(Logger(None, []))
        self.turns: int | None = None
        self.progress = 0.0
        if model is MODELS["DQN"]:
            # It measures its exploration against one call of `learn`, and here that is not the whole run.
            schedule = self.model.exploration_schedule
            self.model.exploration_schedule = lambda _: schedule(1 - self._spent())

    def advance(self, progress: float, levels: Sequence[str]) -> dict[str, float]:
        if self.turns is None:
            self.envs.native.set_level(list(levels))
        self.progress, self.model.num_timesteps, tally = progress, self.steps, _Tally()
        left = STEPS_AT_LEAST if self.config.steps is None else self.config.steps - self.steps
        with warnings.catch_warnings(), self.context.clock.part("play and learning"):
            warnings.filterwarnings(
                "ignore", "an illegal action"
            )  # which an algorithm without masks must meet
            self.model.learn(min(STEPS_AT_LEAST, left), tally, reset_num_timesteps=False, log_interval=None)
        self.steps, self.games = self.model.num_timesteps, self.games + len(tally.won)
        logged = self.model.logger.name_to_value
        metrics = {key.partition("/")[2]: float(logged[key]) for key in logged if key.startswith("train/")}
        return metrics | (
            {"win_rate": fmean(tally.won), "bottles_left": fmean(tally.left)} if tally.won else {}
        )

    def resize_games(self, turns: int | None, bottles: int | None) -> None:
        self.turns = turns
        self.envs.native.set_bottles(bottles or ENVS[self.settings.env].get("bottles"))
        if turns is not None:
            self.envs.native.set_turns(turns)

    def weights(self) -> tuple[Tensors, dict[str, Any]]:
        task = self.envs.episodes.task_of(0)
        settings = self.settings.model_dump(include={"model", "env", "net_arch"})
        settings["sets"] = fingerprints_of(Task.of(self.env, components=self.context.sets).sets)
        if self.architecture:
            paid = {"reward": None if callable(task.reward) else task.reward, "gamma": task.gamma}
            settings |= self.architecture.to_dict() | paid
        return tensors_of(self.model.policy), settings

    def agent(self) -> Agent:
        maker = self.architecture and self.architecture.maker
        agent = Sb3Agent(Weights("sb3", *self.weights(), "", Path(), maker=maker))
        agent.trained_on = None  # validation on other sets is asked for, and needs no note
        return agent

    @classmethod
    def load_agent(cls, tensors: Tensors, settings: dict[str, Any]) -> Agent:
        return Sb3Agent(Weights("sb3", tensors, settings, "", Path()))

    @classmethod
    def defaults_in(cls, config: Config) -> dict[str, Any]:
        return GRID_RECIPE if config.settings.network else {}

    @classmethod
    def unused_settings(cls, config: Config) -> dict[str, str]:
        return config.settings.unused()

    @classmethod
    def shape_of(cls, weights: Weights) -> dict[str, Any]:
        is_of_the_grid = weights.kind != "sb3" or "network" in weights.settings
        return Architecture.of(weights).keys() if is_of_the_grid else {}

    @classmethod
    def reconcile(cls, key: str, stored: Any, named: Any) -> Any:
        return reconciled(key, stored, named)

    def warm_start(self, weights: Weights) -> None:
        policy = self.model.policy
        torch_state.load_weights_into(policy if weights.kind == "sb3" else policy.network, weights)

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        return torch_state.pack(policy=self.model.policy, optimiser=self.model.policy.optimizer), {}

    def restore(self, state: tuple[Tensors, dict[str, Any]]) -> None:
        torch_state.unpack(state[0], policy=self.model.policy, optimiser=self.model.policy.optimizer)

    def _spent(self) -> float:
        return self.progress if self.config.steps is None else self.model.num_timesteps / self.config.steps


class _Tally(BaseCallback):
    def __init__(self) -> None:
        super().__init__()
        self.won: list[bool] = []
        self.left: list[int] = []

    def _on_step(self) -> bool:
        for row in np.flatnonzero(self.locals["dones"]):
            self.won.append(self.locals["infos"][row]["is_success"])
            self.left.append(self.locals["infos"][row]["bottles_left"])
        return True


def _default(model: Any, key: str) -> Any:
    return inspect.signature(model).parameters[key].default
