"""The two things that the game takes from the agents' package, because each loads an agent by its name.

They are imported only when a task names a partner or opponents, so the game works without that package.
"""

from pkgutil import resolve_name
from typing import Any

_REGISTRY = {
    "draft encoding": "ink_agents.draft.encoding:DraftEncoding",
    "agent loader": "ink_agents.loading:as_agent",
}


def extension(name: str) -> Any:
    return resolve_name(_REGISTRY[name])
