"""The [value] table of a config."""

from ink_agents.training.settings import Settings


class ValueSettings(Settings):
    pass
