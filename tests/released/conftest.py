"""Each file of tests has a fixture `release`, which gives the folder of a release's samples."""

import json
import tarfile

import pytest


@pytest.fixture
def stored(release, tmp_path):
    with tarfile.open(release / "stored.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def expected(stored):
    return json.loads((stored / "expected.json").read_text())
