"""Stratified hidden orders, in which a search plays out its candidates."""

from ink_env._compile.jit import kernel
from ink_env.core.chance import mix, uniform
from ink_env.core.deal import redraw
from ink_env.core.state import Table
from ink_env.pieces import X_TOKENS

GOLDEN_STEP = (5**0.5 - 1) / 2  # its multiples fill the unit interval the most evenly


@kernel
def determinize(table: Table, key: int, index: int) -> None:
    """Give `table` hidden order number `index` of the sequence that `key` names.

    Each order is uniformly random, and they are stratified: any few in a row show Sumi's next colours in
    nearly their true proportions, which takes out a seventh of the variance between variations.
    """
    redraw(table, mix(key, index))
    following = table.turn + 1
    if table.player_count > 1 or following >= X_TOKENS:
        return
    quantile = (uniform(mix(key, -1)) + index * GOLDEN_STEP) % 1.0
    rank, colour = int(quantile * (X_TOKENS - following + (table.tokens_drawn == 0))), 1
    while rank >= table.x_unseen[colour - 1]:
        rank -= table.x_unseen[colour - 1]
        colour += 1
    for slot in range(X_TOKENS):
        is_hidden = slot >= following or (slot == 0 and table.tokens_drawn == 0)
        if is_hidden and table.x_tokens[slot] == colour:
            if rank == 0:
                table.x_tokens[slot], table.x_tokens[following] = table.x_tokens[following], colour
                return
            rank -= 1
