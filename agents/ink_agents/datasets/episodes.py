"""A record as the steps of an environment."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.datasets.encoded import in_encoding
from ink_agents.datasets.recorded import Recorded, read_games
from ink_agents.datasets.steps import Episode
from ink_agents.loading import as_agent
from ink_env import Game, InkError
from ink_env._io.files import AnyPath
from ink_env.encodings import make_encoding
from ink_env.envs.rewards import DEFAULT_REWARD, reward_code, table_reward
from ink_env.envs.solo import SoloEnv
from ink_env.tasks import SOLO, TASKS, task_id

TEST_DEALS = 20_000  # every named set of deals has its seeds below this


def read_episodes(
    path: AnyPath, reward: str = DEFAULT_REWARD, *, env: str = SOLO, teacher: Any = None
) -> Iterator[Episode]:
    """The games of a file, one at a time. A record with no moves is left out.

    Solo games are paid as `InkSolo-v0` pays with this `reward`. At a table, each player's last move
    carries that player's result. With another `env`, an episode has its observations and actions, and is
    truncated before a move for which that has no action. With a `teacher`, which is an agent or its name,
    it also has that agent's score for every legal action.
    """
    reward_code(reward)
    env = task_id(env)
    task, players, warned = TASKS[env], None, False
    encoding, teacher = make_encoding(task.encoding), None if teacher is None else as_agent(teacher)
    for recorded in read_games(path):
        end = recorded.end()
        if players not in (None, end.players):
            raise InkError(
                f"{recorded.place}: this game is for {end.players} and those before are for {players} "
                "players, so their observations differ in size"
            )
        players = end.players
        if players > 1 and not encoding.decides_every_move:
            raise InkError(f"{recorded.place}: {env} is a solo task, and this game has {players} players")
        if task.bottles not in (None, end.components.bottles):
            raise InkError(
                f"{recorded.place}: {env} has {task.bottles} bottles, and this game has "
                f"{end.components.bottles}; roll out with --env {env}"
            )
        if recorded.record["moves"]:
            if not warned and recorded.seed is not None and recorded.seed < TEST_DEALS:
                warned = True
                print(
                    f"warning: {recorded.place}: seeds below {TEST_DEALS:,} are the test deals, so "
                    "`ink eval` may overrate an agent that learns from these games. "
                    f"Roll out with --seed {TEST_DEALS} or more.",
                    file=sys.stderr,
                )
            episode = _episode(recorded, reward, Path(path).absolute())
            if encoded := (
                episode if env == SOLO and not teacher else in_encoding(episode, encoding, env, teacher)
            ):
                yield encoded


def _episode(recorded: Recorded, reward: str, source: Path) -> Episode:
    game, moves = recorded.start(), recorded.record["moves"]
    env = SoloEnv(game.level, reward=reward, components=game.components) if game.players == 1 else None
    if env:
        env.reset(options={"game": game})
        game = env.game
    observations, masks = [game.observe()], [game.action_mask()]
    actions, rewards = np.zeros(len(moves), np.int64), np.zeros(len(moves), np.float32)
    players = np.zeros(len(moves), np.int8)
    for step, move in enumerate(moves):
        actions[step], players[step] = game.action_of(move), game.player
        if env:
            rewards[step] = env.step(actions[step])[1]
        else:
            game.play_action(actions[step])
        observations.append(game.observe())
        masks.append(game.action_mask())
    if not env:
        _pay_the_table(game, players, rewards)
    last = np.arange(len(moves)) == len(moves) - 1
    return Episode(
        observations=np.array(observations),
        masks=np.array(masks),
        actions=actions,
        rewards=rewards,
        terminations=last & game.over,
        truncations=last & (not game.over),
        players=players,
        probabilities=_probabilities(recorded.record.get("probabilities"), len(moves), recorded.place),
        seed=recorded.seed,
        level=game.level,
        reward=reward,
        player_count=game.players,
        components=game.components,
        source=source,
        turns=game.last_turn if env and game.level is None else None,
    )


def _pay_the_table(game: Game, players: NDArray[np.int8], rewards: NDArray[np.float32]) -> None:
    winners = sum(1 << player for player in game.winners)
    for player in np.unique(players).tolist():
        rewards[np.flatnonzero(players == player)[-1]] = table_reward(winners, game.players, player)


def _probabilities(given: Any, moves: int, place: str) -> NDArray[np.float64]:
    if given is None:
        return np.full(moves, np.nan)
    sound = isinstance(given, list) and all(type(each) in (int, float) and 0 < each <= 1 for each in given)
    if not sound or len(given) != moves:
        raise InkError(f"{place}: probabilities: must be {moves} numbers in (0, 1], one for each move")
    return np.array(given, np.float64)
