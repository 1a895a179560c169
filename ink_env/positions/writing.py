"""From a game's state to its position."""

from typing import Any

from ink_env.components import NUMBERS, Components
from ink_env.core.bonuses import EFFECTS
from ink_env.core.state import COVERING, DROPPING, FILLING, OVER, Seat, Seats, Table
from ink_env.levels import LEVELS
from ink_env.pieces import COLOURS
from ink_env.positions import FORMAT, PHASES, RESERVES
from ink_env.positions.pieces import Square, letters_of, squares_of, write_square, write_tile

_LEVEL_OF = {turns: name for name, turns in LEVELS.items()}


def write_position(table: Table, seats: Seats, components: Components) -> dict[str, Any]:
    position: dict[str, Any] = {"format": FORMAT}
    if is_solo := len(seats) == 1:
        turns = int(table["last_turn"])
        position |= {"level": _LEVEL_OF[turns]} if turns in _LEVEL_OF else {"turns": turns}
    position |= {"turn": int(table["turn"]), "player": int(table["player"]), "phase": PHASES[table["phase"]]}
    position |= _decision(table, seats[table["player"]])
    # A game that was rebuilt from an observation has no numbers on its cards.
    cards = zip(table["cards"].tolist(), table["effects"].tolist(), strict=True)
    position["cards"] = [f"{card or ''} {EFFECTS[effect - 1]}".lstrip() for card, effect in cards]
    position["wheel"] = [write_tile(face) if face else None for face in table["wheel"].tolist()]
    if is_solo:
        corner = int(table["sumi_corner"])
        position["sumi"] = {
            "inkwell": int(table["sumi_inkwell"]),
            "colour": COLOURS[table["sumi_colour"] - 1],
            "marked": corner - 1 if corner else None,
        }
    position |= {
        "seats": [_seat(seats[player]) for player in range(len(seats))],
        "tokens_drawn": int(table["tokens_drawn"]),
        "x_unseen": letters_of(table["x_unseen"].tolist()),
        "xx_unseen": letters_of(table["xx_unseen"].tolist()),
        "squares": dict(zip(COLOURS, table["squares"].tolist(), strict=True)),
        "number_tokens": dict(zip(NUMBERS, table["number_tokens"].tolist(), strict=True)),
        "spot_tokens": int(table["spot_tokens"]),
        "bag": list(map(write_tile, table["bag"][: table["bag_count"]].tolist())),  # the state has it sorted
    }
    return position if components.is_standard else position | {"components": components.to_dict()}


def _decision(table: Table, seat: Seat) -> dict[str, Any]:
    """The fields that only some phases have."""
    fields: dict[str, Any] = {}
    phase = table["phase"]
    if table["mover"] != table["player"]:
        fields["mover"] = int(table["mover"])
    if table["hand"]:
        fields["hand"] = write_tile(int(table["hand"]))
    if table["effect"]:
        fields["bonus"] = EFFECTS[table["effect"] - 1]
    if table["bottle_moves"]:
        fields["bottles_moved"] = int(table["bottle_moves"])
    if phase == COVERING:
        fields["token"] = f"{'X' * table['token_crosses']} {COLOURS[table['token_colour'] - 1]}"
    elif phase == DROPPING:
        fields["lifted"] = _cell(seat, int(table["lifted"]))
    elif phase == FILLING:
        bits = int.from_bytes(table["unfilled"].tobytes(), "little")
        fields["paying"] = RESERVES[table["paying"]]
        fields["unfilled"] = [_cell(seat, cell) for cell in range(bits.bit_length()) if bits >> cell & 1]
    elif phase == OVER:
        winners = int(table["winners"])
        fields["winners"] = [player for player in range(winners.bit_length()) if winners >> player & 1]
    return fields


def _seat(seat: Seat) -> dict[str, Any]:
    corners, pinned = list(map(write_square, _corners(seat))), int(seat["pinned"])
    faces = seat["cells"].view("<u4").tolist()
    palette_bottles, wild_bottles = seat["bottles"].tolist()
    return {
        "palette": "".join(COLOURS[code - 1] for code in seat["palette"].tolist()),
        "palette_bottles": palette_bottles,
        "wild_bottles": wild_bottles,
        "black_bottles": int(seat["black_bottles"]),
        "inkwell": int(seat["inkwell"]),
        "painting": [f"{corner}: {write_tile(face)}" for corner, face in zip(corners, faces, strict=False)],
        "pinned": [corner for tile, corner in enumerate(corners) if pinned >> tile & 1],
        "reserved": list(map(write_tile, seat["reserved"][: seat["reserved_count"]].tolist())),
    }


def _corners(seat: Seat) -> list[Square]:
    count, down, right = seat["tile_count"], int(seat["row_shift"]), int(seat["column_shift"])
    corners = zip(seat["rows"][:count].tolist(), seat["columns"][:count].tolist(), strict=True)
    return [(row + down, column + right) for row, column in corners]


def _cell(seat: Seat, cell: int) -> str:
    return write_square(squares_of(_corners(seat)[cell >> 2])[cell & 3])
