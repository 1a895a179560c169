"""The bonus actions. Each is a generator named after its effect; see `table.py` for how they ask."""

from tests.model.painting import make_tile

COLOURS = "PBGYR"


def at(place):
    return f"{place[0]},{place[1]}"


def upright_bottles(player):
    return player.painting.where(lambda cell: cell.cover == "upright")


def remove_bottle(table, player):
    place = yield from table.offer(player, {f"remove {at(p)}": p for p in upright_bottles(player)})
    if place:
        player.painting.cells[place].cover = None


def move_bottles(table, player):
    cells = player.painting.cells
    for _ in range(2):
        spots = player.painting.where(lambda cell: cell.free_spot)
        moves = {f"lift {at(place)}": place for place in upright_bottles(player) if spots}
        if player.reserves["palette"]:
            moves["convert"] = "convert"
        choice = yield from table.offer(player, moves)
        if choice is None:
            return
        if choice == "convert":
            player.convert(1)
        else:
            cells[choice].cover = None
            target = yield from table.ask(player, {f"drop {at(place)}": place for place in spots})
            cells[target].put_bottle()


def colour_square(table, player):
    moves = {
        f"square {at(place)} {colour}": (player.painting.cells[place], colour)
        for place in player.painting.where(lambda cell: cell.available)
        for colour in COLOURS
        if table.in_supply(colour)
    }
    if choice := (yield from table.offer(player, moves)):
        cell, colour = choice
        cell.colour, cell.mark = colour, "."
        table.supply[colour] -= 1


def move_tile(table, player):
    obstacles = {corner: player.painting.why_fixed(corner) for corner in player.painting.corners}
    table.seen.update(f"tile {why}" for why in obstacles.values() if why)
    moves = {f"pick {at(corner)}": corner for corner, why in obstacles.items() if not why}
    if corner := (yield from table.offer(player, moves)):
        tile = player.painting.pick_up(corner)
        table.note("token moved with its tile", any(cell.twin for cell in tile))
        yield from table.place(player, tile)


def reserve_tile(table, player):
    room = len(player.reserved) < 24
    table.note("no room to reserve", not room)
    moves = {f"reserve {quill}": quill for quill in table.wheel if room}
    if quill := (yield from table.offer(player, moves)):
        player.reserved.append(table.wheel.pop(quill))


def donate_bottle(table, player):
    moves = {
        f"donate {quill} {index} {reserve}": (cell, reserve)
        for quill, tile in table.wheel.items()
        for index, cell in enumerate(tile)
        if cell.free_spot
        for reserve in player.reserves_for(cell.colour)
    }
    if choice := (yield from table.offer(player, moves)):
        cell, reserve = choice
        cell.put_bottle()
        player.reserves[reserve] -= 1


def spot_token(table, player):
    plain = player.painting.where(lambda cell: cell.available and cell.mark == ".")
    moves = {f"spot {at(place)}": place for place in plain if table.in_supply("o")}
    if place := (yield from table.offer(player, moves)):
        player.painting.cells[place].mark = "o"
        table.supply["o"] -= 1


def change_number(table, player):
    cells = player.painting.cells
    moves = {
        f"number {at(place)} {number}": (cells[place], number)
        for place in player.painting.where(lambda cell: cell.free_objective)
        for number in "34567"
        if number != cells[place].mark and table.in_supply(number)
    }
    if choice := (yield from table.offer(player, moves)):
        cell, number = choice
        cell.mark = number
        table.supply[number] -= 1


def draw_tile(table, player):
    table.note("nothing to draw", not table.bag)
    table.note("no room to draw", player.full)
    if (yield from table.offer(player, {"draw": True} if table.bag and not player.full else {})):
        yield from table.place(player, make_tile(table.bag.pop(0)))


def smudge_opponents(table, player):
    if (yield from table.offer(player, {"smudge": True} if table.queue else {})):
        for opponent in table.players[player.seat + 1 :] + table.players[: player.seat]:
            yield from table.draw_token(opponent)
