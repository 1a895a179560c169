"""`cnn`: textbook PPO on `InkGrid-v0`."""
