"""What the learner of `value` is made of: its games, its replay buffer and its network in torch."""
