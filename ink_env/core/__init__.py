"""The rules, as Numba kernels over arrays. Private: `ink_env.kernels` names the public ones."""
