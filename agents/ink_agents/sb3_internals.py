"""Every use of Stable-Baselines3's private parts. pyproject.toml caps it at the newest version tested."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ink_env._checks.libraries import expecting_internals, require, require_attributes

require("train", "stable_baselines3", "sb3_contrib")

with expecting_internals("stable-baselines3"):
    from sb3_contrib.common.maskable.distributions import MaskableDistribution
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.torch_layers import CombinedExtractor
    from stable_baselines3.common.type_aliases import Schedule
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

    require_attributes(VecEnv, "_get_indices", "_reset_seeds", "_reset_options")
    require_attributes(MaskableActorCriticPolicy, "_build", "_get_constructor_parameters")


__all__ = [
    "BatchVecEnv",
    "CombinedExtractor",
    "MaskableDistribution",
    "Monitor",
    "OwnNetworksPolicy",
    "Schedule",
    "VecEnvIndices",
    "VecEnvStepReturn",
    "learned_normalised",
    "set_progress",
]


class BatchVecEnv(VecEnv):
    """A `VecEnv` whose envs are the rows of one batch."""

    def rows_of(self, indices: VecEnvIndices) -> Iterable[int]:
        return self._get_indices(indices)

    def pending_reset(self) -> tuple[list[Any], list[Any]]:
        """The seed and the options that `seed` and `set_options` have left for each env's next reset."""
        with expecting_internals("stable-baselines3"):
            return self._seeds, self._options

    def clear_pending_reset(self) -> None:
        self._reset_seeds()
        self._reset_options()


class OwnNetworksPolicy(MaskableActorCriticPolicy):
    """A policy that has none of SB3's networks."""

    own_arguments: Mapping[str, Any] = {}  # of its constructor, which `save` stores beside the usual ones

    @abstractmethod
    def build(self, lr_schedule: Schedule) -> None:
        """Make the networks and `optimizer`."""

    def _build(self, lr_schedule: Schedule) -> None:
        self.build(lr_schedule)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return {**super()._get_constructor_parameters(), **self.own_arguments}


def set_progress(model: BaseAlgorithm, progress: float) -> None:
    """Move the model's schedules to this share of the budget, as its `learn` would."""
    with expecting_internals("stable-baselines3"):
        require_attributes(model, "_current_progress_remaining")
    model._current_progress_remaining = 1 - progress


def learned_normalised(model: BaseAlgorithm) -> bool:
    """Whether the model learned behind VecNormalize, which its last observations still show after `load`."""
    with expecting_internals("stable-baselines3"):
        original, seen = model._last_original_obs, model._last_obs
    parts = seen.values() if isinstance(seen, dict) else [seen]
    # No observation of ours is negative, and nearly every normalised one is somewhere.
    return original is not None and any(np.min(part) < 0 for part in parts)  # type: ignore[arg-type]
