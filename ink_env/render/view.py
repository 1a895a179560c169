"""What can be seen of a game, as plain data. Text, pictures and the web page all start from this."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from ink_env.core import state
from ink_env.core.bonuses import EFFECTS
from ink_env.pieces import (
    BRIDGED,
    COLOUR_BITS,
    COLOURS,
    COVERED,
    MARK_BITS,
    MARK_SHIFT,
    MIN_NUMBER,
    SPOT,
    TOKEN,
)
from ink_env.positions import PHASES

if TYPE_CHECKING:
    from ink_env.game import Game

FIRST_CARD_NUMBER = MIN_NUMBER + 1


@dataclass(frozen=True)
class Cell:
    colour: str
    mark: str  # "plain", "spot", "objective" or "token"
    number: int | None  # of an objective
    bottle: bool  # upright on a spot, inverted on an objective


@dataclass(frozen=True)
class Tile:
    cells: tuple[Cell, ...]  # in reading order
    bridge: str | None  # "nw-se" or "ne-sw"


@dataclass(frozen=True)
class LaidTile:
    row: int
    column: int
    tile: Tile


@dataclass(frozen=True)
class Seat:
    painting: tuple[LaidTile, ...]
    palette: str
    palette_bottles: int
    wild_bottles: int
    black_bottles: int
    inkwell: int
    reserved: tuple[Tile, ...]

    def cells(self) -> dict[tuple[int, int], Cell]:
        """The cells of the painting, by row and column."""
        return {
            (laid.row + corner // 2, laid.column + corner % 2): cell
            for laid in self.painting
            for corner, cell in enumerate(laid.tile.cells)
        }


@dataclass(frozen=True)
class Sumi:
    """Her latest turn."""

    inkwell: int
    colour: str
    wanted: str  # "spot" or "objective"
    corner: int | None  # the cell that she marked; None if she found none


@dataclass(frozen=True)
class Token:
    colour: str
    kind: str  # "X" or "XX"


@dataclass(frozen=True)
class Card:
    under: int
    effect: str
    colour: str  # "blue" or "red"


@dataclass(frozen=True)
class View:
    level: str | None
    turn: int
    last_turn: int
    phase: str
    player: int
    winners: tuple[int, ...]
    effect: str | None  # the bonus on offer
    hand: Tile | None
    token: Token | None
    wheel: tuple[Tile | None, ...]
    bag_count: int
    tokens_drawn: int
    cards: tuple[Card, ...]
    sumi: Sumi | None
    seats: tuple[Seat, ...]


def view_of(game: "Game") -> View:
    """The visible part of `game`."""
    table = game._table
    phase = PHASES[int(table["phase"])]
    blue = dict(game.components.blue_cards)
    cards = zip(table["cards"].tolist(), table["effects"].tolist(), strict=True)
    return View(
        level=game.level,
        turn=game.turn,
        last_turn=int(table["last_turn"]),
        phase=phase,
        player=game.player,
        winners=tuple(game.winners),
        effect=EFFECTS[table["effect"] - 1] if phase in ("bonus", "dropping") else None,
        hand=_face(table["hand"]),
        token=Token(_colour(table["token_colour"]), "X" * int(table["token_crosses"]))
        if phase == "covering"
        else None,
        wheel=tuple(map(_face, table["wheel"])),
        bag_count=int(table["bag_count"]),
        tokens_drawn=int(table["tokens_drawn"]),
        cards=tuple(
            Card(under, EFFECTS[effect - 1], "blue" if card in blue else "red")
            for under, (card, effect) in enumerate(cards, FIRST_CARD_NUMBER)
        ),
        sumi=_sumi(table) if game.players == 1 else None,
        seats=tuple(map(_seat, game._seats)),
    )


@lru_cache(maxsize=4096)
def tile_of(codes: bytes) -> Tile:
    """The tile with these four cell codes."""
    bridge = "nw-se" if codes[0] & BRIDGED else "ne-sw" if codes[1] & BRIDGED else None
    return Tile(tuple(map(_cell, codes)), bridge)


def _face(face: int) -> Tile | None:
    return tile_of(int(face).to_bytes(4, "little")) if face != state.NO_TILE else None


def _colour(code: int) -> str:
    return COLOURS[(code & COLOUR_BITS) - 1]


def _cell(code: int) -> Cell:
    mark, covered = (code & MARK_BITS) >> MARK_SHIFT, bool(code & COVERED)
    if mark >= MIN_NUMBER:
        return Cell(_colour(code), "objective", mark, covered)
    name = {SPOT: "spot", TOKEN: "token"}.get(mark, "plain")
    return Cell(_colour(code), name, None, covered and mark == SPOT)


def _sumi(table: state.Table) -> Sumi:
    corner = int(table["sumi_corner"])
    return Sumi(
        inkwell=int(table["sumi_inkwell"]),
        colour=_colour(table["sumi_colour"]),
        wanted="spot" if table["turn"] % 2 else "objective",
        corner=corner - 1 if corner else None,
    )


def _seat(seat: state.Seat) -> Seat:
    down, right, codes = int(seat["row_shift"]), int(seat["column_shift"]), seat["cells"].tobytes()
    corners = zip(seat["rows"][: seat["tile_count"]].tolist(), seat["columns"].tolist(), strict=False)
    palette_bottles, wild_bottles = seat["bottles"].tolist()
    return Seat(
        painting=tuple(
            LaidTile(row + down, column + right, tile_of(codes[4 * index : 4 * index + 4]))
            for index, (row, column) in enumerate(corners)
        ),
        palette="".join(map(_colour, seat["palette"])),
        palette_bottles=palette_bottles,
        wild_bottles=wild_bottles,
        black_bottles=int(seat["black_bottles"]),
        inkwell=int(seat["inkwell"]),
        reserved=tuple(filter(None, map(_face, seat["reserved"][: seat["reserved_count"]]))),
    )
