"""Analysis documents of format 1, in which every game had chances and any costly move was a mistake."""

from typing import Any

_COSTLY_LOSS, _COSTLY_TURNS = 0.05, 0.25


def current_analysis(document: dict[str, Any]) -> dict[str, Any]:
    if document["format"] > 1:
        return document
    games = [
        game | {"calibrated": True, "moves": list(map(_move, game["moves"]))} for game in document["games"]
    ]
    return document | {"games": games}


def _move(move: dict[str, Any]) -> dict[str, Any]:
    is_mistake = move["loss"] >= _COSTLY_LOSS or move["turns_lost"] >= _COSTLY_TURNS
    return move | {"reveals": move["luck"] is not None, "is_mistake": is_mistake}
