"""Taking the figures, one process each, and holding them to their targets."""

import contextlib
import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Collection
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ink_agents.bench.plan import COMPARED, DOORS, SUBJECTS, TARGETS, Subject, Target

Document = dict[str, Any]

FORMAT = 1
_PACKAGES = "ink-env numpy numba gymnasium pettingzoo jax pgx envpool jumanji open-spiel torch sb3-contrib"
_PATIENCE = 240  # seconds; on busy cores, threads that spin while they wait can take a hundred times longer
_PROBE = str(Path(__file__).with_name("probe.py"))
_CAN_PIN = hasattr(os, "sched_setaffinity")


def run_bench(groups: Collection[str], seconds: float, against: str | None = None) -> Document:
    targets = [target for target in TARGETS if target.group in groups]
    names = dict.fromkeys(name for target in targets for name in (target.subject, target.against) if name)
    cores = sorted(os.sched_getaffinity(0)) if _CAN_PIN else list(range(os.cpu_count() or 1))
    figures = {}
    for number, name in enumerate(names, 1):
        subject = SUBJECTS[name]
        print(f"[{number}/{len(names)}] {subject.label}", file=sys.stderr, flush=True)
        figures[name] = {"label": subject.label, "unit": subject.unit, "cores": subject.cores}
        if against and name in COMPARED:
            own, other = _alternately([subject, replace(subject, checkout=against)], seconds, cores)
            figures[f"{name}_before"] = figures[name] | other | {"label": "the same in the other checkout"}
            figures[name] |= own
            least = DOORS[name][1] if name in DOORS else None
            targets = [each for each in targets if each != Target(each.group, name)]  # the new row has it all
            targets.append(Target("against", name, f"{name}_before", least, inverted=subject.is_time))
        else:
            figures[name] |= measure(subject, seconds, cores)
    return {
        "format": FORMAT,
        "seconds": seconds,
        "machine": {
            "processor": _processor(),
            "cores": len(cores),
            "system": platform.system(),
            "pinned": _CAN_PIN,
        },
        "versions": _versions(),
        "figures": figures,
        "targets": [judge(target, figures) for target in targets],
    }


def _alternately(subjects: list[Subject], seconds: float, cores: list[int]) -> list[Document]:
    """The best reading of each. They take turns, since a machine's speed drifts by more than they differ."""
    rounds = [[measure(subject, seconds, cores) for subject in subjects] for _ in range(subjects[0].rounds)]

    def speed(reading: Document) -> float:
        if "value" not in reading:
            return 0
        return 1 / reading["value"] if subjects[0].is_time else reading["value"]

    return [max(readings, key=speed) for readings in zip(*rounds, strict=True)]


def measure(subject: Subject, seconds: float, cores: list[int]) -> Document:
    """A reading with the status "ok", or else "missing" or "failed" and a reason."""
    absent = [module for module in subject.needs if find_spec(module) is None]
    if absent:
        return {"status": "missing", "reason": f"{absent[0]} is not installed"}
    if len(cores) < subject.cores:
        return {"status": "missing", "reason": f"it needs {subject.cores} cores"}
    pinned = cores[-subject.cores :] if _CAN_PIN else []
    variables = os.environ | {"JAX_PLATFORMS": "cpu", "OMP_NUM_THREADS": str(subject.cores)}
    variables["PYTHONSAFEPATH"] = "1"  # so that nothing is imported from this folder or the current one
    if subject.checkout:
        folders = subject.checkout, os.path.join(subject.checkout, "agents")
        variables["PYTHONPATH"] = os.pathsep.join(folders)
    limit = _PATIENCE + 60 * seconds
    for options in [subject.warm_up, subject.options] if subject.warm_up else [subject.options]:
        order = json.dumps([subject.function, seconds, options, pinned])
        command = [sys.executable, _PROBE, order]
        try:
            done = subprocess.run(
                command, env=variables, capture_output=True, text=True, errors="replace", timeout=limit
            )
        except subprocess.TimeoutExpired:
            return {"status": "failed", "reason": f"it took over {limit:.0f} s; is the machine busy?"}
        if done.returncode:
            last_words = done.stderr.strip().rpartition("\n")[2][:200]
            return {"status": "failed", "reason": f"exit status {done.returncode}: {last_words}"}
    return {"status": "ok", **json.loads(done.stdout.splitlines()[-1])}


def judge(target: Target, figures: Document) -> Document:
    """`value` is None unless every figure that it needs was taken, and then so is `met`."""
    sides = [figures[name].get(target.key) for name in (target.subject, target.against) if name]
    value = met = None
    if None not in sides:
        sides = sides[::-1] if target.inverted else sides
        value = sides[0] / sides[1] if target.against else sides[0]
        if target.at_least is not None:
            met = value >= target.at_least
        elif target.at_most is not None:
            met = value <= target.at_most
    return {**vars(target), "value": value, "met": met}


def _processor() -> str:
    with contextlib.suppress(OSError):
        if named := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            return named[1]
    return platform.processor() or platform.machine()


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES.split():
        with contextlib.suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
