"""Moves as things to click and as sentences, so that the page never reads the notation."""

from dataclasses import dataclass, replace
from string import ascii_letters

from ink_agents.web.previews import bottles_placed, cells_of
from ink_env import Game
from ink_env.render.view import Cell, View
from ink_env.render.words import COLOUR_NAMES, count_of

_BUTTONS = {
    "cross": "Cross to START and draw a token",
    "pass": "Pass",
    "done": "End the turn",
    "skip": "Skip the bonus",
    "convert": "Make a palette bottle wild",
    "draw": "Draw a tile from the bag",
    "smudge": "Smudge the opponents",
}
_ON_A_CELL = {
    "fill": "Put a bottle on a {}",
    "remove": "Remove the bottle from a {}",
    "lift": "Lift the bottle from a {}",
    "drop": "Put the bottle on a {}",
    "spot": "Put a spot token on a {}",
}
_CORNERS = ("top left", "top right", "bottom left", "bottom right")


@dataclass(frozen=True)
class Choice:
    """To make `move`, click all its `targets` in any order, and then its `button` if it has one."""

    move: str
    text: str
    targets: tuple[str, ...] = ()
    button: str | None = None
    colour: str | None = None  # of the button
    shortcut: bool = False  # the button alone is enough
    bottles: str | None = None  # what a completion places, such as "3 wild"
    tag: str | None = None  # on the button and on its target, where several objectives can be completed


def choices_of(game: Game, view: View) -> list[Choice]:
    """A choice for each legal move of `game`, whose view is `view`."""
    choices = [choice_of(game, view, move) for move in game.legal_moves()]
    objectives = dict.fromkeys(choice.targets for choice in choices if choice.shortcut and choice.targets)
    tags = dict(zip(objectives, ascii_letters.swapcase(), strict=False)) if len(objectives) > 1 else {}
    return [replace(choice, tag=tags.get(choice.targets)) for choice in choices]


def choice_of(game: Game, view: View, move: str) -> Choice:
    """`view` is of `game`, in which `move` is legal."""
    verb, *operands = move.split()
    if not operands:
        text = _BUTTONS.get(verb, verb.capitalize())
        return Choice(move, text, button=text, shortcut=True)
    first, last = operands[0], operands[-1]
    if verb in ("take", "reserve"):
        return Choice(move, f"{verb.capitalize()} the tile at quill {first}", (f"quill {first}",))
    if verb == "play":
        return Choice(move, f"Play reserved tile {first}", (f"reserved {first}",))
    if verb == "donate":
        button = f"{last.capitalize()} bottle, {_CORNERS[int(operands[1])]}"
        return Choice(move, f"Donate a {last} bottle to quill {first}", (f"quill {first}",), button)
    if verb == "place":
        return Choice(move, "Place the tile", (f"site {first}",))
    if verb == "pick":
        return Choice(move, "Pick up a tile", (f"tile {first}",))
    cells = cells_of(view.seats[view.player])
    name, targets = cell_name(cells[first]), (f"cell {first}",)
    if verb == "cover":
        other = cell_name(cells[last])
        pair = f"two {name}s" if name == other else f"a {name} and a {other}"
        return Choice(move, f"Lay the token on {pair}", (*targets, f"cell {last}"))
    if verb == "complete":
        bottles = bottles_placed(game, move)
        text = f"Complete the {name} with {count_of(bottles, f'{last} bottle')}"
        return Choice(move, text, targets, name, shortcut=True, bottles=f"{bottles} {last}")
    if verb == "square":
        colour = COLOUR_NAMES[last]
        return Choice(move, f"Put a {colour} square on a {name}", targets, colour.capitalize(), last)
    if verb == "number":
        return Choice(move, f"Change the {name} to {last}", targets, last)
    return Choice(move, _ON_A_CELL.get(verb, f"{verb.capitalize()} a {{}}").format(name), targets)


def cell_name(cell: Cell) -> str:
    """Such as "blue 4" or "red spot"."""
    if cell.mark == "token":
        return "token"
    return f"{COLOUR_NAMES[cell.colour]} {cell.number or ('spot' if cell.mark == 'spot' else 'cell')}"
