"""No move makes or loses a bottle or a tile, except where a rule says so."""

import random

import pytest

from ink_env import Game
from ink_env.render.view import view_of
from tests.model.scenarios import choose, games


def tiles_in_sight(view):
    held = [tile for seat in view.seats for tile in (*seat.reserved, *(laid.tile for laid in seat.painting))]
    return [tile for tile in (view.hand, *view.wheel, *held) if tile]


def bottles_on(*tiles):
    return sum(cell.bottle for tile in tiles if tile for cell in tile.cells)


def count_tiles(view):
    return view.bag_count + len(tiles_in_sight(view))


def count_bottles(view):
    reserves = sum(seat.palette_bottles + seat.wild_bottles - seat.black_bottles for seat in view.seats)
    return reserves + bottles_on(*tiles_in_sight(view)) + (view.phase == "dropping")


@pytest.mark.parametrize("players", [1, 2, 3, 4])
def test_bottles_and_tiles_are_conserved(players):
    deals = [Game.from_record(record) for record, _ in games("rich") if record["players"] == players]
    rng = random.Random(players)
    for game in [Game(seed=1, players=players), *deals[:4]]:
        before = view_of(game)
        while not game.over:
            move = choose(game.legal_moves(), rng)
            game.play(move)
            after = view_of(game)
            tiles, bottles = count_tiles(before), count_bottles(before) - move.startswith("remove")
            if players == 1 and after.turn > before.turn:
                if after.sumi.corner is not None:
                    bottles += 1
                else:
                    tiles -= 1
                    if move != f"reserve {after.sumi.inkwell}":
                        bottles -= bottles_on(before.wheel[after.sumi.inkwell - 1])
            assert (count_tiles(after), count_bottles(after)) == (tiles, bottles), move
            before = after
