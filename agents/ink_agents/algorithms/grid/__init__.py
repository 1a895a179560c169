"""What the grid networks of `cnn` and `zero` share."""
