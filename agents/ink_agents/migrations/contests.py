"""A contest's store of format 1, from release 0.3.0."""


def upgraded_rules(rules: str) -> str:
    """They began with the release, which has no bearing on a game."""
    return rules.removeprefix("0.3.0 ")
