"""A run or a search of a user's code goes on only with the files that it began with."""

import sys
from pathlib import Path

import pytest

from ink_agents.runs import read_metrics
from tests.evaluation.conftest import in_a_scratch_folder, ink  # noqa: F401
from tests.released.write_user_samples import FILES

pytestmark = pytest.mark.slow

GRID_LEARNER = FILES["copycat.py"].replace("takes_reward = True", 'env = "InkGrid-v0"')
GRID_LEARNER = GRID_LEARNER.replace(
    'ink_agents.load("random", int(tensors["seed"][0]))',
    'lambda observations, masks: masks.argmax(axis=1) + 0 * len(observations["vector"])',
)


@pytest.fixture(autouse=True)
def files(in_a_scratch_folder):  # noqa: F811
    for name, text in FILES.items():
        Path(name).write_text(text)
    yield
    for name in ("helper", "copycat", "pay"):
        sys.modules.pop(name, None)


def test_a_run_does_not_resume_with_another_file_of_the_same_name(ink):  # noqa: F811
    for version in ("v1", "v2"):
        Path(version).mkdir()
        Path(version, "pay.py").write_text(f"def reward(step):\n    return {version[1]} * step.placed\n")
    line = "train own.toml --out run --resume --set reward={}/pay.py:reward --steps {}"
    ink(line.format("v1", 100))
    assert "pay.py" in ink(line.format("v2", 200), status=2).err
    ink(line.format("v1", 200))
    assert [row["steps"] for row in read_metrics("run")] == [100, 200]


def test_a_search_never_ranks_trials_from_before_and_after_an_edit(ink):  # noqa: F811
    line = "tune own.toml --out search --steps 100 --vary seed=0:99 --trials"
    ink(line, "1", "--resume")
    assert "--resume" in ink(line, "2", status=2).err
    ink(line, "2", "--resume")
    Path("pay.py").write_text("def reward(step):\n    return 2 * step.placed\n")
    assert "pay" in ink(line, "3", "--resume", status=2).err
    assert len(list(Path("search").glob("*/run.json"))) == 2


def test_the_run_of_an_own_learner_plays_in_its_own_environment(ink):  # noqa: F811
    Path("copycat.py").write_text(GRID_LEARNER)
    Path("grid.toml").write_text(FILES["own.toml"].replace('reward = "pay:reward"', ""))
    ink("train grid.toml --out run")
    document = ink("eval run@copycat:Copycat --games 2 --level novel --json").json
    assert document["complete"] and document["task"]["env"] == "InkGrid-v0"
    assert ink("arena run@copycat:Copycat random --games 2 --json").json["games"] == 2
