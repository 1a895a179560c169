"""Everything that the page shows of one position."""

from dataclasses import asdict
from typing import Any

from ink_agents.web.choices import choice_of
from ink_agents.web.previews import areas, completions_after, hand_laid
from ink_env import Game
from ink_env.kernels import ORIENTATIONS
from ink_env.render import words
from ink_env.render.view import View, view_of

_QUARTER_TURN, _MIRROR = 1, 4  # the orientations that turn a tile clockwise, and flip it left to right


def describe_position(game: Game) -> dict[str, Any]:
    view = view_of(game)
    moves = game.legal_moves()
    return {
        "view": asdict(view),
        "heading": words.heading(view),
        "status": words.status(view),
        "components": {"name": game.components.name, "fingerprint": game.components.fingerprint},
        "areas": areas(game, view.seats[view.player]),
        "choices": [asdict(choice_of(game, view, move)) for move in moves if not view.hand],
        "placing": _placing(game, moves) if view.hand else None,
        "log": _log(game),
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


def _log(game: Game) -> list[dict[str, Any]]:
    """The game so far in words, Sumi's moves included."""
    record = game.record()
    replay = Game.from_record(record | {"moves": []})
    view = view_of(replay)
    entries = _sumi_entries(view)
    for move in record["moves"]:
        text, before = choice_of(replay, view, move).text, view
        replay.play(move)
        view = view_of(replay)
        if move == "cross" and not view.token:
            text += " (there is none that fits)"
        who = "You" if view.sumi else f"Player {before.player}"
        entries.append({"turn": before.turn, "who": who, "text": text})
        if view.turn > before.turn:
            entries += _sumi_entries(view)
    return entries


def _sumi_entries(view: View) -> list[dict[str, Any]]:
    return [{"turn": view.turn, "who": "Sumi", "text": words.sumi_move(view)}] if view.sumi else []
