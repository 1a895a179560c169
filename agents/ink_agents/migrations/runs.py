"""The segments that releases 0.1.0 and 0.2.0 wrote in a run's manifest."""

from typing import Any

from ink_agents.migrations.config import RETIRED


def upgraded_segment(
    segment: dict[str, Any], source: dict[str, Any], settings: dict[str, Any]
) -> dict[str, Any]:
    """They recorded neither the config as it was given nor the settings, so those of now stand for them."""
    return {"settings": settings} | segment | {"source": segment.get("source") or source}


def upgraded_overrides(dotted: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in dotted.items() if key.removeprefix("value.") not in RETIRED}
