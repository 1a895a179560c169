"""The board game INK as a reinforcement-learning environment.

Importing this registers its environments with Gymnasium. Numba is imported when a game is first needed.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

from ink_env.errors import IllegalMove, InkError
from ink_env.tasks import SOLO, TASKS

if TYPE_CHECKING:
    from ink_env.batch import Batch
    from ink_env.components import Components, load_components
    from ink_env.envs.own_rewards import Transition
    from ink_env.envs.table import table_env
    from ink_env.game import Game
    from ink_env.levels import LEVELS

__version__ = "0.2.0"
__all__ = [
    "LEVELS",
    "Batch",
    "Components",
    "Game",
    "IllegalMove",
    "InkError",
    "Transition",
    "load_components",
    "table_env",
]

_HOMES = {
    "LEVELS": "levels",
    "Batch": "batch",
    "Components": "components",
    "Game": "game",
    "Transition": "envs.own_rewards",
    "load_components": "components",
    "table_env": "envs.table",
}

gymnasium.register(
    SOLO,
    entry_point="ink_env.envs.solo:SoloEnv",
    vector_entry_point="ink_env.envs.vector:SoloVectorEnv",
)
for _id in TASKS.keys() - {SOLO}:
    gymnasium.register(
        _id,
        entry_point="ink_env.envs.encoded:EncodedEnv",
        vector_entry_point="ink_env.envs.encoded:EncodedVectorEnv",
        kwargs=TASKS[_id]._asdict(),
    )


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ink_env' has no attribute {name!r}")
    return getattr(import_module(f"ink_env.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
