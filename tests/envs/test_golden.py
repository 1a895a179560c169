"""Playthroughs that pin what the environments show and pay. A change here needs a new version of the env.

Write the sample of a new version with `python -m tests.envs.test_golden`.
"""

import hashlib
import json

import gymnasium
import pytest
from gymnasium.spaces import flatten

import ink_agents
from ink_env import table_env
from ink_env.envs.rewards import REWARDS
from tests.helpers import SAMPLES

SAMPLE = SAMPLES / "playthroughs-v0.jsonl"
ENCODED_SAMPLE = SAMPLES / "playthroughs-encoded-v0.json"
ENCODED = ("InkDraft-v0", "InkMini-v0", "InkGrid-v0")
SOLO = [{"seed": seed, "level": "all", "reward": REWARDS[seed % 3]} for seed in range(6)]
TABLES = [{"seed": players, "players": players} for players in (2, 3, 4)]


def digest(*arrays):
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:8]


def solo_playthrough(choose, seed, **options):
    """A line for each step: move, action, observation, mask, reward; then the next episode's first view."""
    env = gymnasium.make("ink_env:InkSolo-v0", strict=True, **options)
    lines, game = [digest(env.reset(seed=seed)[0])], env.unwrapped.game
    while not game.over:
        action = game.action_of(move := choose(game))
        observation, reward, _, _, info = env.step(action)
        lines.append(f"{move}: {action} {digest(observation)} {digest(info['action_mask'])} {reward:.4f}")
    return [*lines, digest(env.reset()[0])]


def table_playthrough(choose, seed, players):
    env = table_env(players, strict=True)
    env.reset(seed=seed)
    lines = []
    while not env.game.over:
        agent, action = env.agent_selection, env.game.action_of(move := choose(env.game))
        env.step(action)
        views = [env.observe(other) for other in env.agents]
        seen, masks = (digest(*(view[key] for view in views)) for key in ("observation", "action_mask"))
        lines.append(f"{move}: {agent} {action} {seen} {masks} {list(env.rewards.values())}")
    env.reset()
    return [*lines, digest(env.last()[0]["observation"])]


def encoded_playthrough(env_id, seed):
    """A line for each step of random play: action, observation, mask and reward; then the moves."""
    env, over = gymnasium.make(env_id, level="all", strict=True), False
    lines = [digest(flatten(env.observation_space, env.reset(seed=seed)[0]))]
    while not over:
        observation, reward, over, _, info = env.step(action := env.unwrapped.sample())
        seen = digest(flatten(env.observation_space, observation))
        lines.append(f"{action} {seen} {digest(info['action_mask'])} {reward:.4f}")
    return [*lines, ";".join(env.unwrapped.game.record()["moves"])]


def expert_playthrough(seed):
    """The grid in a game of `heuristic`, which reaches the bonuses that random play seldom does."""
    env, agent = gymnasium.make("InkGrid-v0", strict=True), ink_agents.load("heuristic")
    env.reset(seed=seed)
    lines, game = [], env.unwrapped.game
    while not game.over:
        observation, _, _, _, info = env.step(action := env.unwrapped.action_of(move := agent.choose(game)))
        lines.append(
            f"{move}: {action} {digest(flatten(env.observation_space, observation), info['action_mask'])}"
        )
    return lines


def encoded_playthroughs():
    games = {f"{env_id} {seed}": encoded_playthrough(env_id, seed) for env_id in ENCODED for seed in range(3)}
    return games | {f"InkGrid-v0 heuristic {seed}": expert_playthrough(seed) for seed in range(4)}


def test_the_playthroughs_of_the_other_encodings_are_unchanged():
    assert encoded_playthroughs() == json.loads(ENCODED_SAMPLE.read_text())


def playthrough(choose, options):
    return (table_playthrough if "players" in options else solo_playthrough)(choose, **options)


@pytest.mark.parametrize("options", SOLO + TABLES, ids=str)
def test_a_playthrough_is_unchanged(options):
    stored = map(json.loads, SAMPLE.read_text().splitlines())
    lines = next(each["lines"] for each in stored if each["options"] == options)
    moves = (line.partition(":")[0] for line in lines if ":" in line)
    assert playthrough(lambda game: next(moves), options) == lines


if __name__ == "__main__":
    agent = ink_agents.load("heuristic")
    stored = [{"options": each, "lines": playthrough(agent.choose, each)} for each in SOLO + TABLES]
    SAMPLE.write_text("".join(json.dumps(each) + "\n" for each in stored))
    ENCODED_SAMPLE.write_text(json.dumps(encoded_playthroughs(), indent=0) + "\n")
