"""The grid encoding: planes on a window around the painting, and actions on the same squares."""
