"""From one action to the macro-actions that begin with it, so that every legal action can have a score."""

from ink_agents.algorithms.shortlist.macro_actions import NO_ACTION, copy_game
from ink_agents.algorithms.shortlist.ranking_cache import RankingCache
from ink_agents.algorithms.shortlist.selection import shortlist
from ink_env.kernels import (
    CROSS,
    CROSSED,
    DROPPING,
    PLACING,
    SEAT,
    TABLE,
    Array,
    Seats,
    Table,
    kernel,
    local_array,
    local_record,
    make_move,
)
from ink_env.pieces import MAX_PLAYERS


@kernel
def macros_from(
    table: Table, seats: Seats, action: int, weights: Array, width: int, macros: Array, cache: RankingCache
) -> int:
    """Fill `macros` with the `width` best that begin with `action`, and return how many there are."""
    after, after_seats = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    copy_game(after, after_seats, table, seats)
    make_move(after, after_seats, action)
    if action == CROSS:
        after.phase = CROSSED
    elif after.phase != PLACING and after.phase != DROPPING:
        macros[0].first, macros[0].second, macros[0].crossing = action, NO_ACTION, False
        return 1
    count = shortlist(after, after_seats, weights, width, width, macros, cache)
    if action == CROSS and count > 1:
        count -= 1  # the last is `pass`, and the network has never seen a crossing without a tile
    for macro in macros[:count]:
        macro.crossing = action == CROSS
        if action != CROSS:
            macro.first, macro.second = action, macro.first
    return count
