"""The files of a run directory, and reading them. Needs no extra."""

import json
import os
from pathlib import Path
from typing import Any

from ink_agents.weights import BEST, LAST
from ink_env.checks.numbers import version
from ink_env.errors import InkError
from ink_env.storage.files import AnyPath, read_text
from ink_env.storage.json_lines import read_objects

FORMAT = 1
MANIFEST = "run.json"
CONFIG = "config.toml"
COMPONENTS = "components.toml"
SETS = "components"  # a folder, for a run that has several
METRICS = "metrics.jsonl"
KEPT = "checkpoints"
TENSORBOARD = "tensorboard"
RUN_FILES = (CONFIG, COMPONENTS, METRICS, TENSORBOARD, MANIFEST, BEST, LAST)


def read_metrics(run_dir: AnyPath) -> list[dict[str, Any]]:
    """The rows of a run's log, oldest first. A last line that is still being written is left out.

    | key | meaning |
    |---|---|
    | `steps`, `games`, `seconds` | totals so far |
    | `progress`, `stage` | the share of the budget that is spent, and the curriculum's stage, from 0 |
    | `steps_per_second` | in this update |
    | `train/...` | the algorithm's own figures |
    | `time/...` | total seconds in `environment`, `inference`, `learning`, `validation` and `checkpoints` |
    | `validation/win_rate`, `validation/bottles_left` | means over the levels, in rows with a validation |
    | `validation/LEVEL/...` | the same for one level, or for `table` |
    | `validation/setN/...` | the same for one of several sets, counted from 1 |
    """
    path = Path(run_dir, METRICS)
    if holds_run(run_dir) and not path.exists():
        return []
    return [row for _, row in read_objects(path, growing=True)]


def holds_run(run_dir: AnyPath) -> bool:
    return os.path.isfile(Path(run_dir, MANIFEST))


def files_of_weights(path: Path) -> list[Path]:
    """A weights file or a run directory, with all of the run's own files. Some may not exist yet."""
    folder = path if path.is_dir() else path.parent
    if folder != path and not holds_run(folder):
        return [path]
    inner = [file for name in (TENSORBOARD, KEPT, SETS) for file in folder.glob(f"{name}/*")]
    return [path, *(folder / name for name in RUN_FILES), *inner]


def read_segments(run_dir: AnyPath) -> list[dict[str, Any]]:
    """The command, overrides and versions of the run's start and of each resume."""
    path = Path(run_dir, MANIFEST)
    manifest = _json_object(read_text(path, limit=1 << 26))
    if manifest is None:
        raise InkError(f"{path}: the file is damaged: expected one JSON object")
    try:
        version(FORMAT)(manifest.get("format"))
    except InkError as error:
        raise InkError(f"{path}: format: {error}") from None
    segments = manifest.get("sittings")
    if not isinstance(segments, list) or not all(
        isinstance(segment, dict)
        and "overrides" in segment
        and all(isinstance(segment.get(key, {}), dict) for key in ("overrides", "source", "settings", "code"))
        for segment in segments
    ):
        raise InkError(f"{path}: sittings: must be a list of objects, each with its overrides")
    return segments


def _json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
