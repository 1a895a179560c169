"""Playing many games: benchmarks, arenas, rollouts and datasets."""
