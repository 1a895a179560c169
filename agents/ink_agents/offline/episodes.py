"""A record as the steps of an environment. It is played again there, so the steps are that one's own."""

import contextlib
import json
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from loky import cpu_count
from numpy.typing import NDArray

from ink_agents.agent import Agent
from ink_agents.loading import as_agent, is_built_in
from ink_agents.matches.choices import action_scores
from ink_agents.matches.deals import HELD_OUT
from ink_agents.matches.tasks import checked_options
from ink_agents.offline.recorded import Recorded, read_games
from ink_agents.offline.steps import Episode
from ink_env import Batch, Episodes, Game, InkError, Task
from ink_env.checks.messages import show
from ink_env.components import BUILT_IN
from ink_env.encodings.base import NO_MOVE
from ink_env.ids import DRAFT, ENVS, SOLO, env_id
from ink_env.kernels import CROSS
from ink_env.seeds import derive
from ink_env.storage.files import AnyPath

_MOST_THREADS = 8  # more would only wait for the one thread that replays and writes


def read_episodes(
    path: AnyPath,
    reward: Any = None,
    *,
    env: str = SOLO,
    env_options: Mapping[str, Any] | None = None,
    teacher: Any = None,
) -> Iterator[Episode]:
    """Read the games of a file of records, and yield each as an `Episode`. One without moves is left out.

    - `path` is a file of records, such as `ink rollout` writes.
    - `reward` is "bottles", "win", "shaped" or a function. By default it is the one that the game was rolled
      out with, or else the environment's own.
    - `env` is the id of the environment whose observations and actions are wanted. The default is
      `InkSolo-v0`. On the grid, an episode is truncated before a move outside the window.
    - `env_options` are that environment's options. A record that was rolled out there gives the others.
    - `teacher` is an agent or its name. With one, each episode has that agent's score for every legal action.
      A built-in teacher works on all the cores. By default there is none.

    Raises `InkError` at a record that is broken or does not fit the environment, after yielding those before.

    ```
    arrays = to_arrays(read_episodes("games.jsonl", env="InkGrid-v0", teacher="value"))
    ```
    """
    env, options = env_id(env), checked_options(env_options, reward=reward)
    if partner := Task.of(env, **options).partner:  # so that it is loaded once
        options |= {"partner": partner} if "partner" in options else {}
    teacher = None if teacher is None else as_agent(teacher)
    replayed = _replayed(path, env, options)
    if teacher is None:
        yield from (each.episode for each in replayed)
    elif teacher.is_users:  # nothing says that their code may run on several threads
        yield from (_taught(teacher, each) for each in replayed)
    else:
        yield from _taught_on_threads(teacher, replayed)


class _Replayed(NamedTuple):
    episode: Episode
    positions: Batch  # before each step
    place: str  # in the file


def _taught(teacher: Agent, replayed: _Replayed) -> Episode:
    episode, positions, place = replayed
    keys = derive(teacher.seed, np.arange(len(positions)))
    try:
        return replace(episode, teacher_values=action_scores(teacher, episode.task.encoding, positions, keys))
    except InkError as error:
        raise InkError(f"{place}: {error}") from None


def _taught_on_threads(teacher: Agent, replayed: Iterator[_Replayed]) -> Iterator[Episode]:
    """The next few games are scored while the caller is busy with this one."""
    threads, waiting = min(cpu_count(), _MOST_THREADS), deque[Future[Episode]]()
    with ThreadPoolExecutor(threads) as pool, contextlib.ExitStack() as stack:
        stack.callback(pool.shutdown, cancel_futures=True)  # if the caller stops early
        while True:
            try:
                following = next(replayed, None)
            except InkError:
                yield from map(Future.result, waiting)
                raise
            if following is None:
                break
            waiting.append(pool.submit(_taught, teacher, following))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        yield from map(Future.result, waiting)


def _replayed(path: AnyPath, env: str, options: dict[str, Any]) -> Iterator[_Replayed]:
    players, warned, engines = None, False, dict[str, Episodes]()
    for recorded in read_games(path):
        end = recorded.end()
        try:
            if players not in (None, end.players):
                raise InkError(
                    f"this game is for {end.players} and those before are for {players} players, "
                    "so their observations differ in size"
                )
            players, kind = (
                end.players,
                json.dumps([recorded.task, end.components.fingerprint, end.last_turn]),
            )
            if kind not in engines:
                engines = dict(list(engines.items())[-99:])
                engines[kind] = Episodes(_task_of(recorded, end, env, options), keep_games=True)
            replayed = _replay(recorded, end, engines[kind], Path(path).absolute())
        except InkError as error:
            raise InkError(f"{recorded.place}: {error}") from None
        if replayed and not warned and recorded.seed is not None and recorded.seed in HELD_OUT:
            warned = True
            note = (
                "these seeds are the test deals, so `ink eval` will overrate an agent that learns from them"
            )
            print(f"warning: {recorded.place}: {note}", file=sys.stderr)
        if replayed:
            yield replayed


