"""The agent of an `sb3` run: one of Stable-Baselines3's own policies, rebuilt from its weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.adapters.policies.agent import ObservingAgent
from ink_agents.agent import PolicyModule, cannot_export
from ink_agents.algorithms.grid.architecture import Architecture
from ink_agents.weights import Weights
from ink_env import InkError, Task
from ink_env.checks.libraries import require
from ink_env.checks.messages import show
from ink_env.encodings import Encoding
from ink_env.ids import ENVS, GRID

require("train", "torch", "stable_baselines3", "sb3_contrib")

import torch  # noqa: E402
from gymnasium import spaces  # noqa: E402
from sb3_contrib import MaskablePPO  # noqa: E402
from stable_baselines3 import A2C, DQN, PPO  # noqa: E402

from ink_agents.adapters.modules import Logits  # noqa: E402
from ink_agents.algorithms.sb3.grid_policy import GridPolicy  # noqa: E402

MODELS: dict[str, Any] = {model.__name__: model for model in (PPO, MaskablePPO, A2C, DQN)}
MAX_LAYERS, MAX_UNITS = 8, 4096


def policy_class(model: str, encoding: Encoding) -> Any:
    if encoding.name != "grid":
        is_dict = isinstance(encoding.observation_space(), spaces.Dict)
        return MODELS[model].policy_aliases["MultiInputPolicy" if is_dict else "MlpPolicy"]
    return GridPolicy if model == "MaskablePPO" else MODELS[model].policy_aliases["MultiInputPolicy"]


def arguments_of(architecture: Architecture) -> dict[str, Any]:
    """The `policy_kwargs` with which `GridPolicy` builds that network."""
    return architecture.keys() | ({"network": architecture.maker} if architecture.is_own else {})


class StockPolicy:
    """Plays the best legal action, whether or not the algorithm learned with masks."""

    def __init__(self, settings: Mapping[str, Any], architecture: Architecture | None = None) -> None:
        self.settings, self.encoding = dict(settings), Task.of(settings["env"]).encoding
        layers = {} if settings.get("net_arch") is None else {"net_arch": settings["net_arch"]}
        layers |= arguments_of(architecture) if architecture else {}
        seen, actions = self.encoding.observation_space(), spaces.Discrete(self.encoding.action_count)
        with torch.random.fork_rng(devices=[]):  # loading an agent must not change what a learner draws
            self.policy = policy_class(settings["model"], self.encoding)(
                seen, actions, _no_learning, **layers
            )
        self.policy.set_training_mode(False)

    def loaded(self, tensors: Mapping[str, NDArray[Any]]) -> "StockPolicy":
        self.policy.load_state_dict({name: torch.tensor(tensor) for name, tensor in tensors.items()})
        return self

    @torch.no_grad()
    def act(self, observations: Any, masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        if self.settings["model"] == "MaskablePPO":
            return self.policy.predict(observations, deterministic=True, action_masks=masks)[0]
        seen = self.policy.obs_to_tensor(observations)[0]
        if self.settings["model"] == "DQN":
            scores = self.policy.q_net(seen)
        else:
            scores = self.policy.get_distribution(seen).distribution.logits
        return np.where(masks, scores.numpy(), -np.inf).argmax(axis=1)

    def as_module(self) -> PolicyModule:
        if not isinstance(self.policy, GridPolicy):
            raise cannot_export("of the runs of sb3, only those of MaskablePPO on the grid can be")
        return PolicyModule(Logits(self.policy.network), self.act, self.settings["env"])


class Sb3Agent(ObservingAgent):
    """Plays the best legal action of the policy that `weights` hold."""

    def __init__(self, weights: Weights, seed: int = 0, name: str = "sb3") -> None:
        settings = _checked_settings(weights)
        architecture = Architecture.of(weights) if "network" in weights.settings else None
        policy = StockPolicy(settings, architecture)
        tensors = weights.fitting(policy.policy.state_dict())
        content = None if weights.maker else (sorted(settings.items()), sorted(tensors.items()))
        super().__init__(policy.loaded(tensors), name, seed, Task.of(settings["env"]), content)
        self.fingerprint = weights.maker and weights.maker.fingerprint
        self.paid = {key: weights.settings[key] for key in ("reward", "gamma") if key in weights.settings}
        self.trained_on = str(weights.settings.get("sets", weights.fingerprint))  # with its task's bottles

    @property
    def grid_network(self) -> Any:
        """The network of its `GridPolicy`, or None if it has another policy."""
        return getattr(self.wrapped.policy, "network", None)

    def reward_task(self) -> Task:
        """The task whose reward and discount its values predict."""
        paid = getattr(self, "paid", {})
        if not paid.get("reward"):
            raise InkError(f"{self.name} does not hold its reward; give it to the planner in a task")
        return Task.of(GRID, **paid)


def _checked_settings(weights: Weights) -> dict[str, Any]:
    model, env, layers = (weights.settings.get(key) for key in ("model", "env", "net_arch"))
    are_sound = layers is None or (
        isinstance(layers, list)
        and len(layers) <= MAX_LAYERS
        and all(type(units) is int and 1 <= units <= MAX_UNITS for units in layers)
    )
    if model not in [*MODELS] or env not in [*ENVS] or not are_sound:
        raise InkError(
            f"{weights.path}: this release knows no policy with the settings {show(weights.settings)}"
        )
    return {"model": model, "env": env, "net_arch": layers}


def _no_learning(_: float) -> float:
    return 0.0
