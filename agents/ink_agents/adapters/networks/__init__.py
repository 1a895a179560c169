"""Torch networks of the grid: the interface that learners and searches use, and a user's module behind it."""
