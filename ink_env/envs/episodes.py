"""The kernels of the solo environments: a game, and the episode around it."""

from typing import Annotated

import numpy as np

from ink_env import streams
from ink_env._compile.intrinsics import clear, copy_bytes, local_array
from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array, Bool, Float64, Int8, Int16, Int64, Struct, dtype_of
from ink_env.core.actions import MAX_LEGAL, PASS
from ink_env.core.chance import below, mix
from ink_env.core.deal import Box, deal
from ink_env.core.observe import observe, write_mask
from ink_env.core.state import OVER, Seats, Table, bottles_left
from ink_env.core.turn import is_legal, list_legal, random_action, step
from ink_env.envs.rewards import FORFEITED, LOST, RUNNING, WON, solo_reward
from ink_env.envs.sets import drawn_set
from ink_env.seeds import episode_seed

MAX_LEVEL_CHOICES = 1000
NEXT_STEP, SAME_STEP, DISABLED = range(3)


class Episode(Struct):
    seed: Int64  # given to the last seeded reset
    number: Int64  # episodes begun since then
    stream: Int64  # of the sampler
    first_bottles: Int16
    status: Int8
    truncated: Bool
    steps: Int64
    setup: Int64  # which one it follows
    key: Int64  # for the agents that play a part of it
    bottle_share: Float64  # the progress that one bottle makes
    components: Int64  # which of the sets it was dealt from


EPISODE = dtype_of(Episode)


class Setup(Struct):
    """An episode follows a row of these, which differ only in their components."""

    gamma: Float64
    bottle_share: Float64  # of the episodes that it deals
    box: Box
    level_count: Int16
    last_turns: Annotated[Array, "i1", MAX_LEVEL_CHOICES]
    reward: Int8
    autoreset: Int8
    max_steps: Int64  # 0 for no limit


SETUP = dtype_of(Setup)


@kernel
def begin_episode(table: Table, seats: Seats, episode: Episode, choices: Array, dealing: bool) -> int:
    """Start the next episode, on a new deal or else on the game as it stands. Returns the deal's seed."""
    seed = episode_seed(episode.seed, episode.number)
    if dealing:
        episode.components = drawn_set(seed, len(choices))
        setup = choices[episode.components]
        level = below(mix(seed, streams.LEVEL), setup.level_count)
        deal(table, seats, setup.box, setup.last_turns[level], seed)
        episode.bottle_share = setup.bottle_share
    episode.number += 1
    episode.stream = mix(seed, streams.ENV_SAMPLER) >> 1
    episode.first_bottles = bottles_left(seats[0])
    episode.status, episode.truncated, episode.steps = RUNNING, False, 0
    episode.key = mix(seed, streams.OPPONENTS)
    return seed


@kernel
def _is_playing(table: Table, episode: Episode) -> bool:
    return episode.status == RUNNING and table.phase != OVER  # users can also play on the game itself


@kernel
def _is_due_a_reset(episode: Episode, setup: Setup, mode: int) -> bool:
    return setup.autoreset == mode and (episode.status != RUNNING or episode.truncated)


@kernel
def _settle(table: Table, seats: Seats, episode: Episode, setup: Setup, bottles: int, moved: bool) -> float:
    """End a step that began with so many `bottles` left, and return its reward."""
    if episode.status != RUNNING:
        return 0.0
    if table.phase == OVER:
        episode.status = WON if table.winners else LOST
    elif not moved:
        episode.status = FORFEITED
    episode.steps += 1
    episode.truncated = 0 < setup.max_steps <= episode.steps
    before = (episode.first_bottles - bottles) * episode.bottle_share
    after = (episode.first_bottles - bottles_left(seats[0])) * episode.bottle_share
    return solo_reward(setup.reward, setup.gamma, before, after, episode.status)


@kernel
def _advance(table: Table, seats: Seats, episode: Episode, setup: Setup, action: int) -> float:
    """Play any number as an action, and return its reward. An illegal one leaves the game as it was."""
    bottles, moved = bottles_left(seats[0]), episode.status == RUNNING and is_legal(table, seats, action)
    if moved:
        step(table, seats, action)
    return _settle(table, seats, episode, setup, bottles, moved)


@kernel
def settle_one(tables: Array, seats: Array, episodes: Array, setups: Array, bottles: int, move: int) -> float:
    """End a step of row 0 whose moves were made already. The first, `move`, is negative if none was."""
    return _settle(tables[0], seats[0], episodes[0], setups[0, 0], bottles, move >= 0)


