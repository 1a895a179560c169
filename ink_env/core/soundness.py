"""Whether bytes from outside can be an observation. Kernels do not check their indices; this does."""

from ink_env._compile.intrinsics import copy_bytes
from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array
from ink_env.core.bonuses import EFFECTS
from ink_env.core.cells import colour_of, face_cell
from ink_env.core.observe import FIRST_SEAT, OBSERVER, SEAT_BYTES, TABLE_BYTES, restore_visible
from ink_env.core.painting import stays_connected_without
from ink_env.core.state import CENTRE, COVERING, NO_TILE, OVER, PALETTE, PLACING, WILD, Seat, Seats, Table
from ink_env.core.tokens import queued_x_tokens
from ink_env.pieces import (
    COLOUR_COUNT,
    MAX_BAG,
    MAX_RESERVE_BOTTLES,
    MAX_RESERVED,
    MAX_ROUNDS,
    MAX_SOLO_TURNS,
    MAX_TILES,
    X_TOKENS,
    XX_TOKENS,
)

EFFECT_COUNT = len(EFFECTS)


@kernel
def _within(value: int, low: int, high: int) -> bool:
    return (low <= value) & (value <= high)


@kernel
def _are_faces(faces: Array) -> bool:
    sound = True
    for i in range(len(faces)):
        for corner in range(4):
            sound &= _within(colour_of(face_cell(faces[i], corner)), 1, COLOUR_COUNT)
    return sound


@kernel
def _tokens_add_up(table: Table) -> bool:
    x_drawn = min(table.tokens_drawn, queued_x_tokens(table))
    x_count = x_drawn + (table.turn if table.player_count == 1 else 0)
    xx_count = table.tokens_drawn - x_drawn
    sound = table.tokens_drawn >= 0
    for index in range(COLOUR_COUNT):
        sound &= (table.x_unseen[index] >= 0) & (table.xx_unseen[index] >= 0)
        x_count += table.x_unseen[index]
        xx_count += table.xx_unseen[index]
    return sound & (x_count == X_TOKENS) & (xx_count == XX_TOKENS)


@kernel
def _table_is_sound(table: Table, players: int) -> bool:
    sound = _within(table.phase, 0, OVER) & (table.player_count == players)
    sound &= _within(table.player, 0, players - 1) & _within(table.mover, 0, players - 1)
    is_over = table.phase == OVER
    sound &= _within(table.winners, is_over & (players > 1), is_over * ((1 << players) - 1))
    sound &= _within(table.last_turn, 1, MAX_SOLO_TURNS if players == 1 else MAX_ROUNDS)
    sound &= _within(table.turn, 1, table.last_turn) & _within(table.bag_count, 0, MAX_BAG)
    sound &= _within(table.paying, PALETTE, WILD) & _within(table.sumi_inkwell, 0, len(table.wheel))
    sound &= _within(table.token_colour, table.phase == COVERING, COLOUR_COUNT)
    sound &= _within(table.effect, 0, EFFECT_COUNT) & _within(table.bottle_moves, 0, 1) & (table.lifted >= 0)
    for index in range(len(table.effects)):
        sound &= _within(table.effects[index], 1, EFFECT_COUNT)
    for index in range(len(table.wheel)):
        sound &= table.wheel[index] == NO_TILE or _are_faces(table.wheel[index : index + 1])
    for corner in range(4):
        sound &= _within(colour_of(face_cell(table.hand, corner)), table.phase == PLACING, COLOUR_COUNT)
    return sound and _tokens_add_up(table) and _are_faces(table.bag[: table.bag_count])


@kernel
def _seat_is_sound(seat: Seat, table: Table) -> bool:
    sound = _within(seat.tile_count, 1, MAX_TILES) & _within(seat.reserved_count, 0, MAX_RESERVED)
    sound &= (
        _within(seat.inkwell, 0, len(table.wheel)) & (seat.rows[0] == CENTRE) & (seat.columns[0] == CENTRE)
    )
    for reserve in (PALETTE, WILD):
        sound &= _within(seat.palette[reserve], 1, COLOUR_COUNT) & (seat.bottles[reserve] >= 0)
    if not sound or seat.bottles[PALETTE] + seat.bottles[WILD] > 2 * MAX_RESERVE_BOTTLES:
        return False
    for cell in range(4 * seat.tile_count):
        sound &= _within(colour_of(seat.cells[cell]), 1, COLOUR_COUNT)
    for tile in range(seat.tile_count):
        for other in range(tile):
            sound &= (
                max(abs(seat.rows[tile] - seat.rows[other]), abs(seat.columns[tile] - seat.columns[other]))
                > 1
            )
    return sound and _are_faces(seat.reserved[: seat.reserved_count])


@kernel
def is_sound(table: Table, seats: Seats, observation: Array) -> bool:
    """Whether it is safe to restore `observation` and play on. `table` and `seats` are overwritten."""
    copy_bytes(table, observation, TABLE_BYTES)
    if observation[OBSERVER] >= len(seats) or not _table_is_sound(table, len(seats)):
        return False
    for place in range(len(seats)):
        copy_bytes(seats[0], observation[FIRST_SEAT + place * SEAT_BYTES :], SEAT_BYTES)
        if not _seat_is_sound(seats[0], table):
            return False
    restore_visible(table, seats, observation)
    sound = table.phase != PLACING or seats[table.player].tile_count < MAX_TILES
    for player in range(len(seats)):
        sound &= stays_connected_without(seats[player], MAX_TILES)
    return sound
