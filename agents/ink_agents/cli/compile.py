"""`ink compile`: fill the kernel cache by doing a little of everything."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import gymnasium

import ink_agents
from ink_agents.analysis import Judge
from ink_agents.matches.loop import play_games
from ink_env import Batch, Game, InkError
from ink_env.checks.messages import show, suggest_or_list
from ink_env.ids import ENVS
from ink_env.kernels import cache_folder


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")


def run(args: argparse.Namespace) -> None:
    parts = list(dict.fromkeys(part.lower() for part in args.parts))
    for part in parts:
        if part not in PARTS:
            raise InkError(f"unknown part {show(part)}{suggest_or_list(part, PARTS, 'parts')}")
    parts = parts or [part for part in PARTS if part != "training" or find_spec("sb3_contrib")]
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InkError(f"{folder}: cannot keep kernels here ({error.strerror}); set INK_CACHE_DIR") from None
    for number, part in enumerate(parts, 1):
        began = time.monotonic()
        PARTS[part]()
        print(f"{number} of {len(parts)}: {part}, in {time.monotonic() - began:.0f} s", file=sys.stderr)
    print(f"The kernels are in {folder}.")


def _environments() -> None:
    for task in ENVS:
        env = gymnasium.make(f"ink_env:{task}")
        env.step(int(env.reset(seed=0)[1]["action_mask"].argmax()))
        for mode in ("next_step", "same_step"):
            envs = gymnasium.make_vec(f"ink_env:{task}", 2, turns=1, autoreset_mode=mode)
            envs.reset(seed=0)
            for _ in range(20):
                envs.step(envs.unwrapped.sample())  # type: ignore[attr-defined]
    Batch(1).move_features()


def _agents() -> None:
    for name in ("random", "greedy", "heuristic", "cnn", "ppo", "zero@1", "value", "champion@1"):
        agent = ink_agents.load(f"builtin:{name}")
        play_games(agent, [0])
        agent.choose(Game(seed=0))


def _analysis() -> None:
    game, agent = Game(seed=0, turns=2), ink_agents.load("builtin:heuristic")
    while not game.over:
        game.play(agent.choose(game))
    Judge().analyse(game)


def _training() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sizes = {"cnn": "num_envs", "ppo": "envs", "value": "games_per_round", "zero": "num_envs"}
        for algorithm, small in sizes.items():
            overrides = {"steps": 1, "device": "cpu", "validation.games": 1, f"{algorithm}.{small}": 32}
            ink_agents.train(
                f"builtin:{algorithm}", out=Path(folder, algorithm), overrides=overrides, quiet=True
            )


PARTS: dict[str, Callable[[], None]] = {
    "environments": _environments,
    "agents": _agents,
    "analysis": _analysis,
    "training": _training,
}