@kernel
def _write_mask(table: Table, seats: Seats, episode: Episode, mask: Array) -> None:
    if episode.status == RUNNING:
        write_mask(table, seats, mask)
    else:
        clear(mask)
        mask[PASS] = True


@kernel
def step_one(
    tables: Array, seats: Array, episodes: Array, setups: Array, action: int, observation: Array, mask: Array
) -> tuple[float, int, int, bool]:
    """A step of row 0. Returns the reward, the status, the bottles left, and whether `action` was played."""
    table, players, episode = tables[0], seats[0], episodes[0]
    was_playing = _is_playing(table, episode)
    reward = _advance(table, players, episode, setups[0, 0], action)
    observe(table, players, 0, observation)
    _write_mask(table, players, episode, mask)
    return reward, episode.status, bottles_left(players[0]), was_playing and episode.status != FORFEITED


@kernel
def step_rows(
    tables: Array,
    seats: Array,
    episodes: Array,
    actions: Array,
    before: Array,
    rewards: Array,
    statuses: Array,
    truncated: Array,
    bottles: Array,
    observations: Array,
    masks: Array,
    finals: Array,
    setups: Array,
) -> None:
    """A step of every row. `finals` is written at a same-step reset. Any array may have no columns.

    If `before` has a column, the moves were made already, and it holds the bottles that were left before.
    """
    for row in range(len(tables)):
        table, players, episode = tables[row], seats[row], episodes[row]
        choices = setups[episode.setup]
        setup = choices[0]
        if _is_due_a_reset(episode, setup, NEXT_STEP):
            begin_episode(table, players, episode, choices, True)
            rewards[row] = 0.0
        elif before.shape[1] > 0:
            rewards[row] = _settle(table, players, episode, setup, before[row, 0], actions[row] >= 0)
        else:
            rewards[row] = _advance(table, players, episode, setup, actions[row])
        statuses[row], truncated[row] = episode.status, episode.truncated
        bottles[row] = bottles_left(players[0])
        if _is_due_a_reset(episode, setup, SAME_STEP):
            observe(table, players, 0, finals[row])
            begin_episode(table, players, episode, choices, True)
        if observations.shape[1] > 0:
            observe(table, players, 0, observations[row])
        if masks.shape[1] > 0:
            _write_mask(table, players, episode, masks[row])


@kernel
def begin_rows(
    tables: Array, seats: Array, episodes: Array, chosen: Array, given: Array, setups: Array
) -> None:
    for row in range(len(tables)):
        if chosen[row]:
            begin_episode(tables[row], seats[row], episodes[row], setups[episodes[row].setup], not given[row])


@kernel
def begin_one(tables: Array, seats: Array, episodes: Array, setups: Array, dealing: bool) -> int:
    return begin_episode(tables[0], seats[0], episodes[0], setups[0], dealing)


@kernel
def first_illegal_row(tables: Array, seats: Array, episodes: Array, setups: Array, actions: Array) -> int:
    """The first row that `actions` would forfeit, or -1."""
    for row in range(len(tables)):
        acts = _is_playing(tables[row], episodes[row]) and not _is_due_a_reset(
            episodes[row], setups[0, 0], NEXT_STEP
        )
        if acts and not is_legal(tables[row], seats[row], actions[row]):
            return row
    return -1


@kernel
def mask_rows(tables: Array, seats: Array, episodes: Array, masks: Array) -> None:
    for row in range(len(tables)):
        _write_mask(tables[row], seats[row], episodes[row], masks[row])


@kernel
def sample_one(tables: Array, seats: Array, episodes: Array, row: int) -> int:
    episode = episodes[row]
    if episode.status != RUNNING:
        return PASS
    episode.stream += 1
    return random_action(tables[row], seats[row], mix(episode.stream, 0))


@kernel
def sample_rows(tables: Array, seats: Array, episodes: Array, actions: Array) -> None:
    for row in range(len(tables)):
        actions[row] = sample_one(tables, seats, episodes, row)


@kernel
def list_rows(tables: Array, seats: Array, episodes: Array, offsets: Array, actions: Array) -> None:
    """Fill in `offsets`, and as much of `actions` as fits. The lists are those of the masks."""
    legal = local_array(MAX_LEGAL, np.int16)
    offsets[0] = 0
    for row in range(len(tables)):
        count = list_legal(tables[row], seats[row], legal) if episodes[row].status == RUNNING else 0
        if count == 0:
            legal[0], count = PASS, 1
        offsets[row + 1] = offsets[row] + count
        if offsets[row + 1] <= len(actions):
            copy_bytes(actions[offsets[row] :], legal, legal.itemsize * count)
