"""The kernels of `Episodes`: a game, and the episode around it."""

from typing import Annotated, Any

import numpy as np

from ink_env import streams
from ink_env._compile.intrinsics import clear, copy_bytes, local_array
from ink_env._compile.jit import inlined_kernel, kernel
from ink_env._compile.prefetch import prefetch_row
from ink_env._compile.structs import Array, Bool, Float64, Int8, Int16, Int64, Struct, dtype_of
from ink_env.core.actions import MAX_LEGAL, PASS
from ink_env.core.chance import below, mix
from ink_env.core.deal import Box, deal
from ink_env.core.observe import observe, write_mask
from ink_env.core.state import OVER, Seats, Table, bottles_left
from ink_env.core.turn import is_legal, list_legal, prefetch_to_list, random_action, step
from ink_env.deals import drawn_set
from ink_env.envs.rewards import ending_reward, progress, running_reward
from ink_env.envs.task import MAX_LEVEL_CHOICES
from ink_env.pieces import MAX_PLAYERS
from ink_env.seeds import episode_seed

NOBODY = -1
DRAWN_SEAT = -1
# The stages of a step. Agents and reward functions are Python, so their part comes between two calls.
DEAL_AGAIN, MOVE, SETTLE = 1, 2, 4


class Episode(Struct):
    # What each step uses comes first, to share a cache line.
    steps: Int64
    stream: Int64  # of the sampler
    task: Int64  # which of the batch's tasks it follows
    ended: Bool
    truncated: Bool
    acted: Bool  # whether it took a step in the present call
    moved: Bool  # and whether that step's move was made
    seat: Int8  # the learner's; the first, where all the seats are learners'
    offender: Int8  # whose illegal action ended it, or NOBODY
    winners: Int8  # a bit for each
    all_bottles: Int16  # of a player, in its set
    first_bottles: Annotated[Array, "i2", MAX_PLAYERS]
    last_bottles: Annotated[Array, "i2", MAX_PLAYERS]  # before the present step
    rewards: Annotated[Array, "f8", MAX_PLAYERS]  # of the last step
    seed: Int64  # given to the last seeded reset
    number: Int64  # episodes begun since then
    deal: Int64  # the seed of this one
    components: Int64  # the place of its set in the batch's list
    decisions: Int64  # that opponents have made


EPISODE = dtype_of(Episode)


class Setup(Struct):
    """A task as kernels read it. There is one for each of its sets."""

    gamma: Float64
    max_steps: Int64  # 0 for no limit
    reward: Int8
    seat: Int8
    level_count: Int16
    all_bottles: Int16
    components: Int64
    box: Box
    last_turns: Annotated[Array, "i1", MAX_LEVEL_CHOICES]


SETUP = dtype_of(Setup)


@kernel
def _begin(table: Table, seats: Seats, episode: Episode, setups: Array, dealing: bool) -> None:
    """Start the next episode, on a new deal or else on the game as it stands."""
    seed = episode_seed(episode.seed, episode.number)
    setup = setups[episode.task, drawn_set(seed, setups.shape[1])]
    if dealing:
        level = below(mix(seed, streams.LEVEL), setup.level_count)
        deal(table, seats, setup.box, setup.last_turns[level], seed)
        episode.components, episode.all_bottles = setup.components, setup.all_bottles
    episode.deal, episode.stream = seed, mix(seed, streams.ENV_SAMPLER) >> 1
    episode.seat = mix(seed, streams.SEAT) % len(seats) if setup.seat == DRAWN_SEAT else setup.seat
    episode.number += 1
    episode.steps = episode.decisions = episode.winners = 0
    episode.ended = episode.truncated = episode.acted = episode.moved = False
    episode.offender = NOBODY
    for seat in range(len(seats)):
        episode.first_bottles[seat] = bottles_left(seats[seat])


@inlined_kernel
def _move(table: Table, seats: Seats, episode: Episode, move: int) -> None:
    """Try any number as the learner's move. An illegal one leaves the game as it was."""
    episode.acted, episode.moved = not episode.ended, False
    if episode.ended:
        return
    for seat in range(len(seats)):
        episode.last_bottles[seat] = bottles_left(seats[seat])
    if is_legal(table, seats, move):
        step(table, seats, move)
        episode.moved = True
    elif table.phase != OVER:  # users can also play on the game itself
        episode.offender = table.player


@inlined_kernel
def _progress(episode: Episode, players: int, seat: int, left: int) -> float:
    return progress(episode.first_bottles[seat] - left, episode.all_bottles, players)


@inlined_kernel
def _settle(table: Table, seats: Seats, episode: Episode, setup: Setup) -> None:
    """End a step: decide whether the episode is over, and pay each seat."""
    players = len(seats)
    if not episode.acted:
        for seat in range(players):
            episode.rewards[seat] = 0.0
        return
    if episode.offender != NOBODY:
        episode.ended, episode.winners = True, (1 << players) - 1 - (1 << episode.offender)
    elif table.phase == OVER:
        episode.ended, episode.winners = True, table.winners
    episode.steps += 1
    episode.truncated = 0 < setup.max_steps <= episode.steps
    for seat in range(players):
        before = _progress(episode, players, seat, episode.last_bottles[seat])
        after = _progress(episode, players, seat, bottles_left(seats[seat]))
        if episode.ended:
            after = 0.0 if episode.offender == seat else after
            episode.rewards[seat] = ending_reward(setup.reward, before, after, episode.winners, players, seat)
        else:
            episode.rewards[seat] = running_reward(setup.reward, setup.gamma, before, after)


