"""Check a release as a stranger would meet it. It needs only the standard library, git and a POSIX shell.

It builds the last commit, and installs it into clean environments outside the checkout:

    wheel, sdist, git   install that way; run the main job and a contest, then training, a study and the page
    examples, docs      run those on the wheel, with all the extras, on a tiny budget
    libraries           train with each of examples/libraries on a tiny budget, then run `ink eval` on it
    tutorial            execute the notebook on a tiny budget
    quickstart          run the README's first command in a fresh clone
    floors              the main job and each extra, with every dependency at the oldest version allowed
    newest              the main job, on the newest Python that dependencies allow, from PATH or micromamba
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
import tomllib
import urllib.request
import zipfile
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
TIMEOUT = 3600  # seconds for one command
NEWEST_PYTHON = "3.14"  # PettingZoo 1.28 refuses 3.15
ALL_EXTRAS = "train,web,ray,minari,tune,export,llm"
SHIPPED = (
    "ink_env/py.typed",
    "ink_env/standard.toml",
    "ink_env/text/rules.txt",
    "ink_agents/py.typed",
    "ink_agents/configs/ppo.toml",
    "ink_agents/configs/value.toml",
)
EXAMPLES = {
    "maskable_ppo.py": "--steps 1024 --games 4",
    "own_learner.py": "",  # it only defines a learner, which its config trains
    "own_planner.py": "1",
    "torch_loop.py": "--steps 1000 --envs 8",
    "transformer.py": "",  # it only defines a network
    "tree_search.py": "--games 1",
}
LIBRARIES = ("sb3", "torchrl", "tianshou", "rllib")
STATIC = "agents/ink_agents/web/static"
STUDY = """
format = 1
seeds = 2
levels = ["principiante"]
games = 4
methods.short = { config = "ppo-quick", set = { steps = 500, validation.games = 2 } }
methods.formula = { agent = "heuristic" }
"""
TUTORIAL_BUDGET = "STEPS, GAMES = 2048, 8"  # replaces the notebook's cell that is tagged "parameters"


class Failure(Exception):
    pass


def run(*command: object, cwd: Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    try:
        result = subprocess.run(words, cwd=cwd, capture_output=True, text=True, input="", timeout=TIMEOUT)
    except subprocess.TimeoutExpired as error:
        raise Failure(error) from None
    if result.returncode != status or "Traceback" in result.stderr:
        output = "\n".join([result.stdout[-20_000:], *result.stderr.splitlines()[-30:]])
        raise Failure(f"{' '.join(words)}\nexit status {result.returncode}, expected {status}\n{output}")
    return result


def expect(condition: bool, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


def fetch(address: str, question: Any = None, secret: str = "") -> bytes:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    direct.addheaders = [("Authorization", f"Bearer {secret}")]
    try:
        with direct.open(address, question and json.dumps(question).encode(), TIMEOUT) as answer:
            return answer.read()
    except OSError as error:
        raise Failure(f"{address}: {error}") from None


class Environment:
    """A new virtual environment, and an empty folder to work in."""

    def __init__(self, folder: Path, python: object = sys.executable) -> None:
        self.folder = folder
        folder.mkdir(exist_ok=True)  # a later part tries again where an install has failed
        run(python, "-m", "venv", "venv", cwd=folder)

    def python(self, *words: object) -> str:
        return run(self.folder / "venv/bin/python", *words, cwd=self.folder).stdout

    def install(self, *requirements: str, constraints: Path = ROOT / "constraints.txt") -> None:
        self.python("-m", "pip", "install", "--no-compile", "-c", constraints, *requirements)

    def ink(self, arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return run(self.folder / "venv/bin/ink", *arguments.split(), cwd=self.folder, status=status)

    def evaluate(self, *agents: str) -> None:
        results = json.loads(self.ink(f"eval {' '.join(agents)} --games 2 --json").stdout)["results"]
        expect(len(results) == 5 * len(agents), f"expected five levels for each of {agents}, not {results}")

    def play(self) -> None:
        """The main job, as far as it needs no extra."""
        self.python("-c", "import gymnasium; gymnasium.make_vec('ink_env:InkSolo-v0', 4).reset(seed=0)")
        self.evaluate("random", "greedy", "heuristic", "ppo", "value", "champion")
        self.ink("rollout heuristic --out games.jsonl --games 3 --workers 2")
        self.ink("replay games.jsonl --gif game.gif")
        self.hold_contest()

    def hold_contest(self) -> None:
        for name, move in {"sound": "game.legal_moves()[0]", "broken": "'resign'"}.items():
            (self.folder / f"{name}.py").write_text(f"def agent(game):\n    return {move}\n")
        shown = self.ink("contest broken.py sound.py heuristic --games 2 --json --report contest.html").stdout
        forfeits = {entry["agent"]: entry["forfeits"] for entry in json.loads(shown)["ranking"]}
        expect(forfeits == {"heuristic": 0, "sound.py": 0, "broken.py": 2}, f"the forfeits are {forfeits}")

    def train(self) -> None:
        for algorithm in ("ppo", "value"):
            self.ink(f"train {algorithm} --out {algorithm}-run --steps 2000 --set validation.games=4")
        self.ink("train --out ppo-run --resume --minutes 0.05")
        self.evaluate("ppo-run", "value-run")

    def study(self) -> None:
        (self.folder / "study.toml").write_text(STUDY)
        self.ink("study study.toml --out study --workers 2")
        for name in ("results.json", "report.html", "results.tex", "curves.svg"):
            expect((self.folder / "study" / name).is_file(), f"the study wrote no {name}")

    def visit_page(self, static: Path) -> None:
        """Fetch every file of the page, which must be those in `static`, and get a hint in a new game."""
        command = [str(self.folder / "venv/bin/ink"), "play", "--port", "0"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                first_line = next(server.stdout or iter(()), "")
                if not (link := re.search(r"(http://127\.0\.0\.1:\d+/)\?token=(\S+)", first_line)):
                    raise Failure("ink play ended without serving a page")
                address, secret = link.groups()
                for file in filter(Path.is_file, static.rglob("*")):
                    name = file.relative_to(static).as_posix()
                    expect(fetch(address + name) == file.read_bytes(), f"the server has another {name}")
                dealt = json.loads(fetch(f"{address}api/deal", {"level": "maestro", "seed": "7"}, secret))
                hint = json.loads(fetch(f"{address}api/hint", dealt, secret))
                expect(bool(hint["lines"]), "the page gives no hint")
            finally:
                server.kill()


def floors(pyproject: Path) -> list[str]:
    """A pin on the oldest allowed version of each dependency, those of the users' extras included."""
    project = tomllib.loads(pyproject.read_text(encoding="utf-8"))["project"]
    extras = [each for extra in ALL_EXTRAS.split(",") for each in project["optional-dependencies"][extra]]
    pins = []
    for requirement in [*project["dependencies"], *extras]:
        if match := re.match(r"([\w.-]+)(?:\[.*\])?>=([\w.]+)", requirement):
            pins.append(f"{match[1]}=={match[2]}")
        else:
            expect(requirement.startswith("ink-env["), f"{requirement} declares no oldest version")
    return pins


