"""The real install is a part of the release check. Here its commands are only recorded."""

import sys
from types import SimpleNamespace

import pytest

from scripts import quickstart
from tests import processes


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = SimpleNamespace(commands=[], failing=None)

    def run(*command, chatter=False):
        machine.commands.append(" ".join(map(str, command[1:])))
        if "venv" in command:
            for python in ("bin/python", "Scripts/python.exe"):
                (tmp_path / ".venv" / python).parent.mkdir(parents=True)
                (tmp_path / ".venv" / python).touch()
        return int(machine.failing in command)

    for name in ("pyproject.toml", "constraints.txt"):
        (tmp_path / name).touch()
    monkeypatch.setattr(quickstart, "ROOT", tmp_path)
    monkeypatch.setattr(quickstart, "run", run)
    monkeypatch.setattr(quickstart, "has_pip", lambda _: True)
    return machine


def installs(machine):
    return [command.split()[-1] for command in machine.commands if "pip install" in command]


def test_it_installs_again_only_for_another_extra_or_other_dependencies(machine, tmp_path):
    for words in ([], [], ["test"], ["docs"]):
        assert quickstart.main(words) == 0
    assert installs(machine) == [".[train]", ".[test]"]
    (tmp_path / "constraints.txt").write_text("torch==3")
    quickstart.main([])
    assert len(installs(machine)) == 3


@pytest.mark.parametrize(("cores", "processes"), [(2, 2), (64, 8)])
def test_the_tests_get_a_process_for_each_core_and_then_the_users_options(
    machine, monkeypatch, cores, processes
):
    monkeypatch.setattr(quickstart, "cores", lambda: cores)
    quickstart.main(["test", "-k", "wheel"])
    assert machine.commands[-1] == f"-m pytest -n {processes} --dist worksteal -k wheel"


def test_a_failed_install_is_tried_again(machine):
    machine.failing = "install"
    with pytest.raises(SystemExit, match="install failed"):
        quickstart.main([])
    machine.failing = "train"
    assert quickstart.main([]) == 1
    assert len(installs(machine)) == 2
    assert " train value " in machine.commands[-1]


def test_it_needs_only_the_standard_library():
    assert processes.run([sys.executable, "-I", "-S", quickstart.__file__, "--help"]).returncode == 0
