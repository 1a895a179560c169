import os
import sys

import numba
import pytest

from ink_agents.cli.main import main
from ink_env.envs.rewards import table_reward
from ink_env.kernels import kernel
from tests import processes


@kernel
def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)


def test_a_users_kernel_may_call_itself_and_plain_numba_may_call_ours():
    assert factorial(5) == 120
    assert numba.njit(lambda players: table_reward(1, players, 0))(4) == 3


def test_a_wrong_part_and_an_unusable_folder_are_named(tmp_path, monkeypatch, capsys):
    assert main(["compile", "agent"]) == 2
    assert "did you mean 'agents'" in capsys.readouterr().err
    (tmp_path / "file").touch()
    monkeypatch.setenv("INK_CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert main(["compile"]) == 2
    assert "cannot keep kernels here" in capsys.readouterr().err


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
def test_its_folder_follows_the_umask(tmp_path, monkeypatch):
    monkeypatch.setenv("INK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("ink_agents.cli.compile.PARTS", {"nothing": lambda: None})
    assert main(["compile"]) == 0
    (tmp_path / "plain").mkdir()
    assert (tmp_path / "cache").stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.slow
def test_after_it_a_benchmark_compiles_nothing(tmp_path):
    ink = [sys.executable, "-m", "ink_agents"]
    compiled = processes.run([*ink, "compile"], cwd=tmp_path)
    assert compiled.returncode == 0, compiled.stderr
    assert "4 of 4: training" in compiled.stderr
    assert not list(tmp_path.iterdir())
    played = processes.run(
        [*ink, "eval", "value", "ppo", "champion@100", "--games", "1", "--level", "maestro"],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
    )
    assert played.returncode == 0, played.stderr
