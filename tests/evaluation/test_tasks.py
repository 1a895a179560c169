"""Benchmarks, rollouts and datasets in the other environments."""

import csv
import io
import json
from pathlib import Path

import gymnasium
import minari
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import ink_agents
from ink_agents.offline import read_episodes, to_minari
from ink_env import Game, InkError
from ink_env.encodings.base import rows_of
from ink_env.envs.wrappers import GridPlanes

IDS = ["InkDraft-v0", "InkMini-v0", "InkGrid-v0"]
FEW = {"level": "principiante", "games": 6}


def scattered(observations, masks):
    """A legal action that depends on the whole observation."""
    parts = observations.values() if isinstance(observations, dict) else [observations]
    numbers = sum((97 * part).astype(int).reshape(len(masks), -1).sum(axis=1) for part in parts)
    return np.array(
        [np.flatnonzero(mask)[number % mask.sum()] for mask, number in zip(masks, numbers, strict=True)]
    )


def played_in(env, act):
    """The bottles left and the moves made in the first deals."""
    games = []
    for seed in range(FEW["games"]):
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            action = act(rows_of(observation, None), info["action_mask"][None] > 0)[0]
            observation, _, over, _, info = env.step(action)
        games.append((info["bottles_left"], len(env.unwrapped.game.record()["moves"])))
    return games


def benchmarked(agent, env_id):
    games = ink_agents.evaluate(agent, env=env_id, **FEW)["results"][0]["per_game"]
    return list(zip(games["bottles_left"], games["steps"], strict=True))


@pytest.mark.parametrize("env_id", IDS)
def test_an_agent_plays_in_a_benchmark_as_it_does_in_the_environment(env_id):
    assert benchmarked(scattered, env_id) == played_in(gymnasium.make(env_id), scattered)


