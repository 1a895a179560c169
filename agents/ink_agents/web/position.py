"""Everything that the page shows of one position."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from ink_agents.web.choices import choices_of
from ink_agents.web.previews import areas, completions_after, hand_laid
from ink_agents.web.steps import Narrator
from ink_env import Game
from ink_env.kernels import ORIENTATIONS
from ink_env.pieces import COLOURS
from ink_env.render import words
from ink_env.render.view import View

_QUARTER_TURN, _MIRROR = 1, 4  # the orientations that turn a tile clockwise, and flip it left to right


def narrate(game: Game) -> tuple[Narrator, list[dict[str, Any]]]:
    """A narrator who has told all of `game`, and the log. A line's `cursor` counts the moves made by then."""
    record = game.record()
    narrator = Narrator(Game.from_record(record | {"moves": []}))
    log = _sumi_entries(narrator.view, 0)
    for cursor, move in enumerate(record["moves"], 1):
        turn, step = narrator.view.turn, narrator.play(move)
        told = {"player": step.player, "text": step.text, "move": move, "note": step.note}
        log.append({"turn": turn, "cursor": cursor} | told)
        if narrator.view.turn > turn:
            log += _sumi_entries(narrator.view, cursor)
    return narrator, log


def describe_position(game: Game) -> dict[str, Any]:
    """What to draw of `game`, what can be clicked in it, and its log. Nothing depends on the hidden order."""
    narrator, log = narrate(game)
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
        "last": narrator.last and asdict(narrator.last),
        "log": log,
    }


def describe_unseen(bag: Iterable[str], x_tokens: Iterable[str], xx_tokens: Iterable[str]) -> dict[str, Any]:
    """What can still come, sorted by colour and number, so that it shows nothing of the hidden order."""

    def by_objective(tile: str) -> tuple[bool, int, str]:
        objective = next((cell for cell in tile.split()[:4] if cell[1].isdigit()), None)
        return not objective, COLOURS.index((objective or tile)[0]), (objective or "") + tile

    return {
        "bag": sorted(bag, key=by_objective),
        "x_tokens": sorted(x_tokens, key=COLOURS.index),
        "xx_tokens": sorted(xx_tokens, key=COLOURS.index),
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


def _sumi_entries(view: View, cursor: int) -> list[dict[str, Any]]:
    """`view` is of the start of a turn."""
    if not view.sumi:
        return []
    refilled = view.sumi.corner is None and view.wheel[view.sumi.inkwell - 1]
    text = words.sumi_move(view) + (" A new tile was then drawn for it." if refilled else "")
    return [{"turn": view.turn, "cursor": cursor, "player": None, "text": text}]
