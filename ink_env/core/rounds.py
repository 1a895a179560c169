"""The order of turns, and the end of the game."""

from ink_env._compile.jit import kernel
from ink_env.core.state import GETTING, NO_EFFECT, NO_TILE, OVER, Seats, Table, bottles_left
from ink_env.core.sumi import play_sumi
from ink_env.core.wheel import has_room, refill_wheel
from ink_env.pieces import QUILLS


@kernel
def finish_game(table: Table, winners: int) -> None:
    table.phase = OVER
    table.effect = NO_EFFECT
    table.winners = winners


@kernel
def _is_last_round(table: Table, seats: Seats) -> bool:
    """With opponents: whether something other than the round limit ends the game now."""
    tiles_remain = table.bag_count > 0
    for index in range(QUILLS):
        tiles_remain |= table.wheel[index] != NO_TILE
    for player in range(table.player_count):
        if bottles_left(seats[player]) == 0 or not has_room(seats[player]):
            return True
        tiles_remain |= seats[player].reserved_count > 0
    return not tiles_remain


@kernel
def _leaders(table: Table, seats: Seats) -> int:
    """A bit for each player with the fewest bottles left and, among those, the most black ones placed."""
    leaders, best = 0, 0
    for player in range(table.player_count):
        standing = 256 * bottles_left(seats[player]) - seats[player].black_bottles
        if leaders == 0 or standing < best:
            leaders, best = 1 << player, standing
        elif standing == best:
            leaders |= 1 << player
    return leaders


@kernel
def begin_round(table: Table) -> None:
    table.turn += 1
    table.player = table.mover = 0
    table.phase = GETTING
    if table.player_count == 1:
        play_sumi(table)


@kernel
def end_turn(table: Table, seats: Seats) -> None:
    refill_wheel(table)
    is_solo = table.player_count == 1
    if table.mover + 1 < table.player_count:
        table.player = table.mover = table.mover + 1
        table.phase = GETTING
    elif table.turn == table.last_turn or (not is_solo and _is_last_round(table, seats)):
        finish_game(table, 0 if is_solo else _leaders(table, seats))
    else:
        begin_round(table)
