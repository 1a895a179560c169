"""A task: everything that decides what an episode is."""

import hashlib
import inspect
import json
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from ink_env import deals, ids
from ink_env.checks.containers import as_list, is_list
from ink_env.checks.messages import show, suggest_or_list
from ink_env.checks.numbers import plain, real_number, whole_number
from ink_env.components import Components, SetChoice, load_components, load_sets
from ink_env.encodings import Encoding, make_encoding
from ink_env.envs import options as checks
from ink_env.envs.options import LevelChoice
from ink_env.envs.own_rewards import RewardFunction
from ink_env.envs.rewards import reward_code
from ink_env.errors import InkError
from ink_env.extensions import extension
from ink_env.fingerprints import digest_of
from ink_env.levels import LEVELS
from ink_env.migrations.pickles import FORMAT as PICKLE_FORMAT
from ink_env.migrations.pickles import check_format
from ink_env.movers import Mover
from ink_env.pieces import MAX_PLAYERS, MAX_ROUNDS
from ink_env.seeds import MAX_SEED

__all__ = ["Task"]

FORMAT = 1  # of `to_dict`
MAX_LEVEL_CHOICES = 1000
Bottles = int | tuple[int, int] | None


@dataclass(frozen=True, init=False, repr=False)
class Task:
    """What a learner is asked to play. Its arguments are the options of every environment.

    - `level` is the level of the solo game, a list to draw from for each episode, or "all". The default is
      Principiante.
    - `turns` gives a solo game from 1 to 14 turns, in place of a level.
    - `bottles` replaces each player's bottles, as `Components.with_bottles` takes them.
    - `components` is a components file or object, a family of sets, or a list of these to draw from for each
      episode. The default is the standard set.
    - `encoding` says what the learner sees and how it numbers its actions: "flat", "grid", "draft" or "text".
    - `window` is the number of squares along a side of the grid, from 6 to 64. The default is 16.
    - `partner` is the agent that plays the rest of each turn in the draft, which is "heuristic" by default.
    - `players` is from 1, the default, to 4. Without opponents, the learner plays every seat.
    - `opponents` are one to three agents, or their names, that play all the seats but the learner's.
    - `seat` is the learner's place among opponents, from 0. By default it is drawn for each episode.
    - `reward` is "bottles", "win", "shaped" or a function of a `Transition`. The default is "bottles" in the
      solo game, and "win" at a table.
    - `gamma` is the learner's discount, from 0 to 1. Of the built-in rewards, only "shaped" uses it.
    - `max_episode_steps` truncates an episode after so many steps. By default there is no limit.
    - `strict` makes an illegal action raise `IllegalMove`. Otherwise it ends the episode with the worst
      return.
    - `render_mode` is "ansi" for text, "rgb_array" for a picture or, at a table, "human" to print the text.

    A task cannot be changed, and `replace` gives a new one. Raises `InkError` for an option that is out of
    range, or that does not fit the others.

    ```python
    task = ink_env.Task.of("InkGrid-v0", level="maestro", window=16)
    print(task.encoding.action_count, task.replace(turns=6).to_dict()["reduced"])
    ```
    """

    encoding: Encoding
    # The levels to draw from. It is None at a table, and with turns that no level has.
    level: tuple[str, ...] | None
    turns: int | None
    components: tuple[Components, ...]  # The sets to draw from, as they are before `bottles` is applied.
    bottles: Bottles
    players: int
    opponents: tuple[Mover, ...] | None
    seat: int | None  # The learner's seat among opponents, or None if it is drawn.
    reward: str | RewardFunction
    gamma: float
    max_episode_steps: int | None
    strict: bool  # This changes nothing in legal play, so it is no part of the fingerprint.
    render_mode: str | None  # This is no part of the fingerprint either.

    def __init__(
        self,
        level: LevelChoice = None,
        *,
        turns: int | None = None,
        bottles: Bottles = None,
        components: SetChoice = None,
        encoding: str | Encoding = "flat",
        window: int | None = None,
        partner: Any = None,
        players: int | None = None,
        opponents: Any = None,
        seat: int | None = None,
        reward: str | RewardFunction | None = None,
        gamma: float = 1.0,
        max_episode_steps: int | None = None,
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        own = {
            name: value for name, value in {"window": window, "partner": partner}.items() if value is not None
        }
        encoding = make_encoding(encoding, **own)
        if opponents is not None:
            opponents = _seated(opponents, players, encoding)
            players = len(opponents) + 1
        elif seat is not None:
            raise InkError("only a learner with opponents has a seat to choose")
        players = whole_number(1 if players is None else players, "players", 1, MAX_PLAYERS)
        levels: tuple[str, ...] | None = None
        if turns is not None:
            turns = deals.check_turns(turns, level, players)
            if levels := tuple(name for name in LEVELS if LEVELS[name] == turns) or None:
                turns = None
        elif players == 1:
            levels = checks.level_names(level, MAX_LEVEL_CHOICES)
        else:
            deals.check_level(level, players)  # type: ignore[arg-type]
        if reward is None:
            reward = "bottles" if players == 1 else "win"
        elif not callable(reward):
            reward_code(reward)
        if max_episode_steps not in (None, -1):  # Gymnasium's two ways to ask for no limit
            max_episode_steps = whole_number(max_episode_steps, "max_episode_steps", 1, MAX_SEED)
        else:
            max_episode_steps = None
        modes = checks.RENDER_MODES if players == 1 else checks.TABLE_RENDER_MODES
        vars(self).update(
            encoding=encoding,
            level=levels,
            turns=turns,
            components=tuple(load_sets(components, players)),
            bottles=tuple(map(plain, bottles)) if is_list(bottles) else plain(bottles),
            players=players,
            opponents=opponents,
            seat=None if seat is None else whole_number(seat, "seat", 0, players - 1),
            reward=reward,
            gamma=real_number(gamma, "gamma", 0, 1),
            max_episode_steps=max_episode_steps,
            strict=checks.check_flag(strict, "strict"),
            render_mode=checks.check_render_mode(render_mode, modes),
        )
        assert self.sets  # which checks the bottles

    @classmethod
    def of(cls, env: str = ids.SOLO, /, **options: Any) -> "Task":
        """Return the task of the environment whose id is `env`, with the `options` that `Task` takes.

        It is the one that `gymnasium.make(env, **options)` plays.
        """
        for name in options.keys() - OPTIONS:
            raise InkError(f"unknown option {show(name)}{suggest_or_list(name, OPTIONS, 'options')}")
        return cls(**ids.TASKS[ids.task_id(env)] | options)

    def replace(self, **changes: Any) -> "Task":
        """Return the same task with the options in `changes`. A level replaces turns, and the reverse."""
        lengths = {"level": None, "turns": None} if changes.keys() & {"level", "turns"} else {}
        return self.of(**self._options() | lengths | changes)

    @cached_property
    def sets(self) -> tuple[Components, ...]:
        """The sets that games are dealt from: the components, with the task's bottles."""
        return tuple(each.with_bottles(self.bottles) for each in self.components)

    @property
    def last_turns(self) -> list[int]:
        """The lengths of a game in turns, of which each episode draws one."""
        return [LEVELS[name] for name in self.level] if self.level else [self.turns or MAX_ROUNDS]

    @property
    def window(self) -> int | None:
        """The size of the grid, or None in another encoding."""
        return self.encoding.window

    @property
    def partner(self) -> Mover | None:
        """The agent that plays the rest of the draft's turns, or None in another encoding."""
        return self.encoding.partner

    @property
    def movers(self) -> tuple[Mover, ...]:
        """The agents that make the moves which are not the learner's."""
        return (self.partner,) if self.partner else self.opponents or ()

    @property
    def env(self) -> str:
        """The id of the environment that has this encoding."""
        if self.encoding.name == "grid":
            return ids.MINI if self.bottles in (4, (0, 4)) else ids.GRID
        return {"draft": ids.DRAFT, "text": ids.TEXT}.get(self.encoding.name, ids.SOLO)

    def to_dict(self) -> dict[str, Any]:
        """The task, ready for JSON. Agents and functions are named, and cannot be loaded from it.

        | key | value |
        |---|---|
        | `format`, `env`, `encoding`, `window` | 1, the id of the environment, and what its learner sees |
        | `levels` or `turns`, `players`, `seat` | the length of a game, and who sits where |
        | `components`, `bottles` | the fingerprint of each set, and the bottles of the first |
        | `partner`, `opponents`, `reward` | a `name` and a `fingerprint` each, or a built-in reward's name |
        | `gamma`, `max_episode_steps` | those options. A key that does not apply is left out |
        | `reduced` | whether the learner does less than play the real game |
        | `fingerprint` | the task's own |
        """
        return json.loads(self._json)

    @property
    def fingerprint(self) -> str | None:
        """A digest that two tasks share only if they have the same episodes.

        It is None if your own code is the partner, an opponent or the reward, unless that code has a
        `fingerprint` attribute.
        """
        return self.to_dict()["fingerprint"]

    @cached_property
    def _json(self) -> str:
        named = {"partner": _described(self.partner)} if self.partner else {}
        if callable(self.reward):
            named["reward"] = _described_reward(self.reward)
        opponents = list(map(_described, self.opponents or ()))
        plain_parts = {
            "encoding": self.encoding.name,
            "window": self.window,
            "players": self.players,
            "seat": self.seat,
            "levels": self.level,
            "turns": self.turns,
            "components": [each.fingerprint for each in self.sets],
            "reward": None if callable(self.reward) else self.reward,
            "gamma": self.gamma,
            "max_episode_steps": self.max_episode_steps,
        }
        identities = [each["fingerprint"] for each in (*named.values(), *opponents)]
        digest = hashlib.sha256(json.dumps([FORMAT, plain_parts, identities]).encode()).hexdigest()[:16]
        is_smaller = (
            min(each.bottles for each in self.sets) < load_components().bottles
            or self.turns
            or self.max_episode_steps
        )
        parts = {
            "format": FORMAT,
            "env": self.env,
            **plain_parts,
            **named,
            "opponents": opponents or None,
            "bottles": self.sets[0].bottles,
            "reduced": bool(self.partner or is_smaller),
        }
        given = {key: value for key, value in parts.items() if value is not None}
        return json.dumps(given | {"fingerprint": None if None in identities else digest})

    def _options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __getstate__(self) -> dict[str, Any]:
        return {"format": PICKLE_FORMAT, "options": self._options()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(check_format(state)["options"])

    def __repr__(self) -> str:
        length = ", ".join(self.level or ()) or (
            f"{self.turns} turns" if self.turns else f"{self.players} players"
        )
        return f"<Task {self.env}, {length}>"


OPTIONS = tuple(inspect.signature(Task).parameters)


def _seated(opponents: Any, players: int | None, encoding: Encoding) -> tuple[Mover, ...]:
    given = as_list(opponents)
    if not 1 <= len(given) < MAX_PLAYERS:
        raise InkError(f"a learner has from 1 to {MAX_PLAYERS - 1} opponents, not {len(given)}")
    if players is not None and players != len(given) + 1:
        raise InkError(f"this table has {players - 1} seats for opponents, not {len(given)}")
    if encoding.partner:
        raise InkError(f"against agents, the learner makes all its own moves, so {encoding} does not fit")
    return tuple(map(extension("agent loader"), given))


def _described(mover: Mover) -> dict[str, Any]:
    return {"name": mover.name, "fingerprint": mover.identity}


def _described_reward(function: RewardFunction) -> dict[str, Any]:
    name = str(getattr(function, "__name__", type(function).__name__))
    declared = getattr(function, "fingerprint", None)
    return {"name": name, "fingerprint": None if declared is None else digest_of((name, str(declared)))}
