import shutil
from pathlib import Path

import pytest

from tests.evaluation.conftest import ink  # noqa: F401


@pytest.fixture(autouse=True)
def _beside_the_networks(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("nets.py"), tmp_path / "net.py")
    monkeypatch.chdir(tmp_path)
