"""Sumi's bottle where it really stands, which need not be where the rules would have put it."""

import json
from typing import Any, NamedTuple

from ink_env import Game, InkError
from ink_env.pieces import QUILLS
from ink_env.positions.pieces import read_tile
from ink_env.records import Record, Start, parse_record
from ink_env.render.view import Tile, tile_of, view_of
from ink_env.render.words import COLOUR_NAMES


class Stand(NamedTuple):
    """Where her inkwell stopped, and the cell of her bottle. Without a cell, she discarded that tile."""

    quill: int
    corner: int | None

    def entry(self, colour: str) -> str:
        """The entry which says that she turned up `colour` and did this."""
        return f"sumi {colour} " + ("none" if self.corner is None else f"{self.quill} {self.corner}")


def stand_in(game: Game) -> Stand:
    """What she did on her latest turn of a solo game."""
    sumi = view_of(game).sumi
    assert sumi
    return Stand(sumi.inkwell, sumi.corner)


def stands_for(colour: str, turn: int, wheel: list[Tile | None], inkwell: int) -> list[Stand]:
    """All that she may have done on `turn`, from the quill `inkwell`, after turning up `colour`."""
    wanted = "spot" if turn % 2 else "objective"
    suiting = [
        Stand(quill, corner)
        for quill, tile in enumerate(wheel, 1)
        for corner, cell in enumerate(tile.cells if tile else ())
        if (cell.colour, cell.mark, cell.bottle) == (colour, wanted, False)
    ]
    return [*suiting, Stand(inkwell % QUILLS + 1, None)]


class Turn(NamedTuple):
    """The table as she found it: the refilled wheel, the rest of the bag in order, and her quill."""

    wheel: list[str | None]
    bag: list[str]
    inkwell: int

    def stand_of(self, entry: str, game: Game) -> Stand:
        """The stand that `entry` names. `game` is just after her turn. Raises `InkError` if it cannot be."""
        _, colour, *named = entry.split()
        colour, tiles = colour.upper(), [tile_of(read_tile(tile)) if tile else None for tile in self.wheel]
        for stand in stands_for(colour, game.turn, tiles, self.inkwell):
            if stand.entry(colour).split()[2:] == named:
                return stand
        raise InkError(f"the wheel has no free {COLOUR_NAMES[colour]} cell there that Sumi wants")

    def replayed(self, game: Game, stand: Stand) -> Game:
        """`game` as it would be had she taken `stand`. No moves lead there, so it starts from a position."""
        wheel, bag = list(self.wheel), list(self.bag)
        if stand.corner is None:
            wheel[stand.quill - 1] = bag.pop(0) if bag else None
        else:
            words = str(wheel[stand.quill - 1]).split()
            words[stand.corner] += "*"
            wheel[stand.quill - 1] = " ".join(words)
        position: dict[str, Any] = game.position() | {"wheel": wheel, "bag": bag}
        position["sumi"] |= {"inkwell": stand.quill, "marked": stand.corner}
        order = parse_record(game.record()).deal
        start = Start(json.dumps(position), tuple(bag), order.x_tokens, order.xx_tokens)
        return Game.from_record(Record(1, game.level, start, (), game.components).to_dict())
