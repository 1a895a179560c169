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
from ink_agents.matches.inputs import RUN_FILES
from ink_agents.players.importing import is_reference
from ink_agents.players.own_learners import kind_of
from ink_agents.training.algorithms import ALGORITHMS
from ink_agents.training.config.files import ConfigSource, load_config, predecessor_of
from ink_agents.training.config.schema import Config, paths_of
from ink_agents.training.settings import Settings
from ink_agents.weights import ENV_VERSION, fingerprints_of
from ink_env._checks.messages import show
from ink_env._checks.numbers import plain
from ink_env._io.files import cause_of, check_unprotected, parse_toml, read_text, remove_drafts, write_atomic
from ink_env._io.locks import Lock, locked
from ink_env.components import Components, load_sets
from ink_env.errors import InkError

LOCK = ".lock"
_MAY_CHANGE = ("minutes", "steps", "threads", "device", "checkpoint_seconds", "keep_every")
_PACKAGES = ("numpy", "numba", "gymnasium", "torch", "stable-baselines3", "sb3-contrib")


@dataclass(frozen=True)
class Plan:
    """What a segment will do. Making one writes nothing."""

    config: Config
    sets: list[Components]
    validation_sets: list[Components]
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
    before = _stored_config(stored, config) if stored else None
    if config.keep_every and directory and not earlier:
        _check_vacant(directory, [runs.KEPT])
    if before and directory:
        config = _going_on(before, config, overrides)
        if (changes := _changes(before, config)) and (earlier_config := predecessor_of(source)):
            with contextlib.suppress(
                InkError
            ):  # the command that began the run in an older release resumes it
                return plan(earlier_config, overrides, directory, resume)
        if changes:
            raise InkError(
                f"{directory / runs.CONFIG}: a resumed run keeps its settings, but {'; '.join(changes)}. "
                f"Only {', '.join(_MAY_CHANGE)} may change; leave out CONFIG to use the run's own"
            )
    elif directory and (len(paths_of(config.components)) > 1 or config.validation.components) and not earlier:
        _check_vacant(directory, [runs.SETS])
    return Plan(config, *_sets_of(config), kept | dict(overrides), earlier)


def _going_on(before: Config, config: Config, overrides: Mapping[str, Any]) -> Config:
    """The run has its own copies of its components, and the originals may be gone."""
    training = config if "components" in overrides else before
    validation = config if "validation.components" in overrides else before
    return config.with_sets(paths_of(training.components), paths_of(validation.validation.components))


def _stored_config(file: Path, config: Config) -> Config:
    """A run's own config, to compare with. It imports no code but what `config` names."""
    named = {"algorithm": config.algorithm} if config.own_learner else {}
    reward = parse_toml(read_text(file), str(file)).get("reward")
    return load_config(file, named | {"reward": reward})


def _sets_of(config: Config) -> tuple[list[Components], list[Components]]:
    """Those to train on, and those to validate on."""
    sets = load_sets(config.components, config.players)
    return sets, load_sets(config.validation.components or sets, config.players)


def _names_code(key: str, value: object) -> bool:
    """Such an override does not outlast its segment, or the run's own files could name code."""
    return key.strip() in ("algorithm", "reward") and is_reference(str(value).strip())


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


def record(directory: Path, segment: Plan, device: str, task: dict[str, Any]) -> None:
    """Write down how this segment was started. The manifest comes first: it marks the folder as a run."""
    entry = {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "command": [Path(sys.argv[0]).name, *sys.argv[1:]],
        "overrides": segment.overrides,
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
    manifest = {"format": runs.FORMAT, "sittings": [*segment.earlier, entry]}
    write_atomic(directory / runs.MANIFEST, json.dumps(manifest, indent=2, default=_plain) + "\n")
    config, training, validation = segment.config, [], []
    if config.components is not None:
        training = _copy_sets(directory, segment.sets, "training")
    if config.validation.components is not None:
        validation = _copy_sets(directory, segment.validation_sets, "validation")
    table = config.with_sets(training, validation).to_dict()
    if segment.config.warm_start and os.path.exists(segment.config.warm_start):
        table["warm_start"] = os.path.abspath(segment.config.warm_start)
    write_atomic(directory / runs.CONFIG, tomli_w.dumps(table))


def _copy_sets(directory: Path, sets: list[Components], use: str) -> list[str]:
    """Write the sets into the run, and return their names there."""
    names = [f"{runs.SETS}/{use}-{number}.toml" for number in range(1, len(sets) + 1)]
    if use == "training" and len(sets) == 1:
        names = [runs.COMPONENTS]
    for name, components in zip(names, sets, strict=True):
        (directory / name).parent.mkdir(exist_ok=True)
        write_atomic(directory / name, tomli_w.dumps(components.to_dict()))
    return names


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


def _changes(before: Config, after: Config) -> list[str]:
    old, new = _identity(before), _identity(after)
    return [
        f"{key} was {show(old.get(key))} and is now {show(new.get(key))}"
        for key in old | new
        if old.get(key) != new.get(key)
        and key not in _MAY_CHANGE
        and (before.algorithm == after.algorithm or key.split(".")[0] not in ALGORITHMS)
    ]


def _identity(config: Config) -> dict[str, Any]:
    """The config by dotted key, without what depends on where its files lie."""
    sets, validation_sets = _sets_of(config)
    return _flat(config.to_dict()) | {
        "components": fingerprints_of(sets),
        "validation.components": config.validation.components and fingerprints_of(validation_sets),
        "algorithm": kind_of(config.algorithm),
        "reward": config.reward and kind_of(config.reward),
        "warm_start": config.warm_start and Path(config.warm_start).name,
    }


def _flat(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat
