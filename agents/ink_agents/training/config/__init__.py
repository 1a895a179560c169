"""Training configs: what they may say, and how they are found and checked."""
