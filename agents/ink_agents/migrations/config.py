"""The keys that configs of releases 0.1.0 and 0.2.0 may have, and today's may not."""

import sys
from collections.abc import Mapping
from typing import Any

RETIRED = ("search_share", "rivals")  # of the [value] table


def upgraded_config(table: dict[str, Any], name: str) -> dict[str, Any]:
    settings = table.get("value")
    if not isinstance(settings, Mapping):
        return table
    if settings.get("search_share"):
        print(f"note: {name}: value.search_share is retired, so training uses no search", file=sys.stderr)
    return table | {"value": {key: value for key, value in settings.items() if key not in RETIRED}}


def with_design_of_run(table: dict[str, Any], run: Mapping[str, Any]) -> dict[str, Any]:
    """A config that names no design resumes with the run's own, since the default was 1 before 0.4.0.

    `run` is the run's config. Those of release 0.1.0 name no design either.
    """
    if run.get("algorithm") != "value" or not isinstance(settings := table.get("value", {}), Mapping):
        return table
    design = dict(run.get("value") or {}).get("design", 1)
    return table | {"value": {"design": design, **settings}} if design == 1 else table