def find_python(version: str, folder: Path) -> Path:
    """The one on PATH, or else one that micromamba installs into `folder`."""
    if found := shutil.which(f"python{version}"):
        return Path(found)
    expect(
        bool(shutil.which("micromamba")), f"put python{version} on PATH, or install micromamba to fetch it"
    )
    run(
        "micromamba",
        "create",
        "-y",
        "-p",
        folder,
        "-c",
        "conda-forge",
        f"python={version}",
        cwd=folder.parent,
    )
    return folder / "bin/python"


class Release:
    def __init__(self, scratch: Path, with_extras: bool, newest_python: str) -> None:
        self.scratch, self.with_extras, self.newest_python = scratch, with_extras, newest_python
        self.environments: dict[str, Environment] = {}

    @cached_property
    def clone(self) -> Path:
        run("git", "clone", ROOT, "clone", cwd=self.scratch)
        return self.scratch / "clone"

    @cached_property
    def dist(self) -> Path:
        """The sdist, and the wheel built from it."""
        builder = Environment(self.scratch / "builder")
        builder.install("build")
        builder.python("-m", "build", "--outdir", "dist", self.clone)
        return builder.folder / "dist"

    @cached_property
    def wheel(self) -> str:
        return next(self.dist.glob("*.whl")).as_uri()

    def installed(self, source: str, extras: str = "", *others: str) -> Environment:
        if source == "git":
            url = "git+" + self.clone.as_uri().replace("://", "://localhost", 1)  # older pips want a host
        else:
            url = self.wheel if source == "wheel" else next(self.dist.glob("*.tar.gz")).as_uri()
        if source not in self.environments:
            self.environments[source] = Environment(self.scratch / source)
        self.environments[source].install(f"ink-env{f'[{extras}]' if extras else ''} @ {url}", *others)
        return self.environments[source]

    @cached_property
    def complete(self) -> Environment:
        return self.installed("wheel", ALL_EXTRAS, "mlflow-skinny")  # for the example in experiments.md

    @cached_property
    def with_libraries(self) -> Environment:
        """Apart from the others, since RLlib pins an older Gymnasium."""
        groups = tomllib.loads((self.clone / "pyproject.toml").read_text(encoding="utf-8"))[
            "dependency-groups"
        ]
        environment = Environment(self.scratch / "libraries")
        environment.install(f"ink-env[train] @ {self.wheel}", *groups["libraries"])
        return environment

    def check_wheel(self) -> None:
        with zipfile.ZipFile(next(self.dist.glob("*.whl"))) as wheel:
            names = wheel.namelist()
        tracked = run("git", "ls-files", "ink_env", "agents", cwd=self.clone).stdout.splitlines()
        missing = {*SHIPPED, *(name.removeprefix("agents/") for name in tracked)} - set(names)
        expect(not missing, f"the wheel lacks {sorted(missing)}")
        stray = [name for name in names if not name.startswith(("ink_env", "ink_agents/"))]
        expect(not stray, f"the wheel holds {stray}")
        self.check_install("wheel")

    def check_install(self, source: str) -> None:
        bare = self.installed(source)
        expect("torch" not in bare.python("-m", "pip", "freeze"), "torch was installed without an extra")
        bare.play()
        for arguments, extra in {"train ppo --out run": "train", "play --port 0": "web"}.items():
            advice = bare.ink(arguments, status=2).stderr
            expect(f"[{extra}]" in advice, f"ink {arguments} does not name the {extra} extra: {advice}")
        if self.with_extras:
            full = self.installed(source, "train,web")
            full.train()
            full.study()
            full.visit_page(self.clone / STATIC)

    def check_floors(self) -> None:
        oldest, pins = Environment(self.scratch / "floors"), self.scratch / "floors.txt"
        pins.write_text("\n".join(floors(self.clone / "pyproject.toml")))
        extras = f"[{ALL_EXTRAS}]" if self.with_extras else ""
        oldest.install(f"ink-env{extras} @ {self.wheel}", constraints=pins)
        oldest.play()
        if self.with_extras:
            oldest.train()
            oldest.ink("dataset games.jsonl --minari ink/floors-v0")
            oldest.ink("rollout random --games 3 --out ray.jsonl --ray --workers 2")
            search = "ppo --out search --trials 1 --steps 1 --set validation.games=2 --vary ppo.epochs=1,2"
            oldest.ink(f"tune {search}")
            oldest.study()
            oldest.visit_page(self.clone / STATIC)

    def check_newest(self) -> None:
        python = find_python(self.newest_python, self.scratch / "python")
        newest = Environment(self.scratch / "newest", python)
        print(f"    {newest.python('--version')}", end="", flush=True)
        newest.install(f"ink-env @ {self.wheel}")
        newest.play()
        if self.with_extras:
            newest.install(f"ink-env[train,web] @ {self.wheel}", constraints=Path(os.devnull))
            newest.train()
            newest.study()
            newest.visit_page(self.clone / STATIC)

    def check_examples(self) -> None:
        for example in sorted(self.clone.glob("examples/*.py")):
            expect(example.name in EXAMPLES, f"give {example.name} a tiny budget in {Path(__file__).name}")
            self.complete.python(example, *EXAMPLES[example.name].split())
        for config in sorted(self.clone.glob("examples/*.toml")):
            self.complete.ink(f"train {config} --out {config.stem}-run --steps 2000")

    def check_libraries(self) -> None:
        for library in LIBRARIES:
            example = self.clone / f"examples/libraries/with_{library}.py"
            shown = self.with_libraries.python(example, "--steps", 2048, "--games", 8)
            expect("mean return" in shown, f"{example.name} shows no curve:\n{shown}")
            line = f"eval {example}:agent --env InkMini-v0 --level principiante --games 8 --json"
            [result] = json.loads(self.with_libraries.ink(line).stdout)["results"]
            expect(
                f"won {result['wins']} of 8 games" in shown,
                f"ink eval counts {result['wins']} wins, and {example.name} says:\n{shown}",
            )

    def check_tutorial(self) -> None:
        notebook = json.loads((self.clone / "examples/tutorial.ipynb").read_text(encoding="utf-8"))
        expect(
            not any(cell.get("outputs") for cell in notebook["cells"]), "store the tutorial without outputs"
        )
        budgets = [cell for cell in notebook["cells"] if "parameters" in cell["metadata"].get("tags", ())]
        expect(len(budgets) == 1, "the tutorial needs one cell with the tag 'parameters'")
        budgets[0]["source"] = TUTORIAL_BUDGET
        folder = self.with_libraries.folder
        (folder / "tutorial.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
        run(folder / "venv/bin/jupyter-execute", "tutorial.ipynb", cwd=folder)

    def check_docs(self) -> None:
        print(textwrap.indent(self.complete.python(self.clone / "scripts/check_docs.py"), "    "), end="")

    def check_quickstart(self) -> None:
        quickstart = partial(run, sys.executable, "scripts/quickstart.py", cwd=self.clone)
        table = quickstart("--minutes", 0.05, "--games", 4).stdout.lower()
        for word in ("value", "heuristic", "greedy", "random", "principiante", "maestro"):
            expect(word in table, f"the results do not mention {word}:\n{table}")

    def parts(self) -> dict[str, Callable[[], None]]:
        return {
            "wheel": self.check_wheel,
            "sdist": partial(self.check_install, "sdist"),
            "git": partial(self.check_install, "git"),
            "examples": self.check_examples,
            "docs": self.check_docs,
            "libraries": self.check_libraries,
            "tutorial": self.check_tutorial,
            "quickstart": self.check_quickstart,
            "floors": self.check_floors,
            "newest": self.check_newest,
        }


def passes(name: str, check: Callable[[], None]) -> bool:
    began = time.monotonic()
    print(f"{name} ...", flush=True)
    try:
        check()
    except Failure as failure:
        print(f"FAILED {name}\n{textwrap.indent(str(failure), '    ')}", flush=True)
        return False
    print(f"ok {name} ({time.monotonic() - began:.0f} s)", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default, all")
    parser.add_argument(
        "--no-extras", action="store_true", help="leave out torch and the rest, where a part can"
    )
    parser.add_argument(
        "--newest-python", default=NEWEST_PYTHON, metavar="3.N", help="(default: %(default)s)"
    )
    args = parser.parse_args()
    if run("git", "status", "--porcelain", cwd=ROOT).stdout:
        print("Note: changes that are not committed are not checked.")
    with tempfile.TemporaryDirectory(prefix="ink-release-") as scratch:
        parts = Release(Path(scratch), not args.no_extras, args.newest_python).parts()
        if unknown := set(args.parts) - set(parts):
            parser.error(f"there is no part {min(unknown)!r}; the parts are {', '.join(parts)}")
        for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
            os.environ.pop(name, None)
        # The environments share compiled kernels. Set INK_CACHE_DIR to a warm cache to compile none.
        os.environ.setdefault("INK_CACHE_DIR", str(Path(scratch, "kernels")))
        os.environ["MINARI_DATASETS_PATH"] = str(Path(scratch, "minari"))
        os.environ["CI"] = "true"  # so that the quickstart takes the pinned versions, as the other parts do
        os.environ["INK_DATA_DIR"] = str(Path(scratch, "data"))
        failed = [name for name in parts if name in (args.parts or parts) and not passes(name, parts[name])]
    print(f"Failed: {', '.join(failed)}" if failed else "All passed.")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
