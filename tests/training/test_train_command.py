"""`ink train`, with real processes and real signals."""

import contextlib
import errno
import signal
import subprocess
import sys
import time

import pytest
import tomli_w

import ink_agents
from ink_agents.cli.main import main
from ink_agents.training import load_config, read_metrics, train
from ink_agents.training.run import checkpoints, interrupts
from ink_agents.weights import load_weights
from ink_env import Game, InkError
from tests import processes
from tests.training import toy as toy_module

sends_signals = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals of a scheduler")
OTHER_SIGNALS = ["BREAK INT"] if sys.platform == "win32" else ["USR1 TERM TERM", "HUP USR2"]


@pytest.fixture
def command(tmp_path):
    (tmp_path / "toy.toml").write_text(tomli_w.dumps(toy_module.CONFIG))
    return ["train", str(tmp_path / "toy.toml"), "--out", str(tmp_path / "run")]


def logged_steps(run):
    with contextlib.suppress(InkError, IndexError):
        return read_metrics(run)[-1]["steps"]
    return 0


@contextlib.contextmanager
def training(run, words, until):
    """A process that has trained for `until` steps, and goes on."""
    words = [sys.executable, toy_module.__file__, *words, "--steps", "1000000000"]
    with processes.in_a_terminal(words, stderr=subprocess.PIPE, text=True) as process:
        while logged_steps(run) < until:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        yield process


def resume_for_two_updates(run, command):
    assert main([*command, "--resume", "--steps", str(logged_steps(run) + 200)]) == 0
    rows = read_metrics(run)
    assert [row["train/adam_steps"] for row in rows] == [*range(1, len(rows) + 1)]
    assert [row["steps"] for row in rows] == [*range(100, 100 * len(rows) + 1, 100)]


@pytest.mark.slow
def test_after_kill_9_a_run_loads_and_resumes_from_its_last_checkpoint(tmp_path, command, toy):
    run = tmp_path / "run"
    for _ in range(2):  # with a checkpoint at each update, a kill often falls within a write
        with training(run, [*command, "--resume", "--set", "checkpoint_seconds=0"], logged_steps(run) + 1000):
            pass
        assert load_weights(run).kind == "ppo"
    resume_for_two_updates(run, command)
    assert len(toy) <= 3


@pytest.mark.parametrize(
    ("stop", "status", "options"),
    [
        (processes.press_ctrl_c, 130, []),
        pytest.param(subprocess.Popen.terminate, -signal.SIGTERM, [], marks=sends_signals),
        pytest.param(subprocess.Popen.terminate, -signal.SIGTERM, ["--ray"], marks=sends_signals),
    ],
)
@pytest.mark.slow
def test_a_signal_saves_and_exits_and_until_then_the_run_is_locked(
    tmp_path, command, toy, capsys, stop, status, options
):
    run = tmp_path / "run"
    with training(run, [*command, *options], 500) as process:
        assert main([*command, "--resume"]) == 2
        assert "another process is training" in capsys.readouterr().err
        stop(process)
        said = process.communicate()[1]
    assert process.returncode == status
    assert "Go on with --resume" in said and "Traceback" not in said
    resume_for_two_updates(run, command)
    assert len(toy) == 2


@pytest.mark.parametrize("names", ["INT INT", "TERM TERM", *OTHER_SIGNALS])
def test_signals_that_come_twice_or_from_a_scheduler_wait_for_the_save(
    tmp_path, command, toy, monkeypatch, names
):
    numbers, passed_on = [signal.Signals[f"SIG{name}"] for name in names.split()], []
    raise_signal = signal.raise_signal
    monkeypatch.setattr(signal, "raise_signal", passed_on.append)

    def send():
        for number in numbers:
            assert callable(signal.getsignal(number))  # or it would end the tests
            raise_signal(number)

    with contextlib.ExitStack() as stack:
        for number in {*numbers} - {signal.SIGINT}:  # The tests may run under nohup.
            stack.callback(signal.signal, number, signal.signal(number, signal.SIG_DFL))
        stack.enter_context(contextlib.suppress(KeyboardInterrupt))
        advance = toy_module.ToyLearner.advance
        monkeypatch.setattr(toy_module.ToyLearner, "advance", lambda *given: send() or advance(*given))
        train(command[1], out=tmp_path / "run")
    assert checkpoints.position_of(tmp_path / "run").steps == 100
    assert passed_on == numbers[:1] * (names != "INT INT")


