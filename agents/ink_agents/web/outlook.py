"""Areas, and what a move would complete. The engine is asked; no rule is restated here."""

from typing import Any

import numpy as np

from ink_env import Game
from ink_env.core.areas import gather_area
from ink_env.core.cells import is_available, oriented
from ink_env.pieces import MAX_CELLS
from ink_env.render.view import Seat, Tile, tile_of, view_of


def hand_laid(game: Game, orientation: int) -> Tile:
    """The tile in hand as it would lie in `orientation`."""
    return tile_of(oriented(int(game._table["hand"]), orientation).to_bytes(4, "little"))


def areas(game: Game, seat: Seat) -> list[list[str]]:
    """The areas of the deciding player, whose view is `seat`, as lists of "row,column"."""
    state = game._seats[game.player]
    names = [f"{row},{column}" for row, column in seat.cells()]
    members, labels = np.zeros(MAX_CELLS, np.int8), np.zeros(MAX_CELLS, np.uint8)
    found = []
    for cell in range(len(names)):
        if not labels[cell] and is_available(int(state["cells"][cell])):
            size = gather_area(state, cell, members, labels, 1)
            found.append([names[member] for member in members[:size]])
    return found


def bottles_placed(game: Game, completion: str) -> int:
    """How many bottles a `complete` move puts down, with the `fill` moves that it leads to."""
    trial = game.copy()
    trial.play(completion)
    while (moves := trial.legal_moves()) and moves[0].startswith("fill"):
        trial.play(moves[0])
    player = game.player
    black = int(trial._seats[player]["black_bottles"]) - int(game._seats[player]["black_bottles"])
    return game.bottles_left[player] - trial.bottles_left[player] + black


def completions_after(game: Game, placement: str) -> list[dict[str, Any]]:
    """The objectives that could be completed straight after a `place` move, most bottles first."""
    trial = game.copy()
    trial.play(placement)
    bottles: dict[str, int] = {}
    for move in trial.legal_moves():
        if move.startswith("complete"):
            name = move.split()[1]
            bottles[name] = max(bottles.get(name, 0), bottles_placed(trial, move))
    if not bottles:
        return []
    seat = view_of(trial).seats[trial.player]
    cells = {f"{row},{column}": cell for (row, column), cell in seat.cells().items()}
    area_of = {name: area for area in areas(trial, seat) for name in area}
    return [
        {"colour": cells[name].colour, "number": cells[name].number, "bottles": count, "area": area_of[name]}
        for name, count in sorted(bottles.items(), key=lambda item: -item[1])
    ]
