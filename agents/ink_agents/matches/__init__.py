"""Agents playing the episodes of a task, for benchmarks, arenas, validation and rollouts."""
