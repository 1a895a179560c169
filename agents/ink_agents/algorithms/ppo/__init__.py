"""`ppo`: a PPO variant on move features."""
