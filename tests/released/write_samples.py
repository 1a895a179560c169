"""Write the files that a release's users may have stored, for later releases to open.

Run it with that release installed: `python tests/released/write_samples.py tests/released/VERSION`.
"""

import json
import lzma
import os
import pickle
import shutil
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import gymnasium
import numpy as np
import torch

import ink_agents
import ink_env
from ink_agents.offline import read_episodes, to_minari
from ink_agents.opponents import AgainstAgents
from ink_env.envs.wrappers import GridPlanes

SAMPLES = Path(__file__).parents[1] / "samples"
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


def things_to_pickle(value_run):
    solo = "ink_env:InkSolo-v0"
    things = {
        "game": ink_env.Game(1, "novel"),
        "replayed game": ink_env.Game.from_record(ink_env.Game(2, players=2).record()),
        "batch": ink_env.Batch(3, seed=3),
        "solo": gymnasium.make(solo, level="all", reward="shaped"),
        "planes": GridPlanes(gymnasium.make(solo), size=12),
        "vector": gymnasium.make_vec(solo, 3, autoreset_mode="same_step"),
        "table": ink_env.table_env(3),
        "against formulas": AgainstAgents(["heuristic", "greedy", "random"]),
        "against networks": AgainstAgents(["ppo", str(value_run), f"{value_run}@50"]),
    }
    for thing in things.values():
        if hasattr(thing, "reset"):
            thing.reset(seed=4)
    things["sb3"] = ink_agents.make_vec_env(2, seed=4)
    things["sb3"].reset()
    return things


def write(folder, scratch):
    os.chdir(scratch)
    run = Path("stored/value-run")
    tiny = {"games_per_round": 512, "batch_size": 2, "reuse": 1e-4}
    # Embeddings that start at zero, and one small update, make a run that compresses well.
    randn = torch.randn
    with patch("torch.randn", lambda shape: randn(shape) * (shape[0] <= 64)):
        config = {"algorithm": "value", "steps": 1, "validation": {"games": 2}, "value": tiny}
        ink_agents.train(config, out=run, quiet=True)
    shutil.rmtree(run / "tensorboard")
    (run / ".lock").unlink(missing_ok=True)

    os.environ["MINARI_DATASETS_PATH"] = str(Path("stored/minari").resolve())
    solo = next(read_episodes(SAMPLES / "records-1.jsonl"))
    to_minari([solo], "ink/sample-v0")
    document = ink_agents.evaluate(
        ["heuristic", "greedy"], level="novel", games=8, store="stored/games.store"
    )
    Path("stored/results.json").write_text(json.dumps(document))

    things = things_to_pickle(run)
    for thing in things.values():
        play_on(thing, 3)
    with lzma.open(folder / "pickles.xz", "wb") as stream:
        pickle.dump(things, stream)
    expected = {
        "pickles": {name: play_on(thing) for name, thing in things.items()},
        "value-run": moves_of(ink_agents.load(run), 1),
        "run-1": moves_of(ink_agents.load(SAMPLES / "run-1"), 1),
        "agents": {name: moves_of(ink_agents.load(name), games) for name, games in GAMES.items()},
    }
    Path("stored/expected.json").write_text(json.dumps(expected))
    shutil.make_archive(folder / "stored", "xztar", "stored")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(sys.argv.pop()).resolve(), scratch)
