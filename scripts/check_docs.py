"""Run the examples of the README and the docs on a tiny budget, with the ink-env of this Python.

Each page runs in an empty folder that has copies of scripts/, examples/ and configs/. Its `python` and `sh`
blocks run in order, the Python ones in one namespace. A `python` or `toml` block whose first line is a
comment with a file name is saved under that name.

Most of a tiny command's time goes on imports. With --one-process, a page's `ink` commands and Python scripts
run in the page's own process, unless they need the shell.
"""

import argparse
import contextlib
import gc
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
import types
import urllib.request
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
TIMEOUT = 900  # seconds for one command, which may have to compile the engine

BLOCK = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# ([\w-]+\.(?:py|toml))\b")
WITHOUT_SHELL = re.compile(r"(ink|python \S+\.py)( [^|&;<>$`*~]*)?")
TINY = {"--minutes": 0.02, "--steps": 2000, "--games": 3, "--trials": 2, "--seconds": 0.05}
SMALLER_COMMANDS = {
    r"^ink (train|tune|study) (?!.*--resume)": r"\g<0>--set validation.games=4 ",
    r"^ink train .*\bvalue(\.toml)? .*": r"\g<0> --set value.warm_up_games=64",
    r"^ink study .*": r"\g<0> --seeds 2 --games 3 --set steps=500",
    r"^ink study .*\b(tasks|networks) .*": r"\g<0> --dry-run",  # Their first rollouts alone take long.
    r"(?<= )champion(?= |$)": "champion@200",
    r"^(ink eval .*\bzero)(?= |$)": r"\1@2",
    r"^ink analyse (?!.*--effort)": r"\g<0>--effort 100 ",
}
SMALLER_CODE = {
    r"(PPO\(.*)\)\.learn\(\d+_\d{3}\)": r"\1, n_steps=16).learn(1)",  # one short rollout
    r"\.learn\(\d+_\d{3}\)": ".learn(1)",
    r"\bgames=\d{3,}": "games=20",
}
# The budget of a command that names none.
TINY_BY_DEFAULT = {
    r"(ink train|scripts/train\.py)\b": "--steps",
    r"(ink (eval|arena|rollout)|scripts/(evaluate|rollout)\.py|examples/tree_search\.py)\b": "--games",
    r"examples/(maskable_ppo|torch_loop)\.py": "--steps",
    r"(ink bench|scripts/(bench|scaling)\.py)\b": "--seconds",
}
LEFT_OUT = {
    r"\b(pip|venv|git clone|apt|playwright install)\b|^(cd|source|\.) ": "it sets up an environment",
    r"scripts/(quickstart|release_check|check_docs)\.py": "it is a part of the release check",
    r"\b(pytest|ruff|mypy)\b|\.ci/run|\btests[/.]": "CI runs it",
    r"^tensorboard\b": "it is another project's server",
    r"^ink play\b.*--phone": "it serves the local network",
    r"^ray |--ray[ =](?!local\b|-)\S": "it needs a cluster",
    r" llm:|^export OPENAI_|^inspect ": "it needs a language model",
    r"--device[ =](cuda|mps)": "it needs a GPU",
}


def blocks(text: str) -> Iterator[tuple[int, str, str]]:
    """The line, language and text of each fenced block."""
    for match in BLOCK.finditer(text):
        yield text.count("\n", 0, match.start(3)) + 1, match[2], textwrap.dedent(match[3])


def commands(block: str) -> list[str]:
    lines = (re.sub(r"(^|\s+)#.*", "", line).strip() for line in block.replace("\\\n", " ").splitlines())
    return [line for line in lines if line]


def shrunk(command: str) -> str:
    """The command with its budget cut down."""
    for flag, most in TINY.items():
        for given in re.finditer(rf"{flag}[ =]([\d._]+)", command):
            if float(given[1]) > most:
                command = command.replace(given[0], f"{flag} {most}", 1)
    if not re.search("|".join([*TINY, "--help"]), command):
        for pattern, flag in TINY_BY_DEFAULT.items():
            command = re.sub(pattern, rf"\g<0> {flag} {TINY[flag]}", command)
    for pattern, smaller in SMALLER_COMMANDS.items():
        command = re.sub(pattern, smaller, command)
    return command


