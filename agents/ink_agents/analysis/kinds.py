"""The kinds of decision, by which mistakes are added up."""

from ink_env import Game
from ink_env.render.view import view_of

# Each bonus is a kind too, named by its effect, such as "move_tile".
KINDS = ("drafting", "crossing", "tokens", "placing", "completing")

_OF_PHASE = {
    "getting": "drafting",
    "crossed": "drafting",
    "covering": "tokens",
    "placing": "placing",
    "completing": "completing",
    "filling": "completing",
}


def kind_of(game: Game, previous: str | None, move: str, best: str) -> str:
    """The kind of the decision in `game`, which the move `previous` led to.

    A choice of tile counts as crossing when the move played, or the best one, is to cross.
    """
    if "cross" in (move, best):
        return "crossing"
    if previous and previous.startswith("pick"):
        return "move_tile"
    view = view_of(game)
    return view.effect or _OF_PHASE[view.phase]


def in_order(kinds: set[str]) -> list[str]:
    """As they come in a turn, and then the bonuses."""
    return [kind for kind in KINDS if kind in kinds] + sorted(kinds.difference(KINDS))
