"""Macro-actions: moves that are judged together, and the afterstates that they lead to."""

from ink_env.kernels import (
    CROSS,
    Array,
    Bool,
    Float64,
    Int16,
    Seats,
    Struct,
    Table,
    copy_record,
    dtype_of,
    kernel,
    make_move,
)

NO_ACTION = -1
MAX_MACROS = 256


class MacroAction(Struct):
    """`first` and `second` are a tile and its placement, a lift and its drop, or one move and NO_ACTION.
    With `crossing`, the move is `cross`, and they are what would follow if the token did no harm.
    """

    score: Float64
    logit: Float64
    first: Int16
    second: Int16
    crossing: Bool


MACRO_ACTION = dtype_of(MacroAction)


@kernel
def opening_action(macro: MacroAction) -> int:
    return CROSS if macro.crossing else macro.first


@kernel
def copy_game(table: Table, seats: Seats, source_table: Table, source_seats: Seats) -> None:
    copy_record(table, source_table)
    for player in range(source_table.player_count):
        copy_record(seats[player], source_seats[player])


@kernel
def follow_macro(table: Table, seats: Seats, macro: MacroAction) -> None:
    """Move to the macro's afterstate. Nothing hidden is revealed on the way."""
    make_move(table, seats, macro.first)  # a take from behind the inkwell leaves it where a crossing would
    if macro.second != NO_ACTION:
        make_move(table, seats, macro.second)


@kernel
def rank_macro(
    macros: Array, count: int, room: int, score: float, first: int, second: int, crossing: bool
) -> int:
    """Insert a macro into `macros[:count]`, best first, keeping at most `room`. Returns the new count."""
    if count == room:
        if score <= macros[count - 1].score:
            return count
        count -= 1
    place = count
    while place > 0 and macros[place - 1].score < score:
        copy_record(macros[place], macros[place - 1])
        place -= 1
    macro = macros[place]
    macro.score, macro.first, macro.second, macro.crossing = score, first, second, crossing
    return count + 1


@kernel
def best_macro(macros: Array, count: int) -> int:
    """The index of the highest score; the first, in a tie."""
    best = 0
    for index in range(1, count):
        if macros[index].score > macros[best].score:
            best = index
    return best
