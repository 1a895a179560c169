"""A followed game as an ordinary record. A note holds its entries, so that the page can follow it again."""

from typing import Any

from ink_agents.web.real_table.following import Following
from ink_env import InkError

NOTE = "real_table"
FORMAT = 1


def record_of(following: Following) -> dict[str, Any]:
    return following.settled().record() | {NOTE: {"format": FORMAT, "entries": following.entries}}


def entries_in(note: object, record: dict[str, Any]) -> list[str]:
    """The entries of the note, checked to give the moves of `record`."""
    if not isinstance(note, dict) or note.get("format") != FORMAT:
        raise InkError(f"the note {NOTE!r} is damaged, or from a newer version; remove it to open the game")
    following = Following(record | {"moves": note.get("entries")})
    if following.misfit or following.settled().record()["moves"] != record["moves"]:
        raise InkError(f"the note {NOTE!r} does not match the moves; remove it to open the game")
    return following.entries