@inlined_kernel
def _show(table: Table, seats: Seats, episode: Episode, observation: Array, mask: Array) -> None:
    """The flat observation and mask, for each that has room."""
    if len(observation) > 0:
        observe(table, seats, episode.seat, observation)
    if len(mask) > 0 and episode.ended:
        clear(mask)
        mask[PASS] = True
    elif len(mask) > 0:
        write_mask(table, seats, mask)


@kernel
def step_rows(
    tables: Array,
    seats: Array,
    episodes: Array,
    chosen: Array,
    moves: Array,
    rewards: Array,
    terminated: Array,
    truncated: Array,
    illegal: Array,
    won: Array,
    bottles: Array,
    observations: Array,
    masks: Array,
    setups: Array,
    stages: int,
) -> None:
    """Take the `chosen` rows through some `stages` of a step, and write how they then stand."""
    for row in range(len(tables)):
        table, players, episode = tables[row], seats[row], episodes[row]
        if not chosen[row]:
            episode.acted = episode.moved = False
            continue
        if stages & MOVE:  # a learner's work between two steps pushes the games out of the cache
            prefetch_row(tables, row + 1)
            prefetch_row(seats, row + 1)
            prefetch_row(episodes, row + 1)
            prefetch_row(observations, row + 1)
        if stages & DEAL_AGAIN and (episode.ended or episode.truncated):
            _begin(table, players, episode, setups, True)
        elif stages & MOVE:
            _move(table, players, episode, moves[row])
        if stages & SETTLE:
            _settle(table, players, episode, setups[episode.task, 0])
            rewards[row] = episode.rewards[episode.seat]
            terminated[row], truncated[row] = episode.ended, episode.truncated
        illegal[row], won[row] = episode.offender != NOBODY, episode.winners >> episode.seat & 1
        bottles[row] = bottles_left(players[episode.seat])
        _show(table, players, episode, observations[row], masks[row])


@kernel
def step_row(
    tables: Array,
    seats: Array,
    episodes: Array,
    setups: Array,
    row: int,
    move: int,
    stages: int,
    seen: Array,
    mask: Array,
) -> tuple[bool, tuple[float, bool, bool, bool, bool, int]]:
    """`step_rows` for one row, without the cost of arrays. It first tells whether the move was made."""
    table, players, episode = tables[row], seats[row], episodes[row]
    if stages & MOVE:
        _move(table, players, episode, move)
    if stages & SETTLE:
        _settle(table, players, episode, setups[episode.task, 0])
    _show(table, players, episode, seen, mask)
    reward, bottles = episode.rewards[episode.seat], bottles_left(players[episode.seat])
    illegal, won = episode.offender != NOBODY, episode.winners >> episode.seat & 1 == 1
    is_made = stages & MOVE != 0 and episode.moved
    return is_made, (reward, episode.ended, episode.truncated, illegal, won, bottles)


@kernel
def show_player(tables: Array, seats: Array, episodes: Array, player: int, seen: Array, mask: Array) -> None:
    """What `player` sees of the first row. The mask is empty while another decides."""
    observe(tables[0], seats[0], player, seen)
    if episodes[0].ended or player == tables[0].player:
        _show(tables[0], seats[0], episodes[0], seen[:0], mask)
    else:
        clear(mask)


@kernel
def standing(tables: Array, seats: Array, episodes: Array) -> tuple[Any, ...]:
    """Of the first row: who decides, the offender, the winners, and each seat's reward and bottles.

    A kernel can return only tuples of a fixed length, so both have four entries.
    """
    episode, players, paid = episodes[0], seats[0], episodes[0].rewards
    last = len(players) - 1
    left = (
        bottles_left(players[0]),
        bottles_left(players[1]),
        bottles_left(players[min(2, last)]),
        bottles_left(players[last]),
    )
    return tables[0].player, episode.offender, episode.winners, (paid[0], paid[1], paid[2], paid[3]), left


@kernel
def begin_rows(
    tables: Array, seats: Array, episodes: Array, chosen: Array, given: Array, setups: Array
) -> None:
    for row in range(len(tables)):
        if chosen[row]:
            _begin(tables[row], seats[row], episodes[row], setups, not given[row])


@kernel
def play_rows(tables: Array, seats: Array, rows: Array, moves: Array) -> int:
    """Make each move in its row. Returns the place of the first that is illegal, and stops there; or -1."""
    for index in range(len(rows)):
        if not is_legal(tables[rows[index]], seats[rows[index]], moves[index]):
            return index
        step(tables[rows[index]], seats[rows[index]], moves[index])
    return -1


@kernel
def sample_row(tables: Array, seats: Array, episodes: Array, row: int) -> int:
    episode = episodes[row]
    if episode.ended:
        return PASS
    episode.stream += 1
    return random_action(tables[row], seats[row], mix(episode.stream, 0))


@kernel
def sample_rows(tables: Array, seats: Array, episodes: Array, actions: Array) -> None:
    for row in range(len(tables)):
        actions[row] = sample_row(tables, seats, episodes, row)


@kernel
def list_rows(tables: Array, seats: Array, episodes: Array, offsets: Array, actions: Array) -> None:
    """Fill in `offsets`, and as much of `actions` as fits. The lists are those of the masks."""
    legal = local_array(MAX_LEGAL, np.int16)
    offsets[0] = 0
    for row in range(len(tables)):
        prefetch_to_list(tables, seats, row + 2)
        count = 0 if episodes[row].ended else list_legal(tables[row], seats[row], legal)
        if count == 0:
            legal[0], count = PASS, 1
        offsets[row + 1] = offsets[row] + count
        if offsets[row + 1] <= len(actions):
            copy_bytes(actions[offsets[row] :], legal, legal.itemsize * count)
