"""The options that the environments share, and their checks."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from ink_env import deals
from ink_env._checks.messages import show, suggest
from ink_env._compile.structs import Array
from ink_env.components import Components
from ink_env.envs.episodes import DISABLED, MAX_LEVEL_CHOICES, SETUP
from ink_env.envs.rewards import reward_code
from ink_env.errors import InkError
from ink_env.game import Game
from ink_env.levels import LEVELS, level_name

LevelChoice = str | Sequence[str] | None
RENDER_MODES = ["ansi", "rgb_array"]
RENDER_FPS = 2


def new_setup(components: Components, level: LevelChoice, reward: str, gamma: float) -> Array:
    """An array of one SETUP record, without autoreset."""
    if isinstance(gamma, bool) or not isinstance(gamma, Real) or not 0 <= gamma <= 1:
        raise InkError(f"gamma must be a number from 0 to 1, not {show(gamma)}")
    setups = np.zeros(1, SETUP)
    setups["box"] = deals.box_for(components, 1)
    setups["reward"], setups["gamma"], setups["autoreset"] = reward_code(reward), gamma, DISABLED
    setups["bottle_share"] = 1 / (components.palette_bottles + components.wild_bottles)
    set_levels(setups, level)
    return setups


def set_levels(setups: Array, level: LevelChoice) -> None:
    names: Any = [deals.DEFAULT_LEVEL if level is None else level]
    if isinstance(level, str) and level.strip().lower() == "all":
        names = LEVELS
    elif isinstance(level, list | tuple) or getattr(level, "ndim", 0) == 1:
        names = level
    if not 1 <= len(names) <= MAX_LEVEL_CHOICES:
        raise InkError(f"a list of levels has from 1 to {MAX_LEVEL_CHOICES} names, not {len(names)}")
    setups["last_turns"][0, : len(names)] = [LEVELS[level_name(name)] for name in names]
    setups["level_count"] = len(names)


def check_flag(value: object, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InkError(f"{name} must be True or False, not {show(value)}")
    return bool(value)


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InkError(f"unknown render mode {show(mode)}; the modes are {' and '.join(RENDER_MODES)}")
    return mode


def check_options(options: object, *known: str) -> Mapping[str, Any]:
    """The options of a reset. If any keys are `known`, others are refused."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise InkError(f"the options of reset must be a dict, not {show(options)}")
    for key in options:
        if known and key not in known:
            raise InkError(
                f"unknown option {show(key)}{suggest(key, known)}; reset takes {' and '.join(known)}"
            )
    return options


def check_game(game: object, players: int, components: Components) -> Game:
    """`game`, if an episode can start from it."""
    if not isinstance(game, Game):
        raise InkError(f"the option 'game' must be an ink_env.Game, not {show(game)}")
    if game.players != players:
        raise InkError(f"the game is for {game.players} and the environment for {players} players")
    if game.components.fingerprint != components.fingerprint:
        raise InkError("the game has other components; make the environment with components=game.components")
    if game.over:
        raise InkError("the game is over, so no episode can start from it")
    return game


def rendered(game: Game, mode: str | None) -> Any:
    if mode is None:
        warnings.warn("render() needs an environment made with a render_mode", stacklevel=3)
        return None
    from ink_env import render

    return render.to_text(game) if mode == "ansi" else render.to_rgb(game)


def warn_of_illegal_action() -> None:
    warnings.warn(
        "an illegal action ended an episode with the worst return. Choose among action_masks(); with "
        "MaskablePPO, evaluate with sb3_contrib.common.maskable.evaluation.evaluate_policy or "
        "MaskableEvalCallback, not their plain namesakes. strict=True raises instead. "
        "This environment will not warn again.",
        stacklevel=3,
    )
