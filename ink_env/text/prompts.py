"""The prompt for a position. It is made from what a player can see, and from nothing else."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ink_env.core.areas import gather_area
from ink_env.core.cells import ORIENTATIONS
from ink_env.game import Game
from ink_env.notation.moves import Notation, usage, verb_of
from ink_env.pieces import COLOURS, MAX_CELLS
from ink_env.render import words
from ink_env.render.text import painting_lines, tile_lines
from ink_env.render.view import Seat, Tile, View, view_of

BONUSES = {
    "remove_bottle": '"remove r,c" takes a ^ bottle out of the game, so that its spot can be filled again',
    "move_bottles": 'twice, either "lift r,c" a ^ bottle and "drop r,c" it on another available spot, '
    'or "convert" a palette bottle into a wild one',
    "colour_square": '"square r,c COLOUR" makes any available cell a plain cell of that colour',
    "move_tile": '"pick r,c" lifts an outer tile by its top-left cell, and you "place" it again',
    "reserve_tile": '"reserve Q" sets aside the tile of any quill, to "play" in a later turn',
    "donate_bottle": '"donate Q K palette" or "... wild" puts a bottle of yours on the spot that is cell K '
    "(0 to 3, in reading order) of quill Q's tile",
    "spot_token": '"spot r,c" makes an available plain cell a spot',
    "change_number": '"number r,c N" gives an available objective another number, N',
    "draw_tile": '"draw" takes a tile from the bag, which you "place" at once',
    "smudge_opponents": '"smudge" makes each opponent draw and lay a token',
}
_MOST_MOVES_LISTED = 30
_UNPRINTABLE = re.compile(r"[^\n -~]")
_OBJECTIVE = re.compile(r"[A-Z][0-9]")  # a cell in the text of a tile
_DIAGONALS = {"nw-se": {0, 3}, "ne-sw": {1, 2}}


def prompt_of(game: Game, refusal: str | None = None) -> str:
    """What the player who is to decide in `game` is shown, in ASCII. It holds nothing that is hidden.

    `refusal` is why the previous reply was refused, if it was. The prompt then ends with that cause.
    A finished game gets its result and its painting.
    """
    view, position = view_of(game), game.position()
    parts = [_heading(view), _own_painting(game, view)]
    if not game.over:
        parts += [
            _wheel(view),
            _others(view),
            _bonuses(view),
            _to_come(view, position),
            _decision(game, view),
        ]
    if refusal:
        parts.append(iter([f"Your last reply was refused, and nothing was played: {refusal}."]))
    text = "\n\n".join(filter(None, ("\n".join(map(str.rstrip, part)) for part in parts)))
    return _UNPRINTABLE.sub("?", text)


def _heading(view: View) -> Iterator[str]:
    seat = view.seats[view.player]
    yield f"{words.heading(view)}." + f" You are player {view.player}." * (view.sumi is None)
    if view.phase == "over":
        yield f"The game is over. {words.status(view)}."
    yield f"You have {_bottles(seat)}."


def _bottles(seat: Seat) -> str:
    palette = f"{words.count_of(seat.palette_bottles, 'palette bottle')} (for {' and '.join(seat.palette)})"
    black = f", and {seat.black_bottles} black ones placed" if seat.black_bottles else ""
    return f"{palette} and {words.count_of(seat.wild_bottles, 'wild bottle')} left{black}"


def _own_painting(game: Game, view: View) -> Iterator[str]:
    seat = view.seats[view.player]
    yield "Your painting, with its rows at the left and its columns on top:"
    yield from painting_lines(seat)
    if areas := list(_areas(game, seat)):
        yield "Areas with an objective or with several cells:"
        yield from areas
    if seat.reserved:
        yield "Your reserved tiles:"
        yield from tile_lines(seat.reserved, [f"play {place + 1}" for place in range(len(seat.reserved))])


def _areas(game: Game, seat: Seat) -> Iterator[str]:
    state = game._seats[game.player]
    places, cells = Notation(state), seat.cells()
    members, labels = np.empty(MAX_CELLS, np.int8), np.zeros(MAX_CELLS, np.uint8)
    for start in range(len(cells)):
        first = cells[places.cell_position(start)]
        if labels[start] or first.bottle or first.mark == "token":
            continue
        area = sorted(
            map(places.cell_position, members[: gather_area(state, start, members, labels, 1)].tolist())
        )
        goals = [f", objective {cells[each].number} at {_at(each)}" for each in area if cells[each].number]
        if goals or len(area) > 1:
            spots = words.count_of(sum(cells[each].mark == "spot" for each in area), "spot")
            size = words.count_of(len(area), "cell")
            yield f"  {first.colour} at {_at(area[0])}: {size}, {spots}{''.join(goals)}"


def _at(place: tuple[int, int]) -> str:
    return f"{place[0]},{place[1]}"


def _wheel(view: View) -> Iterator[str]:
    def where(inkwell: int) -> str:
        return f"quill {inkwell}" if inkwell else "START"

    sumi = f", and Sumi's on {where(view.sumi.inkwell)}" if view.sumi else ""
    yield f"The wheel. Your inkwell is on {where(view.seats[view.player].inkwell)}{sumi}."
    yield from tile_lines(view.wheel, [f"quill {place + 1}" for place in range(len(view.wheel))])


def _others(view: View) -> Iterator[str]:
    for player, seat in enumerate(view.seats):
        if player != view.player:
            yield f"Player {player} has {_bottles(seat)}, and the inkwell on {seat.inkwell or 'START'}:"
            yield from painting_lines(seat)


def _bonuses(view: View) -> Iterator[str]:
    yield "Bonuses, by the number of the objective that you complete:"
    for effect in dict.fromkeys(card.effect for card in view.cards):
        numbers = " or ".join(str(card.under) for card in view.cards if card.effect == effect)
        yield f"  {numbers}: {BONUSES[effect]}."


def _to_come(view: View, position: dict[str, Any]) -> Iterator[str]:
    yield "Still to come, in an unknown order:"
    goals = sorted(Counter(_OBJECTIVE.findall(" ".join(position["bag"]))).items())
    by_colour = (" ".join(f"{goal}x{count}" for goal, count in goals if goal[0] == each) for each in COLOURS)
    listed = ", ".join(filter(None, by_colour)) or "none"
    yield f"  {words.count_of(view.bag_count, 'tile')} in the bag, with these objectives: {listed}."
    x_tokens = 1 if view.sumi else 3 * len(view.seats)
    kind = "X" if view.tokens_drawn < x_tokens else "XX"
    colours = position[f"{kind.lower()}_unseen"]
    yield (
        f"  The next token is an {kind}, one of {colours}."
        if colours
        else "  No token is left, so crossing is free."
    )
    if view.sumi and view.turn < view.last_turn:
        wanted = "an objective" if view.turn % 2 else "a spot"
        yield f"  Next turn Sumi seeks {wanted}, in one of the colours {position['x_unseen']}."


def _decision(game: Game, view: View) -> Iterator[str]:
    moves = game.legal_moves()
    if view.hand:
        yield from _orientations(view.hand)
    if sites := _sites(game, moves):
        yield f"Free sites for a tile's top-left cell: {' '.join(sites)}"
    token = f" It is an {view.token.kind} of colour {view.token.colour}." if view.token else ""
    task = words.status(view).partition(" is to ")[2]
    bonus = f" With it, {BONUSES[view.effect]}." if view.effect and view.phase == "bonus" else ""
    yield f"You are to {task}.{token}{bonus}"
    if view.hand:
        yield 'Your move is "place r,c O", with any free site and any orientation.'
        return
    by_form: dict[str, list[str]] = {}
    for action, move in zip(game.legal_actions().tolist(), moves, strict=True):
        by_form.setdefault(usage(verb_of(action)), []).append(move)
    yield f"Legal moves: {'; '.join(_summary(form, listed) for form, listed in by_form.items())}"


def _summary(form: str, moves: list[str]) -> str:
    """Many moves on one cell each are given by the choices for each of their two operands."""
    if len(moves) <= _MOST_MOVES_LISTED or form.split()[1:] not in (["r,c", "COLOUR"], ["r,c", "NUMBER"]):
        return "; ".join(moves)
    _, places, others = (dict.fromkeys(column) for column in zip(*map(str.split, moves), strict=True))
    choices = f"{form.split()[-1]} is one of {' '.join(sorted(others))} and r,c one of {' '.join(places)}"
    return f"{form}, where {choices}"


@lru_cache(maxsize=1024)
def _orientations(hand: Tile) -> tuple[str, ...]:
    distinct: dict[Tile, int] = {}
    for number, order in enumerate(ORIENTATIONS.tolist()):
        is_kept = hand.bridge and {order[0], order[3]} == _DIAGONALS[hand.bridge]
        bridge = hand.bridge and ("nw-se" if is_kept else "ne-sw")
        distinct.setdefault(
            replace(hand, cells=tuple(hand.cells[each] for each in order), bridge=bridge), number
        )
    lines = tile_lines(list(distinct), [f"O = {number}" for number in distinct.values()])
    return "The tile in your hand, in each orientation O:", *lines


def _sites(game: Game, moves: list[str]) -> list[str]:
    """They are shown before a tile is taken too, so that one reply can take it and place it."""
    if getting := next((move for move in moves if move.startswith(("take", "play"))), None):
        game = game.copy()
        game.play(getting)
        moves = game.legal_moves()
    sites = [move.split()[1] for move in moves[:: len(ORIENTATIONS)] if move.startswith("place")]
    return sorted(sites, key=lambda site: tuple(map(int, site.split(","))))
