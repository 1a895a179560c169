"""From a bare Python to results. It needs only the standard library.

    python scripts/quickstart.py        train a value network for 3 minutes, and compare it with the baselines
    python scripts/quickstart.py test   run the tests, a process to a core; further arguments go to pytest
    python scripts/quickstart.py docs   build the manual into build/manual; a broken link is an error

Each installs the checkout into .venv, which later calls reuse. With CI=true in the environment, it
installs the versions in constraints.txt, and asks only the index that pip is set up with.
"""

from __future__ import annotations  # so that an old Python gets as far as the message

import argparse
import hashlib
import itertools
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)  # PettingZoo 1.28 refuses 3.15
NEWEST_ON_AN_INTEL_MAC = (3, 13)
OLDEST_GLIBC = (2, 28)
LONGEST_INSTALLED_PATH = 140  # torch 2.14 needs 145 characters below ROOT, and a temporary name adds 8
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
WITHOUT_TORCH = ("web", "docs")  # These extras also work on a system that PyTorch does not serve.
MOST_TEST_PROCESSES = 8  # each holds torch and the kernels in memory
MOST_THREADS = 2
MANUAL = Path("build", "manual")


def main(words: list[str]) -> int:
    if not OLDEST_PYTHON <= sys.version_info[:2] <= NEWEST_PYTHON:
        other = "py -3.13" if os.name == "nt" else "python3.13"
        sys.exit(
            f"ink-env needs Python 3.11 to 3.14, and this is {'.'.join(map(str, sys.version_info[:2]))}. "
            f"Install one of those, and run, for example: {other} scripts/quickstart.py"
        )
    if words[:1] == ["test"]:
        parallel = ("-n", min(cores(), MOST_TEST_PROCESSES), "--dist", "worksteal")
        return run(set_up("test"), "-m", "pytest", *parallel, *words[1:])
    if words[:1] == ["docs"]:
        # A fresh start, since Sphinx reports a broken link only on a page that it reads again.
        options = ("--quiet", "--fresh-env", "--fail-on-warning", "--doctree-dir", Path("build", "doctrees"))
        if not (status := run(set_up("docs"), "-m", "sphinx", *options, "docs", MANUAL, *words[1:])):
            say(f"Open {ROOT / MANUAL / 'index.html'}")
        return status

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=float, default=3, help="how long to train (default: 3)")
    parser.add_argument("--games", type=int, default=1000, help="games at each level (default: 1000)")
    parser.add_argument(
        "--no-training", action="store_true", help="leave out PyTorch, and compare the shipped value network"
    )
    args = parser.parse_args(words)
    games = ("--games", args.games, "--level", "principiante", "--level", "maestro")
    comparison = ("heuristic", "greedy", "random", *games)
    if args.no_training:
        return run(set_up("web"), "-m", "ink_agents", "eval", "value", *comparison)
    ink = (set_up("train"), "-m", "ink_agents")
    out = fresh_run()
    say(f"Training for {args.minutes:g} minutes. The first run also compiles the engine.")
    budget = ("--minutes", args.minutes, "--threads", min(cores(), MOST_THREADS))
    return run(*ink, "train", "value", "--out", out, *budget) or run(*ink, "eval", out, *comparison)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def set_up(extra: str) -> Path:
    """The Python of .venv, with the checkout and `extra` installed."""
    if cause := obstacle(extra):
        sys.exit(cause)
    environment = ROOT / ".venv"
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if environment.exists() and not is_usable(python):
        set_aside(environment)
    # Editable, so that only a change of dependencies or of place calls for another install.
    lists = ["pyproject.toml", "constraints.txt"] if in_ci() else ["pyproject.toml"]
    wanted = b"".join([bytes(ROOT), *((ROOT / name).read_bytes() for name in lists)])
    digest = hashlib.sha256(wanted).hexdigest()[:16]
    stamp, with_all_extras = (environment / f"ink-{name}-{digest}" for name in (extra, "test"))
    if stamp.exists() or with_all_extras.exists():
        return python
    if not environment.exists():
        say(f"Making {environment}")
        if run(sys.executable, "-m", "venv", "--without-pip", environment):
            sys.exit(f"Could not make {environment}, for the reason that Python gives above.")
    if not has(python, "pip") and run(python, "-m", "ensurepip", "--default-pip", chatter=True):
        sys.exit("This Python cannot install pip. On Debian or Ubuntu, run: sudo apt install python3-venv")
    install(python, extra)
    for old in environment.glob(f"ink-{extra}-*"):
        old.unlink()
    stamp.touch()
    return python


