"""The wrappers with planes that releases 0.1.0 and 0.2.0 had. They can be unpickled, and no longer made."""

from typing import Any

import gymnasium

from ink_env.envs.wrappers import grid_planes
from ink_env.errors import InkError


class _Planes:
    size: int

    def __init__(self, *_: Any, **__: Any) -> None:
        raise InkError(f"{type(self).__name__} has been removed; learn from the planes of InkGrid-v0")

    def observation(self, observation: Any) -> dict[str, Any]:
        return {"planes": grid_planes(observation, self.size), "flat": observation}

    observations = observation


class GridPlanes(_Planes, gymnasium.ObservationWrapper): ...


class VectorGridPlanes(_Planes, gymnasium.vector.VectorObservationWrapper): ...
