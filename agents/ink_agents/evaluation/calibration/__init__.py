"""Fitting and checking the links that turn a value network's estimates into true chances."""
