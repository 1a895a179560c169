"""Contests: entries that nobody has checked, each in a process of its own, ranked on the same deals."""
