"""How what earlier releases stored becomes what today's code reads. There is a module for each format."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

# The modules that pickles and saved models name, each with those that now hold its classes.
_MOVED = {
    "datasets.steps": ["offline.steps"],
    "envs.draft": ["draft.encoding"],
    "networks.grid": ["algorithms.cnn.network"],
    "networks.grid_policy": ["algorithms.sb3.grid_policy"],
    "networks.zero.kernel": ["algorithms.zero.kernel"],
    "networks.zero.module": ["algorithms.zero.network"],
    "play.tables": ["opponents"],
    "players.adapters": ["adapters.python", "adapters.policies.agent"],
    "players.base": ["agent"],
    "players.champion": ["algorithms.value.champion"],
    "players.cnn": ["algorithms.cnn.agent"],
    "players.heuristic": ["algorithms.baselines.heuristic"],
    "players.importing": ["adapters.importing"],
    "players.onnx": ["adapters.onnx"],
    "players.planner": ["adapters.planner"],
    "players.ppo": ["algorithms.ppo.agent"],
    "players.ppo_scores": ["algorithms.ppo.scores"],
    "players.program": ["adapters.programs.agent"],
    "players.random": ["algorithms.baselines.random"],
    "players.sb3_models": ["adapters.sb3.model"],
    "players.sb3_wrappers": ["adapters.sb3.wrappers", "adapters.sb3.steps"],
    "players.stock": ["algorithms.sb3.agent"],
    "players.value": ["algorithms.value.agent"],
    "players.value_net.calibration": ["algorithms.value.network.calibration"],
    "players.value_net.traits": ["algorithms.value.network.traits"],
    "players.zero": ["algorithms.zero.agent"],
    **{
        f"training.{name}.settings": [f"algorithms.{name}.settings"]
        for name in ("cnn", "ppo", "sb3", "value", "zero")
    },
}


class _OldModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        # Libraries search all modules for a function's name, and that must not import anything.
        for home in _MOVED[self.__name__.partition(".")[2]] if name.lstrip("_")[:1].isupper() else ():
            if hasattr(module := import_module(f"ink_agents.{home}"), name):
                return getattr(module, name)
        raise AttributeError(name)


def keep_old_modules() -> None:
    sys.modules.update({f"ink_agents.{name}": _OldModule(f"ink_agents.{name}") for name in _MOVED})
