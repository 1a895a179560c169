"""The champion's advice, as the page shows it."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ink_agents.web.choices import choice_of
from ink_agents.web.previews import hand_laid
from ink_env import Game
from ink_env.render.view import view_of

if TYPE_CHECKING:
    from ink_agents.players.champion import Advice

_REVEALING = ("cross", "draw", "smudge")


def describe_advice(game: Game, advice: "Advice") -> dict[str, Any]:
    """The line in words, up to the first move that reveals something, with the tile where it would lie."""
    trial, steps, ghost = game.copy(), [], None
    for move in advice.moves:
        steps.append(asdict(choice_of(trial, view_of(trial), move)))
        if move.startswith("place") and ghost is None:
            _, site, orientation = move.split()
            ghost = {"site": site, "tile": asdict(hand_laid(trial, int(orientation)))}
        trial.play(move)
        if move in _REVEALING or trial.over or (trial.turn, trial.player) != (game.turn, game.player):
            break
    return {"chance": float(advice.chance), "steps": steps, "ghost": ghost}
