"""Taking hold of a run directory for one segment: the start of a run, or a resume."""

import contextlib
import itertools
import json
import os
import platform
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import tomli_w

import ink_env
from ink_agents import runs
from ink_agents.play.inputs import RUN_FILES
from ink_agents.players.importing import is_reference
from ink_agents.players.own_learners import kind_of
from ink_agents.training.algorithms import ALGORITHMS
from ink_agents.training.config.files import ConfigSource, load_config
from ink_agents.training.config.schema import Config
from ink_agents.training.settings import Settings
from ink_agents.weights import ENV_VERSION
from ink_env._checks.messages import show
from ink_env._checks.numbers import plain
from ink_env._io.files import cause_of, check_unprotected, remove_drafts, write_atomic
from ink_env._io.locks import Lock, locked
from ink_env.components import Components, load_components
from ink_env.errors import InkError

LOCK = ".lock"
_MAY_CHANGE = ("minutes", "steps", "threads", "device", "checkpoint_seconds", "keep_every")
_PACKAGES = ("numpy", "numba", "gymnasium", "torch", "stable-baselines3", "sb3-contrib")


@dataclass(frozen=True)
class Plan:
    """What a segment will do. Making one writes nothing."""

    config: Config
    components: Components
    overrides: dict[str, Any]  # with those of earlier segments, which still apply
    earlier: list[dict[str, Any]]


def plan(
    source: ConfigSource | None, overrides: Mapping[str, Any], directory: Path | None, resume: bool
) -> Plan:
    earlier, stored = [], None
    if directory is not None and resume and runs.holds_run(directory):
        earlier = runs.read_segments(directory)
        if (directory / runs.CONFIG).exists():  # unless it was killed in its first moment
            stored = directory / runs.CONFIG
    elif directory is not None:
        _check_vacant(directory)
    source = stored if source is None else source
    if source is None:
        raise InkError("name a config: a file, or a shipped one such as ppo or value")

    # New overrides come last, so that a new budget replaces one of the other kind.
    kept = {
        key: value
        for key, value in (earlier[-1]["overrides"] if earlier else {}).items()
        if key not in overrides and not _names_code(key, value)
    }
    config = load_config(source, kept | dict(overrides))
    if config.minutes is None and config.steps is None:
        raise InkError("the run has no budget: give --minutes or --steps, or set either in the config")
    named = {"algorithm": config.algorithm} if config.own_learner else {}
    before = load_config(stored, named) if stored else None
    if config.keep_every and directory and not earlier:
        _check_vacant(directory, [runs.KEPT])
    if before and "components" not in overrides:  # the run has its own copy, and the original may be gone
        config = config.model_copy(update={"components": before.components})
    components = load_components(config.components)
    components.cards_for(config.players)
    if before and directory:
        _check_same_run(before, config, components, directory / runs.CONFIG)
    return Plan(config, components, kept | dict(overrides), earlier)


def _names_code(key: str, value: object) -> bool:
    """Such an override does not outlast its segment, or the run's own files could name code."""
    return key.strip() == "algorithm" and is_reference(str(value).strip())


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
        raise InkError(f"{directory}: cannot make a run directory here: {cause_of(error)}") from None
    with locked(directory / LOCK, f"{directory}: another process is training in this run directory") as lock:
        if (runs.read_segments(directory) if runs.holds_run(directory) else []) != segment.earlier:
            raise InkError(f"{directory}: another process has just trained in this run directory")
        for name in RUN_FILES:
            check_unprotected(directory / name)
            remove_drafts(directory / name)
        yield lock


def record(directory: Path, segment: Plan, device: str) -> None:
    """Write down how this segment was started. The manifest comes first: it marks the folder as a run."""
    entry = {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "command": [Path(sys.argv[0]).name, *sys.argv[1:]],
        "overrides": segment.overrides,
        "device": device,
        "system": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "versions": {
            "ink-env": ink_env.__version__,
            "environment": ENV_VERSION,
            "python": platform.python_version(),
            **{package: metadata.version(package) for package in _PACKAGES},
        },
    }
    manifest = {"format": runs.FORMAT, "sittings": [*segment.earlier, entry]}
    write_atomic(directory / runs.MANIFEST, json.dumps(manifest, indent=2, default=_plain) + "\n")
    table = segment.config.to_dict()
    if segment.config.components is not None:
        write_atomic(directory / runs.COMPONENTS, tomli_w.dumps(segment.components.to_dict()))
        table["components"] = runs.COMPONENTS
    if segment.config.warm_start and os.path.exists(segment.config.warm_start):
        table["warm_start"] = os.path.abspath(segment.config.warm_start)
    write_atomic(directory / runs.CONFIG, tomli_w.dumps(table))


def _plain(value: object) -> object:
    """For overrides that came through Python rather than a command line."""
    if isinstance(value, Settings):
        return value.model_dump()
    return str(value) if (converted := plain(value)) is value else converted


def _check_vacant(directory: Path, names: Sequence[str] = RUN_FILES) -> None:
    if runs.holds_run(directory):
        raise InkError(f"{directory}: it already holds a run; go on with --resume, or choose another folder")
    for name in names:
        if os.path.lexists(directory / name):
            raise InkError(f"{directory}: a new run would overwrite its {name}; choose another folder")


def _check_same_run(before: Config, after: Config, components: Components, stored: Path) -> None:
    old, new = _identity(before, load_components(before.components)), _identity(after, components)
    changes = [
        f"{key} was {show(old.get(key))} and is now {show(new.get(key))}"
        for key in old | new
        if old.get(key) != new.get(key)
        and key not in _MAY_CHANGE
        and (before.algorithm == after.algorithm or key.split(".")[0] not in ALGORITHMS)
    ]
    if changes:
        raise InkError(
            f"{stored}: a resumed run keeps its settings, but {'; '.join(changes)}. "
            f"Only {', '.join(_MAY_CHANGE)} may change; leave out CONFIG to use the run's own"
        )


def _identity(config: Config, components: Components) -> dict[str, Any]:
    """The config by dotted key, without what depends on where its files lie."""
    return _flat(config.to_dict()) | {
        "components": components.fingerprint,
        "algorithm": kind_of(config.algorithm),
        "warm_start": config.warm_start and Path(config.warm_start).name,
    }


def _flat(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat
