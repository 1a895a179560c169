"""Taking hold of a study's folder."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from ink_agents.evaluation.studies.benchmark import STORE
from ink_agents.evaluation.studies.design import Study
from ink_env import InkError
from ink_env.checks.numbers import version
from ink_env.storage.files import cause_of, check_path, write_atomic
from ink_env.storage.json_lines import read_objects
from ink_env.storage.locks import Lock, locked
from ink_env.storage.outputs import check_outputs

FORMAT = 1
KIND = "ink study"
MARKER = "study.json"
FILES = (  # the results, which each run of the study replaces
    *("results.json", "report.html", "results.tex", "differences.tex"),
    *(f"{name}.{kind}" for name in ("win_rates", "curves", "differences") for kind in ("svg", "pdf")),
)


def check_folder(out: Path) -> None:
    """A study replaces its results each time, so it must not meet files of those names that are another's."""
    if not os.path.lexists(marker := out / MARKER):
        for name in FILES:
            if os.path.lexists(out / name):
                raise InkError(f"{out}: a study would overwrite its {name}; choose another folder")
        return
    _, header = next(read_objects(marker), (1, {}))
    if header.get("kind") != KIND:
        raise InkError(f"{marker}: `ink study` did not write this file; choose another folder")
    try:
        version(FORMAT)(header.get("format"))
    except InkError as error:
        raise InkError(f"{marker}: format: {error}") from None


@contextlib.contextmanager
def held(out: Path, study: Study) -> Iterator[Lock]:
    check_path(out)
    check_folder(out)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InkError(f"{out}: cannot make a study's folder here: {cause_of(error)}") from None
    check_outputs(*(out / name for name in (*FILES, MARKER, STORE)), inputs=[study.file, study.components])
    with locked(out / ".study.lock", f"{out}: another study is running in this folder") as lock:
        write_atomic(out / MARKER, json.dumps({"format": FORMAT, "kind": KIND}) + "\n")
        yield lock
