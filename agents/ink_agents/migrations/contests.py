"""A contest's store of format 1, from release 0.3.0.

Its games at tables are never found again, since each table now has a deal of its own.
"""

from collections.abc import Collection


def upgraded_rules(rules: str) -> str:
    """They began with the release, which has no bearing on a game."""
    return rules.removeprefix("0.3.0 ")


def holds_today(causes: Collection[str]) -> bool:
    """Whether a game with these forfeits stands. There was no bank, and shared memory counted many times."""
    return {"time", "memory"}.isdisjoint(causes)
