"""Results documents of release 0.1.0, which knew one task and so did not name it."""

from typing import Any

from ink_env.ids import SOLO


def current_results(document: Any) -> Any:
    if not isinstance(document, dict) or "task" in document or not isinstance(document.get("results"), list):
        return document
    results = [{"env": SOLO} | row if isinstance(row, dict) else row for row in document["results"]]
    return document | {"task": {"env": SOLO, "reduced": False}, "results": results}
