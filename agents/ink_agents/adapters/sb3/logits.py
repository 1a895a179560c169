"""A Stable-Baselines3 model's way from raw observations to logits, as one torch module."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ink_agents.adapters.base import parameters_of
from ink_agents.adapters.onnx import OBSERVATION, inputs_of
from ink_agents.adapters.sb3.steps import Normalise
from ink_agents.agent import cannot_export


class Sb3Logits(nn.Module):
    def __init__(self, model: Any, steps: list[Any], deterministic: bool) -> None:
        super().__init__()
        if not deterministic:
            raise cannot_export("it samples its actions, and a file plays the likeliest")
        if not all(isinstance(step, Normalise) for step in steps):
            raise cannot_export("its preprocess is a function, which the file cannot hold")
        policy = getattr(model, "policy", model)
        self.is_masked = "action_masks" in parameters_of(model.predict)
        self.normalisers = nn.ModuleList(_Normaliser(step.normaliser) for step in steps)
        self.policy = policy
        if not any(hasattr(policy, name) for name in ("network", "q_net", "quantile_net", "action_net")):
            raise cannot_export(f"{type(policy).__name__} is a policy of an unknown kind")

    def forward(self, observations: Any, masks: Tensor) -> Tensor:
        policy: Any = self.policy
        for normaliser in self.normalisers:
            observations = normaliser(observations)
        if hasattr(policy, "network"):  # GridPolicy
            return policy.network(observations, masks)[0]
        if hasattr(policy, "q_net"):
            return policy.q_net(observations)
        if hasattr(policy, "quantile_net"):
            return policy.quantile_net(observations).mean(dim=1)
        features = policy.extract_features(observations)
        actors = features[0] if isinstance(features, tuple) else features
        return policy.action_net(policy.mlp_extractor.forward_actor(actors))


class _Normaliser(nn.Module):
    """`VecNormalize.normalize_obs`, which computes in 64 bits."""

    def __init__(self, normaliser: Any) -> None:
        super().__init__()
        self.clip = float(normaliser.clip_obs)
        # These are no buffers, since those would follow the model to a GPU that may have no float64.
        self.moments = {
            name: torch.tensor(np.array([each.mean, np.sqrt(each.var + normaliser.epsilon)], np.float64))
            for name, each in (inputs_of(normaliser.obs_rms) if normaliser.norm_obs else {}).items()
        }

    def forward(self, observations: Any) -> Any:
        parts = inputs_of(observations)
        for name, (mean, scale) in self.moments.items():
            parts[name] = ((parts[name].double() - mean) / scale).float().clamp(-self.clip, self.clip)
        return parts if isinstance(observations, dict) else parts[OBSERVATION]
