"""The options that the environments share, and their checks."""

import dataclasses
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from ink_env import deals
from ink_env.checks.containers import is_list
from ink_env.checks.messages import show, suggest
from ink_env.checks.numbers import as_integer
from ink_env.components import Components
from ink_env.errors import InkError
from ink_env.game import Game
from ink_env.levels import LEVELS, level_name
from ink_env.seeds import MAX_SEED, TRAINING_START, check_seed

LevelChoice = str | Sequence[str] | None
RENDER_MODES = ["ansi", "rgb_array"]
TABLE_RENDER_MODES = ["human", *RENDER_MODES]
RENDER_FPS = 2


def level_names(level: LevelChoice, most: int) -> tuple[str, ...]:
    """The name of a level, those in a list of at most `most`, or "all"."""
    names: Any = [deals.DEFAULT_LEVEL if level is None else level]
    if isinstance(level, str) and level.strip().lower() == "all":
        names = LEVELS
    elif is_list(level):
        names = level
    if not 1 <= len(names) <= most:
        raise InkError(f"a list of levels has from 1 to {most} names, not {len(names)}")
    return tuple(map(level_name, names))


def seed_of_env(seed: object) -> int:
    """Gymnasium allows a seed of any size, and wrappers draw 64 bits. A large one names a training deal."""
    number = as_integer(seed)
    if number is not None and number > MAX_SEED:
        return number % MAX_SEED | TRAINING_START
    return check_seed(seed)


def seeds_of_envs(seed: Any, count: int) -> NDArray[np.int64]:
    """A seed for each env, or -1 for one that goes on to its next deal."""
    if seed is None:
        return np.full(count, -1)
    if not is_list(seed):
        seed_of_env(seed)
        seed = range(int(seed), int(seed) + count)
    if len(seed) != count:
        raise InkError(f"{len(seed)} seeds were given for {count} envs")
    return np.array([-1 if each is None else seed_of_env(each) for each in seed], np.int64)


def spec_of_one(spec: EnvSpec, max_episode_steps: int | None) -> EnvSpec:
    """The spec that makes one env of a vector environment."""
    of_the_batch = (
        "num_envs",
        "vectorization_mode",
        "autoreset_mode",
        "dense_masks",
        "dense_planes",
        "threads",
        "max_episode_steps",
    )
    options = {name: value for name, value in spec.kwargs.items() if name not in of_the_batch}
    return dataclasses.replace(spec, kwargs=options, max_episode_steps=max_episode_steps)


def check_autoreset_mode(mode: object) -> AutoresetMode:
    for known in AutoresetMode:
        if mode is known or (
            isinstance(mode, str) and mode.lower() in (known.name.lower(), known.value.lower())
        ):
            return known
    names = ", ".join(known.name.lower() for known in AutoresetMode)
    raise InkError(f"unknown autoreset mode {show(mode)}; the modes are {names}")


def check_flag(value: object, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InkError(f"{name} must be True or False, not {show(value)}")
    return bool(value)


def check_render_mode(mode: str | None, modes: Sequence[str]) -> str | None:
    if mode is not None and mode not in modes:
        raise InkError(f"unknown render mode {show(mode)}; the modes are {' and '.join(modes)}")
    return mode


def check_options(options: object, *known: str) -> Mapping[str, Any]:
    """The options of a reset. Other keys than the `known` ones may be a wrapper's, and are ignored."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise InkError(f"the options of reset must be a dict, not {show(options)}")
    for key in options:
        if key not in known and (hint := suggest(key, known)):
            warnings.warn(f"reset ignores the option {show(key)}{hint}", stacklevel=4)
    return options


def check_game(game: object, players: int, *components: Components) -> Game:
    """`game`, if an episode can start from it in an environment that takes any of `components`."""
    if not isinstance(game, Game):
        raise InkError(f"the option 'game' must be an ink_env.Game, not {show(game)}")
    if game.players != players:
        raise InkError(f"the game is for {game.players} and the environment for {players} players")
    if game.components.fingerprint not in [each.fingerprint for each in components]:
        raise InkError("the game has other components; make the environment with components=game.components")
    if game.over:
        raise InkError("the game is over, so no episode can start from it")
    return game


def rendered(game: Game, mode: str | None) -> Any:
    if mode is None:
        warnings.warn("render() needs an environment made with a render_mode", stacklevel=3)
        return None
    from ink_env import render

    if mode == "human":
        print(game)
        return None
    return render.to_text(game) if mode == "ansi" else render.to_rgb(game)


def warn_of_illegal_action() -> None:
    warnings.warn(
        "an illegal action ended an episode with the worst return. Choose among action_masks(); with "
        "MaskablePPO, evaluate with sb3_contrib.common.maskable.evaluation.evaluate_policy or "
        "MaskableEvalCallback, not their plain namesakes. strict=True raises instead. "
        "This environment will not warn again.",
        stacklevel=3,
    )
