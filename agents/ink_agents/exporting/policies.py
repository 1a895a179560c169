"""Each kind of agent as a torch module from observations to logits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ink_agents.exporting.sb3 import Sb3Logits
from ink_agents.loading import as_agent, load
from ink_agents.matches.tasks import as_seen_by, checked_options, task_for
from ink_agents.networks.grid import GridNetwork
from ink_agents.networks.sparse import sparse_of
from ink_agents.players.adapters import ObservingAgent, required_parameters
from ink_agents.players.cnn import CnnAgent
from ink_agents.players.onnx import About, best_actions, cannot_export
from ink_agents.players.registry import AGENTS
from ink_agents.players.sb3_models import Sb3Model
from ink_agents.players.zero import ZeroAgent
from ink_env import Task
from ink_env._checks.messages import show
from ink_env.components import BUILT_IN
from ink_env.encodings.base import lists_of
from ink_env.fingerprints import fingerprint_if_certain
from ink_env.ids import GRID


@dataclass
class Policy:
    """`network` takes observations and masks as tensors. `act` takes arrays, and is the agent's own play."""

    network: nn.Module
    act: Callable[[Any, Any], Any]
    task: Task
    about: About


def policy_of(given: Any, env: str | None, env_options: Mapping[str, Any] | None) -> Policy:
    options = checked_options(env_options)
    is_bare = isinstance(given, nn.Module) and not any(hasattr(given, each) for each in ("act", "predict"))
    agent = ObservingAgent(given, type(given).__name__) if is_bare else as_agent(given)
    if isinstance(agent, CnnAgent):
        task = Task.of(GRID)
        network: nn.Module = _Rounded(agent.network)
        return Policy(network, _greedy(network), task, _about(task, trained_on=agent.trained_on))
    if isinstance(agent, ZeroAgent) and not agent.search:
        task = Task.of(GRID)
        return Policy(_Tied(agent), _unsearched(agent), task, _about(task, trained_on=agent.trained_on))
    if isinstance(agent, ZeroAgent):
        raise cannot_export(
            f"{show(agent.name)} searches, and the file holds a policy alone; add @0 to its name"
        )
    wrapped = getattr(agent, "wrapped", None)
    if not isinstance(agent, ObservingAgent) or not isinstance(wrapped, Sb3Model | nn.Module):
        raise cannot_export(
            f"{show(agent.name)} is not a network from observations to logits. "
            "Give a Stable-Baselines3 model, a torch module, or a run of cnn or zero"
        )
    if agent.wrap:
        raise cannot_export("it plays behind Gymnasium wrappers, which the file cannot hold")
    if agent.has_memory:
        raise cannot_export("it remembers earlier steps, and the file sees one at a time")
    env = env or (GRID if isinstance(wrapped, GridNetwork) else None)
    task = as_seen_by(agent, task_for([agent], env, **options))
    if isinstance(wrapped, Sb3Model):
        network = Sb3Logits(wrapped)
        about = _about(task, masked=network.is_masked)
        return Policy(network, lambda seen, masks: wrapped.act(seen, masks, None)[0], task, about)
    network = _Logits(wrapped)
    if hasattr(wrapped, "act"):
        return Policy(
            network,
            lambda seen, masks: agent.act(seen, masks, np.zeros(len(masks), int))[0],
            task,
            _about(task),
        )
    return Policy(network, _greedy(network), task, _about(task))


def as_tensors(observations: Any) -> Any:
    if isinstance(observations, dict):
        return {name: as_tensors(part) for name, part in observations.items()}
    return torch.tensor(observations, dtype=torch.float32, device="cpu")


def _greedy(network: nn.Module) -> Callable[[Any, Any], Any]:
    @torch.no_grad()
    def act(observations: Any, masks: Any) -> Any:
        return best_actions(network(as_tensors(observations), torch.tensor(masks)).numpy(), masks)

    return act


def _unsearched(agent: ZeroAgent) -> Callable[[Any, Any], Any]:
    def act(observations: Any, masks: Any) -> Any:
        seen = {name: part.contiguous().numpy() for name, part in sparse_of(as_tensors(observations)).items()}
        legal = lists_of(masks)
        return agent.likeliest(legal, agent.evaluator().function(seen, legal)[0].astype(float))

    return act


def _about(task: Task, **facts: Any) -> About:
    partner = task.partner and task.partner.name
    if partner and (
        partner not in AGENTS
        or fingerprint_if_certain(load(BUILT_IN + partner)) != fingerprint_if_certain(task.partner)
    ):
        raise cannot_export(f"its partner {show(partner)} is not built in, and so would not travel with it")
    return About(format=1, encoding=task.encoding.name, window=task.window, partner=partner, **facts)  # type: ignore[arg-type]


def _converted(observations: Any, dtype: torch.dtype) -> Any:
    if isinstance(observations, dict):
        return {name: part.to(dtype) for name, part in observations.items()}
    return observations.to(dtype)


class _Logits(nn.Module):
    """A user's module may take the masks too, and may give a distribution, or a value after the logits."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module, self.takes_masks = module, len(required_parameters(module.forward)) > 1
        self.dtype = next((each.dtype for each in module.parameters()), torch.float32)

    def forward(self, observations: Any, masks: Tensor) -> Tensor:
        given: Any = self.module(_converted(observations, self.dtype), *[masks] * self.takes_masks)
        first: Any = given[0] if isinstance(given, tuple | list) else given
        return getattr(first, "logits", first)


class _Rounded(_Logits):
    """As `CnnAgent` rounds them, so that equal moves tie."""

    def forward(self, observations: Any, masks: Tensor) -> Tensor:
        return (super().forward(observations, masks) * 1e6).round() / 1e6


class _Tied(nn.Module):
    """Logits for the legal actions, in which those that `ZeroAgent` takes for equal to the highest are."""

    def __init__(self, agent: ZeroAgent) -> None:
        super().__init__()
        self.module, self.tie = agent.module(), agent.tie

    def forward(self, observations: Any, masks: Tensor) -> Tensor:
        games, actions = masks.nonzero(as_tuple=True)
        legal = self.module.judge(sparse_of(observations), games, actions)[0]
        logits = legal.new_full(masks.shape, -1e9).index_put((games, actions), legal)
        return logits.minimum(logits.amax(dim=1, keepdim=True) - self.tie)
