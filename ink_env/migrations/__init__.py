"""How what earlier releases stored becomes what today's code reads. There is a module for each format."""

import sys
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


class _OldModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in _MOVED[self.__name__]:
            raise AttributeError(name)
        return resolve_name(_MOVED[self.__name__][name])


def keep_old_modules() -> None:
    sys.modules.update({name: _OldModule(name) for name in _MOVED})
