"""Checks on arguments and on installed libraries, and the wording of their errors."""
