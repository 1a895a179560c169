"""The board game INK as a reinforcement-learning environment.

Importing this registers its environments with Gymnasium, and its table with PettingZoo. Numba is imported
when a game is first needed.

`LEVELS` gives each level's number of turns, from the easiest level to the hardest.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from ink_env.errors import IllegalMove, InkError
from ink_env.ids import ENVS, TABLE, TEXT
from ink_env.migrations import keep_old_modules

if TYPE_CHECKING:
    from ink_env.batch import Batch
    from ink_env.components import Components, load_components
    from ink_env.envs.episodes import Episodes
    from ink_env.envs.own_rewards import Transition
    from ink_env.envs.simulator import Simulator
    from ink_env.envs.table import table_env
    from ink_env.envs.task import Task
    from ink_env.game import Game
    from ink_env.levels import LEVELS

__version__ = "0.4.0"
__all__ = [
    "LEVELS",
    "Batch",
    "Components",
    "Episodes",
    "Game",
    "IllegalMove",
    "InkError",
    "Simulator",
    "Task",
    "Transition",
    "load_components",
    "table_env",
]

_HOMES = {
    "LEVELS": "levels",
    "Batch": "batch",
    "Components": "components",
    "Episodes": "envs.episodes",
    "Game": "game",
    "Simulator": "envs.simulator",
    "Task": "envs.task",
    "Transition": "envs.own_rewards",
    "load_components": "components",
    "table_env": "envs.table",
}

for _id, _options in ENVS.items():
    gymnasium.register(
        _id,
        entry_point="ink_env.envs.solo:SoloEnv",
        vector_entry_point="ink_env.envs.vector:SoloVectorEnv",
        kwargs=_options,
    )
gymnasium.register(TEXT, entry_point="ink_env.envs.text:TextEnv")
pettingzoo.register("aec", TABLE, entry_point="ink_env.envs.table:table_env")
keep_old_modules()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ink_env' has no attribute {name!r}")
    return getattr(import_module(f"ink_env.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
