"""Records as data for offline learning: arrays, an .npz file, or a Minari dataset."""

from ink_agents.offline.datasets import to_arrays, to_minari, write_arrays
from ink_agents.offline.episodes import read_episodes
from ink_agents.offline.steps import Episode

__all__ = ["Episode", "read_episodes", "to_arrays", "to_minari", "write_arrays"]
