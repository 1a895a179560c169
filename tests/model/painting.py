"""Tiles and paintings, as dictionaries and sets."""

from dataclasses import dataclass

ORIENTATIONS = ("0123", "2031", "3210", "1302", "1032", "3120", "2301", "0213")


@dataclass(eq=False)
class Cell:
    colour: str
    mark: str  # ".", "o" or a digit
    cover: str | None = None  # "upright", "inverted" or "token"
    bridge: "Cell | None" = None  # the other end
    twin: "Cell | None" = None  # the cell under the other half of a token

    @property
    def available(self):
        return self.cover is None

    @property
    def free_spot(self):
        return self.available and self.mark == "o"

    @property
    def free_objective(self):
        return self.available and self.mark.isdigit()

    def put_bottle(self):
        self.cover = "upright" if self.mark == "o" else "inverted"


def make_tile(text):
    words = text.split()
    tile = [Cell(word[0], word[1]) for word in words[:4]]
    if len(words) == 5:
        one, other = (tile[0], tile[3]) if words[4] == "nw-se" else (tile[1], tile[2])
        one.bridge, other.bridge = other, one
    return tile


def footprint(corner):
    row, column = corner
    return [(row, column), (row, column + 1), (row + 1, column), (row + 1, column + 1)]


def beside(place):
    row, column = place
    return [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]


def rim(corner):
    """The eight positions along the sides of a tile."""
    inside = footprint(corner)
    return {near for place in inside for near in beside(place)} - set(inside)


def flood(start, neighbours):
    found, frontier = {start}, [start]
    while frontier:
        new = set(neighbours(frontier.pop())) - found
        found |= new
        frontier += new
    return found


class Painting:
    def __init__(self, starting_tile):
        self.cells = {}
        self.corners = []
        self.place(starting_tile, (0, 0), 0)

    def place(self, tile, corner, orientation):
        self.corners.append(corner)
        for place, index in zip(footprint(corner), ORIENTATIONS[orientation], strict=True):
            self.cells[place] = tile[int(index)]

    def pick_up(self, corner):
        self.corners.remove(corner)
        return [self.cells.pop(place) for place in footprint(corner)]

    def where(self, test):
        return [place for place, cell in self.cells.items() if test(cell)]

    def sites(self):
        """The corners at which a tile overlaps nothing and shares a side with the painting."""
        shore = {near for place in self.cells for near in beside(place)} - self.cells.keys()
        corners = {corner for row, column in shore for corner in footprint((row - 1, column - 1))}
        return [corner for corner in corners if self.cells.keys().isdisjoint(footprint(corner))]

    def area(self, start):
        colour = self.cells[start].colour

        def joined(place):
            bridge = self.cells[place].bridge
            ends = self.where(lambda cell: cell is bridge) if bridge else []
            for near in beside(place) + ends:
                cell = self.cells.get(near)
                if cell and cell.available and cell.colour == colour:
                    yield near

        return flood(start, joined)

    def completable(self):
        objectives = self.where(lambda cell: cell.free_objective)
        return [at for at in objectives if len(self.area(at)) >= int(self.cells[at].mark)]

    def pairs(self, colour, matching):
        """Available neighbours, in reading order, of which `matching` or more have the colour."""
        free = set(self.where(lambda cell: cell.available))
        return [
            (one, other)
            for one in free
            for other in beside(one)
            if other in free
            and one < other
            and [self.cells[one].colour, self.cells[other].colour].count(colour) >= matching
        ]

    def why_fixed(self, corner):
        """Why a tile cannot be moved, or None."""
        if rim(corner) <= self.cells.keys():
            return "enclosed"
        tile = [self.cells[place] for place in footprint(corner)]
        if any(cell.twin and cell.twin not in tile for cell in tile):
            return "pinned by a token"
        rest = self.cells.keys() - set(footprint(corner))
        if flood(min(rest), lambda place: rest.intersection(beside(place))) != rest:
            return "holds the painting together"
        return None
