"""Dealing a game from a seed, and redrawing what is still hidden."""

from typing import Annotated

import numpy as np

from ink_env import streams
from ink_env._compile.intrinsics import clear, copy_bytes, local_array
from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array, Int8, Int16, Struct, dtype_of
from ink_env.core.chance import below, mix, shuffle_front
from ink_env.core.painting import add_tile
from ink_env.core.rounds import begin_round
from ink_env.core.state import CENTRE, Seats, Table
from ink_env.core.tokens import queued_x_tokens
from ink_env.core.wheel import refill_wheel
from ink_env.pieces import CARDS, COLOUR_COUNT, MAX_BAG, NUMBER_COUNT, X_TOKENS

MAX_CHOICES = 250


class Box(Struct):
    """A set of components, as the deal needs it for one number of players."""

    bag: Annotated[Array, "u4", MAX_BAG]  # sorted
    starts: Annotated[Array, "u4", MAX_CHOICES]
    palettes: Annotated[Array, "i1", (MAX_CHOICES, 2)]
    cards: Annotated[Array, "i2", (2, MAX_CHOICES, 2)]  # blue and red; each a number and an effect
    bag_count: Int16
    start_count: Int16
    palette_count: Int16
    card_counts: Annotated[Array, "i2", 2]
    bottles: Annotated[Array, "i1", 2]
    x_tokens: Annotated[Array, "i1", COLOUR_COUNT]
    xx_tokens: Annotated[Array, "i1", COLOUR_COUNT]
    squares: Annotated[Array, "i1", COLOUR_COUNT]
    number_tokens: Annotated[Array, "i1", NUMBER_COUNT]
    spot_tokens: Int8


BOX = dtype_of(Box)


@kernel
def _arrange(tokens: Array, counts: Array, key: int) -> None:
    """Fill `tokens` with `counts` of each colour, in random order."""
    filled = 0
    for index in range(COLOUR_COUNT):
        for _ in range(counts[index]):
            tokens[filled] = index + 1
            filled += 1
    shuffle_front(tokens, filled, key)


@kernel
def _order_hidden(table: Table, key: int) -> None:
    bag_key = mix(key, streams.BAG)
    for index in range(table.bag_count):
        table.picks[index] = below(mix(bag_key, index), index + 1)

    x_drawn = min(table.tokens_drawn, queued_x_tokens(table))
    sumi_drawn = table.turn if table.player_count == 1 else 0
    unseen = local_array(X_TOKENS, np.int8)[: X_TOKENS - x_drawn - sumi_drawn]
    _arrange(unseen, table.x_unseen, mix(key, streams.X_TOKENS))
    used = 0
    for index in range(x_drawn, X_TOKENS):
        if not 1 <= index <= sumi_drawn:
            table.x_tokens[index] = unseen[used]
            used += 1
    _arrange(table.xx_tokens[table.tokens_drawn - x_drawn :], table.xx_unseen, mix(key, streams.XX_TOKENS))


@kernel
def redraw(table: Table, key: int) -> None:
    """Give all that is still hidden a new order, which depends on `key` and not on the old order."""
    _order_hidden(table, mix(key, streams.REDRAW))  # else the game's own seed would restore the true order


@kernel
def _choose(chosen: Array, count: int, among: int, key: int) -> None:
    """Put `count` different numbers below `among` at the front of `chosen`."""
    for index in range(among):
        chosen[index] = index
    shuffle_front(chosen[:among], count, key)


@kernel
def _deal_cards(table: Table, box: Box, key: int) -> None:
    chosen = local_array(MAX_CHOICES, np.int16)
    for slot in range(CARDS):
        pile = slot // 2
        if slot % 2 == 0:
            _choose(chosen, 2, box.card_counts[pile], mix(key, pile))
        card = box.cards[pile, chosen[slot % 2]]
        place = slot
        while place > 0 and table.cards[place - 1] > card[0]:
            table.cards[place] = table.cards[place - 1]
            table.effects[place] = table.effects[place - 1]
            place -= 1
        table.cards[place] = card[0]
        table.effects[place] = card[1]


@kernel
def lay_out(table: Table, seats: Seats, box: Box, last_turn: int, seed: int) -> None:
    """Set out game `seed`, with every tile still in the bag."""
    clear(table)
    clear(seats)
    table.player_count = len(seats)
    table.last_turn = last_turn
    table.bag_count = box.bag_count
    table.spot_tokens = box.spot_tokens
    copy_bytes(table.bag, box.bag, box.bag.itemsize * box.bag_count)
    copy_bytes(table.x_unseen, box.x_tokens, COLOUR_COUNT)
    copy_bytes(table.xx_unseen, box.xx_tokens, COLOUR_COUNT)
    copy_bytes(table.squares, box.squares, COLOUR_COUNT)
    copy_bytes(table.number_tokens, box.number_tokens, NUMBER_COUNT)
    _order_hidden(table, seed)
    _deal_cards(table, box, mix(seed, streams.CARDS))

    starts = local_array(MAX_CHOICES, np.int16)
    palettes = local_array(MAX_CHOICES, np.int16)
    _choose(starts, len(seats), box.start_count, mix(seed, streams.STARTING_TILES))
    _choose(palettes, len(seats), box.palette_count, mix(seed, streams.PALETTES))
    for player in range(len(seats)):
        seat = seats[player]
        copy_bytes(seat.palette, box.palettes[palettes[player]], 2)
        copy_bytes(seat.bottles, box.bottles, 2)
        seat.row_shift = seat.column_shift = -CENTRE
        add_tile(seat, box.starts[starts[player]], CENTRE, CENTRE)


@kernel
def begin_game(table: Table) -> None:
    refill_wheel(table)
    begin_round(table)


@kernel
def deal(table: Table, seats: Seats, box: Box, last_turn: int, seed: int) -> None:
    """Deal game `seed`, up to the first decision."""
    lay_out(table, seats, box, last_turn, seed)
    begin_game(table)
