"""What agents say on standard error."""

import sys
from functools import cache
from typing import TYPE_CHECKING

from ink_env import Components

if TYPE_CHECKING:
    from ink_agents.players.base import Agent


def note_components(agent: "Agent", components: Components) -> None:
    """Say, once, that `agent` is playing with other components than it learned on."""
    if agent.trained_on not in (None, components.fingerprint):
        _say_once(
            f"note: {agent.name} was trained on other components ({agent.trained_on}) than "
            f"{components.name!r} ({components.fingerprint}), and may play worse with these"
        )


@cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)
