"""What a segment of a run will do. A resume applies each difference from the run, or refuses it."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ink_agents import runs
from ink_agents.adapters.learners import kind_of
from ink_agents.migrations.config import with_design_of_run
from ink_agents.migrations.runs import code_of_segment, upgraded_overrides, upgraded_segment
from ink_agents.runs import RUN_FILES
from ink_agents.training.config.files import ConfigSource, Written, load_config, read_config, unambiguous
from ink_agents.training.config.overrides import dotted, merged
from ink_agents.training.config.own import code_named_in, must_be_named, names_code, parts_of_teacher
from ink_agents.training.config.own_code import OwnCode, own_code_of
from ink_agents.training.config.schema import OTHER_BUDGET, STARTS, Config, paths_of
from ink_agents.training.run.starts import implied_overrides
from ink_agents.training.settings import Settings
from ink_agents.weights import LAST, fingerprints_of
from ink_env.checks.messages import show
from ink_env.checks.numbers import plain
from ink_env.components import BUILT_IN, BUILT_IN_SETS, Components, load_sets
from ink_env.errors import InkError
from ink_env.fingerprints import digest_of_file

_MAY_CHANGE = (
    "minutes",
    "steps",
    "threads",
    "device",
    "checkpoint_seconds",
    "keep_every",
    "keep_every_steps",
)


@dataclass(frozen=True)
class Plan:
    """Making one writes nothing."""

    config: Config
    sets: list[Components]
    validation_sets: list[Components]
    source: dict[str, Any]  # the config that the user last gave, by dotted key
    overrides: dict[str, Any]  # of that config, with those of earlier segments
    earlier: list[dict[str, Any]]
    is_new: bool  # whether there is no checkpoint to go on from
    code: dict[str, OwnCode]

    def to_dict(self) -> dict[str, Any]:
        """What the manifest keeps, for a later resume to compare with."""
        settings = _identity(self.config, self.sets, self.validation_sets)
        code = {key: own.digests for key, own in self.code.items()}
        return _as_stored(
            {"overrides": self.overrides, "source": self.source, "settings": settings, "code": code}
        )


def plan(
    source: ConfigSource | None, overrides: Mapping[str, Any], directory: Path | None, resume: bool
) -> Plan:
    earlier, overrides = [], dotted(overrides)
    if directory is not None and resume and runs.holds_run(directory):
        earlier = runs.read_segments(directory)
    elif directory is not None:
        _check_vacant(directory)
    is_new = not (directory and earlier and (directory / LAST).exists())
    written = None if source is None else read_config(source)
    if (
        directory and earlier and (directory / runs.CONFIG).exists()
    ):  # unless it was killed in its first moment
        config, given, overrides = _resumed(written, overrides, directory / runs.CONFIG, earlier[-1])
    elif written is None:
        raise InkError("name a config: a file, or a shipped one such as ppo or value")
    else:
        overrides = merged(_kept(earlier[-1]) if earlier else {}, overrides)
        overrides |= implied_overrides(load_config(written, overrides))
        config, given = load_config(written, overrides), dotted(written.table)
    if config.minutes is None and config.steps is None:
        raise InkError("the run has no budget: give --minutes or --steps, or set either in the config")
    if directory and not earlier:
        has_sets = len(paths_of(config.components)) > 1 or bool(config.validation.components)
        keeps = bool(config.keep_every or config.keep_every_steps)
        _check_vacant(directory, [runs.KEPT] * keeps + [runs.SETS] * has_sets)
    code = own_code_of(config)
    if directory and not is_new and code and runs.read_metrics(directory):
        _check_same_code(
            code, code_of_segment(earlier[-1], read_config(directory / runs.CONFIG).table), directory
        )
    return Plan(config, *_sets_of(config), given, overrides, earlier, is_new, code)


def _check_same_code(code: Mapping[str, OwnCode], before: Mapping[str, Any], directory: Path) -> None:
    """To resume is to say that the code is what it was. A named file that has changed says otherwise."""
    for key, own in code.items():
        if before.get(key, own.digests) != own.digests:
            raise InkError(
                f"{directory}: the file of its {key.rpartition('.')[2]}, {show(own.name)}, is not the one "
                "that the run learned with. Name or restore that file, or begin a new run with this one as "
                "its warm_start"
            )


def _resumed(
    written: Written | None, overrides: dict[str, Any], file: Path, last: dict[str, Any]
) -> tuple[Config, dict[str, Any], dict[str, Any]]:
    """The config to go on with, and the `source` and `overrides` of its plan.

    The newest word on a key counts: a new override, an edit of the run's `file` or of the config that is
    given, and then an earlier override.
    """
    own, kept = read_config(file), _kept(last)
    own = own._replace(table=with_design_of_run(own.table, own.table))
    if written is None or (written.file and os.path.samefile(written.file, file)):
        written = own
    else:
        written = written._replace(table=with_design_of_run(written.table, own.table))
    in_run = {key: name for key, name in dotted(own.table).items() if names_code(key, name)}
    for key in sorted(in_run.keys() - {"algorithm", "reward"} - overrides.keys()):
        if written is own or not names_code(key, dotted(written.table).get(key)):
            raise must_be_named(key, in_run[key], file.parent)
    asked = load_config(written, overrides if written is own else merged(kept, overrides))
    # It imports no code but what has been named.
    named = {"algorithm": asked.algorithm} if asked.own_learner else {}
    stored = load_config(own, in_run | named)
    in_file = _identity(stored, *_sets_of(stored))
    given = {} if written is own else dotted(written.table)
    last = upgraded_segment(last, _as_stored(given), in_file)
    was, source = last["settings"], last["source"]
    _check_same(was, in_file, file, "Undo that edit")

    edits = {key: in_file[key] for key in _MAY_CHANGE if in_file[key] != was.get(key, in_file[key])}
    if written is own:
        config, given = asked, source
        edits |= {key: in_file[key] for key in _MAY_CHANGE if key in kept or OTHER_BUDGET.get(key) in kept}
        overrides = merged(merged(kept, edits), overrides)
    else:
        changed = {key: value for key, value in _as_stored(given).items() if value != source.get(key)}
        still = {key: value for key, value in merged(kept, changed).items() if key not in changed}
        overrides = merged(merged(still, edits), overrides)
        then, now = source | kept, _as_stored(given | overrides)
        alike = {key for key in now if now[key] == then.get(key)}
        config = _with_own_files(load_config(written, overrides), stored, alike)
    _check_same(was, _identity(config, *_sets_of(config)), file, "Leave out CONFIG to use the run's own")
    return config, given, overrides


def _kept(segment: dict[str, Any]) -> dict[str, Any]:
    """An override that names code does not outlast its segment, or the run's own files could name code."""
    return {
        key: value
        for key, value in upgraded_overrides(dotted(segment["overrides"])).items()
        if not names_code(key, value)
    }


