"""Every use of Stable-Baselines3's private parts. pyproject.toml caps it at the newest version tested."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

from ink_env.checks.libraries import expecting_internals, require, require_attributes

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
    "last_observations",
]


class BatchVecEnv(VecEnv):
    """A `VecEnv` whose envs are the rows of one batch."""

    def rows_of(self, indices: VecEnvIndices) -> Iterable[int]:
        """The envs that Stable-Baselines3's `indices` stand for."""
        return self._get_indices(indices)

    def pending_reset(self) -> tuple[list[Any], list[Any]]:
        """The seed and the options that `seed` and `set_options` have left for each env's next reset."""
        with expecting_internals("stable-baselines3"):
            return self._seeds, self._options

    def clear_pending_reset(self) -> None:
        """Forget the seeds and options that were given for the next reset."""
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


def last_observations(model: BaseAlgorithm) -> tuple[Any, bool]:
    """What the model saw last, which `load` forgets if it is given an env, and whether it had a VecNormalize.

    An off-policy model keeps its unnormalised observations either way, so of one that is never known.
    """
    with expecting_internals("stable-baselines3"):
        return model._last_obs, model._last_original_obs is not None and hasattr(model, "rollout_buffer")
