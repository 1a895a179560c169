"""Pickled environments of format 1, from releases 0.1.0 and 0.2.0, each of which kept its own episodes."""

from collections import defaultdict
from typing import Any

import numpy as np

from ink_env.batch import Batch
from ink_env.components import Components
from ink_env.envs.episode_kernels import NOBODY
from ink_env.envs.episodes import Episodes
from ink_env.envs.rewards import REWARDS
from ink_env.envs.task import Task
from ink_env.game import Game
from ink_env.levels import LEVELS
from ink_env.migrations.pickles import Leftover
from ink_env.seeds import episode_seed

_RUNNING, _WON, _LOST, _FORFEITED = range(4)
_LEVEL_OF = {turns: name for name, turns in LEVELS.items()}
_GONE = """
    encoding components component_sets players opponents seat strict render_mode dense_masks autoreset_mode
    envs _full_sets _setups _episodes _game _batch _started _warned _memory _finals _observations _masks
    _reward _reward_function _all_bottles _fixed_seat _table _key _decisions _paid _seed _deal_seed _ended
    _first_bottles
""".split()  # noqa: SIM905
_OF_A_ROW = ("_envs", "_row", "_generator", "observation_space", "action_space")


def upgrade(env: Any) -> None:
    """Give an environment that was just unpickled its `episodes`, if it has none."""
    own = vars(env)
    if "episodes" in own or "native" in own:
        return
    old = {name: own.pop(name) for name in _GONE if name in own}
    if "_setups" in old:
        env.episodes = _solo(old)
    elif "_table" in old:
        env.episodes = _against_agents(old)
    elif "_batch" in old:
        env.episodes = _tables(old)
    else:
        env.episodes = _table(old, own.get("infos", {}))
    if hasattr(env, "_look_at"):
        env._look_at(env.episodes, 0)
    for row, before in enumerate(old.get("envs", ())):
        vars(env.envs[row]).update(item for item in vars(before).items() if item[0] not in _OF_A_ROW)


def _options(old: dict[str, Any]) -> dict[str, Any]:
    names = ("encoding", "strict", "render_mode", "players", "opponents")
    reward = vars(old["_reward"]) if isinstance(old.get("_reward"), Leftover) else {}
    sets = old.get("_full_sets") or old.get("component_sets") or old.get("components")
    return {name: old[name] for name in names if name in old} | reward | {"components": sets}


def _episodes(tasks: list[Task], old: dict[str, Any], sets: list[Components], **columns: Any) -> Episodes:
    """`sets` has that of each row's game, and `columns` the fields of each row's episode."""
    game: Game | None = old.get("_game")
    settings = {name: old[name] for name in ("autoreset_mode", "dense_masks") if name in old}
    episodes = Episodes(tasks[0], len(sets), keep_games="_batch" not in old, **settings)
    stored: dict[str, Any] = episodes.__getstate__() | {"tasks": tasks, "warned": old.get("_warned", False)}
    stored["episodes"]["task"] = columns.pop("task", 0)
    if old.get("_started") or game:
        batch = stored["batch"] = Batch.from_games([game]) if game else old["_batch"]
        places = batch._places_of(sets)
        stored["episodes"] |= columns | {"components": places, "all_bottles": [each.bottles for each in sets]}
        stored |= {"started": True, "histories": game and [(game._origin, game._actions)]}
    episodes.__setstate__(stored)
    return episodes


def _progress(records: Any) -> dict[str, Any]:
    """The columns that solo environments and batches of tables kept alike."""
    seeds = zip(records["seed"].tolist(), records["number"].tolist(), strict=True)
    return {
        **{name: records[name] for name in ("seed", "number", "stream")},
        "deal": [_deal(*pair) for pair in seeds],
        "ended": records["status"] != _RUNNING,
    }


def _deal(seed: int, number: int) -> int:
    return episode_seed(seed, max(number - 1, 0))


def _fields(records: Any) -> dict[str, Any]:
    """A field that release 0.1.0 lacked is 0."""
    zeros = np.zeros(records.shape, np.int64)
    return defaultdict(lambda: zeros, {name: records[name] for name in records.dtype.names})


def _solo(old: dict[str, Any]) -> Episodes:
    options, records = _options(old), _fields(old["_episodes"])
    tasks = [
        _solo_task(setups, options, old.get("_reward_function")) for setups in np.atleast_2d(old["_setups"])
    ]
    sets = []
    for task, place, share in zip(
        *(records[name] for name in ("setup", "components", "bottle_share")), strict=True
    ):
        dealt, whole = tasks[task].sets[place], tasks[task].components[place]
        sets.append(
            dealt if not share or round(1 / share) == dealt.bottles else whole.with_bottles(round(1 / share))
        )
    return _episodes(
        tasks,
        old,
        [old["_game"].components] if old.get("_game") else sets,
        **_progress(records),
        task=records["setup"],
        steps=records["steps"],
        truncated=records["truncated"],
        first_bottles=records["first_bottles"][:, None],
        winners=records["status"] == _WON,
        offender=np.where(records["status"] == _FORFEITED, 0, NOBODY),
    )


def _solo_task(setups: Any, options: dict[str, Any], reward: Any) -> Task:
    setup = {name: column[0] for name, column in _fields(setups).items()}
    turns = setup["last_turns"][: setup["level_count"]].tolist()
    task = Task(
        **({"level": [_LEVEL_OF[each] for each in turns]} if turns[0] in _LEVEL_OF else {"turns": turns[0]}),
        reward=reward or REWARDS[setup["reward"]],
        gamma=setup["gamma"],
        max_episode_steps=setup.get("max_steps") or None,
        **options,
    )
    reserves = setups["box"]["bottles"].tolist()
    candidates = (task.replace(bottles=bottles) for bottles in (None, sum(reserves[0]), reserves[0]))
    return next(
        each
        for each in candidates
        if [[one.palette_bottles, one.wild_bottles] for one in each.sets] == reserves
    )


def _table(old: dict[str, Any], infos: dict[str, Any]) -> Episodes:
    task, game = Task(**_options(old)), old["_game"]
    seats = {int(agent.removeprefix("player_")): info for agent, info in infos.items()}
    return _episodes(
        [task],
        old,
        [game.components if game else task.sets[0]],
        seed=old["_seed"],
        number=old["_episodes"],
        deal=old.get("_deal_seed", 0),
        ended=old["_ended"],
        first_bottles=np.resize(old.get("_first_bottles", 0), 4),
        winners=sum(info["is_success"] << seat for seat, info in seats.items()),
        offender=next((seat for seat, info in seats.items() if info["illegal"]), NOBODY),
    )


def _against_agents(old: dict[str, Any]) -> Episodes:
    episodes = old["_table"].episodes
    options = _options(old) | {"components": episodes.tasks[0].components, "seat": old["_fixed_seat"]}
    stored = episodes.__getstate__() | {"tasks": [episodes.tasks[0].replace(**options)]}
    stored["episodes"] |= {"seat": old["seat"], "decisions": old["_decisions"]}
    episodes.__setstate__(stored)
    return episodes


def _tables(old: dict[str, Any]) -> Episodes:
    task, records = Task(**_options(old), seat=old["_fixed_seat"]), old["_episodes"]
    forfeited = records["status"] == _FORFEITED
    return _episodes(
        [task],
        old,
        [task.sets[place] for place in records["set"]],
        **_progress(records),
        seat=records["seat"],
        decisions=records["decisions"],
        first_bottles=records["bottles"][:, None],
        winners=(records["status"] == _WON) << records["seat"],
        offender=np.where(forfeited, records["seat"], NOBODY),
    )
