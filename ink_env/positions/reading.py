"""From a position to a game's state."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ink_env._compile.structs import Array
from ink_env.checks.messages import show
from ink_env.components import NUMBERS, Components, dealable
from ink_env.core.actions import DONE, SKIP
from ink_env.core.bonuses import EFFECTS
from ink_env.core.painting import add_tile
from ink_env.core.state import CENTRE, SEAT, TABLE, Seat, Table
from ink_env.errors import InkError
from ink_env.notation.refusals import legal_actions
from ink_env.pieces import COLOURS
from ink_env.positions import PHASES, RESERVES
from ink_env.positions.checks import effects_of, problems_in
from ink_env.positions.defaults import fill_in, last_turn_of, possible_draws
from ink_env.positions.pieces import face_of
from ink_env.positions.schema import PositionTable
from ink_env.storage.problems import report
from ink_env.storage.schemas import validated


def read_position(given: object, source: str = "position") -> tuple[Array, Array, Components]:
    """A batch of one game, still without a hidden order. `source` names the position in errors."""
    if not isinstance(given, Mapping):
        raise InkError(f"a position is a JSON object (a dict), not {show(given)}")
    if "moves" in given:
        raise InkError(f"{source}: this has moves, so it is a record and not a position")
    position: Any = validated(PositionTable, given, source)
    draws = possible_draws(position)
    fill_in(position)
    if problems := problems_in(position):
        raise report(problems, source)
    tables, seats = np.zeros(1, TABLE), np.zeros((1, len(position.seats)), SEAT)
    _set_table(tables[0], position)
    _set_decision(tables[0], position)
    for seat, typed in zip(seats[0], position.seats, strict=True):
        _set_seat(seat, typed)
    if position.phase != "over" and not set(legal_actions(tables[0], seats[0]).tolist()) - {DONE, SKIP}:
        cause = f"there is nothing to choose in {position.phase!r} here, so the game would have moved on"
        raise report([(("phase",), cause)], source)
    if len(draws) > 1:
        cause = (
            f"missing; it could be from {draws[0]} to {draws[-1]} here. Count the tokens that have left the "
            "queue, with any that were discarded because they fitted nowhere"
        )
        raise report([(("tokens_drawn",), cause)], source)
    return tables, seats, position.components


def _code(colour: str) -> int:
    return COLOURS.index(colour) + 1


def _set_table(table: Table, position: Any) -> None:
    table["player_count"], table["last_turn"] = len(position.seats), last_turn_of(position)
    for field in ("turn", "player", "mover", "tokens_drawn", "spot_tokens"):
        table[field] = getattr(position, field)
    table["effects"] = [EFFECTS.index(effect) + 1 for effect in effects_of(position)]
    table["cards"] = _card_numbers(position)
    table["wheel"] = [face_of(codes or b"") for codes in position.wheel]
    table["bag_count"] = len(position.bag)
    table["bag"][: len(position.bag)] = sorted(map(face_of, position.bag))
    table["squares"] = [position.squares.get(colour, 0) for colour in COLOURS]
    table["number_tokens"] = [position.number_tokens.get(number, 0) for number in NUMBERS]
    for pile in ("x", "xx"):
        table[f"{pile}_unseen"] = list(map(getattr(position, f"{pile}_unseen").count, COLOURS))
        table[f"{pile}_tokens"] = 1  # no rule looks back at those that were drawn, so any colour will do
    if sumi := position.sumi:
        table["sumi_inkwell"], table["sumi_colour"] = sumi.inkwell, _code(sumi.colour)
        table["sumi_corner"] = 0 if sumi.marked is None else sumi.marked + 1


def _card_numbers(position: Any) -> list[int]:
    """Effects alone get numbers that ascend, or else none: a number only gives a card its colour."""
    cards = sorted(position.components.blue_cards + position.components.red_cards)
    usable, numbers = dealable(cards, len(position.seats)), [0]
    for given, effect in position.cards:
        fitting = (number for number, own in cards if own == effect and number in usable)
        number = given or next((number for number in fitting if number > numbers[-1]), 0)
        if number <= numbers[-1]:
            return [0] * len(position.cards)
        numbers.append(number)
    return numbers[1:]


def _set_decision(table: Table, position: Any) -> None:
    cells = list(position.seats[position.player].cells)
    table["phase"], table["hand"] = PHASES.index(position.phase), face_of(position.hand or b"")
    table["bottle_moves"] = position.bottles_moved
    table["winners"] = sum(1 << player for player in position.winners or ())
    if position.bonus:
        table["effect"] = EFFECTS.index(position.bonus) + 1
    if position.token:
        table["token_crosses"], table["token_colour"] = position.token[0], _code(position.token[1])
    if position.lifted:
        table["lifted"] = cells.index(position.lifted)
    if position.paying:
        table["paying"] = RESERVES.index(position.paying)
        for cell in map(cells.index, position.unfilled):
            table["unfilled"][cell >> 3] |= 1 << (cell & 7)


def _set_seat(seat: Seat, typed: Any) -> None:
    seat["palette"] = list(map(_code, typed.palette))
    seat["bottles"] = typed.palette_bottles, typed.wild_bottles
    seat["black_bottles"], seat["inkwell"] = typed.black_bottles, typed.inkwell
    seat["reserved_count"] = len(typed.reserved)
    seat["reserved"][: len(typed.reserved)] = list(map(face_of, typed.reserved))
    down, right = (start - CENTRE for start in typed.painting[0][0])
    seat["row_shift"], seat["column_shift"] = down, right
    for (row, column), codes in typed.painting:
        add_tile(seat, face_of(codes), row - down, column - right)
    seat["pinned"] = sum(
        1 << tile for tile, (corner, _) in enumerate(typed.painting) if corner in typed.pinned
    )
