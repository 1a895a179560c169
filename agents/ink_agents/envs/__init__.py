"""Encodings and tasks in which a built-in agent plays a part."""
