"""Records, datasets and analyses carry their task, and every dataset replays in its environment."""

import json
from pathlib import Path

import gymnasium
import minari
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import ink_agents
import ink_env
from ink_agents.offline import read_episodes, to_arrays, to_minari
from ink_env import Game, InkError
from ink_env.encodings.base import rows_of
from tests.helpers import commands_in

DRAFT = "InkDraft-v0"


@pytest.fixture(autouse=True)
def local_minari(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))


def records(path="o.jsonl"):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def check_replay(env, episode, record):
    observation, info = env.reset(seed=episode.seed)
    for step, action in enumerate(episode.actions):
        assert data_equivalence(observation, rows_of(episode.observations, step), exact=True)
        assert (info["action_mask"] == episode.masks[step]).all()
        observation, reward, terminated, truncated, info = env.step(action)
        assert reward == pytest.approx(episode.rewards[step], abs=1e-6)
        assert (terminated, truncated) == (episode.terminations[step], episode.truncations[step])
    assert (terminated or truncated) and env.unwrapped.game.record()["moves"] == record["moves"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("env_id", "words"),
    [
        (DRAFT, "value"),
        (DRAFT, "heuristic --epsilon 0.5 --env-option partner=random"),
        (DRAFT, "value --temperature 0.5 --env-option partner=ppo --env-option max_episode_steps=6"),
        (DRAFT, "mine:gamble --env-option turns=5 --env-option reward=shaped --env-option gamma=0.9"),
        ("InkGrid-v0", "heuristic --epsilon 0.3 --env-option window=8"),
        ("InkMini-v0", "random"),
        ("InkSolo-v0", "greedy --components box.toml --level maestro"),
    ],
)
def test_a_dataset_replays_whole_in_its_recovered_environment(ink, mine, env_id, words):
    mine("import random\ndef gamble(game): return random.choice(game.legal_moves())")
    ink("components generate --seed 1 --out box.toml")
    ink(f"rollout {words} --env {env_id} --games 4 --out o.jsonl")
    ink(f"dataset o.jsonl --env {env_id} --out o.npz")
    episodes, arrays = list(read_episodes("o.jsonl", env=env_id)), np.load("o.npz")
    assert arrays["actions"].tolist() == [action for each in episodes for action in each.actions]
    assert json.loads(arrays["tasks"][0]) == records()[0]["task"]
    assert np.isfinite(arrays["probabilities"]).all() == ("--epsilon" in words or "--temperature" in words)
    to_minari(episodes, "ink/some-v0")
    env = minari.load_dataset("ink/some-v0").recover_environment()
    for episode, record in zip(episodes, records(), strict=True):
        check_replay(env, episode, record)


def test_games_of_another_task_are_not_draft_data(ink):
    ink("rollout value --games 1 --out o.jsonl")
    line = f"dataset o.jsonl --env {DRAFT} --out o.npz"
    assert "a game of InkSolo-v0, and not of the draft" in ink(line, status=2).err
    Path("o.jsonl").write_text(
        json.dumps({key: value for key, value in records()[0].items() if key != "task"})
    )
    assert "would not replay there" in ink(line, status=2).err
    ink(f"rollout value --env {DRAFT} --games 1 --out o.jsonl")
    assert "would not replay there" in ink(f"{line} --env-option partner=random", status=2).err
    assert not Path("o.npz").exists()


def test_a_record_never_has_its_partner_or_reward_imported(ink, mine):
    mine("""
        open("imported", "w").close()
        def agent(game): return game.legal_moves()[0]
        def reward(step): return step.placed + 1.0
    """)
    options = ["--env-option partner=mine:agent", "--env-option reward=mine:reward"]
    ink(f"rollout random --env {DRAFT} --games 1 --out o.jsonl {' '.join(options)}")
    Path("imported").unlink()
    line = f"dataset o.jsonl --env {DRAFT} --out o.npz"
    assert "played with the reward 'reward'" in ink(line, status=2).err
    assert "its partner was 'mine:agent'" in ink(f"{line} --reward win", status=2).err
    assert not Path("imported").exists()
    ink(f"{line} {' '.join(options)}")
    assert np.load("o.npz")["rewards"].min() >= 1


def test_a_game_from_an_environment_is_data_as_far_as_its_last_whole_step():
    env = gymnasium.make(DRAFT)
    env.reset(seed=3)
    for action in (4, 1, 7):
        env.step(action)
    record = env.unwrapped.game.record()
    Path("o.jsonl").write_text(json.dumps(record | {"moves": record["moves"][:-1]}))
    [episode] = read_episodes("o.jsonl", env=DRAFT)
    assert (episode.actions.tolist(), episode.truncations.tolist()) == ([4, 1], [False, True])


