"""How what earlier releases stored becomes what today's code reads. There is a module for each format."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

# Modules that pickles name, and those that now hold their classes.
_MOVED = {
    "ink_agents.envs": "ink_agents.draft",
    "ink_agents.envs.draft": "ink_agents.draft.encoding",
    "ink_agents.play": "ink_agents.matches",
    "ink_agents.play.tables": "ink_agents.opponents",
}


class _OldModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if not name[0].isupper():
            raise AttributeError(name)
        return getattr(import_module(_MOVED[self.__name__]), name)


def keep_old_modules() -> None:
    sys.modules.update({name: _OldModule(name) for name in _MOVED})
