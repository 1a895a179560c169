"""The built-in algorithms. Each folder holds a network, an agent, a learner and its settings."""
