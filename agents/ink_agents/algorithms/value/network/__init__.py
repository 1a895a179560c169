"""The afterstate value network: its features, its forward pass, and the scoring of moves with it."""
