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
DIVERGED = "diverged"  # the key that marks a segment in the manifest
RUN_FILES = (CONFIG, COMPONENTS, METRICS, TENSORBOARD, MANIFEST, BEST, LAST)


def read_metrics(run_dir: AnyPath) -> list[dict[str, Any]]:
    """Read the log of a run, which may still be training.

    - `run_dir` is the run directory.

    Returns a dict for each update, oldest first. A last line that is still being written is left out.

    | key | meaning |
    |---|---|
    | `steps`, `games`, `seconds` | These are the decisions, games and seconds of training so far. |
    | `progress` | This is the share of the budget that is spent, from 0 to 1. |
    | `stage` | This is the stage of the curriculum, counted from 0. |
    | `steps_per_second` | This is the speed of this one update. |
    | `train/NAME` | These are the algorithm's own figures, such as its losses. |
    | `time/PART` | These are the seconds so far in each part, such as `learning`. Parts may overlap. |
    | `validation/win_rate` | A row with a validation has the mean win rate over its levels and sets. |
    | `validation/bottles_left` | It has the mean number of bottles left too. Fewer is better. |
    | `validation/LEVEL/...` | These are the same two figures at one level, or at the `table`. |
    | `validation/SET/...` | With several sets, these are the two figures for the set of that name. |

    Raises `InkError` if the folder is not a run, or if its log is damaged.
    """
    path = Path(run_dir, METRICS)
    if holds_run(run_dir) and not path.exists():
        return []
    return [row for _, row in read_objects(path, growing=True)]


def holds_run(run_dir: AnyPath) -> bool:
    return os.path.isfile(Path(run_dir, MANIFEST))


def has_diverged(run_dir: AnyPath) -> bool:
    """Whether the run ended because its network turned to NaN or infinity, and was not resumed since."""
    return holds_run(run_dir) and any(last.get(DIVERGED) for last in read_segments(run_dir)[-1:])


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
