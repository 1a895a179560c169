"""Writing a run directory: its lock, its checkpoints and its log."""
