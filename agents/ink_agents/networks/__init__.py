"""Torch networks for the grid encoding, for our learners and for yours."""