def test_a_later_ctrl_c_stops_at_once(monkeypatch):
    monkeypatch.setattr(interrupts, "ECHO_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt), interrupts.deferred_signals(quiet=True):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        pytest.fail("the second was held back")


@pytest.mark.parametrize("failure", ["ENOLCK", "ENOSYS"])
def test_a_requeued_job_resumes_on_another_host_without_file_locks(
    tmp_path, command, toy, monkeypatch, failure
):
    def flock(*_):
        raise OSError(getattr(errno, failure), "no locks here")

    if sys.platform != "win32":
        monkeypatch.setattr("fcntl.flock", flock)
    monkeypatch.setattr("ink_env.storage.locks.SILENT_SECONDS", 0.05)
    monkeypatch.setattr("ink_env.storage.locks.BEAT_SECONDS", 0.02)
    run, left = tmp_path / "run", []
    train(command[1], lambda _: left.append((run / ".lock").read_bytes()) or False, out=run, resume=True)
    (run / ".lock").write_bytes(left[0])  # as a kill would have left it
    resume_for_two_updates(run, command)
    assert len(toy) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lets nobody delete a lock that is held")
def test_a_run_that_has_lost_its_lock_writes_no_more(tmp_path, command, toy):
    run = tmp_path / "run"

    def take_over(_):
        (run / ".lock").unlink()
        (run / ".lock").write_text("another host's")

    with pytest.raises(InkError, match="another process is training"):
        train(command[1], take_over, out=run)
    assert logged_steps(run) == 100


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a device that is always full")
@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_full_disk_under_tensorboard_gives_a_message(tmp_path, command, toy):
    def fill(_):
        [events] = (tmp_path / "run/tensorboard").iterdir()
        events.unlink()
        events.symlink_to("/dev/full")

    with pytest.raises(InkError, match="cannot write the run's log: no space left"):
        train(command[1], fill, out=tmp_path / "run")


def test_flags_and_overrides_reach_the_config(tmp_path, command, toy):
    assert main([*command, "--steps", "100", "--seed", "3", "--threads", "2", "--set", "levels=Master"]) == 0
    config = load_config(tmp_path / "run/config.toml")
    assert (config.steps, config.seed, config.threads, config.levels) == (100, 3, 2, ["maestro"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--set", "sede=1"], "did you mean 'seed'"),
        (["--set", "seed"], "KEY=VALUE"),
        (["--minutes", "-1"], "minutes: must be greater than 0"),
        (["--seed", "1", "--set", "seed=2"], "--seed and --set seed disagree"),
        (["--workers", "0"], "workers must be"),
        (["--out", f"{__file__}/run"], "cannot make a run directory"),
        (["--out", ""], "not a folder's name"),
    ],
)
def test_bad_input_ends_with_status_2_and_its_cause(command, toy, capsys, words, message):
    assert main([*(command[:2] if "--out" in words else command), *words]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("algorithm", ["ppo", "value"])
@pytest.mark.slow
def test_a_shipped_config_trains_resumes_and_loads_as_an_agent(tmp_path, algorithm):
    words = ["train", algorithm, "--out", str(tmp_path), "--threads", "1"]
    assert main([*words, "--steps", "1", "--set", "validation.games=2"]) == 0
    assert main([*words, "--resume", "--steps", str(logged_steps(tmp_path) + 1)]) == 0
    first, second = read_metrics(tmp_path)
    assert first["steps"] < second["steps"]
    game = Game(seed=0)
    assert ink_agents.load(tmp_path).choose(game) in game.legal_moves()
