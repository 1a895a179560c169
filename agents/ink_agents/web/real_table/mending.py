"""Carrying the later entries over a correction."""

import operator
from dataclasses import dataclass
from typing import Any

from ink_agents.web.previews import hand_laid
from ink_agents.web.real_table.following import Following, Question
from ink_agents.web.real_table.log import log_of
from ink_agents.web.real_table.piles import ANSWERS
from ink_env import Game, InkError
from ink_env.kernels import ORIENTATION_COUNT
from ink_env.render.view import Tile

Json = dict[str, Any]

_SUMI_MOVES = "Sumi's bottle would move"


@dataclass
class _Carried:
    """The entries that fit, and the `index` in the old line of the first that does not."""

    moves: list[str]
    index: int
    cause: str | None = None
    sumi: Json | None = None  # her colour, where her bottle `was`, and where the rules put it `now`


def mend(record: Json, old: object, index: int | None) -> Json:
    """`record` ends with what replaces entry `index` of `old`. Without an index, its set-up is the news.

    Gives the `moves`, which are the entries with all the later ones that still fit, and the `index` of the
    first that does not, with its `cause` and its `line` of the log. They also end before a turn on which
    Sumi's bottle would move, since only the player can tell where it stands. `sumi` then says what differs.
    Raises `InkError` if an entry of `record` does not fit, or if `old` has no such entry.
    """
    head, former = Following(record).checked().entries, _OldLine(old)
    if index is None:
        return former.told(former.carry(record, head, 0))
    entries = former.entries
    if not head or index >= len(entries):
        raise InkError("there is no such entry to correct")
    if head[-1].startswith("sumi") and entries[index].startswith("sumi"):
        return former.told(former.carry_over_sumi(record, index))
    replaced, starts = former.carry(record, head, index + 1), [index]  # the new entry may have been missing
    if replaced.moves == head and head[-1].split()[0] != entries[index].split()[0]:
        # Another kind of move also replaces what went with the old, as a pass does a tile's placing.
        sumi = (place for place, entry in enumerate(entries) if place >= index and entry.startswith("sumi"))
        starts += range(index + 2, next(sumi, len(entries)) + 1)
    carried = (former.carry(record, head, start) for start in starts)
    fitting = [each for each in carried if each.moves != head or each.sumi]
    return former.told(max([replaced, *fitting], key=lambda each: (each.index, bool(each.sumi))))


def leave_out(record: Json, old: object, index: int) -> Json:
    """What `mend` gives, if entry `index` of `old` does not fit after `record` and nothing replaces it.

    The moves that went with it, such as the bonus of an objective, are left out too.
    """
    head, former = Following(record).checked().entries, _OldLine(old)
    if index >= len(former.entries):
        raise InkError("there is no such entry to leave out")
    while True:
        index += 1
        carried = former.carry(record, head, index)
        if carried.moves != head or not carried.cause or former.entries[index].split()[0] in ANSWERS:
            return former.told(carried)


class _OldLine:
    """The line that is being corrected, with how its tiles were laid and what Sumi did in it."""

    def __init__(self, record: object) -> None:
        self._laid: dict[int, Tile] = {}
        self._following = Following(record, self._note)
        self.entries = self._following.entries

    def told(self, carried: _Carried) -> Json:
        """`carried` for the page, with this log's line for the entry that does not fit."""
        log = log_of(self._following) if carried.cause else []
        return vars(carried) | {
            "line": next((each for each in log if each.get("index") == carried.index), None)
        }

    def _note(self, index: int, game: Game, move: str) -> str:
        if move.startswith("place") and move in game.legal_moves():
            self._laid[index] = hand_laid(game, int(move[-1]))
        return move

    def carry(self, record: Json, head: list[str], start: int) -> _Carried:
        """The entries `head` of `record`, and then those of this line from `start` on, while they fit."""
        later = [(index, self.entries[index]) for index in range(start, len(self.entries))]

        def adjust(place: int, game: Game, move: str) -> str:
            tile = self._laid.get(later[place - len(head)][0]) if place >= len(head) else None
            return _laid_like(tile, game, move) if tile and move in game.legal_moves() else move

        while True:
            new = Following(record | {"moves": head + [entry for _, entry in later]}, adjust)
            fitted = len(new.entries) - len(head)
            for place, (index, entry) in enumerate(later[:fitted], len(head)):
                if entry.startswith("sumi") and (difference := self._difference(index, new, place)):
                    return _Carried(new.entries[:place], index, _SUMI_MOVES, difference)
            if fitted == len(later):
                return _Carried(new.entries, len(self.entries))
            index, entry = later[fitted]
            legal = [] if new.due else new.ahead.legal_moves()
            if entry == "skip" or (entry == "done" and not legal):
                del later[fitted]  # what it declined is no longer on offer
            elif entry.split()[0] in ANSWERS and "done" in legal:
                later.insert(fitted, (index, "done"))  # the player went on to refill the wheel
            else:
                return _Carried(new.entries, index, _cause(new, entry))

    def carry_over_sumi(self, record: Json, index: int) -> _Carried:
        """`record` ends with another turn of Sumi's, in place of this line's at `index`."""
        new = Following(record)
        *earlier, _ = new.entries
        names_a_stand = len(record["moves"][-1].split()) > 2
        if not names_a_stand and (difference := self._difference(index, new, len(earlier))):
            return _Carried(earlier, index, _SUMI_MOVES, difference)
        # If she no longer discards a tile, the tile that came in its place is not needed.
        has_spare_tile = index + 1 in self._following.answered and not new.due
        return self.carry(record, new.entries, index + 1 + has_spare_tile)

    def _difference(self, index: int, new: Following, place: int) -> Json | None:
        """How Sumi's turn at `place` of the `new` line differs from this line's at `index`, if it does."""
        was = self._following.stands[index]
        now = new.stands[place]
        colour = new.entries[place].split()[1].upper()
        return None if was == now else {"colour": colour, "was": was._asdict(), "now": now._asdict()}


def _cause(following: Following, entry: str) -> str:
    """The engine would name a move in its notation, which nobody at a table reads."""
    is_move = entry.split()[0] not in ANSWERS
    if is_move and Question("sumi") in following.due and len(following.entries) - 1 in following.places:
        return "the turn now ends before it"
    if following.due or not is_move:
        return str(following.misfit)
    return "the game is over by then" if following.ahead.over else "the table no longer allows that move"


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
