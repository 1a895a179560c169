"""The grid network as a policy for sb3-contrib's MaskablePPO."""

import math
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor

from ink_agents.adapters.sb3.internals import (
    CombinedExtractor,
    MaskableDistribution,
    OwnNetworksPolicy,
    Schedule,
)
from ink_agents.algorithms.cnn.network import GridNetwork
from ink_env import InkError
from ink_env.encodings import GridEncoding

Observations = Any  # a dict of tensors


class LegalCategorical(MaskableDistribution):
    """A categorical distribution that computes only with the legal actions, a few among thousands."""

    def __init__(self, logits: Tensor, masks: Any = None) -> None:
        super().__init__()
        self.proba_distribution(logits)
        self.apply_masking(masks)

    def proba_distribution_net(self, latent_dim: int) -> torch.nn.Module:
        return torch.nn.Identity()

    def proba_distribution(self, logits: Tensor) -> "LegalCategorical":
        self.logits = logits
        return self

    def apply_masking(self, masks: Any) -> None:
        given = np.ones(self.logits.shape, np.bool_) if masks is None else masks
        marked = torch.as_tensor(given, device=self.logits.device).reshape(self.logits.shape).bool()
        # As in sb3-contrib, a mask with nothing marked, which a finished game has, makes all actions alike.
        is_empty = ~marked.any(dim=1, keepdim=True)
        rows, actions = (marked | is_empty).nonzero().T
        counts = rows.bincount(minlength=len(self.logits))
        padded = torch.arange(int(counts.max()), device=rows.device) < counts[:, None]
        self.actions = rows.new_full(padded.shape, -1).masked_scatter(padded, actions)
        legal = (
            self.logits.gather(1, self.actions.clamp(min=0))
            .masked_fill(is_empty, 0)
            .masked_fill(~padded, -1e8)
        )
        self.choices = torch.distributions.Categorical(logits=legal, validate_args=False)

    @property
    def distribution(self) -> torch.distributions.Categorical:
        """Over every action, for callers that read its `probs`."""
        legal = self.choices.probs * (self.actions >= 0)
        return torch.distributions.Categorical(
            torch.zeros_like(self.logits).scatter_add(1, self.actions.clamp(min=0), legal)
        )

    @distribution.setter
    def distribution(self, _: object) -> None:
        """The base class sets it to None."""

    def log_prob(self, actions: Tensor) -> Tensor:
        matches = self.actions == actions.reshape(-1, 1)
        return self.choices.log_prob(matches.byte().argmax(dim=1)).masked_fill(~matches.any(dim=1), -1e8)

    def entropy(self) -> Tensor:
        return self.choices.entropy()

    def sample(self) -> Tensor:
        return self.actions.gather(1, self.choices.sample()[:, None]).squeeze(1)

    def mode(self) -> Tensor:
        return self.actions.gather(1, self.choices.logits.argmax(dim=1, keepdim=True)).squeeze(1)

    def actions_from_params(self, logits: Tensor, deterministic: bool = False) -> Tensor:
        return LegalCategorical(logits).get_actions(deterministic)

    def log_prob_from_params(self, logits: Tensor) -> tuple[Tensor, Tensor]:
        distribution = LegalCategorical(logits)
        actions = distribution.sample()
        return actions, distribution.log_prob(actions)


class GridPolicy(OwnNetworksPolicy):
    """`MaskablePPO(GridPolicy, env)` for `InkMini-v0` and `InkGrid-v0`. Its `network` is a `GridNetwork`.

    `policy_kwargs={"width": 64}` widens it. Of stacked frames it reads the newest, which shows all.
    """

    def __init__(self, observation_space: Any, *args: Any, width: int = 32, **kwargs: Any) -> None:
        if not isinstance(observation_space, spaces.Dict) or not {"planes", "offers", "vector"} <= {
            *observation_space
        }:
            raise InkError("GridPolicy needs the observations of InkGrid-v0 or InkMini-v0")
        self.own_arguments = {"width": width}
        super().__init__(
            observation_space,
            *args,
            **{"features_extractor_class": CombinedExtractor, **kwargs},
        )

    def build(self, lr_schedule: Schedule) -> None:
        self.network = GridNetwork(**self.own_arguments)
        squares = (self.action_space.n - len(GridEncoding.OTHER_ACTIONS)) // len(GridEncoding.ACTION_PLANES)  # type: ignore[attr-defined]
        self._frame: Any = GridEncoding(math.isqrt(squares)).observation_space()
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def forward(
        self, obs: Observations, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._judge(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Observations, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._judge(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Observations, action_masks: Any = None) -> LegalCategorical:
        return self._judge(obs, action_masks)[0]

    def predict_values(self, obs: Observations) -> Tensor:
        return self.network(self._newest(obs))[1][:, None]

    def _newest(self, obs: Observations) -> Observations:
        """Frames may be stacked on an axis of their own, or along any other."""
        newest = {}
        for name, space in self._frame.items():
            frames = obs[name].reshape(len(obs[name]), -1, *obs[name].shape[-len(space.shape) :])
            newest[name] = frames[(slice(None), -1, *(slice(-size, None) for size in space.shape))]
        return newest

    def _judge(self, obs: Observations, action_masks: Any) -> tuple[LegalCategorical, Tensor]:
        logits, values = self.network(self._newest(obs))
        return LegalCategorical(logits, action_masks), values[:, None]
