"""Training agents. Everything but `read_metrics` needs the `train` extra."""
