"""Whole commands, each timed from the start of its process."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from ink_agents.bench.timing import Reading

_PARTS = ("environment", "inference", "learning")
_INK = ("-m", "ink_agents")
_FIRST_STEP = "import gymnasium; env = gymnasium.make('ink_env:InkSolo-v0'); env.reset(seed=0); env.step(0)"
_FIRST_ADVICE = "import ink_agents, ink_env; ink_agents.load('builtin:champion').advise(ink_env.Game(0))"
_MILLION_GAMES = "import ink_env; batch = ink_env.Batch(1_000_000); batch.step(batch.sample())"
_JOBS = {
    "step": ("-c", _FIRST_STEP),
    "advice": ("-c", _FIRST_ADVICE),
    "eval": (*_INK, "eval", "builtin:value", "builtin:heuristic", "--games", "10"),
    "compile": (*_INK, "compile"),
}
_POLL_SECONDS = 0.01


def _seconds_of(*arguments: str, **variables: str) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, stdout=subprocess.DEVNULL, check=True
    )
    return time.perf_counter() - start


def _peak_megabytes_of(*arguments: str) -> float:
    """The most memory that the process was seen to hold."""
    peak = 0
    with psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):  # it has just ended
                # In a virtual environment on Windows, python.exe only starts the real Python as its child.
                family = [process, *process.children()] if sys.platform == "win32" else [process]
                peak = max(peak, *(each.memory_info().rss for each in family))
            time.sleep(_POLL_SECONDS)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return peak / 1e6


def million_games(seconds: float) -> Reading:
    return {"value": _peak_megabytes_of("-c", _MILLION_GAMES)}


def help_text(seconds: float) -> Reading:
    return {"value": min(_seconds_of(*_INK, "--help") for _ in range(5))}


def first_step(seconds: float) -> Reading:
    return {"value": min(_seconds_of("-c", _FIRST_STEP) for _ in range(4))}


def with_empty_cache(seconds: float, job: str) -> Reading:
    with tempfile.TemporaryDirectory() as empty:
        return {"value": _seconds_of(*_JOBS[job], INK_CACHE_DIR=empty)}


def rollout(seconds: float, games: int) -> Reading:
    with tempfile.TemporaryDirectory() as folder:
        out = str(Path(folder, "games.jsonl"))
        start = time.perf_counter()
        peak = _peak_megabytes_of(*_INK, "rollout", "random", "--games", str(games), "--out", out)
        return {"value": time.perf_counter() - start, "megabytes": peak}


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
