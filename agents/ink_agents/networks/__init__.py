"""Networks for the grid encoding, for our learners and for yours, and the vectors that kernels use."""
