"""Whether the fields of a position fit together. Each check takes a `PositionTable` that is filled in.

A deal written by hand may have any tiles and any mix of tokens, so a position may too.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from ink_env.components import NUMBERS, dealable
from ink_env.core.painting import SITE_OFFSETS
from ink_env.pieces import COLOUR_BITS, COLOURS, COVERED, MAX_TILES, SPOT, TOKEN, XX_TOKENS
from ink_env.positions.defaults import (
    holds_whole_tokens,
    last_turn_of,
    queued_x_tokens,
    surely_pinned,
    tokens_in_sight,
    unseen_counts,
)
from ink_env.positions.pieces import Square, mark_of, write_square
from ink_env.storage.problems import Problem

Mistakes = Iterator[Problem]

_TOUCHING = [(down, right) for down, right in SITE_OFFSETS.tolist()]
_BESIDE = ((0, 1), (1, 0), (0, -1), (-1, 0))
# The phases that need each of these fields, and those that may have it.
_PHASES_OF = {
    "hand": (["placing"], []),
    "token": (["covering"], []),
    "bonus": (["bonus", "dropping"], ["filling"]),
    "lifted": (["dropping"], []),
    "paying": (["filling"], []),
    "unfilled": (["filling"], []),
    "winners": (["over"], []),
}


def problems_in(position: Any) -> list[Problem]:
    """Those of the first group that has any, since each group relies on the ones before it."""
    for group in ((_kind, _phase_fields, _cards), (_seats,), (_tokens, _supplies, _decision, _ending)):
        if problems := [problem for check in group for problem in check(position)]:
            return problems
    return []


def effects_of(position: Any) -> list[str]:
    return [effect or position.components.effect_of(number) for number, effect in position.cards]


def _kind(position: Any) -> Mistakes:
    players = len(position.seats)
    if players > position.components.max_players:
        yield ("seats",), f"these components seat at most {position.components.max_players}"
    if players > 1:
        for field in ("level", "turns", "sumi"):
            if getattr(position, field) is not None:
                yield (field,), f"only a solo game has this, and here are {players} seats"
    elif (position.level is None) == (position.turns is None):
        yield ("level",), "a solo game has a level or a number of turns, and not both"
    elif position.turn > last_turn_of(position):
        yield ("turn",), f"this game has only {last_turn_of(position)} turns"
    if players == 1 and position.sumi is None:
        yield ("sumi",), 'missing; a solo game needs at least her quill, as in {"inkwell": 3}'
    if max(position.player, position.mover) >= players:
        field = "player" if position.player >= players else "mover"
        yield (field,), f"the players are numbered from 0 to {players - 1}"
    elif position.mover != position.player and position.phase != "covering":
        yield ("mover",), "a player decides in another's turn only to lay a token"


def _phase_fields(position: Any) -> Mistakes:
    for field, (needing, allowing) in _PHASES_OF.items():
        if getattr(position, field) is None:
            if position.phase in needing:
                yield (field,), f"missing; the phase {position.phase!r} needs it"
        elif position.phase not in needing + allowing:
            yield (field,), f"it belongs to the phase {needing[0]!r}, and the phase is {position.phase!r}"


def _cards(position: Any) -> Mistakes:
    cards = position.components.blue_cards + position.components.red_cards
    usable = {number: dict(cards)[number] for number in dealable(cards, len(position.seats))}
    for index, (number, effect) in enumerate(position.cards):
        if not any(number in (None, each) and effect in (None, usable[each]) for each in usable):
            listed = ", ".join(f"{each} {usable[each]}" for each in sorted(usable))
            yield ("cards", index), f"this game has no such card; its cards are {listed}"
    numbers = [number for number, _ in position.cards if number]
    if numbers != sorted(set(numbers)):
        yield ("cards",), "the cards differ, and lie in ascending order"


def _seats(position: Any) -> Mistakes:
    for player, seat in enumerate(position.seats):
        faults = list(_layout(seat)) or [*_tokens_laid(seat), *_reserves(position, seat)]
        if seat.palette in [other.palette for other in position.seats[:player]]:
            faults.append(("palette", "another player has this card"))
        yield from ((("seats", player, field), cause) for field, cause in faults)


def _layout(seat: Any) -> Iterator[tuple[str, str]]:
    corners = [corner for corner, _ in seat.painting]
    for one, other in combinations(corners, 2):
        if abs(one[0] - other[0]) < 2 and abs(one[1] - other[1]) < 2:
            yield "painting", f"the tiles at {write_square(one)} and {write_square(other)} overlap"
            return
    joined, apart = corners[:1], set(corners[1:])
    for corner in joined:
        joined += (touching := apart & _around(corner, _TOUCHING))
        apart -= touching
    if apart:
        yield "painting", f"the tile at {write_square(min(apart))} is not joined to the first by shared sides"


def _tokens_laid(seat: Any) -> Iterator[tuple[str, str]]:
    covered = {square for square, code in seat.cells.items() if mark_of(code) == TOKEN}
    on_black = sum((row + column) % 2 for row, column in covered)  # as on a chessboard
    if 2 * on_black != len(covered) or not all(covered & _around(square, _BESIDE) for square in covered):
        yield "painting", "the cells marked x do not make whole tokens, each on two cells that share a side"
        return
    with_tokens = {corner for corner, codes in seat.painting if TOKEN in map(mark_of, codes)}
    for corner in sorted(set(seat.pinned) - with_tokens):
        yield "pinned", f"{write_square(corner)} is not the top-left cell of a tile with a token"
    for corner in sorted(set(surely_pinned(seat)) - set(seat.pinned)):
        yield "pinned", f"the tile at {write_square(corner)} shares a token with another, so it belongs here"


def _reserves(position: Any, seat: Any) -> Iterator[tuple[str, str]]:
    box, effects = position.components, effects_of(position)
    left = seat.palette_bottles + seat.wild_bottles
    in_hand = position.hand if position.hand and seat is position.seats[position.player] else b""
    shown = sum(code & COVERED and mark_of(code) != TOKEN for code in (*seat.cells.values(), *in_hand))
    shown += position.lifted is not None
    if seat.palette_bottles > box.palette_bottles:
        yield "palette_bottles", f"a player begins with {box.palette_bottles}, and gains none"
    elif left > box.bottles:
        yield "wild_bottles", f"the two reserves hold {left}, and a player begins with {box.bottles}"
    elif box.bottles - left > shown and not {"remove_bottle", "donate_bottle"} & set(effects):
        yield (
            "painting",
            f"it has {shown} bottles (marked *), and {box.bottles - left} have left the reserves",
        )
    if seat.black_bottles and (left or len(position.seats) == 1):
        yield "black_bottles", "only a player at a table whose reserves are empty places these"
    if len(seat.painting) > position.turn + 1 and "draw_tile" not in effects:
        yield "painting", f"{len(seat.painting)} tiles cannot have been laid by turn {position.turn}"
    if seat.reserved and "reserve_tile" not in effects:
        yield "reserved", "no card on the table reserves a tile"


def _tokens(position: Any) -> Mistakes:
    drawn, x_queued = position.tokens_drawn, queued_x_tokens(position)
    if drawn > x_queued + XX_TOKENS:
        yield ("tokens_drawn",), f"the queue has only {x_queued + XX_TOKENS} tokens"
        return
    if drawn < tokens_in_sight(position):
        yield ("tokens_drawn",), f"{tokens_in_sight(position)} are in the paintings or in hand"
    elif position.token and (position.token[0] == 1) != (drawn <= x_queued):
        yield (
            ("token",),
            f"the queue has {x_queued} X and then XX tokens, and by tokens_drawn this is token {drawn}",
        )
    for field, count in zip(("x_unseen", "xx_unseen"), unseen_counts(position, drawn), strict=True):
        if (given := len(getattr(position, field))) != count:
            yield (field,), f"{count} are unseen in turn {position.turn} with {drawn} drawn, not {given}"


def _supplies(position: Any) -> Mistakes:
    box = position.components
    for field, kinds in (("squares", COLOURS), ("number_tokens", NUMBERS)):
        for kind, most in zip(kinds, getattr(box, field), strict=True):
            if getattr(position, field).get(kind, 0) > most:
                yield (field, kind), f"the box has only {most}"
    if position.spot_tokens > box.spot_tokens:
        yield ("spot_tokens",), f"the box has only {box.spot_tokens}"
    if position.bag and None in position.wheel and position.phase in ("getting", "crossed"):
        place = ("wheel", position.wheel.index(None))
        yield place, 'a turn begins with a tile on each quill, unless the bag is empty ("bag": [])'


def _decision(position: Any) -> Mistakes:
    seat, phase, effects = position.seats[position.player], position.phase, effects_of(position)
    if position.mover != position.player:
        if "smudge_opponents" not in effects:
            yield ("mover",), "no card on the table gives a token to the other players"
    elif phase in ("crossed", "covering") and seat.inkwell:
        yield ("seats", position.player, "inkwell"), "after crossing it is on START, which is 0"
    if position.hand and len(seat.painting) == MAX_TILES:
        yield ("hand",), f"a painting holds at most {MAX_TILES} tiles"
    if position.hand and not holds_whole_tokens(position.hand):
        yield ("hand",), "a token on it must lie wholly on it"
    if position.bonus not in (None, *effects):
        yield ("bonus",), "no card on the table has this effect"
    if (position.lifted and position.bonus != "move_bottles") or (
        position.bottles_moved and (position.bonus != "move_bottles" or phase == "filling")
    ):
        yield ("lifted" if position.lifted else "bottles_moved",), "it belongs to the bonus move_bottles"
    for field, squares in (("lifted", [position.lifted]), ("unfilled", position.unfilled or ())):
        for square in filter(None, squares):
            if (code := seat.cells.get(square, 0)) & COVERED or mark_of(code) != SPOT:
                yield (field,), f"{write_square(square)} is not an empty spot of the painting"
                return
    if position.paying:
        colours = {COLOURS[(seat.cells[square] & COLOUR_BITS) - 1] for square in position.unfilled}
        if not 0 < getattr(seat, f"{position.paying}_bottles") < len(set(position.unfilled)):
            yield ("paying",), "spots are named only while the reserve has bottles, but too few for them all"
        elif len(colours) > 1 or (position.paying == "palette" and not colours <= set(seat.palette)):
            yield ("unfilled",), "the spots have one colour, which the reserve must serve"


def _ending(position: Any) -> Mistakes:
    left = [seat.palette_bottles + seat.wild_bottles for seat in position.seats]
    if position.phase != "over":
        if left == [0]:
            yield ("phase",), "a solo game is over once both reserves are empty"
        return
    if len(left) == 1:
        winners = [] if left[0] else [0]
        if left[0] and position.turn < last_turn_of(position):
            yield ("phase",), "a solo game with bottles left goes on until its last turn"
    else:
        standings = [
            (bottles, -seat.black_bottles) for bottles, seat in zip(left, position.seats, strict=True)
        ]
        winners = [player for player, standing in enumerate(standings) if standing == min(standings)]
    if sorted(position.winners) != winners:
        yield ("winners",), f"by the bottles they are {winners}"


def _around(square: Square, offsets: Any) -> set[Square]:
    return {(square[0] + down, square[1] + right) for down, right in offsets}
