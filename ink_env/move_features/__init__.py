"""Areas, and what a move does to them. Private: `ink_env.kernels` names the public parts."""
