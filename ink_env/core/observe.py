"""Observations and masks.

An observation is bytes: the table's visible fields, the observer's number, and then each seat's visible
fields, the observer's first.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env import pieces
from ink_env._compile.intrinsics import BLOCK_BYTES, clear, clear_block, copy_bytes, local_array
from ink_env._compile.jit import kernel
from ink_env._compile.structs import (
    Array,
    fields_of,
)
from ink_env.checks.numbers import as_array
from ink_env.core.actions import MAX_LEGAL, PASS
from ink_env.core.bonuses import EFFECTS
from ink_env.core.deal import redraw
from ink_env.core.painting import rejoin_tiles
from ink_env.core.state import CENTRE, OVER, Seats, Table, VisibleSeat, VisibleTable
from ink_env.core.turn import list_legal
from ink_env.errors import InkError

TABLE_BYTES = np.dtype(fields_of(VisibleTable)).itemsize
SEAT_BYTES = np.dtype(fields_of(VisibleSeat)).itemsize
OBSERVER = TABLE_BYTES
FIRST_SEAT = OBSERVER + 1


FACE_FIELDS = ("hand", "wheel", "bag", "reserved")
BIT_FIELDS = ("unfilled", "pinned")
_LAST_PLAYER = pieces.MAX_PLAYERS - 1
_HIGHEST_CELL = pieces.BRIDGED | pieces.MARK_BITS | pieces.COVERED | pieces.COLOUR_COUNT

# The highest value of each byte of a field, whatever the components.
_HIGHEST = {
    **dict.fromkeys((*FACE_FIELDS, "cells"), _HIGHEST_CELL),
    **dict.fromkeys((*BIT_FIELDS, "black_bottles"), 255),
    **dict.fromkeys(("effect", "effects"), len(EFFECTS)),
    **dict.fromkeys(("player", "mover", "observer"), _LAST_PLAYER),
    **dict.fromkeys(("turn", "last_turn"), pieces.MAX_ROUNDS),
    **dict.fromkeys(("paying", "bottle_moves", "token_crosses"), 2),
    **dict.fromkeys(("token_colour", "sumi_colour", "palette"), pieces.COLOUR_COUNT),
    **dict.fromkeys(("inkwell", "sumi_inkwell"), pieces.QUILLS),
    **dict.fromkeys(("spot_tokens", "squares", "number_tokens"), pieces.MAX_SUPPLY),
    **dict.fromkeys(("rows", "columns"), CENTRE + 2 * pieces.MAX_TILES),
    "phase": OVER,
    "player_count": pieces.MAX_PLAYERS,
    "winners": (1 << pieces.MAX_PLAYERS) - 1,
    "lifted": pieces.MAX_CELLS - 1,
    "tokens_drawn": pieces.X_TOKENS + pieces.XX_TOKENS,
    "sumi_corner": 4,
    "x_unseen": pieces.X_TOKENS,
    "xx_unseen": pieces.XX_TOKENS,
    "bag_count": pieces.MAX_BAG,
    "bottles": 2 * pieces.MAX_RESERVE_BOTTLES,
    "tile_count": pieces.MAX_TILES,
    "reserved_count": pieces.MAX_RESERVED,
}


def _highest_bytes(dtype: np.dtype) -> list[int]:
    highest: list[int] = []
    for name in dtype.names or ():
        field = dtype[name]
        is_seats = field.base.names is not None
        highest += (
            _highest_bytes(field.base) * field.shape[0] if is_seats else [_HIGHEST[name]] * field.itemsize
        )
    return highest


@cache
def highest_bytes(players: int) -> NDArray[np.uint8]:
    """The highest value of each byte of an observation. It is shared: do not change it."""
    return np.array(_highest_bytes(observation_dtype(players)), np.uint8)


def observation_size(players: int) -> int:
    return FIRST_SEAT + players * SEAT_BYTES


@cache
def observation_dtype(players: int) -> np.dtype:
    """The fields of an observation, for `observations.view(...)`."""
    return np.dtype(
        [*fields_of(VisibleTable), ("observer", "i1"), ("seats", fields_of(VisibleSeat), (players,))]
    )


def observation_bytes(observations: ArrayLike) -> tuple[NDArray[np.uint8], int]:
    """A contiguous copy of observations of shape (..., size), and the number of players that they show."""
    given = as_array(observations, "observations")
    sizes = [observation_size(players) for players in range(1, pieces.MAX_PLAYERS + 1)]
    if given.ndim == 0 or given.shape[-1] not in sizes or given.dtype.kind not in "iuf":
        raise InkError(
            f"observations must be numbers of shape (..., one of {sizes}), not {given.dtype} of {given.shape}"
        )
    with np.errstate(invalid="ignore"):
        observed = given.astype(np.uint8, order="C")
    if given.dtype != np.uint8 and not np.array_equal(observed, given):
        raise InkError("observations hold whole numbers from 0 to 255; were these scaled or changed?")
    return observed, sizes.index(given.shape[-1]) + 1


@kernel
def observe(table: Table, seats: Seats, observer: int, observation: Array) -> None:
    copy_bytes(observation, table, TABLE_BYTES)
    observation[OBSERVER] = observer
    player = observer
    for place in range(len(seats)):
        copy_bytes(observation[FIRST_SEAT + place * SEAT_BYTES :], seats[player], SEAT_BYTES)
        player = player + 1 if player + 1 < len(seats) else 0


@kernel
def restore_visible(table: Table, seats: Seats, observation: Array) -> None:
    """Rebuild all of a game but its hidden order, which is enough for `make_move` and `list_legal`.

    The observation must come from `observe`. Coordinates count from each painting's first tile.
    """
    clear(table)
    clear(seats)
    copy_bytes(table, observation, TABLE_BYTES)
    for place in range(len(seats)):
        seat = seats[(place + np.int64(observation[OBSERVER])) % len(seats)]
        copy_bytes(seat, observation[FIRST_SEAT + place * SEAT_BYTES :], SEAT_BYTES)
        seat.row_shift = seat.column_shift = -CENTRE
        rejoin_tiles(seat)


@kernel
def restore(table: Table, seats: Seats, observation: Array, key: int) -> None:
    """Rebuild a game from an observation, with a hidden order drawn from `key`."""
    restore_visible(table, seats, observation)
    redraw(table, key)


@kernel
def _clear_mask(mask: Array) -> None:
    """Its memory mostly held an earlier mask, nearly all zeros, and reading is cheaper than writing."""
    for start in range(0, len(mask), BLOCK_BYTES):
        clear_block(mask, min(start, len(mask) - BLOCK_BYTES))


@kernel
def write_mask(table: Table, seats: Seats, mask: Array) -> None:
    """Mark the legal actions. A finished game keeps PASS, so that a softmax over its mask is defined."""
    legal = local_array(MAX_LEGAL, np.int16)
    count = list_legal(table, seats, legal)
    _clear_mask(mask)
    mask[PASS] = count == 0
    for i in range(count):
        mask[np.uint16(legal[i])] = True