def _task_of(recorded: Recorded, end: Game, env: str, options: dict[str, Any]) -> Task:
    """That of `env` for this very game, which must fit the options."""
    played, own = recorded.task or {}, dict[str, Any]()
    if played.get("encoding") == ENVS[env]["encoding"]:
        own = {name: played.get(name) for name in ("window", "reward", "gamma", "max_episode_steps")}
        own["partner"] = played.get("partner", {}).get("name")
        # A file never has code run, so whatever is not built in has to be named by the user.
        if isinstance(own["reward"], dict) and "reward" not in options:
            raise InkError(
                f"it was played with the reward {show(own['reward'].get('name'))}; name one with --reward"
            )
        if own["partner"] and not is_built_in(own["partner"]) and "partner" not in options:
            raise InkError(f"its partner was {show(own['partner'])}; name that with --env-option partner=...")
        own["partner"] = own["partner"] and BUILT_IN + own["partner"]
    elif played and env == DRAFT:
        raise InkError(f"it is a game of {played['env']}, and not of the draft; roll out with --env {DRAFT}")
    game = {"components": end.components} | ({"turns": end.last_turn} if end.players == 1 else {})
    asked = {"components": end.components} | {name: value for name, value in own.items() if value is not None}
    task = Task.of(env, players=end.players, **asked | options)
    if end.components.fingerprint not in [each.fingerprint for each in task.sets]:
        if (bottles := task.sets[0].bottles) == end.components.bottles:
            raise InkError("this game has other components than the options name")
        raise InkError(
            f"{env} has {bottles} bottles, and this game has {end.components.bottles}; "
            f"roll out with --env {env}"
        )
    if options.keys() & {"level", "turns"} and end.last_turn not in task.last_turns:
        raise InkError(f"this game has {end.last_turn} turns, which the options do not allow")
    return task.replace(**game, strict=False)


def _replay(recorded: Recorded, end: Game, episodes: Episodes, source: Path) -> _Replayed | None:
    task, moves = episodes.tasks[0], end.history
    given = (
        _listed(recorded, "actions", lambda each: type(each) is int and 0 <= each < 8)
        if task.partner
        else None
    )
    episodes.reset([recorded.seed or 0], games={0: end._start()})
    game, truncated = episodes.game(0), False
    positions, actions, paid = [game.copy()], list[int](), []
    while (made := len(game.history)) < len(moves) and not truncated:
        action = (
            given[len(actions)]
            if given and len(actions) < len(given)
            else _action_for(episodes, moves[made:])
        )
        if action == NO_MOVE:
            break
        truncated = episodes.step_row(0, action, observe=False)[2][2]
        if (history := game.history)[: len(moves)] != moves[: len(history)]:
            raise InkError(
                f"turn {positions[-1].turn} is not one of {task.encoding}, so the game would not replay "
                f"there; roll out with --env {DRAFT}, or name its partner with --env-option partner=..."
            )
        if len(history) > len(moves):  # the record stops within this step
            break
        positions.append(game.copy())
        actions.append(action)
        paid.append(episodes.state["rewards"][0].copy())
    if not actions:
        return None

    seen, last = Batch.from_games(positions), np.arange(len(actions)) == len(actions) - 1
    players = seen.player[:-1]
    episode = Episode(
        observations=task.encoding.observe(seen),
        masks=task.encoding.action_masks(seen),
        actions=np.array(actions, np.int64),
        rewards=_until_the_next_move(np.array(paid), players),
        terminations=last & seen.over[-1],
        truncations=last & (truncated or not seen.over[-1]),
        players=players.astype(np.int8),
        probabilities=_probabilities(recorded, task, len(moves), len(actions)),
        seed=recorded.seed,
        task=task,
        source=source,
    )
    return _Replayed(episode, seen.copy(np.arange(len(actions))), recorded.place)


def _action_for(episodes: Episodes, moves: list[int]) -> int:
    """The action that begins these moves, or NO_MOVE. In the draft, a tile is named before the crossing."""
    encoding, batch = episodes.encoding, episodes.batch
    if encoding.partner is None:
        return int(encoding.to_actions(batch, moves[:1])[0])
    tile = next((move for move in moves if move < CROSS), CROSS) if moves[0] == CROSS else moves[0]
    return max(int(encoding.to_actions(batch, [tile])[0]), 0)  # any action passes where there is no tile


def _until_the_next_move(paid: NDArray[np.float64], players: NDArray[np.int64]) -> NDArray[np.float32]:
    """What each mover gets from its move up to its next one, given `paid[step, seat]`."""
    rewards = np.zeros(len(players), np.float32)
    for player in np.unique(players):
        own = np.flatnonzero(players == player)
        rewards[own] = np.add.reduceat(paid[:, player], [0, *own[1:]])
    return rewards


def _probabilities(recorded: Recorded, task: Task, moves: int, steps: int) -> NDArray[np.float64]:
    """Those of a draft are for its actions, and say nothing of single moves. Nor do moves' of a draft."""
    given = _listed(recorded, "probabilities", lambda each: type(each) in (int, float) and 0 < each <= 1)
    is_draft = "partner" in (recorded.task or {})
    if given is not None and (len(given) < steps * bool(task.partner) if is_draft else len(given) != moves):
        raise InkError(
            f"probabilities: must be one for each {'action' if is_draft else 'move'}, not {len(given)}"
        )
    return (
        np.full(steps, np.nan)
        if given is None or is_draft != bool(task.partner)
        else np.array(given[:steps], float)
    )


def _listed(recorded: Recorded, key: str, is_sound: Any) -> list[Any] | None:
    given = recorded.record.get(key)
    if given is not None and not (isinstance(given, list) and all(map(is_sound, given))):
        raise InkError(f"{key}: must be a list with one for each step, not {show(given)}")
    return given
