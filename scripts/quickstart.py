"""From a bare Python to results. It needs only the standard library.

    python scripts/quickstart.py        train a value network for 3 minutes, and compare it with the baselines
    python scripts/quickstart.py test   run the tests, a process to a core; further arguments go to pytest
    python scripts/quickstart.py docs   build the manual into build/manual; a broken link is an error

Each installs the checkout into .venv, which later calls reuse.
"""

from __future__ import annotations  # so that an old Python gets as far as the message

import argparse
import hashlib
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = (3, 11)
MOST_TEST_PROCESSES = 8  # each holds torch and the kernels in memory
MOST_THREADS = 2
MANUAL = Path("build", "manual")


def main(words: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"ink-env needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if words[:1] == ["test"]:
        parallel = ("-n", min(cores(), MOST_TEST_PROCESSES), "--dist", "worksteal")
        return run(set_up("test"), "-m", "pytest", *parallel, *words[1:])
    if words[:1] == ["docs"]:
        # A fresh start, since Sphinx cannot know when the code behind the reference has changed.
        options = ("--quiet", "--fresh-env", "--fail-on-warning", "--doctree-dir", Path("build", "doctrees"))
        if not (status := run(set_up("docs"), "-m", "sphinx", *options, "docs", MANUAL, *words[1:])):
            say(f"Open {ROOT / MANUAL / 'index.html'}")
        return status

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=float, default=3, help="how long to train (default: 3)")
    parser.add_argument("--games", type=int, default=1000, help="games at each level (default: 1000)")
    args = parser.parse_args(words)
    ink = (set_up("train"), "-m", "ink_agents")
    out = fresh_run()
    say(f"Training for {args.minutes:g} minutes. The first run also compiles the engine.")
    budget = ("--minutes", args.minutes, "--threads", min(cores(), MOST_THREADS))
    games = ("--games", args.games, "--level", "principiante", "--level", "maestro")
    return run(*ink, "train", "value", "--out", out, *budget) or run(
        *ink, "eval", out, "heuristic", "greedy", "random", *games
    )


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def set_up(extra: str) -> Path:
    """The Python of .venv, with the checkout and `extra` installed."""
    environment = ROOT / ".venv"
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    # Editable, so that only a change of dependencies or of place calls for another install.
    wanted = b"".join(
        [bytes(ROOT), *((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))]
    )
    digest = hashlib.sha256(wanted).hexdigest()[:16]
    stamp, with_all_extras = (environment / f"ink-{name}-{digest}" for name in (extra, "test"))
    if (stamp.exists() or with_all_extras.exists()) and python.exists():
        return python
    if not python.exists():
        say(f"Making {environment}")
        if run(sys.executable, "-m", "venv", "--without-pip", environment):
            sys.exit(f"Could not make {environment}; if it is left from another Python, delete it.")
    if not has_pip(python) and run(python, "-m", "ensurepip", "--default-pip", chatter=True):
        sys.exit("This Python cannot install pip. On Debian or Ubuntu, run: sudo apt install python3-venv")
    say(f"Installing ink-env with its '{extra}' extra. torch is large, so this takes a few minutes.")
    pip = (python, "-m", "pip", "install", "--disable-pip-version-check")
    if run(*pip, "-c", "constraints.txt", "-e", f".[{extra}]", chatter=True):
        sys.exit("The install failed, for the reason that pip gives above.")
    for old in environment.glob(f"ink-{extra}-*"):
        old.unlink()
    stamp.touch()
    return python


def has_pip(python: Path) -> bool:
    return subprocess.run([python, "-c", "import pip"], capture_output=True).returncode == 0


def fresh_run() -> Path:
    while (ROOT / (out := Path("runs", time.strftime("value-%Y%m%d-%H%M%S")))).exists():
        time.sleep(1)
    return out


def run(*command: object, chatter: bool = False) -> int:
    """The exit status. Chatter goes to standard error, which leaves standard output to the results."""
    process = subprocess.Popen([str(word) for word in command], cwd=ROOT, stdout=2 if chatter else None)
    try:
        return process.wait()
    except KeyboardInterrupt:
        process.wait()  # it got the Ctrl-C too, and may be saving
        raise


def say(text: str) -> None:
    print(f"==> {text}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
