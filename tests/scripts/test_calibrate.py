import shutil
import sys
from pathlib import Path

import pytest

import ink_agents
from ink_agents.cli.main import main
from ink_agents.loading import weights_of
from ink_env import Batch
from ink_env.seeds import VALIDATION_START
from tests import processes

SCRIPTS = Path(__file__).parents[2] / "scripts"


def script(name, line):
    return processes.run([sys.executable, SCRIPTS / name, *line.split()])


@pytest.mark.slow
def test_a_link_learns_the_chances_of_whoever_played(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(weights_of("value"), "mine.safetensors")
    main(f"rollout heuristic --games 60 --seed {VALIDATION_START} --out weak.jsonl".split())
    main(f"rollout champion@1 --games 2 --seed {VALIDATION_START} --out strong.jsonl".split())
    assert ink_agents.load("mine.safetensors").chances(Batch(50)).mean() > 0.9
    ran = script("calibrate.py", "fit mine.safetensors --value weak.jsonl --champion strong.jsonl")
    assert "value, positions, 60 games" in ran.stdout, ran.stderr
    calibrated = ink_agents.load("mine.safetensors")
    assert set(calibrated.calibration.links) == {"value", "champion", "appraisal"}
    assert calibrated.chances(Batch(50)).mean() == pytest.approx(0.57, abs=0.2)

    main(["rollout", "random", "--games", "1", "--out", "test.jsonl"])
    assert "validation deals" in script("calibrate.py", "fit mine.safetensors --value test.jsonl").stderr
