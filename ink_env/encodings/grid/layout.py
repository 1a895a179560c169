"""The names of everything in a grid observation, in order. docs/grid.md gives their meanings and scales.

A name that ends in a colour's letter, or is a corner, moves under a symmetry.
"""

from ink_env.core.bonuses import EFFECTS
from ink_env.pieces import COLOURS, MAX_NUMBER, MAX_PLAYERS, MIN_NUMBER, QUILLS


def _by_colour(name: str) -> tuple[str, ...]:
    return tuple(f"{name}.{colour}" for colour in COLOURS)


def _within(prefix: object, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{prefix}.{name}" for name in names)


CORNERS = ("nw", "ne", "sw", "se")
PHASES = ("getting", "crossed", "covering", "placing", "completing", "filling", "bonus", "dropping", "over")
_NUMBERS = range(MIN_NUMBER, MAX_NUMBER + 1)

# What a cell shows, on the painting or on a tile on offer.
CELL = (
    *_by_colour("colour"),
    "available",
    "spot",
    "objective",
    "number",
    "bottle",
    "token",
    "bridge",
    "palette",
    "reserve",
)
AREA = (
    "size",
    "spots",
    "objective",
    "number",
    "ready",
    "missing_1",
    "missing_2",
    "missing_3",
    "open",
    "open_sides",
    "single",
)
PLANES = ("tile", *CELL, *_within("area", AREA), *(f"hand.{cell}" for cell in range(4)), *CORNERS, "site")

SHOWN_RESERVED = 3
SHOWN_AREAS = 3
OFFERS = (
    *(f"quill.{quill + 1}" for quill in range(QUILLS)),
    *(f"reserved.{place + 1}" for place in range(SHOWN_RESERVED)),
    "hand",
)
OFFER_HEAD = ("present", "crossing", "distance", "inkwell", "reserved", "after_sumi")
OFFER_CELL = (
    *CELL,
    *_within("group", AREA),
    *(name for rank in range(SHOWN_AREAS) for name in _within(f"area{rank + 1}", AREA)),
)
OFFER_FEATURES = (*OFFER_HEAD, *(name for cell in range(4) for name in _within(cell, OFFER_CELL)))

VECTOR = (
    *_within("phase", PHASES),
    *_within("bonus", EFFECTS),
    *(name for number in _NUMBERS[1:] for name in _within(f"card{number}", EFFECTS)),
    *(f"inkwell.{place}" for place in range(QUILLS + 1)),
    *("turns_left", "last_turn", "last_two_turns", "odd_turn", "palette_bottles", "wild_bottles", "pace"),
    *("reserved", "tokens_drawn", "next_token_xx", "second_bottle_move", "paying_wild", "bag", "spot_tokens"),
    *("deciding", "black_bottles"),
    *_by_colour("palette"),
    *_by_colour("token"),
    *_by_colour("x_unseen"),
    *_by_colour("xx_unseen"),
    *_by_colour("squares"),
    *(f"number_tokens.{number}" for number in _NUMBERS),
    *(name for seat in range(1, MAX_PLAYERS) for name in _within(f"opponent{seat}", ("present", "bottles"))),
)
