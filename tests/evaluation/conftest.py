import json
import sys
import textwrap
from dataclasses import dataclass

import pytest

from ink_agents.cli.main import main


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    sys.modules.pop("mine", None)


@pytest.fixture
def ink(capsys):
    """Runs a command line in this process, and checks its exit status."""

    def run(line, *more, status=0):
        try:
            code = main([*line.split(), *more])
        except SystemExit as stop:
            code = stop.code
        ran = Ran(code, *capsys.readouterr())
        assert ran.status == status, ran.err
        return ran

    return run


@pytest.fixture
def mine(tmp_path):
    """Writes a user's module, `mine.py`, in the current directory."""

    def write(source):
        (tmp_path / "mine.py").write_text(textwrap.dedent(source))
        sys.modules.pop("mine", None)

    return write


@pytest.fixture
def small_box(tmp_path):
    """A components file with fewer bottles."""
    from ink_env.components import STANDARD_FILE

    text = STANDARD_FILE.read_text().replace("wild_bottles = 12", "wild_bottles = 4")
    (tmp_path / "my box.toml").write_text(text.replace('name = "standard"', 'name = "small"'))
    return "my box.toml"