def obstacle(extra: str) -> str | None:
    """Why `extra` cannot be installed on this system, and what to do instead. None if it can."""
    system, machine = platform.system(), platform.machine().lower()
    if system == "Windows" and sysconfig.get_platform() in ("win32", "win-arm64"):
        return (
            "On Windows, ink-env needs the 64-bit Python for x86 (amd64), even on a laptop with an Arm chip."
        )
    if system == "Windows" and not takes_long_paths():
        return (
            f"The path of {ROOT} leaves too little room for the libraries' own, since Windows allows 259 "
            "characters. Move this folder to a shorter path, such as C:\\ink-env."
        )
    if system == "Darwin" and machine == "x86_64":
        if sys.version_info[:2] > NEWEST_ON_AN_INTEL_MAC:
            return (
                "On an Intel Mac, ink-env needs Python 3.11 to 3.13, since Numba has no build for later ones."
            )
        cause = "PyTorch has no recent build for an Intel Mac, or for an Intel Python on Apple silicon"
    elif system == "Linux" and not has_linux_wheels(machine):
        cause = "PyTorch's builds for Linux need glibc 2.28 or later, on x86-64 or 64-bit Arm"
    else:
        return None
    if extra in WITHOUT_TORCH:
        return None
    return (
        f"{cause}, so training, the tests and the manual's build cannot be installed here.\n"
        "The environments, the built-in agents and the browser game need no PyTorch. To install those, run:\n"
        "    python3 scripts/quickstart.py --no-training"
    )


def takes_long_paths() -> bool:
    try:
        tempfile.NamedTemporaryFile(prefix="x" * LONGEST_INSTALLED_PATH, dir=ROOT).close()
    except FileNotFoundError:
        return False
    return True


def has_linux_wheels(machine: str) -> bool:
    library, version = platform.libc_ver()
    is_recent = library == "glibc" and tuple(map(int, version.split(".")[:2])) >= OLDEST_GLIBC
    return is_recent and machine in ("x86_64", "aarch64")


def is_usable(python: Path) -> bool:
    """Whether an environment is of this Python, or holds an install that another Python finished."""
    return output(python, "-c", "import sys; print(sys.version)") == sys.version or has(python, "ink_env")


def set_aside(environment: Path) -> None:
    """It is not deleted, since it may be the user's own."""
    places = (environment.with_name(f".venv-old-{number}") for number in itertools.count(1))
    place = next(place for place in places if not place.exists())
    say(f"{environment} is left from another Python, so it becomes {place.name}, which you may delete.")
    environment.rename(place)


def install(python: Path, extra: str) -> None:
    say(f"Installing ink-env with its '{extra}' extra. This takes a few minutes.")
    # An older release with a wheel is better than a newer one that would have to be compiled.
    pip = (python, "-m", "pip", "install", "--disable-pip-version-check", "--prefer-binary")
    if extra not in WITHOUT_TORCH and not in_ci() and cuda_would_be_wasted() and not has(python, "torch"):
        say("There is no NVIDIA card here, so PyTorch's CPU build will do. It is about 3 GB smaller.")
        if run(*pip, "--no-deps", torch_requirement(), *cpu_build(python), chatter=True):
            say("The CPU build cannot be had, so the ordinary one is installed.")
    pins = ("-c", "constraints.txt") if in_ci() else ()
    if run(*pip, *pins, "-e", f".[{extra}]", chatter=True):
        sys.exit("The install failed, for the reason that pip gives above.")


def in_ci() -> bool:
    """CI takes the versions in constraints.txt, and only from the index that its machine is set up with."""
    return os.environ.get("CI", "").lower() == "true"


def cuda_would_be_wasted() -> bool:
    """Only on Linux does the ordinary build of PyTorch bring the CUDA libraries."""
    return platform.system() == "Linux" and not shutil.which("nvidia-smi")


def torch_requirement() -> str:
    found = re.search(r'"(torch[<>=][^"]*)"', (ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return found[1] if found else "torch"


def cpu_build(python: Path) -> tuple[str, ...]:
    """The arguments with which pip takes a CPU build: from its own sources, or else from PyTorch's index."""
    offered = output(python, "-m", "pip", "index", "versions", "torch") or ""
    if newest := re.search(r"[\d.]+\+cpu\b", offered):
        return (f"torch=={newest[0]}",)
    return "--index-url", CPU_INDEX, "--retries", "1", "--timeout", "20"


def has(python: Path, module: str) -> bool:
    code = f"from importlib.util import find_spec; print(bool(find_spec({module!r})))"
    return output(python, "-I", "-c", code) == "True"


def output(*command: object) -> str | None:
    """What a command prints, or None if it fails."""
    try:
        words = [str(word) for word in command]
        return subprocess.run(words, capture_output=True, check=True, text=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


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
