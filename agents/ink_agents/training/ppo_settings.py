"""The [ppo] table of a config."""

from ink_agents.training.settings import Settings


class PpoSettings(Settings):
    pass
