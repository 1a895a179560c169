"""The files of a run directory, and reading them. Needs no extra."""

import json
import os
from pathlib import Path
from typing import Any

from ink_env.errors import InkError
from ink_env.fields import version
from ink_env.files import AnyPath, open_text, read_text
from ink_env.limits import MAX_RECORD_CHARACTERS

FORMAT = 1
MANIFEST = "run.json"
CONFIG = "config.toml"
COMPONENTS = "components.toml"
METRICS = "metrics.jsonl"
TENSORBOARD = "tensorboard"


def read_metrics(run_dir: AnyPath) -> list[dict[str, Any]]:
    """The rows of a run's log, oldest first. A last line that is still being written is left out."""
    path = Path(run_dir, METRICS)
    if holds_run(run_dir) and not path.exists():
        return []
    rows = []
    with open_text(path) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD_CHARACTERS), ""), 1):
            row = _json_object(line.lstrip("\ufeff"))
            if row is not None:
                rows.append(row)
            elif line.strip() and (line.endswith("\n") or len(line) == MAX_RECORD_CHARACTERS):
                raise InkError(f"{path}, line {number}: expected one JSON object")
    return rows


def holds_run(run_dir: AnyPath) -> bool:
    return os.path.isfile(Path(run_dir, MANIFEST))


def read_sittings(run_dir: AnyPath) -> list[dict[str, Any]]:
    """The command, overrides and versions of the run's start and of each resume."""
    path = Path(run_dir, MANIFEST)
    manifest = _json_object(read_text(path, limit=1 << 26))
    if manifest is None:
        raise InkError(f"{path}: the file is damaged: expected one JSON object")
    try:
        version(FORMAT)(manifest.get("format"))
    except InkError as error:
        raise InkError(f"{path}: format: {error}") from None
    sittings = manifest.get("sittings")
    if not isinstance(sittings, list) or not all(
        isinstance(sitting, dict) and isinstance(sitting.get("overrides"), dict) for sitting in sittings
    ):
        raise InkError(f"{path}: sittings: must be a list of objects, each with its overrides")
    return sittings


def _json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
