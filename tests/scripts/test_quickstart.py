"""The real install is a part of the release check. Here pip is a mock, and its commands are only recorded."""

import sys
from types import SimpleNamespace

import pytest

from scripts import quickstart
from tests import processes


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A Linux laptop with an NVIDIA card. A test changes what it needs."""
    machine = SimpleNamespace(commands=[], failing=None, offered="2.16.0, 2.15.0", modules={"pip"})
    machine.system, machine.chip, machine.build, machine.glibc = "Linux", "x86_64", "linux-x86_64", "2.36"
    machine.nvidia, machine.venv = True, tmp_path / ".venv"

    def run(*command, chatter=False):
        machine.commands.append(" ".join(map(str, command[1:])))
        if "venv" in command:
            machine.venv.mkdir()
            (machine.venv / "version").write_text(sys.version)
        return int(machine.failing in command)

    def output(*command):
        return machine.offered if "pip" in command else (machine.venv / "version").read_text()

    (tmp_path / "pyproject.toml").write_text('train = ["torch>=2.10"]')
    (tmp_path / "constraints.txt").touch()
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr(quickstart, "ROOT", tmp_path)
    monkeypatch.setattr(quickstart, "run", run)
    monkeypatch.setattr(quickstart, "output", output)
    monkeypatch.setattr(quickstart, "has", lambda _, module: module in machine.modules)
    monkeypatch.setattr(quickstart, "shutil", SimpleNamespace(which=lambda _: machine.nvidia))
    monkeypatch.setattr(quickstart, "sysconfig", SimpleNamespace(get_platform=lambda: machine.build))
    platform = SimpleNamespace(
        system=lambda: machine.system, machine=lambda: machine.chip, libc_ver=lambda: ("glibc", machine.glibc)
    )
    monkeypatch.setattr(quickstart, "platform", platform)
    return machine


def installs(machine):
    return [
        command.partition("--prefer-binary ")[2]
        for command in machine.commands
        if "install" in command.split()
    ]


def test_it_installs_again_only_for_another_extra_or_other_dependencies(machine, tmp_path):
    for words in ([], [], ["test"], ["docs"]):
        assert quickstart.main(words) == 0
    assert installs(machine) == ["-e .[train]", "-e .[test]"]
    (tmp_path / "pyproject.toml").write_text("other")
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


@pytest.mark.parametrize("failing", [None, "--index-url"])
def test_linux_without_an_nvidia_card_tries_the_cpu_build_and_goes_on_either_way(machine, capsys, failing):
    machine.nvidia, machine.failing = False, failing
    assert quickstart.main([]) == 0
    torch, rest = installs(machine)
    assert torch.startswith("--no-deps torch>=2.10 --index-url https://download.pytorch.org/whl/cpu")
    assert rest == "-e .[train]"
    assert ("the ordinary one" in capsys.readouterr().err) == bool(failing)


def test_a_cpu_build_that_pip_already_knows_of_needs_no_other_index(machine):
    machine.nvidia, machine.offered = False, "Available versions: 2.16.0, 2.13.0+cpu, 2.13.0, 2.12.0+cpu"
    quickstart.main([])
    assert installs(machine) == ["--no-deps torch>=2.10 torch==2.13.0+cpu", "-e .[train]"]


@pytest.mark.parametrize(
    "change",
    [
        {"modules": {"pip", "torch"}},
        {"system": "Darwin", "chip": "arm64"},
        {"system": "Windows", "chip": "ARM64", "build": "win-amd64"},
    ],
)
def test_elsewhere_and_beside_a_users_own_torch_pip_is_left_to_choose(machine, change):
    vars(machine).update(change, nvidia=False)
    quickstart.main([])
    assert installs(machine) == ["-e .[train]"]


def test_ci_alone_is_pinned_and_asks_no_other_index(machine, monkeypatch, tmp_path):
    machine.nvidia = False
    monkeypatch.setenv("CI", "true")
    quickstart.main(["test"])
    (tmp_path / "constraints.txt").write_text("torch==3")
    quickstart.main(["test"])
    assert installs(machine) == ["-c constraints.txt -e .[test]"] * 2


@pytest.mark.parametrize("version", [(3, 10, 9), (3, 15, 0)])
def test_another_python_is_refused_before_anything_is_made(machine, monkeypatch, version):
    monkeypatch.setattr(quickstart, "sys", SimpleNamespace(version_info=version, exit=sys.exit))
    with pytest.raises(SystemExit, match=rf"3\.11 to 3\.14, and this is 3\.{version[1]}\."):
        quickstart.main([])
    assert not machine.commands


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"system": "Darwin"}, "Intel Mac"),
        ({"glibc": "2.17"}, "glibc 2.28"),
        ({"chip": "riscv64"}, "64-bit Arm"),
    ],
)
def test_a_system_without_torch_is_told_so_at_once_and_gets_the_rest(machine, monkeypatch, change, cause):
    vars(machine).update(change, nvidia=False)
    monkeypatch.setattr(quickstart, "NEWEST_ON_AN_INTEL_MAC", sys.version_info[:2])
    with pytest.raises(SystemExit, match=f"(?s){cause}.*--no-training"):
        quickstart.main([])
    assert not machine.commands
    assert quickstart.main(["--no-training"]) == 0
    assert installs(machine) == ["-e .[web]"]
    assert " eval value heuristic " in machine.commands[-1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"system": "Darwin"}, "Numba has no build"),
        ({"system": "Windows", "build": "win32"}, "64-bit Python"),
        ({"system": "Windows", "build": "win-arm64"}, "64-bit Python"),
        ({"system": "Windows", "build": "win-amd64"}, "a shorter path"),
    ],
)
def test_a_system_that_nothing_would_install_on_is_told_what_to_change(machine, monkeypatch, change, cause):
    def too_long(**_):
        raise FileNotFoundError

    vars(machine).update(change)
    monkeypatch.setattr(quickstart, "NEWEST_ON_AN_INTEL_MAC", (3, 10))
    monkeypatch.setattr(quickstart, "tempfile", SimpleNamespace(NamedTemporaryFile=too_long))
    with pytest.raises(SystemExit, match=cause):
        quickstart.main(["--no-training"])
    assert not machine.commands


@pytest.mark.parametrize("finished", [False, True])
def test_the_venv_of_another_python_is_reused_only_if_its_install_finished(machine, tmp_path, finished):
    machine.venv.mkdir()
    (machine.venv / "version").write_text("3.15.0")
    machine.modules |= {"ink_env"} if finished else set()
    quickstart.main([])
    kept = machine.venv if finished else tmp_path / ".venv-old-1"
    assert (kept / "version").read_text() == "3.15.0"
    assert any("-m venv" in command for command in machine.commands) != finished


def test_a_python_is_asked_what_it_is_and_what_it_has(tmp_path):
    assert quickstart.is_usable(sys.executable) and not quickstart.is_usable(tmp_path / "python")
    assert quickstart.has(sys.executable, "json") and not quickstart.has(sys.executable, "no_such_module")


def test_it_needs_only_the_standard_library():
    assert processes.run([sys.executable, "-I", "-S", quickstart.__file__, "--help"]).returncode == 0
