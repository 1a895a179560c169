"""Sumi, the opponent of the solo game."""

from ink_env._compile.jit import kernel
from ink_env.core.cells import colour_of, face_cell, is_free_objective, is_free_spot, with_bottle
from ink_env.core.state import NO_TILE, Table
from ink_env.core.tokens import reveal_x_token
from ink_env.core.wheel import refill_wheel
from ink_env.pieces import QUILLS

NO_MATCH = -1


@kernel
def sumi_match(table: Table, colour: int, turn: int) -> tuple[int, int]:
    """The index on the wheel, and the cell, that she marks if she reveals `colour` in `turn`, or -1 twice."""
    wants_spot = turn % 2 == 1
    for step in range(QUILLS):
        index = (table.sumi_inkwell + step) % QUILLS
        for corner in range(4):
            code = face_cell(table.wheel[index], corner)
            if colour_of(code) == colour and (is_free_spot(code) if wants_spot else is_free_objective(code)):
                return index, corner
    return NO_MATCH, NO_MATCH


@kernel
def play_sumi(table: Table) -> None:
    """Sumi marks the nearest tile that fits her choice, or discards the next one."""
    table.sumi_colour = reveal_x_token(table, table.turn)  # her deck follows the queue's one X token
    index, corner = sumi_match(table, table.sumi_colour, table.turn)
    if index == NO_MATCH:
        index = table.sumi_inkwell % QUILLS
        table.wheel[index] = NO_TILE
    else:
        table.wheel[index] = with_bottle(table.wheel[index], corner)
    table.sumi_inkwell = index + 1
    table.sumi_corner = corner + 1
    refill_wheel(table)
