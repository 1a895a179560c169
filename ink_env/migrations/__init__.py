"""How what earlier releases stored becomes what today's code reads. There is a module for each format."""

import sys
from functools import partial
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_LEFTOVER = f"{__name__}.pickles:Leftover"
# Classes that pickles and Minari's specs name, by the modules that used to hold them.
_MOVED = {
    "ink_env.envs.encoded": {
        "EncodedEnv": "ink_env.envs.solo:SoloEnv",
        "EncodedVectorEnv": "ink_env.envs.vector:SoloVectorEnv",
    },
    "ink_env.envs.recycling": {"Recycler": _LEFTOVER},
    "ink_env.envs.rows": {"RowEnv": _LEFTOVER},
    "ink_env.envs.seat_rewards": {"SeatReward": _LEFTOVER},
}
# And those that are gone from modules which are still there.
_GONE = {
    "ink_env.envs.wrappers": {
        name: f"{__name__}.planes:{name}" for name in ("GridPlanes", "VectorGridPlanes")
    }
}


def moved_class(module: str, name: str) -> Any:
    if name not in (classes := (_MOVED | _GONE)[module]):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return resolve_name(classes[name])


def keep_old_modules() -> None:
    for name in _MOVED:
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name])["__getattr__"] = partial(moved_class, name)
