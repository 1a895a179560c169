"""The agents that do not learn: `random`, `greedy` and `heuristic`."""
