"""Compiling kernels with Numba, caching them on disk, and running them on threads."""
