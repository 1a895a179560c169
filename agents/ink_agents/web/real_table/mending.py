"""Carrying the later entries over a correction."""

import operator
from typing import Any

from ink_agents.web.previews import hand_laid
from ink_agents.web.real_table.following import Following
from ink_env import Game, InkError
from ink_env.kernels import ORIENTATION_COUNT
from ink_env.render.view import Tile


def mend(record: dict[str, Any], old: object, index: int | None) -> dict[str, Any]:
    """`record` ends with what replaces entry `index` of `old`. Without an index, its set-up is the news.

    Gives the entries with all the later ones that still fit, and the `index` of the first that does not.
    """
    head = Following(record).checked().entries
    laid: dict[int, Tile] = {}

    def note(place: int, game: Game, move: str) -> str:
        if move.startswith("place") and move in game.legal_moves():
            laid[place] = hand_laid(game, int(move[-1]))
        return move

    entries = Following(old, note).entries

    def carry(start: int) -> dict[str, Any]:
        def adjust(place: int, game: Game, move: str) -> str:
            tile = laid.get(place - len(head) + start) if place >= len(head) else None
            return _laid_like(tile, game, move) if tile and move in game.legal_moves() else move

        new = Following(record | {"moves": head + entries[start:]}, adjust)
        return {"moves": new.entries, "index": start + len(new.entries) - len(head), "cause": new.misfit}

    if index is None:
        return carry(0)
    if not head or index >= len(entries):
        raise InkError("there is no such entry to correct")
    replaced, starts = carry(index + 1), [index]  # the new entry may also have been missing
    if replaced["moves"] == head and head[-1].split()[0] != entries[index].split()[0]:
        # Another kind of move also replaces what went with the old, as a pass does a tile's placing.
        sumi = (place for place, entry in enumerate(entries) if place >= index and entry.startswith("sumi"))
        starts += range(index + 2, next(sumi, len(entries)) + 1)
    fitting = [each for each in map(carry, starts) if each["moves"] != head]
    return max([replaced, *fitting], key=lambda each: each["index"])


def _laid_like(tile: Tile, game: Game, placement: str) -> str:
    """A corrected tile may be written another way round, and must still lie as the player laid it."""

    def likeness(orientation: int) -> tuple[int, bool]:
        new = hand_laid(game, orientation)
        traits = map(operator.attrgetter, ("colour", "mark", "number"))
        alike = sum(
            trait(a) == trait(b) for trait in traits for a, b in zip(tile.cells, new.cells, strict=True)
        )
        return alike + (tile.bridge == new.bridge), orientation == int(placement[-1])

    return f"{placement[:-1]}{max(range(ORIENTATION_COUNT), key=likeness)}"