def _with_own_files(config: Config, stored: Config, alike: set[str]) -> Config:
    """Files that are named `alike` may have gone. The run has copied its sets, and needs no weights."""

    def sets(key: str, named: str | list[str] | None, copies: str | list[str] | None) -> list[str]:
        are_there = all(
            os.path.exists(path) or path.removeprefix(BUILT_IN) in BUILT_IN_SETS for path in paths_of(named)
        )
        return paths_of(copies if key in alike and not are_there else named)

    config = config.with_sets(
        sets("components", config.components, stored.components),
        sets("validation.components", config.validation.components, stored.validation.components),
    )
    kept = alike - code_named_in(stored).keys()
    starts = {key: getattr(stored, key) for key in STARTS if key in kept and getattr(stored, key)}
    return config.model_copy(update=starts)


def _check_same(was: dict[str, Any], now: dict[str, Any], file: Path, advice: str) -> None:
    changes = [
        f"{key} was {show(was[key])} and is now {show(now[key])}"
        for key in was
        if key in now and was[key] != now[key] and key not in _MAY_CHANGE
    ]
    if changes:
        raise InkError(
            f"{file}: a resumed run keeps its settings, but {'; '.join(changes)}. "
            f"Only {', '.join(_MAY_CHANGE)} may change. {advice}, "
            "or begin a new run with this one as its warm_start"
        )


def _identity(config: Config, sets: list[Components], validation_sets: list[Components]) -> dict[str, Any]:
    """Every setting by dotted key, without what depends on where the run and its code lie."""
    table, tables = config.model_dump(), ("validation", config.settings_key)
    flat = {key: value for key, value in table.items() if not isinstance(value, dict)}
    flat |= {f"{name}.{key}": value for name in tables for key, value in table[name].items()}
    return _as_stored(
        flat
        | {key: table[key] and unambiguous(table[key]) for key in STARTS}
        | {
            "components": fingerprints_of(sets),
            "validation.components": config.validation.components and fingerprints_of(validation_sets),
            "algorithm": kind_of(config.algorithm),
        }
        | {
            key: kind_of(parts_of_teacher(name)[1] if key == "teacher" else name)
            for key, name in code_named_in(config).items()
        }
        | ({"bc.records": digest_of_file(config.records)} if config.records else {})
    )


def _as_stored(table: dict[str, Any]) -> dict[str, Any]:
    """As it reads back from the manifest. Values that came through Python may be of any type."""

    def simple(value: object) -> object:
        if isinstance(value, Settings):
            return value.model_dump()
        return str(value) if (converted := plain(value)) is value else converted

    return json.loads(json.dumps(table, default=simple))


def _sets_of(config: Config) -> tuple[list[Components], list[Components]]:
    """Those to train on, and those to validate on."""
    sets = load_sets(config.components, config.players)
    return sets, load_sets(config.validation.components or sets, config.players)


def _check_vacant(directory: Path, names: Sequence[str] = RUN_FILES) -> None:
    if runs.holds_run(directory):
        raise InkError(f"{directory}: it already holds a run; go on with --resume, or choose another folder")
    for name in names:
        if os.path.lexists(directory / name):
            raise InkError(f"{directory}: a new run would overwrite its {name}; choose another folder")
