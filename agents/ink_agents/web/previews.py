"""Areas, and what a move would complete. The engine is asked; no rule is restated here."""

from typing import Any

import numpy as np

from ink_env import Batch, Game
from ink_env.kernels import BONUS, SURVEY, WALL, apply_action, oriented, survey_areas
from ink_env.render.view import Cell, Seat, Tile, View, tile_of, view_of


def hand_laid(game: Game, orientation: int) -> Tile:
    """The tile in hand as it would lie in `orientation`."""
    hand = int(Batch.from_games([game]).tables["hand"][0])
    return tile_of(oriented(hand, orientation).to_bytes(4, "little"))


def cells_of(seat: Seat) -> dict[str, Cell]:
    """The cells of a painting, by "row,column"."""
    return {f"{row},{column}": cell for (row, column), cell in seat.cells().items()}


def areas(game: Game, view: View, player: int) -> list[list[str]]:
    """The areas of `player`, as lists of "row,column". `view` is of `game`."""
    survey = np.zeros(1, SURVEY)[0]
    survey_areas(Batch.from_games([game]).seats[0, player], survey)
    found: list[list[str]] = [[] for _ in range(survey["area_count"])]
    for place, label in zip(cells_of(view.seats[player]), survey["labels"].tolist(), strict=False):
        if label != WALL:
            found[label - 1].append(place)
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


def earns_bonus(game: Game, move: str) -> bool:
    """Whether `move` leaves a bonus on offer, before the engine drops one that has no legal use."""
    batch = Batch.from_games([game])
    apply_action(batch.tables[0], batch.seats[0, game.player], game.action_of(move))
    return bool(batch.tables["phase"][0] == BONUS and batch.tables["effect"][0])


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
    view = view_of(trial)
    cells = cells_of(view.seats[trial.player])
    area_of = {name: area for area in areas(trial, view, trial.player) for name in area}
    return [
        {"colour": cells[name].colour, "number": cells[name].number, "bottles": count, "area": area_of[name]}
        for name, count in sorted(bottles.items(), key=lambda item: -item[1])
    ]
