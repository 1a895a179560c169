import os
import pickle
import subprocess
import sys

import numba
import pytest

from ink_agents import ahead, load
from ink_agents.cli.main import main
from ink_agents.warm_ups import AHEAD
from ink_env._compile.cache import KernelCache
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
    monkeypatch.setattr("ink_agents.cli.compile.PARTS", {"nothing": [lambda: None]})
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


@pytest.fixture
def started(monkeypatch):
    """The names given to each process that `compiling_ahead` starts, on a machine with three cores."""
    started = []

    def start(names):
        started.append((names, subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])))
        return started[-1][1]

    monkeypatch.setattr(ahead, "_started", start)
    monkeypatch.setattr(ahead, "_idle_cores", lambda: 2)
    return started


def test_other_cores_compile_only_after_a_miss_and_only_during_the_block(started, tmp_path, monkeypatch):
    monkeypatch.setenv("INK_CACHE_DIR", str(tmp_path))
    cache = KernelCache(factorial.py_func)
    cache.save("known", pickle.dumps(None))
    with ahead.compiling_ahead("a", "b", "a", "c"):
        assert cache.load("known") and not started
        for variant in ("new", "newer"):
            with cache.in_use():
                assert cache.load(variant) is None
        assert [(names, process.poll()) for names, process in started] == [(["a", "c"], None), (["b"], None)]
    assert all(process.poll() is not None for _, process in started)


@pytest.mark.slow
def test_every_job_that_is_compiled_ahead_runs_in_its_own_process():
    named = {name for agent in ("heuristic", "value", "champion") for name in load(agent)._warm_ups}
    assert named < AHEAD.keys()
    with ahead._started(list(AHEAD)) as process:
        assert process.wait(300) == 0
