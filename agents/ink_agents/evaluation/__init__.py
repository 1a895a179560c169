"""Comparing agents: the benchmark, the arena, their statistics and their output."""
