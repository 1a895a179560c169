"""The grid network as a policy for sb3-contrib's MaskablePPO."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor

from ink_agents.adapters.networks.base import GridModule, sparse_of
from ink_agents.adapters.sb3.internals import (
    CombinedExtractor,
    MaskableDistribution,
    OwnNetworksPolicy,
    Schedule,
)
from ink_agents.algorithms.grid.architecture import USUAL_DEPTH, WIDTHS, Architecture
from ink_env import InkError
from ink_env.checks.messages import show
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
    """A policy for sb3-contrib's MaskablePPO that reads the grid, in `InkGrid-v0` and `InkMini-v0`.

    ```
    envs = ink_agents.make_vec_env(128, env="InkGrid-v0")
    model = MaskablePPO(ink_agents.GridPolicy, envs, n_steps=16, policy_kwargs={"width": 64})
    ```

    MaskablePPO builds it, and passes the `observation_space` and its usual `args` and `kwargs`. Give these
    in its `policy_kwargs`:

    - `network` is "cnn" or "zero" for one of our networks, or the class of your own module. The default is
      "cnn".
    - `network_options` are the keyword arguments of your class. By default there are none.
    - `width` is the number of channels of our networks. By default `cnn` has 32 and `zero` has 64.
    - `depth` is the number of residual blocks of the network `zero`. The default is 1.

    If frames are stacked, it reads the newest, which shows the whole position. Its attribute `network` is the
    torch module that learns.

    Raises `InkError` if the environment has another encoding, or if your module cannot be built or does not
    return logits and values of the right shapes.
    """

    network: GridModule

    def __init__(
        self,
        observation_space: Any,
        *args: Any,
        network: Any = "cnn",
        network_options: Mapping[str, Any] | None = None,
        width: int | None = None,
        depth: int = USUAL_DEPTH,
        **kwargs: Any,
    ) -> None:
        if not isinstance(observation_space, spaces.Dict) or not {"planes", "offers", "vector"} <= {
            *observation_space
        }:
            raise InkError("GridPolicy needs the observations of InkGrid-v0 or InkMini-v0")
        if isinstance(network, str) and network in WIDTHS:
            sizes: dict[str, Any] = {
                "width": width or WIDTHS[network],
                "depth": depth,
                **(network_options or {}),
            }
            self.architecture = Architecture(network, **sizes)
        elif callable(network) and not isinstance(network, torch.nn.Module):
            name = getattr(network, "reference", None) or f"{getattr(network, '__name__', 'network')}()"
            self.architecture = Architecture(name, options=network_options, maker=network)
        else:
            raise InkError(f"GridPolicy's network is 'cnn', 'zero' or a module's class, not {show(network)}")
        self.own_arguments = {"network": network, "network_options": network_options}
        self.own_arguments |= {"width": width, "depth": depth}
        super().__init__(
            observation_space,
            *args,
            **{"features_extractor_class": CombinedExtractor, **kwargs},
        )

    def build(self, lr_schedule: Schedule) -> None:
        """Make the network and its optimiser, whose first rate is that of `lr_schedule`. MaskablePPO calls
        it.
        """
        self.network = self.architecture.build()
        squares = (self.action_space.n - len(GridEncoding.OTHER_ACTIONS)) // len(GridEncoding.ACTION_PLANES)  # type: ignore[attr-defined]
        self._frame: Any = GridEncoding(math.isqrt(squares)).observation_space()
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def forward(
        self, obs: Observations, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return an action for each of the observations `obs`, with its value and its log-probability.

        Each has a row for each observation, in shape (N,) or, for the values, (N, 1).

        The action is among those that `action_masks` marks. It is the likeliest if `deterministic`, and is
        otherwise sampled.
        """
        distribution, values = self._judge(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Observations, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the values of the observations `obs`, the log-probabilities of `actions`, and the entropies.

        The policy is over the actions that `action_masks` marks, or over all if that is None. The values
        have the shape (N, 1), and the others (N,).
        """
        distribution, values = self._judge(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Observations, action_masks: Any = None) -> LegalCategorical:
        """Return the policy for the observations `obs`, over the actions that `action_masks` marks."""
        return self._judge(obs, action_masks)[0]

    def predict_values(self, obs: Observations) -> Tensor:
        """Return the critic's values for the observations `obs`, in the shape (N, 1)."""
        seen, none = self._newest(obs), torch.zeros(0, dtype=torch.long, device=self.device)
        return self.network.judge(sparse_of(seen) if self.network.sparse else seen, none, none)[1][:, None]

    def _newest(self, obs: Observations) -> Observations:
        """Frames may be stacked on an axis of their own, or along any other."""
        newest = {}
        for name, space in self._frame.items():
            frames = obs[name].reshape(len(obs[name]), -1, *obs[name].shape[-len(space.shape) :])
            newest[name] = frames[(slice(None), -1, *(slice(-size, None) for size in space.shape))]
        return newest

    def _judge(self, obs: Observations, action_masks: Any) -> tuple[LegalCategorical, Tensor]:
        seen = self._newest(obs)
        shape = len(seen["vector"]), int(self.action_space.n)  # type: ignore[attr-defined]
        if action_masks is None:
            logits, values = self.network(seen)
        else:
            action_masks = torch.as_tensor(action_masks, device=self.device).reshape(shape).bool()
            logits, values = self.network.masked(seen, action_masks)
        return LegalCategorical(logits, action_masks), values[:, None]