def shrunk_code(code: str) -> str:
    for pattern, smaller in SMALLER_CODE.items():
        code = re.sub(pattern, smaller, code)
    return code


def run_command(command: str, one_process: bool) -> None:
    for pattern, reason in LEFT_OUT.items():
        if re.search(pattern, command):
            print(f"  left out, since {reason}: {command}")
            return
    if re.match(r"ink play\b", command):
        visit(command)
    elif one_process and WITHOUT_SHELL.fullmatch(command):
        run_in_this_process(shlex.split(shrunk(command)))
    else:
        subprocess.run(shrunk(command), shell=True, check=True, timeout=TIMEOUT, stdout=2)


def run_in_this_process(words: list[str]) -> None:
    sys.argv = words[1:] if words[0] == "python" else words
    try:
        with contextlib.redirect_stdout(sys.stderr):
            if words[0] == "python":
                runpy.run_path(words[1], run_name="__main__")
            else:
                runpy.run_module("ink_agents", run_name="__main__")
    except SystemExit as ending:
        if ending.code:
            raise


def visit(command: str) -> None:
    """Start the server on a free port, and fetch the page at the address that it prints."""
    words = [*re.sub(r"--port[ =]\d+", "", command).split(), "--port", "0"]
    quiet = os.environ | {"BROWSER": "true", "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=quiet
    ) as server:
        try:
            for line in server.stdout or []:
                print(line, end="", file=sys.stderr)
                if address := re.search(r"http://(127\.0\.0\.1|localhost):\d+\S*", line):
                    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                    direct.open(address[0], timeout=TIMEOUT).read()
                    return
            raise RuntimeError(f"{command}: it ended without serving a page")
        finally:
            server.kill()


def run_page(page: Path, one_process: bool) -> None:
    """In the current folder. The first failure raises."""
    namespace = sys.modules["page"] = types.ModuleType("page")
    sys.path.insert(0, os.getcwd())
    for line, language, text in blocks(page.read_text(encoding="utf-8")):
        print(f"{page.name}, line {line}", file=sys.stderr, flush=True)
        if language in ("python", "toml") and (name := FILE_NAME.match(text)):
            Path(name[1]).write_text(text, encoding="utf-8")
        if language == "python":
            with contextlib.redirect_stdout(sys.stderr):
                exec(compile("\n" * (line - 1) + shrunk_code(text), page, "exec"), vars(namespace))
        elif language == "sh":
            for command in commands(text):
                run_command(command, one_process)


def passes(page: Path, one_process: bool = True) -> bool:
    """Run a page in a process and a folder of its own. Its output is shown only if it fails."""
    began = time.monotonic()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    with tempfile.TemporaryDirectory() as folder:
        for name in ("scripts", "examples", "configs"):
            shutil.copytree(ROOT / name, Path(folder, name))
        result = subprocess.run(
            [
                sys.executable,
                Path(__file__).resolve(),
                "--here",
                page.resolve(),
                *["--one-process"] * one_process,
            ],
            cwd=folder,
            env=os.environ | {"PATH": path, "MLFLOW_DISABLE_TELEMETRY": "true", "INK_DATA_DIR": "ink-data"},
            capture_output=True,
            text=True,
            timeout=2 * TIMEOUT,
        )
    print(f"{'FAILED' if result.returncode else 'ok'} {page.name} ({time.monotonic() - began:.0f} s)")
    print(result.stdout, end="", flush=True)
    if result.returncode:
        print(textwrap.indent("\n".join(result.stderr.splitlines()[-30:]), "    "), flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="by default, all")
    parser.add_argument("--here", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--one-process", action="store_true", help="quicker, but less like a user's shell")
    args = parser.parse_args()
    if args.here:
        # Python would keep searching the objects of torch and Numba for garbage, and once more as it exits.
        gc.set_threshold(100_000)
        run_page(args.here, args.one_process)
        gc.freeze()
        return 0
    return int(False in [passes(page, args.one_process) for page in args.pages or PAGES])


if __name__ == "__main__":
    sys.exit(main())
