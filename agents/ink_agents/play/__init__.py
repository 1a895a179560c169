"""Playing many games: the one loop, and the workers that run it."""
