import shutil
from pathlib import Path

import pytest

import ink_env
from ink_agents.cli.main import COMMANDS
from ink_agents.loading import weights_of
from ink_agents.runs import MANIFEST
from tests import processes


def test_help_imports_neither_numpy_nor_the_engine():
    script = (
        "import sys\nfrom ink_agents.cli.main import main\n"
        "try: main(['--help'])\n"
        "except SystemExit: print([m for m in ('numpy', 'ink_env') if m in sys.modules])"
    )
    out = processes.python(script).stdout
    assert "rollout" in out
    assert out.endswith("[]\n")


@pytest.mark.slow
def test_evaluating_the_baselines_needs_no_torch():
    script = (
        "import sys\nsys.modules['torch'] = None\nfrom ink_agents.cli.main import main\n"
        "sys.exit(main('eval random heuristic --games 2 --level maestro'.split()))"
    )
    assert processes.python(script).returncode == 0


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(ink, command):
    assert f"usage: ink {command}" in ink(f"{command} --help").out


def test_the_version_is_the_packages(ink):
    assert ink("--version").out == f"ink-env {ink_env.__version__}\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "usage: ink"),
        ("evl", "invalid choice"),
        ("eval", "at least one agent"),
        ("eval heuristc", "did you mean 'heuristic'"),
        ("eval random@5", "only champion, zero and runs"),
        ("eval .", "not a run directory"),
        ("eval nowhere:agent", "No module named 'nowhere'"),
        ("eval json:decode", "no attribute 'decode'"),
        ("eval math:pi", "neither choose(game) nor act"),
        ("eval random --level mestro", "did you mean 'maestro'"),
        ("eval random --games 0", "number of games"),
        ("eval random --games 99999999999999999999", "number of games"),
        ("eval random --seed -1", "a seed must be"),
        ("eval random --workers 0", "workers must be"),
        ("eval random --deals tests-v2", "did you mean 'test-v2'"),
        ("eval random --deals test-v1 --games 5", "fixes the seed"),
        ("eval random --components none.toml", "none.toml: cannot read"),
        ("eval random --report nowhere/page.html", "folder does not exist"),
        ("eval random --csv same --store same", "names this file twice"),
        ("eval --group one random", "at least two runs"),
        ("arena random", "2 to 64 agents"),
        ("rollout random --out .", "it is a folder"),
        ("rollout random --out o --players 2 --level novel", "only a solo game has a level"),
        ("rollout random greedy --out o --players 3", "one for each of the 3 players"),
        ("rollout random --out o --players 0", "players must be"),
        ("rollout random --out o --epsilon nan", "epsilon must be"),
        ("rollout random --out o --temperature 0", "temperature must be"),
        ("replay none.jsonl", "none.jsonl: cannot read"),
        ("dataset none.jsonl --out o.npz", "none.jsonl: cannot read"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(ink, tmp_path, line, cause):
    ran = ink(line, status=2)
    assert cause in ran.err
    assert ran.out == ""
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("group", "cause"),
    [
        ("a b c", "--group takes a name first, and a is an agent"),
        ("random greedy heuristic", "--group takes a name first"),
        ("runs a ./a", "has one run twice"),
        ("runs a b a/last.safetensors", "has one run twice"),
        ("runs a copy", "has one run twice"),
        ("runs a b b", "has one run twice"),
    ],
)
def test_a_group_has_a_name_and_each_run_once(ink, group, cause):
    for run, weights in {"a": "ppo", "b": "value-v1", "c": "value", "copy": "ppo"}.items():
        Path(run).mkdir()
        shutil.copy(weights_of(weights), f"{run}/best.safetensors")
    shutil.copy(weights_of("value"), "a/last.safetensors")
    Path("a", MANIFEST).write_text("{}")
    assert cause in ink(f"eval --games 1 --group {group}", status=2).err
