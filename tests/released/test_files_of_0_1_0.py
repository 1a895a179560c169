"""What `write_samples.py` wrote with release 0.1.0 must still open, and play the same moves."""

import json
import lzma
import pickle
from pathlib import Path

import minari
import pytest

import ink_agents
from ink_agents.report import write_report
from ink_agents.training import read_metrics, train
from ink_env import Batch
from tests.helpers import SAMPLES
from tests.released.write_samples import GAMES, moves_of, play_on

RELEASE = Path(__file__).with_name("0.1.0")


@pytest.fixture
def release():
    return RELEASE


def test_pickled_games_batches_and_environments_play_on(stored, expected):
    with lzma.open(RELEASE / "pickles.xz") as stream:
        things = pickle.load(stream)
    # One opponent here searches, and the search has changed. Its network has not.
    searching, _ = things.pop("against networks"), expected["pickles"].pop("against networks")
    assert {name: play_on(thing) for name, thing in things.items()} == expected["pickles"]
    assert len(play_on(searching)) == 12
    for opponent in searching.unwrapped.task.opponents[1:]:
        assert (opponent.network == ink_agents.load(stored / "value-run").network).all()


@pytest.mark.parametrize("name", [name for name in GAMES if "@" not in name])
@pytest.mark.slow
def test_a_built_in_agent_plays_the_same_moves(expected, name):
    kept_as = {"value": "value-v1"}.get(name, name)
    assert moves_of(ink_agents.load(kept_as), GAMES[name]) == expected["agents"][name]


def test_stored_runs_play_the_same_moves(stored, expected):
    assert moves_of(ink_agents.load(SAMPLES / "run-1"), 1) == expected["run-1"]
    assert moves_of(ink_agents.load(stored / "value-run"), 1) == expected["value-run"]


@pytest.mark.slow
def test_a_stored_value_run_resumes(stored):
    [first] = read_metrics(stored / "value-run")
    train(None, out=stored / "value-run", resume=True, overrides={"steps": first["steps"] + 1}, quiet=True)
    assert [row["games"] for row in read_metrics(stored / "value-run")] == [512, 1024]


def test_a_store_is_reused_and_a_results_document_makes_a_report(stored, capsys):
    then = json.loads((stored / "results.json").read_text())
    now = ink_agents.evaluate("heuristic", level="novel", games=8, seed=0, store=stored / "games.store")
    assert "8 games of heuristic come from" in capsys.readouterr().err
    assert now["results"][0]["per_game"] == then["results"][0]["per_game"]
    write_report(then, stored / "report.html")
    assert "greedy" in (stored / "report.html").read_text()


def test_a_minari_dataset_recovers_an_environment_that_replays_it(stored, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(stored / "minari"))
    dataset = minari.load_dataset("ink/sample-v0")
    env, episode = dataset.recover_environment(), dataset[0]
    batch = Batch.from_observations(episode.observations[:1])
    assert (env.reset(options={"game": batch.game(0)})[0] == episode.observations[0]).all()
    assert (env.step(episode.actions[0])[0] == episode.observations[1]).all()
