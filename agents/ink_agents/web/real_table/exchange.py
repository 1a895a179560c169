"""A followed game as an ordinary record. A note holds its entries, so that the page can follow it again."""

from typing import Any

from ink_agents.web.real_table.following import Following
from ink_agents.web.real_table.tiles import find, without
from ink_env import InkError

Json = dict[str, Any]

NOTE = "real_table"
FORMAT = 2  # format 1 had no `start`


def record_of(following: Following) -> Json:
    """The record of the last part of the game, with a note from which the whole can be followed again."""
    note = {"format": FORMAT, "start": following.start, "entries": following.entries}
    return following.settled()[-1].record() | {NOTE: note}


def followed_again(note: object, record: Json) -> Following:
    """The game of a `note`. Raises `InkError` unless it gives the moves of `record`, which has no notes."""
    damaged = f"the note {NOTE!r} is damaged, or from a newer version; remove it to open the game"
    if not isinstance(note, dict) or note.get("format") not in (1, FORMAT):
        raise InkError(damaged)
    entries = {"moves": note.get("entries")}
    start = _start_of_format_1(Following(record | entries)) if note["format"] == 1 else note.get("start")
    if not isinstance(start, dict):
        raise InkError(damaged)
    following = Following(start | entries)
    if following.misfit or following.settled()[-1].record()["moves"] != record["moves"]:
        raise InkError(f"the note {NOTE!r} does not match the moves; remove it to open the game")
    return following


def _start_of_format_1(following: Following) -> Json:
    """The bag of such a record had grown by each tile that came from outside the set."""
    start, own = following.start, following.ahead.components.tiles
    added = [
        tile
        for kind, _, tile in (entry.partition(" ") for entry in following.entries)
        if kind == "copy" or (kind == "tile" and not find(tile, own))
    ]
    return start | {
        key: start[key] | {"bag": without(start[key]["bag"], added)}
        for key in ("deal", "order", "position")
        if key in start
    }
