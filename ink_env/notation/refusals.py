"""Why an action is illegal, in words. The kernels decide that it is."""

import numpy as np
from numpy.typing import NDArray

from ink_env.checks.messages import show
from ink_env.checks.numbers import as_integer
from ink_env.core.actions import MAX_LEGAL
from ink_env.core.state import OVER, Seats, Table
from ink_env.core.turn import list_legal
from ink_env.errors import IllegalMove
from ink_env.notation.moves import Notation, usage, verb_of

WAITING = "this afterstate waits for a reveal; go on with ink_env.reveals.samples"


def action_number(action: object) -> int:
    """`action` as an int, whether or not it is in the action space."""
    if (number := as_integer(action)) is None:
        raise IllegalMove(f"an action is a whole number, not {show(action)}")
    return max(-(1 << 64), min(number, 1 << 64))  # longer numbers could not even be printed


def legal_actions(table: Table, seats: Seats) -> NDArray[np.int64]:
    legal = np.empty(MAX_LEGAL, np.int16)
    return legal[: list_legal(table, seats, legal)].astype(np.int64)


def refusal(table: Table, seats: Seats, action: int) -> IllegalMove:
    """The error for an action that is not legal in this position."""
    try:
        move = Notation(seats[table["player"]]).write(action)
    except IllegalMove as error:
        return error
    verb = verb_of(action)
    offered = dict.fromkeys(map(verb_of, legal_actions(table, seats).tolist()))
    if table["phase"] == OVER:
        cause = "the game is over"
    elif table["phase"] > OVER:
        cause = WAITING
    elif verb.name == "place" and verb in offered:
        cause = "that site overlaps the painting, or an older tile names it"
    elif verb in offered:
        cause = f"'{verb.name}' needs {verb.needs}"
    else:
        forms = ", ".join(f"'{usage(other)}'" for other in offered)
        cause = f"player {table['player']} now chooses among {forms}"
        if verb.needs:
            cause += f"; '{verb.name}' is played at another point of a turn, where it needs {verb.needs}"
    return IllegalMove(f"'{move}' is illegal: {cause}")
