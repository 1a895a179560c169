"""`bc`: behaviour cloning on `InkGrid-v0`, which learns to play as a teacher does."""
