"""Moves that have been made, in words and as marks on the table. The log, hints and the review share them."""

from dataclasses import dataclass

from ink_agents.web.by_hand import by_hand
from ink_agents.web.choices import choice_of
from ink_agents.web.previews import areas, cells_of, earns_bonus
from ink_env import Game
from ink_env.render.view import Card, LaidTile, Seat, View, view_of
from ink_env.render.words import COLOUR_NAMES, effect_title

_REGIONS = (
    ("at the top left", "at the top", "at the top right"),
    ("on the left", "in the middle", "on the right"),
    ("at the bottom left", "at the bottom", "at the bottom right"),
)
_BEFORE_A_BONUS = ("complete", "fill", "drop", "convert")


@dataclass(frozen=True)
class Step:
    """Only `note` can depend on the hidden order."""

    move: str
    player: int
    text: str
    by_hand: str  # the move in words that leave no doubt at a real table
    targets: tuple[str, ...]  # what is clicked to make the move
    cells: tuple[str, ...]  # those that it changed, as "row,column"
    laid: LaidTile | None
    origin: str | None  # the target from which the tile or the bottle was carried
    note: str | None  # what the rules then passed over


class Narrator:
    """Plays moves in `game`, and tells what each did."""

    def __init__(self, game: Game) -> None:
        self.game, self.view = game, view_of(game)
        self.card: Card | None = None  # under the objective that was completed last
        self.last: Step | None = None
        self._carried: str | None = None

    def play(self, move: str) -> Step:
        """Play `move`, and tell what it did. Raises `InkError` if it is illegal."""
        before, player = self.view, self.view.player
        verb, *operands = move.split()
        choice = choice_of(self.game, before, move)
        earned = verb in _BEFORE_A_BONUS and earns_bonus(self.game, move)
        self.game.play(move)
        self.view = view_of(self.game)

        seat = self.view.seats[player]
        old, new = cells_of(before.seats[player]), cells_of(seat)
        if verb == "complete":
            self.card = next((card for card in before.cards if card.under == old[operands[0]].number), None)
        origin, self._carried = self._carried, choice.targets[0] if verb in ("pick", "lift") else None

        text = choice.text
        if operands and "," in operands[0]:
            whole = before.seats[player] if verb == "pick" else seat
            region = _region(whole, operands[0], 2 if verb in ("pick", "place") else 1)
            text = text.replace(" with ", f" {region} with ") if choice.bottles else f"{text} {region}"
        if verb == "place":
            text += self._growth(player, new.keys() - old.keys())
        lying = {f"{each.row},{each.column}": each for each in seat.painting}
        laid = lying[operands[0]] if verb == "place" else None
        self.last = Step(
            move,
            player,
            text,
            by_hand(move, choice.text, before.seats[player], laid),
            choice.targets,
            tuple(place for place in new if place in old and new[place] != old[place]),
            laid,
            origin,
            _note(verb, self.card if earned else None, self.view),
        )
        return self.last

    def _growth(self, player: int, laid: set[str]) -> str:
        """The largest area that the cells `laid` have made larger, as the end of a sentence."""
        joined = [area for area in areas(self.game, self.view, player) if set() < laid & {*area} < {*area}]
        if not joined:
            return ""
        area = max(joined, key=len)
        colour = cells_of(self.view.seats[player])[area[0]].colour
        return f", growing {COLOUR_NAMES[colour]} to {len(area)} cells"


def _region(seat: Seat, place: str, size: int) -> str:
    """In which ninth of the painting lies the square of `size` cells a side whose first is `place`."""
    thirds = []
    for start, line in zip(map(int, place.split(",")), zip(*seat.cells(), strict=True), strict=True):
        thirds.append(int(3 * (start + size / 2 - min(line)) / (max(line) + 1 - min(line))))
    return _REGIONS[thirds[0]][thirds[1]]


def _note(verb: str, earned: Card | None, after: View) -> str | None:
    if verb == "cross" and not after.token:
        return "No token had to be laid."
    if earned and after.phase != "bonus" and not (after.sumi and after.winners):
        more = "further " if verb in ("drop", "convert") else ""
        return f"The bonus “{effect_title(earned.effect)}” had no {more}legal use."
    return None
