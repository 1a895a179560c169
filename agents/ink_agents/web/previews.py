"""Areas, and what a move would complete. The engine is asked; no rule is restated here."""

from typing import Any

import numpy as np

from ink_env import Batch, Game
from ink_env.kernels import SURVEY, WALL, oriented, survey_areas
from ink_env.render.view import Seat, Tile, tile_of, view_of


def hand_laid(game: Game, orientation: int) -> Tile:
    """The tile in hand as it would lie in `orientation`."""
    hand = int(Batch.from_games([game]).tables["hand"][0])
    return tile_of(oriented(hand, orientation).to_bytes(4, "little"))


def areas(game: Game, seat: Seat) -> list[list[str]]:
    """The areas of the deciding player, whose view is `seat`, as lists of "row,column"."""
    survey = np.zeros(1, SURVEY)[0]
    survey_areas(Batch.from_games([game]).seats[0, game.player], survey)
    found: list[list[str]] = [[] for _ in range(survey["area_count"])]
    for (row, column), label in zip(seat.cells(), survey["labels"].tolist(), strict=False):
        if label != WALL:
            found[label - 1].append(f"{row},{column}")
    return found


def bottles_placed(game: Game, completion: str) -> int:
    """How many bottles a `complete` move puts down, with the `fill` moves that it leads to."""
    trial = game.copy()
    trial.play(completion)
    while (moves := trial.legal_moves()) and moves[0].startswith("fill"):
        trial.play(moves[0])
    player = game.player
    seats = Batch.from_games([game, trial]).seats[:, player]
    before, after = seats["black_bottles"].tolist()
    return game.bottles_left[player] - trial.bottles_left[player] + after - before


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
