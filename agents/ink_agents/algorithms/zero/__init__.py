"""`zero`: expert iteration on the grid encoding."""