def test_a_teacher_tells_apart_the_tiles_that_need_a_crossing(ink):
    ink(f"rollout heuristic --env {DRAFT} --games 6 --out o.jsonl")
    arrays = to_arrays(read_episodes("o.jsonl", env=DRAFT, teacher="heuristic"))
    scores = arrays["teacher_values"].reshape(-1, 8)
    crossing = arrays["observations"][:, 1:48:8] > 0
    several = [row[:6][behind] for row, behind in zip(scores, crossing, strict=True) if behind.sum() > 2]
    assert np.mean([len(set(row)) > 1 for row in several]) > 0.9
    assert np.mean(scores[np.arange(len(scores)), arrays["actions"]] > scores.max(axis=1) - 1e-4) > 0.9


@pytest.mark.parametrize("reward", ["win", "bottles", "shaped"])
def test_games_at_a_table_are_paid_as_pettingzoo_pays(ink, reward):
    ink("rollout heuristic greedy --games 1 --seed 2 --out o.jsonl")
    [episode] = read_episodes("o.jsonl", reward)
    env, actions, paid = ink_env.table_env(2, reward=reward), iter(episode.actions), {0: [], 1: []}
    env.reset(seed=2)
    for agent in env.agent_iter():
        paid[int(agent[-1])].append(env.last()[1])
        env.step(None if env.last()[2] else next(actions))
    for player, rewards in paid.items():
        assert episode.rewards[episode.players == player] == pytest.approx(rewards[1:], abs=1e-6)


def test_two_tasks_never_share_a_dataset(ink):
    ink("rollout greedy --games 1 --out o.jsonl")
    mixed = [next(read_episodes("o.jsonl", reward)) for reward in ("win", "bottles")]
    with pytest.raises(InkError, match="names one task"):
        to_minari(mixed, "mixed-v0")
    with pytest.raises(InkError, match="two tasks, with the reward 'win' and 'bottles'"):
        to_arrays(mixed)
    ink("rollout greedy --games 8 --out o.jsonl --env-option level=all")
    arrays = to_arrays(read_episodes("o.jsonl"))
    levels = [json.loads(arrays["tasks"][number])["levels"] for number in arrays["task_numbers"]]
    assert levels == [[record["level"]] for record in records()] and len(arrays["tasks"]) > 1


@pytest.mark.slow
def test_an_analysis_keeps_tasks_apart(ink):
    tasks = ["", "--env InkMini-v0", f"--env {DRAFT}", f"--env {DRAFT} --env-option partner=greedy"]
    for number, words in enumerate(tasks):
        ink(f"rollout heuristic --games 1 --env-option turns=2 --out {number}.jsonl {words}")
    Path("o.jsonl").write_text("".join(Path(f"{number}.jsonl").read_text() for number in (0, 1, 2, 3, 0)))
    rows = ink_agents.analyse("o.jsonl", effort=20)["agents"]
    assert [(row["games"], row["task"]["env"][3:-3]) for row in rows] == [
        (2, "Solo"),
        (1, "Mini"),
        (1, "Draft"),
        (1, "Draft"),
    ]
    assert "with 'greedy' as the partner" in ink("analyse o.jsonl --effort 20").out


def test_in_the_draft_an_agent_follows_one_game_at_a_time_with_its_record():
    class Follower:
        def __init__(self):
            self.games = []

        def begin_game(self, key):
            self.games.append([])

        def choose(self, game):
            self.games[-1].append(game.record())
            return game.legal_moves()[0]

    agent, partner = Follower(), Follower()
    ink_agents.evaluate(agent, env=DRAFT, env_options={"partner": partner}, level="maestro", games=3)
    for seen in (*agent.games, *partner.games):
        lengths = [len(record["moves"]) for record in seen]
        assert (
            lengths == sorted(set(lengths)) and len({str(record["deal"]["bag"][:6]) for record in seen}) == 1
        )
    assert len(agent.games) == len(partner.games) == 3


@pytest.mark.slow
def test_the_games_that_are_shown_of_a_sampling_agent_are_those_that_were_scored(ink, mine):
    mine("""
        import numpy as np
        def agent(observations, masks):
            return (np.random.default_rng().random(masks.shape) * masks).argmax(axis=1)
    """)
    [result] = ink_agents.evaluate("mine:agent", level="maestro", games=4, mistakes=4, judge="champion@10")[
        "results"
    ]
    steps = dict(zip(result["per_game"]["seed"], result["per_game"]["steps"], strict=True))
    assert result["mistakes"]["decisions"] == np.mean(list(steps.values()))
    for loss in result["worst_losses"]:
        rollout, replay = (words[1:] for words in commands_in(loss["command"]))
        ink("", *rollout)
        game = Game.from_record(record := records(replay[1])[0])
        assert (record["moves"], len(game.history)) == (loss["moves"], steps[loss["seed"]])
        assert game.over and game.bottles_left == [loss["bottles_left"]]


def test_a_run_records_its_task():
    overrides = {"steps": 1, "validation.games": 1, "cnn.num_envs": 2, "cnn.width": 2, "reward": "win"}
    ink_agents.train("cnn", out="run", overrides=overrides | {"levels": "maestro"}, quiet=True)
    task = json.loads(Path("run/run.json").read_text())["sittings"][0]["task"]
    assert task == ink_env.Task.of("InkGrid-v0", level="maestro", reward="win").to_dict()
