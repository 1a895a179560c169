"""The kernels of `Batch`: each applies one rule to every row of `tables[N]` and `seats[N, P]`."""

import numpy as np

from ink_env._compile.intrinsics import copy_bytes, local_array
from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array
from ink_env.core.actions import MAX_LEGAL
from ink_env.core.chance import mix
from ink_env.core.deal import deal, redraw
from ink_env.core.determinizations import determinize
from ink_env.core.observe import observe, restore, write_mask
from ink_env.core.soundness import is_sound
from ink_env.core.state import OVER
from ink_env.core.turn import is_legal, list_legal, make_move, random_action, resolve_chance, step


@kernel
def deal_rows(
    tables: Array, seats: Array, last_turns: Array, seeds: Array, box_of: Array, boxes: Array
) -> None:
    for row in range(len(tables)):
        deal(tables[row], seats[row], boxes[box_of[row]], last_turns[row], seeds[row])


@kernel
def check_rows(tables: Array, seats: Array, actions: Array, allowed: Array) -> None:
    for row in range(len(tables)):
        allowed[row] = is_legal(tables[row], seats[row], actions[row])


@kernel
def step_rows(tables: Array, seats: Array, actions: Array, skipped: Array) -> None:
    for row in range(len(tables)):
        if not skipped[row]:
            step(tables[row], seats[row], actions[row])


@kernel
def play_row(tables: Array, seats: Array, row: int, action: int) -> bool:
    """Play `action` if it is legal, and tell whether it was."""
    allowed = is_legal(tables[row], seats[row], action)
    if allowed:
        step(tables[row], seats[row], action)
    return allowed


@kernel
def copy_rows(tables: Array, seats: Array, from_tables: Array, from_seats: Array) -> None:
    """Both pairs are contiguous, and have the same shapes."""
    copy_bytes(tables, from_tables, tables.nbytes)
    copy_bytes(seats, from_seats, seats.nbytes)


@kernel
def move_rows(tables: Array, seats: Array, actions: Array, skipped: Array) -> None:
    for row in range(len(tables)):
        if not skipped[row]:
            make_move(tables[row], seats[row], actions[row])


@kernel
def reveal_rows(tables: Array, seats: Array, keys: Array, indices: Array) -> None:
    for row in range(len(tables)):
        determinize(tables[row], keys[row], indices[row])
        resolve_chance(tables[row], seats[row])


@kernel
def count_legal_rows(tables: Array, seats: Array, counts: Array) -> None:
    legal = local_array(MAX_LEGAL, np.int16)
    for row in range(len(tables)):
        counts[row] = list_legal(tables[row], seats[row], legal)


@kernel
def list_row(tables: Array, seats: Array, row: int, legal: Array) -> int:
    return list_legal(tables[row], seats[row], legal)


@kernel
def list_legal_rows(tables: Array, seats: Array, starts: Array, actions: Array) -> None:
    legal = local_array(MAX_LEGAL, np.int16)
    for row in range(len(tables)):
        copy_bytes(actions[starts[row] :], legal, legal.itemsize * list_legal(tables[row], seats[row], legal))


@kernel
def mask_rows(tables: Array, seats: Array, masks: Array) -> None:
    for row in range(len(tables)):
        write_mask(tables[row], seats[row], masks[row])


@kernel
def sample_rows(tables: Array, seats: Array, streams: Array, actions: Array) -> None:
    for row in range(len(tables)):
        streams[row] += 1
        actions[row] = random_action(tables[row], seats[row], mix(streams[row], 0))


@kernel
def play_out_rows(tables: Array, seats: Array, streams: Array, steps: Array) -> None:
    for row in range(len(tables)):
        table, players, stream = tables[row], seats[row], streams[row]
        resolve_chance(table, players)  # it may be an afterstate
        while table.phase != OVER:
            stream += 1
            step(table, players, random_action(table, players, mix(stream, 0)))
        steps[row] = stream - streams[row]
        streams[row] = stream


@kernel
def observe_rows(tables: Array, seats: Array, observers: Array, observations: Array) -> None:
    for row in range(len(tables)):
        observe(tables[row], seats[row], observers[row], observations[row])


@kernel
def check_observation_rows(tables: Array, seats: Array, observations: Array, sound: Array) -> None:
    for row in range(len(tables)):
        sound[row] = is_sound(tables[row], seats[row], observations[row])


@kernel
def restore_rows(tables: Array, seats: Array, observations: Array, keys: Array) -> None:
    for row in range(len(tables)):
        restore(tables[row], seats[row], observations[row], keys[row])


@kernel
def redraw_rows(tables: Array, seats: Array, keys: Array) -> None:
    for row in range(len(tables)):
        redraw(tables[row], keys[row])
