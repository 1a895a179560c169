"""Taking hold of a run directory for one segment: the start of a run, or a resume."""

import contextlib
import itertools
import json
import os
import platform
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import tomli_w

import ink_env
from ink_agents import runs
from ink_agents.runs import RUN_FILES
from ink_agents.training.config.files import unambiguous
from ink_agents.training.config.schema import STARTS
from ink_agents.training.run.plans import Plan
from ink_agents.weights import ENV_VERSION
from ink_env.components import Components
from ink_env.errors import InkError
from ink_env.storage.files import CannotWrite, cause_of, check_unprotected, remove_drafts, write_atomic
from ink_env.storage.locks import Lock, locked

LOCK = ".lock"
_PACKAGES = ("numpy", "numba", "gymnasium", "torch", "stable-baselines3", "sb3-contrib")


def fresh_directory(algorithm: str) -> Path:
    """A new folder under ./runs."""
    stem = f"{algorithm.rpartition(':')[2]}-{datetime.now():%Y%m%d-%H%M%S}"
    for number in itertools.count(1):
        directory = Path("runs", stem if number == 1 else f"{stem}-{number}")
        try:
            directory.mkdir(parents=True)  # claims it, for runs that start in the same second
            break
        except OSError as error:
            if not os.path.lexists(directory):
                raise InkError(f"{directory}: cannot make a run directory here: {cause_of(error)}") from None
    return directory


@contextlib.contextmanager
def held(directory: Path, segment: Plan) -> Iterator[Lock]:
    """Keep other processes out. The lock of one that was killed does not have to be removed by hand."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise CannotWrite(f"{directory}: cannot make a run directory here: {cause_of(error)}") from None
    with locked(directory / LOCK, f"{directory}: another process is training in this run directory") as lock:
        if (runs.read_segments(directory) if runs.holds_run(directory) else []) != segment.earlier:
            raise InkError(f"{directory}: another process has just trained in this run directory")
        for name in RUN_FILES:
            check_unprotected(directory / name)
            remove_drafts(directory / name)
        yield lock


def record(directory: Path, segment: Plan, device: str, task: dict[str, Any]) -> None:
    """Write down how this segment was started. The manifest comes first: it marks the folder as a run."""
    entry = {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "command": [Path(sys.argv[0]).name, *sys.argv[1:]],
        **segment.to_dict(),
        "task": task,
        "device": device,
        "system": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "versions": {
            "ink-env": ink_env.__version__,
            "environment": ENV_VERSION,
            "python": platform.python_version(),
            **{package: metadata.version(package) for package in _PACKAGES},
        },
    }
    _write_manifest(directory, [*segment.earlier, entry])
    config, training, validation = segment.config, [], []
    if config.components is not None:
        training = _copy_sets(directory, segment.sets, "training")
    if config.validation.components is not None:
        validation = _copy_sets(directory, segment.validation_sets, "validation")
    table = config.with_sets(training, validation).to_dict()
    table |= {key: unambiguous(table[key]) for key in STARTS if key in table}
    write_atomic(directory / runs.CONFIG, tomli_w.dumps(table))


def record_divergence(directory: Path) -> None:
    """Write down that the present segment has ended with a network that turned to NaN or infinity."""
    *earlier, last = runs.read_segments(directory)
    _write_manifest(directory, [*earlier, last | {runs.DIVERGED: True}])


def _write_manifest(directory: Path, entries: list[dict[str, Any]]) -> None:
    manifest = {"format": runs.FORMAT, "sittings": entries}
    write_atomic(directory / runs.MANIFEST, json.dumps(manifest, indent=2) + "\n")


def _copy_sets(directory: Path, sets: list[Components], use: str) -> list[str]:
    """Write the sets into the run, and return their names there."""
    names = [f"{runs.SETS}/{use}-{number}.toml" for number in range(1, len(sets) + 1)]
    if use == "training" and len(sets) == 1:
        names = [runs.COMPONENTS]
    for name, components in zip(names, sets, strict=True):
        (directory / name).parent.mkdir(exist_ok=True)
        write_atomic(directory / name, tomli_w.dumps(components.to_dict()))
    return names
