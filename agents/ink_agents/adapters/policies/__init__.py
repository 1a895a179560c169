"""Agents that take observations: the adapter, and its players with a memory or behind wrappers."""
