"""Whole commands, each timed from the start of its process."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ink_agents.bench.timing import Reading

_PARTS = ("environment", "inference", "learning")
_INK = ("-m", "ink_agents")
_FIRST_STEP = "import gymnasium; env = gymnasium.make('ink_env:InkSolo-v0'); env.reset(seed=0); env.step(0)"
_FIRST_ADVICE = "import ink_agents, ink_env; ink_agents.load('builtin:champion').advise(ink_env.Game(0))"


def _seconds_of(*arguments: str, **variables: str) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, stdout=subprocess.DEVNULL, check=True
    )
    return time.perf_counter() - start


def peak_megabytes(of_children: bool) -> float:
    import resource

    peak = resource.getrusage(resource.RUSAGE_CHILDREN if of_children else resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def help_text(seconds: float) -> Reading:
    return {"value": min(_seconds_of(*_INK, "--help") for _ in range(5))}


def first_step(seconds: float) -> Reading:
    return {"value": min(_seconds_of("-c", _FIRST_STEP) for _ in range(4))}


def first_compile(seconds: float, advice: bool = False) -> Reading:
    with tempfile.TemporaryDirectory() as empty:
        return {"value": _seconds_of("-c", _FIRST_ADVICE if advice else _FIRST_STEP, INK_CACHE_DIR=empty)}


def rollout(seconds: float, games: int) -> Reading:
    with tempfile.TemporaryDirectory() as folder:
        out = str(Path(folder, "games.jsonl"))
        taken = _seconds_of(*_INK, "rollout", "random", "--games", str(games), "--out", out)
    return {"value": taken, "megabytes": peak_megabytes(of_children=True)}


def train(seconds: float, config: str, threads: int) -> Reading:
    """The steps and the time in the log of a short run: less compilation and validation."""
    with tempfile.TemporaryDirectory() as folder:
        run = str(Path(folder, "run"))
        budget = ("--minutes", str(seconds / 2), "--set", "validation.games=1", "--set", "validation.every=1")
        _seconds_of(
            *_INK,
            "train",
            f"builtin:{config}",
            "--out",
            run,
            *budget,
            "--threads",
            str(threads),
            "--device",
            "cpu",
        )
        from ink_agents.runs import read_metrics

        last = read_metrics(run)[-1]
    spent = last["seconds"]  # read before the run's only validation
    parts = {part: last[f"time/{part}"] / spent for part in _PARTS if f"time/{part}" in last}
    return {"value": last["steps"] / spent, "time_shares": parts}


def environment_share(seconds: float, config: str) -> Reading:
    return {"value": 100 * train(seconds, config, 1)["time_shares"]["environment"]}
