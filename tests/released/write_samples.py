"""Write the files that a release's users may have stored, for later releases to open.

Run it with that release installed: `python -m tests.released.write_samples tests/released/VERSION`.
"""

import hashlib
import json
import lzma
import os
import pickle
import shutil
import sys
import tempfile
from pathlib import Path

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO

import ink_agents
import ink_env
from ink_agents.cli.main import main
from ink_agents.offline import read_episodes, to_minari
from ink_agents.opponents import AgainstAgents, AgainstAgentsVectorEnv
from ink_env.tile_sets import generate

GAMES = {"random": 20, "greedy": 20, "heuristic": 20, "ppo": 20, "value": 20, "champion@300": 2}


def play_on(thing, steps=12):
    """Take some steps in a game, a batch or an environment, and return sums of what was seen."""
    seen = []
    for _ in range(steps):
        if isinstance(thing, ink_env.Game):
            thing.play(thing.legal_moves()[0])
            observation = thing.observe()
        elif isinstance(thing, ink_env.Batch):
            thing.step(thing.sample())
            observation = thing.observe()
        elif hasattr(thing, "agent_selection"):
            thing.step(thing.game.legal_actions()[0])
            observation = thing.last()[0]["observation"]
        else:
            observation = thing.step(thing.unwrapped.action_masks().argmax(axis=-1))[0]
            observation = observation["planes"] if isinstance(observation, dict) else observation
        seen.append(int(np.sum(observation, dtype=np.int64)))
    return seen


def moves_of(agent, games):
    """Each game's moves on one line: solo games at Maestro, then as many at a table of three."""
    lines = []
    for seed in range(2 * games):
        game = ink_env.Game(seed, "maestro") if seed < games else ink_env.Game(seed, players=3)
        while not game.over and (game.players == 1 or game.turn < 5):
            game.play(agent.choose(game))
        lines.append(";".join(game.record()["moves"]))
    return lines


def play_through(env, steps=60):
    """A digest of each step of an environment, over the end of its episode and into the next."""

    def arrays(value):
        if isinstance(value, dict):
            return [part for key in sorted(value) if key != "episode" for part in arrays(value[key])]
        if isinstance(value, list | tuple) or getattr(value, "dtype", None) == np.object_:
            return [part for each in value if each is not None for part in arrays(each)]
        return [np.asarray(value, np.float64)]

    seen = []
    for step in range(steps):
        if hasattr(env, "agent_selection"):
            observation, reward, ended, _, info = env.last()
            stepped = observation, reward, info
            env.reset() if ended else env.step(np.flatnonzero(observation["action_mask"])[0])
        else:
            masks = env.unwrapped.action_masks()
            stepped = env.step((masks * np.random.default_rng(step).random(masks.shape)).argmax(axis=-1))
            if masks.ndim == 1 and (stepped[2] or stepped[3]):
                env.reset()
        seen.append(hashlib.sha256(b"".join(each.tobytes() for each in arrays(stepped))).hexdigest()[:8])
    return seen


def bottles_placed(step):
    return step.placed


def environments():
    sets = ["standard", generate(1).with_bottles((2, 3))]
    envs = {
        "solo": gymnasium.make("InkSolo-v0", level="all", reward="shaped", gamma=0.9, components=sets),
        "draft": gymnasium.make("InkDraft-v0", partner="random", turns=6),
        "mini": gymnasium.make("InkMini-v0", window=10, reward=bottles_placed, max_episode_steps=20),
        "grids": gymnasium.make_vec("InkGrid-v0", 3, autoreset_mode="same_step", max_episode_steps=17),
        "drafts": gymnasium.make_vec("InkDraft-v0", 2, components=sets, partner="greedy"),
        "solos": gymnasium.make_vec("InkSolo-v0", 3, dense_masks=False, reward="win", bottles=5),
        "table": ink_env.table_env(3, reward="bottles", components=sets),
        "draft table": ink_env.table_env(
            2, encoding=ink_env.encodings.make_encoding("draft", partner="random")
        ),
        "against": AgainstAgents(["random", "ppo"], reward="shaped", encoding="grid", components=sets),
        "tables": AgainstAgentsVectorEnv(3, "random", reward="bottles", components=sets),
        "sb3": ink_agents.make_vec_env(2, env="InkMini-v0", seed=4),
        "sb3 tables": ink_agents.make_vec_env(2, opponents="heuristic", seed=4, components=sets),
    }
    for name, env in envs.items():
        env.reset(**({} if name.startswith("sb3") else {"seed": 4}))
    envs["solos"].envs[1].set_turns(3)
    envs["solos"].set_attr("mine", [1, 2, 3])
    envs["grids"].set_bottles(3)
    return envs


def outputs_of(model):
    env = gymnasium.make("InkMini-v0", window=6)
    observation, _ = model.policy.obs_to_tensor(env.reset(seed=1)[0])
    with torch.no_grad():
        return model.policy.get_distribution(observation).logits[0, -92:-80].tolist()


def write(folder, scratch):
    os.chdir(scratch)
    os.mkdir("stored")
    os.environ["MINARI_DATASETS_PATH"] = str(Path("stored/minari").resolve())
    tiny = {"num_envs": 4, "num_steps": 2, "width": 2}
    config = {"algorithm": "cnn", "steps": 1, "validation": {"games": 2}, "cnn": tiny}
    ink_agents.train(config, out="stored/cnn-run", quiet=True)
    shutil.rmtree("stored/cnn-run/tensorboard")
    env = gymnasium.make("InkMini-v0", window=6)
    model = MaskablePPO(ink_agents.GridPolicy, env, n_steps=64, policy_kwargs={"width": 2})
    model.save("stored/model.zip")

    for task in ("InkDraft-v0", "InkMini-v0"):
        main(f"rollout heuristic --env {task} --games 1 --seed 20000 --out stored/{task}.jsonl".split())
        to_minari(read_episodes(f"stored/{task}.jsonl", env=task), f"ink/{task}")
    few = {"level": "novel", "games": 8, "seed": 0, "store": "stored/games.store"}
    document = ink_agents.evaluate(["heuristic", "ppo"], env="InkMini-v0", **few)
    ink_agents.evaluate(["value", "champion@20", "stored/cnn-run"], **few)
    Path("stored/results.json").write_text(json.dumps(document))
    Path("stored/analysis.json").write_text(
        json.dumps(ink_agents.analyse("stored/InkMini-v0.jsonl", effort=20))
    )

    envs = environments()
    for env in envs.values():
        play_through(env, 3)
    with lzma.open(folder / "pickles.xz", "wb") as stream:
        pickle.dump(envs, stream)
    expected = {
        "pickles": {name: play_through(env) for name, env in envs.items()},
        "cnn-run": moves_of(ink_agents.load("stored/cnn-run"), 1),
        "model": outputs_of(model),
        "agents": {name: moves_of(ink_agents.load(name), 2) for name in ("cnn", "value", "champion@300")},
    }
    Path("stored/expected.json").write_text(json.dumps(expected))
    shutil.make_archive(folder / "stored", "xztar", "stored")


if __name__ == "__main__":
    from tests.released import write_samples  # so that pickles name this module, and not __main__

    with tempfile.TemporaryDirectory() as scratch:
        write_samples.write(Path(sys.argv.pop()).resolve(), scratch)
