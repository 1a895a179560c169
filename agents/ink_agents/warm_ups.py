"""Small jobs that between them use every kernel, and so fill the cache.

`ink compile` runs them all, and `python -m ink_agents.warm_ups NAME...` runs some for `compiling_ahead`.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import ink_agents
from ink_env import Batch, Episodes, Game, Task, table_env
from ink_env.ids import DRAFT, GRID, SOLO, TEXT
from ink_env.kernels import SEAT, TABLE, compile_for_callers
from ink_env.notation.batched import move_texts

_SMALL_BATCH = {
    "value": "games_per_round",
    "ppo": "envs",
    "zero": "num_envs",
    "cnn": "num_envs",
    "bc": "num_envs",
}


def _move() -> None:
    Game(0).play_action(0)


def _value_network() -> None:
    """A search reaches these kernels last, so they can be ready by then."""
    from ink_agents.algorithms.value.network.evaluator import evaluate

    compile_for_callers(evaluate, np.zeros(1, TABLE)[0], np.zeros(1, SEAT), 0, False, np.zeros(1, np.float32))


def _dealt() -> Episodes:
    episodes = Episodes(Task())
    episodes.reset(0)
    return episodes


def _episodes() -> None:
    episodes = _dealt()
    episodes.batch.are_legal([0])
    episodes.step([0])


def _records() -> None:
    batch, first = _dealt().batch, np.zeros(1, np.int64)
    move_texts(batch.tables, batch.seats, first, first)
    batch.step(first)


def _positions() -> None:
    from ink_env import reveals
    from ink_env.render import to_rgb

    batch, game = Batch(2), Game(0)
    batch.move_features()
    reveals.outcomes(batch, batch.sample())
    reveals.samples(batch.afterstates(batch.sample()), [0, 1])
    batch.action_masks()
    Batch.from_observations(batch.observe()).play_out()
    game.play(game.legal_moves()[0])
    to_rgb(Game.from_position(Game.from_record(game.record()).position()))


def _environment(name: str) -> None:
    env: Any = gymnasium.make(f"ink_env:{name}").unwrapped
    env.reset(seed=0)
    env.step(env.sample())
    for mode in ("next_step", "same_step"):
        envs: Any = gymnasium.make_vec(f"ink_env:{name}", 2, turns=1, autoreset_mode=mode)
        envs.reset(seed=0)
        for _ in range(20):
            envs.step(envs.sample())
        envs.legal_actions()
    encoding, batch = envs.encoding, Batch(1)
    encoding.to_actions(batch, encoding.legal_moves(batch)[:1])
    if name == GRID:
        encoding.observe_sparse(batch)


def _other_environments() -> None:
    from ink_agents.opponents import AgainstAgentsVectorEnv

    table, text = table_env(), gymnasium.make(f"ink_env:{TEXT}")
    table.reset(seed=0)
    table.step(table.last()[0]["action_mask"].argmax())
    text.reset(seed=0)
    text.step("take 1")
    for opponent in ("builtin:heuristic", "builtin:random"):
        envs = AgainstAgentsVectorEnv(2, opponent)
        envs.reset(seed=0)
        for _ in range(10):
            envs.step(envs.sample())


def _decision(name: str) -> None:
    ink_agents.load(f"builtin:{name}").decide(_dealt().batch, np.zeros(1, np.int64))


def _games(name: str) -> None:
    from ink_agents.matches.exploration import Exploration
    from ink_agents.matches.loop import play_games

    agent, task = ink_agents.load(f"builtin:{name}"), Task(turns=2)
    play_games(agent, [0], task)
    play_games(agent, [0], task, exploration=Exploration(0.5, None))
    play_games(agent, [0], task, exploration=Exploration(None, 1.0))
    agent.choose(Game(seed=0))


def _appraisal() -> None:
    from ink_agents.algorithms.value.search.variations import single_moves

    champion: Any = ink_agents.load("builtin:champion@1")
    champion.futures(Batch(1), single_moves(np.zeros(1, np.int64)))


def _analysis() -> None:
    from ink_agents.analysis import Judge

    game, agent = Game(seed=0, turns=2), ink_agents.load("builtin:heuristic")
    while not game.over:
        game.play(agent.choose(game))
    Judge().analyse(game)


def _training(algorithm: str) -> None:
    size = f"{algorithm}.{_SMALL_BATCH[algorithm]}"
    overrides = {"steps": 1, "device": "cpu", "threads": 1, "validation.games": 1, size: 32}
    with tempfile.TemporaryDirectory() as folder:
        ink_agents.train(f"builtin:{algorithm}", out=Path(folder, "run"), overrides=overrides, quiet=True)


Job = Callable[[], None]
_PLAYERS = ("value", "heuristic", "champion@1", "zero@1", "cnn", "ppo", "random")

# The parts of `ink compile`. Jobs that stand together have few kernels in common, and so run well together.
PARTS: dict[str, list[Job]] = {
    "environments": [
        *(partial(_environment, name) for name in (SOLO, GRID, DRAFT)),
        _positions,
        _other_environments,
    ],
    "agents": [partial(_games, name) for name in _PLAYERS],
    "analysis": [_appraisal, _analysis],
    "training": [partial(_training, algorithm) for algorithm in _SMALL_BATCH],
}
# What `compiling_ahead` can ask for. These do no more than their callers will.
AHEAD: dict[str, Job] = {
    "move": _move,
    "episodes": _episodes,
    "records": _records,
    "value network": _value_network,
    "appraisal": _appraisal,
    "heuristic": partial(_decision, "heuristic"),
    "value": partial(_decision, "value"),
    "champion": partial(_decision, "champion@1"),
}

if __name__ == "__main__":
    for wanted in sys.argv[1:]:
        AHEAD[wanted]()
