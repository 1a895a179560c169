"""What `write_samples.py` wrote with each release must still open, and play on as it did there."""

import json
import lzma
import pickle
from pathlib import Path

import minari
import pytest
from gymnasium.utils.env_checker import data_equivalence
from sb3_contrib import MaskablePPO

import ink_agents
from ink_agents.offline import read_episodes
from ink_agents.report import write_analysis, write_report
from ink_agents.training import read_metrics, train
from ink_env import InkError
from ink_env.encodings.base import rows_of
from tests.released.write_samples import environments, moves_of, outputs_of, play_through

# The names under which a release's agents are kept, where they have changed since.
RENAMED = {"0.2.0": {"value": "value-v2", "champion": "value-v2"}, "0.3.0": {}, "0.4.0": {}}


@pytest.fixture(params=RENAMED)
def release(request):
    return Path(__file__).with_name(request.param)


def kept_as(release, agent):
    name, at, effort = agent.partition("@")
    return RENAMED[release.name].get(name, name) + at + effort


def unpickled(release):
    with lzma.open(release / "pickles.xz") as stream:
        return pickle.load(stream)


@pytest.mark.parametrize("again", [False, True])
def test_pickled_environments_play_on_into_their_next_episodes(release, expected, again):
    envs = pickle.loads(pickle.dumps(unpickled(release))) if again else unpickled(release)
    for name, env in envs.items():
        assert play_through(env) == expected["pickles"][name], name
    assert envs["solos"].get_attr("mine") == (1, 2, 3)


def test_new_environments_show_and_pay_what_those_of_the_release_did(expected):
    for name, env in environments().items():
        play_through(env, 3)
        assert play_through(env) == expected["pickles"][name], name


def test_a_pickled_sb3_batch_goes_on_counting_its_episodes(release):
    old, new = unpickled(release)["sb3"], environments()["sb3"]
    play_through(new, 3)
    play_through(old), play_through(new)
    assert old.env_method("get_episode_lengths") == new.env_method("get_episode_lengths") != [[], []]


def test_a_pickle_of_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("ink_env.envs.episodes.FORMAT", 3)
        later = pickle.dumps(environments()["solo"])
    with pytest.raises(InkError, match="pickles of format 2, not 3"):
        pickle.loads(later)


@pytest.mark.slow
def test_networks_give_the_same_outputs_and_a_run_resumes(release, stored, expected):
    assert outputs_of(MaskablePPO.load(stored / "model.zip")) == pytest.approx(expected["model"], abs=1e-6)
    assert moves_of(ink_agents.load(stored / "cnn-run"), 1) == expected["cnn-run"]
    for name, moves in expected["agents"].items():
        assert moves_of(ink_agents.load(kept_as(release, name)), 2) == moves, name
    train(None, out=stored / "cnn-run", resume=True, overrides={"steps": 9}, quiet=True)
    assert [row["steps"] for row in read_metrics(stored / "cnn-run")] == [8, 16]


@pytest.mark.slow
def test_a_store_is_reused_where_that_is_certain_and_documents_make_reports(release, stored, capsys):
    few = {"level": "novel", "games": 8, "seed": 0, "store": stored / "games.store"}
    ink_agents.evaluate(
        [kept_as(release, "value"), kept_as(release, "champion@20"), stored / "cnn-run"], **few
    )
    assert capsys.readouterr().err.count("note: 8 games of") == 3
    then = json.loads((stored / "results.json").read_text())
    now = ink_agents.evaluate("heuristic", env="InkMini-v0", **few)
    note = "are played again" if release.name == "0.2.0" else "note: 8 games of"
    assert note in capsys.readouterr().err
    assert now["results"][0]["per_game"] == then["results"][0]["per_game"]
    write_report(then, stored / "report.html")
    write_analysis(json.loads((stored / "analysis.json").read_text()), stored / "analysis.html")
    assert "InkMini-v0" in (stored / "report.html").read_text()
    assert "heuristic" in (stored / "analysis.html").read_text()


@pytest.mark.parametrize("env_id", ["InkDraft-v0", "InkMini-v0"])
def test_a_minari_dataset_recovers_its_environment(stored, monkeypatch, env_id):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(stored / "minari"))
    dataset = minari.load_dataset(f"ink/{env_id}")
    env, episode = dataset.recover_environment(), dataset[0]
    assert data_equivalence(env.reset(seed=20_000)[0], rows_of(episode.observations, 0))
    assert data_equivalence(env.step(episode.actions[0])[0], rows_of(episode.observations, 1))
    [again] = read_episodes(stored / f"{env_id}.jsonl", env=env_id)
    assert again.actions.tolist() == episode.actions.tolist()
