"""Everything that the page shows of one position."""

from dataclasses import asdict
from typing import Any

from ink_agents.web.choices import choices_of
from ink_agents.web.previews import areas, completions_after, hand_laid
from ink_agents.web.steps import Narrator
from ink_env import Game
from ink_env.kernels import ORIENTATIONS
from ink_env.render import words
from ink_env.render.view import View

_QUARTER_TURN, _MIRROR = 1, 4  # the orientations that turn a tile clockwise, and flip it left to right


def describe_position(game: Game) -> dict[str, Any]:
    record = game.record()
    narrator = Narrator(Game.from_record(record | {"moves": []}))
    log, last = _sumi_entries(narrator.view), None
    for move in record["moves"]:
        turn, last = narrator.view.turn, narrator.play(move)
        log.append({"turn": turn, "player": last.player, "text": last.text, "move": move, "note": last.note})
        if narrator.view.turn > turn:
            log += _sumi_entries(narrator.view)
    view = narrator.view
    return {
        "view": asdict(view),
        "heading": words.heading(view),
        "status": words.status(view),
        "components": {"name": game.components.name, "fingerprint": game.components.fingerprint},
        "areas": [areas(game, view, player) for player in range(game.players)],
        "choices": [] if view.hand else list(map(asdict, choices_of(game, view))),
        "placing": _placing(game, game.legal_moves()) if view.hand else None,
        "offered": narrator.card.under if view.effect and narrator.card else None,
        "last": last and asdict(last),
        "log": log,
    }


def _placing(game: Game, moves: list[str]) -> dict[str, Any]:
    """The tile in hand in each orientation, and for each site its move in each orientation."""
    orders = ORIENTATIONS.tolist()
    sites: dict[str, dict[str, Any]] = {}
    for move in moves:
        _, site, orientation = move.split()
        sites.setdefault(site, {})[orientation] = {"move": move, "completes": completions_after(game, move)}
    return {
        "orientations": [
            {
                "tile": asdict(hand_laid(game, orientation)),
                "turned": orders.index(order[ORIENTATIONS[_QUARTER_TURN]].tolist()),
                "flipped": orders.index(order[ORIENTATIONS[_MIRROR]].tolist()),
            }
            for orientation, order in enumerate(ORIENTATIONS)
        ],
        "sites": sites,
    }


def _sumi_entries(view: View) -> list[dict[str, Any]]:
    """`view` is of the start of a turn."""
    if not view.sumi:
        return []
    refilled = view.sumi.corner is None and view.wheel[view.sumi.inkwell - 1]
    text = words.sumi_move(view) + (" A new tile was then drawn for it." if refilled else "")
    return [{"turn": view.turn, "player": None, "text": text}]
