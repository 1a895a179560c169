"""The heuristic's formula in plain Python: the yardstick for the compiled one, and no part of any agent."""

from collections.abc import Iterator
from dataclasses import dataclass

from ink_agents.algorithms.baselines.heuristic import HeuristicAgent
from ink_env import Game
from ink_env.envs.observations import unpack
from ink_env.kernels import ORIENTATIONS, PLACE, PLACING, SITE_OFFSETS
from ink_env.pieces import BRIDGED, COLOUR_BITS, COVERED, MARK_BITS, MARK_SHIFT, MIN_NUMBER, SPOT

Square = tuple[int, int]
Painting = dict[Square, tuple[int, Square]]  # a cell's code, and the opposite corner of its tile


@dataclass(frozen=True)
class Position:
    game: Game
    painting: Painting
    placements: list[tuple[list[int], Square]]  # a face and its top-left square, for each legal action
    weights: dict[int, float]  # of each colour, by the reserves that can pay for it


def placing_positions(seed: int) -> Iterator[Position]:
    """Each position of a game by `heuristic` that has a tile in hand."""
    game, agent = Game(seed), HeuristicAgent()
    while not game.over:
        if unpack(game.observe())["phase"] == PLACING:
            yield _position(game.copy())
        game.play(agent.choose(game))


def _position(game: Game) -> Position:
    seen = {name: field.tolist() for name, field in unpack(game.observe()).items()}
    corners = list(zip(seen["rows"][0], seen["columns"][0], strict=True))[: seen["tile_count"][0]]
    painting: Painting = {}
    for face, corner in zip(seen["cells"][0], corners, strict=False):
        painting |= _laid(face, corner)
    placements = []
    for action in game.legal_actions().tolist():
        site, orientation = divmod(action - PLACE, len(ORIENTATIONS))
        row, column = corners[site // len(SITE_OFFSETS)]
        down, right = SITE_OFFSETS[site % len(SITE_OFFSETS)].tolist()
        placements.append(
            ([seen["hand"][k] for k in ORIENTATIONS[orientation]], (row + down, column + right))
        )
    palette, wild = seen["bottles"][0]
    weights = {c: 1 if palette and c in seen["palette"][0] else 0.7 * bool(wild) for c in range(COLOUR_BITS)}
    return Position(game, painting, placements, weights)


def score_placements(position: Position) -> list[float]:
    """The summed credit of the painting's areas after each placement."""
    return [
        _painting_credit(position.painting | _laid(face, corner), position.weights)
        for face, corner in position.placements
    ]


def _laid(face: list[int], corner: Square) -> Painting:
    squares = [(corner[0] + down, corner[1] + right) for down in (0, 1) for right in (0, 1)]
    return {squares[k]: (face[k], squares[3 - k]) for k in range(4)}


def _painting_credit(painting: Painting, weights: dict[int, float]) -> float:
    total, reached = 0.0, set()
    for start, (code, _) in painting.items():
        if code & COVERED or start in reached:
            continue
        colour, area, marks, is_open = code & COLOUR_BITS, [start], [], False
        reached.add(start)
        for row, column in area:
            cell, opposite = painting[row, column]
            marks.append((cell & MARK_BITS) >> MARK_SHIFT)
            sides = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
            for other in [*sides, opposite] if cell & BRIDGED else sides:
                if other not in painting:
                    is_open = True
                elif other not in reached and painting[other][0] & (COLOUR_BITS | COVERED) == colour:
                    reached.add(other)
                    area.append(other)
        total += weights[colour] * _area_credit(marks, is_open)
    return total


def _area_credit(marks: list[int], is_open: bool) -> float:
    spots, numbers = marks.count(SPOT), [mark for mark in marks if mark >= MIN_NUMBER]
    if numbers and min(numbers) <= len(marks):
        return 0.9 * (1 + spots)
    if not is_open:
        return 0.0
    if numbers:
        return 0.75 ** (1 + min(numbers) - len(marks)) * (1 + spots)
    return spots * min(0.5, 0.12 + 0.07 * len(marks))