def test_a_saved_model_is_benchmarked_where_it_learned_and_refused_elsewhere():
    MaskablePPO(ink_agents.GridPolicy, gymnasium.make("InkMini-v0", window=12), n_steps=64, seed=0).save(
        "model"
    )
    model = MaskablePPO.load("model")

    def act(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    assert benchmarked(ink_agents.from_sb3(model), "InkMini-v0") == played_in(
        gymnasium.make("InkMini-v0", window=12), act
    )
    for other in (None, "InkDraft-v0"):
        with pytest.raises(
            InkError, match=r"takes the grid encoding.* name InkMini-v0 or InkGrid-v0 with env="
        ):
            ink_agents.evaluate(ink_agents.from_sb3(model), env=other, **FEW)


def test_a_model_s_normalisation_is_applied_or_asked_for():
    envs = VecNormalize(ink_agents.make_vec_env(4, env="InkDraft-v0", seed=20_000))
    model = PPO("MlpPolicy", envs, n_steps=16, n_epochs=1, seed=20_000).learn(64)

    def act(observations, masks):
        return model.predict(envs.normalize_obs(observations), deterministic=True)[0]

    expected = played_in(gymnasium.make("InkDraft-v0"), act)
    assert benchmarked(ink_agents.from_sb3(model), "InkDraft-v0") == expected
    model.save("model")
    assert benchmarked(ink_agents.from_sb3(PPO.load("model"), preprocess=envs), "InkDraft-v0") == expected
    with pytest.warns(UserWarning, match="learned behind VecNormalize"):
        assert benchmarked(ink_agents.from_sb3(PPO.load("model")), "InkDraft-v0") != expected


def test_observation_wrappers_are_applied_and_what_cannot_be_is_refused():
    env = GridPlanes(gymnasium.make("InkSolo-v0"), size=6)
    model = MaskablePPO("MultiInputPolicy", env, n_steps=64, seed=0)
    expected = played_in(
        env, lambda seen, masks: model.predict(seen, action_masks=masks, deterministic=True)[0]
    )
    assert benchmarked(ink_agents.from_sb3(model), "InkSolo-v0") == expected
    stacked = VecFrameStack(make_vec_env(lambda: gymnasium.make("InkDraft-v0")), 2)
    with pytest.raises(InkError, match=r"behind VecFrameStack.*preprocess="):
        ink_agents.from_sb3(PPO("MlpPolicy", stacked))


def test_results_name_their_task_and_a_store_keeps_tasks_apart(ink):
    line = "eval random heuristic --level novel --games 30 --store games --csv out.csv --latex out.tex"
    real = ink(f"{line} --json").json
    for env_id in IDS[:2]:
        ran = ink(f"{line} --env {env_id.lower()}")
        assert f"in {env_id} (a reduced task" in ran.out and "come from" not in ran.err
        assert env_id in Path("out.tex").read_text()
        assert {row["env"] for row in csv.DictReader(io.StringIO(Path("out.csv").read_text()))} == {env_id}
        document = ink(f"{line} --env {env_id} --json").json
        assert (
            document["task"]["reduced"]
            and not real["task"]["reduced"]
            and f"--env {env_id}" in document["command"]
        )
        assert document["results"][0]["mean_bottles_left"] < real["results"][0]["mean_bottles_left"] - 5
    assert "the environments are InkDraft-v0" in ink("eval random --env Pong", status=2).err


def test_agents_that_never_win_are_told_apart_by_their_bottles(ink):
    document = ink_agents.evaluate(["greedy", "random"], level="maestro", games=40)
    greedy, random = (result["mean_bottles_left"] for result in document["results"])
    [pair] = document["paired"]
    assert pair["difference"] == 0 and pair["bottles_difference"] == pytest.approx(greedy - random)
    assert pair["bottles_interval"][0] < greedy - random < pair["bottles_interval"][1] < 0
    shown = ink("eval greedy random --level maestro --games 40").out
    assert f"{greedy:.2f}" in shown and f"{greedy - random:+.2f}*" in shown


def test_the_command_for_a_worst_loss_plays_that_game_of_the_task(ink):
    loss = ink("eval random --env InkDraft-v0 --level novel --games 5 --json").json["results"][0][
        "worst_losses"
    ][0]
    rollout, replay = (part.removeprefix("ink ") for part in loss["command"].split(" && "))
    ink(rollout)
    assert f"bottles left: {loss['bottles_left']}" in ink(replay).out


@pytest.mark.slow
@pytest.mark.parametrize("env_id", IDS)
def test_a_dataset_holds_the_steps_of_the_environment(ink, env_id, monkeypatch, tmp_path):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    ink(f"rollout heuristic --env {env_id} --games 2 --seed 20000 --out games.jsonl")
    ink(f"dataset games.jsonl --env {env_id} --out games.npz")
    episodes = list(read_episodes("games.jsonl", env=env_id))
    assert np.load("games.npz")["actions"].tolist() == [
        action for each in episodes for action in each.actions
    ]
    to_minari(episodes, "ink/some-v0")
    env = minari.load_dataset("ink/some-v0").recover_environment()
    for episode in episodes:
        observation, info = env.reset(seed=episode.seed)
        for step, action in enumerate(episode.actions):
            assert data_equivalence(observation, rows_of(episode.observations, step), exact=True)
            assert (info["action_mask"] == episode.masks[step]).all()
            observation, reward, over, _, info = env.step(action)
            assert (reward, over) == (pytest.approx(episode.rewards[step]), episode.terminations[step])
        assert over


def test_an_episode_stops_before_a_move_that_has_no_action_and_other_games_are_refused(ink):
    moves = ["take 1", "place 0,2 0", "pass", "take 2"]
    Path("games.jsonl").write_text(json.dumps(Game(1).record() | {"moves": moves}))
    [episode] = read_episodes("games.jsonl", env="InkDraft-v0")
    assert (episode.actions.tolist(), episode.truncations.tolist(), len(episode.observations)) == (
        [0],
        [True],
        2,
    )
    assert "has 4 bottles" in ink("dataset games.jsonl --env InkMini-v0 --out o.npz", status=2).err
