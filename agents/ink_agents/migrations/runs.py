"""The segments that earlier releases wrote in a run's manifest."""

from typing import Any

from ink_agents.migrations.config import RETIRED
from ink_env.fingerprints import digest_of_file


def upgraded_segment(
    segment: dict[str, Any], source: dict[str, Any], settings: dict[str, Any]
) -> dict[str, Any]:
    """Before 0.3.0 a segment had neither the given config nor the settings, so today's stand for them."""
    return {"settings": settings} | segment | {"source": segment.get("source") or source}


def upgraded_overrides(dotted: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in dotted.items() if key.removeprefix("value.") not in RETIRED}


def code_of_segment(segment: dict[str, Any], config: dict[str, Any]) -> dict[str, Any]:
    """The digests of the user's named files. Before 0.4.0 a run kept only their paths, in its `config`."""
    if "code" in segment:
        return segment["code"]
    paths = {key: str(config.get(key)).rpartition(":")[0] for key in ("algorithm", "reward")}
    return {
        key: [digest]
        for key, path in paths.items()
        if path.endswith(".py") and (digest := digest_of_file(path))
    }
