"""A game with its variations. Each variation is a *line*, and no line is the beginning of another."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, NonNegativeInt

from ink_agents.web.position import narrate
from ink_agents.web.real_table import exchange
from ink_agents.web.real_table.following import Following
from ink_agents.web.real_table.log import log_of
from ink_env import Game, InkError
from ink_env.records import parse_record
from ink_env.render.view import view_of
from ink_env.render.words import count_of, status

Json = dict[str, Any]

# These notes of a record stop being true once its moves change.
ABOUT_THE_MOVES = ("agent", "agents", "winners", "bottles_left", "exploration", "probabilities")
_OF_THE_DEAL = ("players", "level", "turns", "components", "deal", "position", "order")
_HIDDEN = ("bag", "x_tokens", "xx_tokens")
_LONGEST_NAME = 60
_DELETED_LINES_KEPT = 50


class Stale(InkError):
    """What a tab wants to change has been deleted in another."""


class Outcome(BaseModel):
    """How a line ends. It is stored, so that listing the games replays none of them."""

    kind: str
    turn: int
    result: str
    over: bool
    won: bool

    @classmethod
    def of(cls, game: Game) -> "Outcome":
        """The outcome of `game`. With several players, `won` speaks of player 0."""
        if not game.over:
            result = "In progress"
        elif game.players > 1:
            result = status(view_of(game))
        elif game.winners:
            result = f"Won on turn {game.turn}"
        else:
            result = f"Lost by {count_of(game.bottles_left[0], 'bottle')}"
        kind = game.kind.capitalize()
        return cls(kind=kind, turn=game.turn, result=result, over=game.over, won=0 in game.winners)


class Line(BaseModel):
    """One variation, as an ordinary record with its notes."""

    record: Json
    outcome: Outcome
    title: str = ""  # in words, the move with which it left the lines that were there before it
    was_main: bool = False  # of a deleted line

    @property
    def moves(self) -> list[str]:
        """Its moves, which at a real table are its entries."""
        note = self.record.get(exchange.NOTE)
        return list(note["entries"] if note else self.record["moves"])


class Place(BaseModel):
    """Where the player stands: after `cursor` of these `moves`, perhaps in the middle of a correction."""

    moves: list[str] = []
    cursor: NonNegativeInt = 0
    correcting: Json | None = None


class SavedGame(BaseModel):
    """A game of the list. `start` is its record without moves or notes."""

    id: str = ""
    start: Json
    lines: list[Line] = []
    main: int = 0  # the line that stands for the game in the list and in the tally
    held: bool = False  # whether that line was opened or reviewed, so that other lines are only tries at it
    seed: str | None = None  # as text, since JavaScript's numbers are exact only below 2**53
    table: bool = False
    setup: Json | None = None  # the draft from which a real table was begun
    replaces: str | None = None  # the id of the game of which this is a corrected copy
    counts: bool = True  # for the tally; a record that someone else played does not
    aided: bool = False
    place: Place = Place()
    deleted_lines: list[Line] = []
    played: float = 0.0  # when its lines last changed, in seconds since 1970
    used: float = 0.0

    @property
    def main_line(self) -> Line:
        """The line that stands for the game."""
        return self.lines[self.main]

    def line_with(self, moves: Sequence[str]) -> int | None:
        """The number of a line that begins with `moves`. The line that was shown last is preferred."""
        found = [number for number, line in enumerate(self.lines) if starts_with(line.moves, moves)]
        shown = [number for number in found if self.lines[number].moves == self.place.moves]
        return next(iter(shown + found), None)

    def line_of(self, moves: Sequence[str]) -> int:
        """Like `line_with`, for moves that a tab shows. Raises `Stale` if no line begins with them."""
        if (number := self.line_with(moves)) is None:
            raise Stale("This variation has been deleted in another tab or on another device.")
        return number

    def include(self, moves: Sequence[str], notes: Json | None = None) -> int:
        """Make sure that some line begins with `moves`, and give its number. Raises `InkError` if illegal.

        A new line gets `notes`, or by default those of the main line that are not about its moves.
        """
        if (number := self.line_with(moves)) is not None:
            return number
        shorter = next((n for n, line in enumerate(self.lines) if starts_with(moves, line.moves)), None)
        if notes is None:
            notes = self._lasting_notes(self.main if shorter is None else shorter)
        record = self.start | {"moves": list(moves)}
        following = Following(record).checked() if self.table else None
        game = following.settled()[-1] if following else Game.from_record(record)
        written = exchange.record_of(following) if following else game.record()
        line = Line(record=written | notes, outcome=Outcome.of(game))
        if shorter is not None:
            line.title, self.lines[shorter] = self.lines[shorter].title, line
            return shorter
        if self.lines:
            fork = max(shared_length(other.moves, moves) for other in self.lines)
            log = log_of(following) if following else narrate(game)[1]
            told = next(each for each in log if each["cursor"] == fork + 1)
            line.title = f"Turn {told['turn']}: {told['text']}"
        self.lines.append(line)
        return len(self.lines) - 1

    def play(self, base: Sequence[str], moves: Sequence[str]) -> None:
        """Add the line `moves`, which a tab has played on from `base`.

        Raises `Stale` if `base` has been deleted, since the new line would bring it back.
        """
        self.line_of(base)
        is_decided, count = self.main_line.outcome.over, len(self.lines)
        number = self.include(moves)
        if len(self.lines) > count and not is_decided and not self.table:
            self.aided = True  # a move was taken back
        if not is_decided and (not self.held or self.lines[number].outcome.over):
            self.main = number

    def delete_line(self, moves: Sequence[str]) -> Place:
        """Set aside the line `moves`, and give the place where it left the nearest other line."""
        numbers = [number for number, line in enumerate(self.lines) if line.moves == list(moves)]
        if not numbers or len(self.lines) == 1:
            raise Stale("The variations have changed in another tab or on another device.")
        main, deleted = self.main_line, self.lines.pop(numbers[0])
        deleted.was_main = main is deleted
        self.deleted_lines = [*self.deleted_lines, deleted][-_DELETED_LINES_KEPT:]
        place = self.nearest(Place(moves=list(moves), cursor=len(moves)))
        self.main = self.line_with(place.moves if main is deleted else main.moves) or 0
        return place

    def put_back_line(self) -> Place:
        """Bring back the line that was deleted last, and give the place at its end."""
        if not self.deleted_lines:
            raise Stale("The variation has been put back already.")
        line = self.deleted_lines.pop()
        number = self.include(line.moves, notes_of(line.record))
        self.lines[number].title = line.title
        if line.was_main:
            self.main = number
        return Place(moves=line.moves, cursor=len(line.moves))

    def nearest(self, place: Place) -> Place:
        """`place` on today's lines. Its own may since have grown, or have been deleted."""
        number = self.line_with(place.moves)
        if number is not None:
            moves = self.lines[number].moves
            return Place(moves=moves, cursor=min(place.cursor, len(moves)), correcting=place.correcting)
        moves = max((line.moves for line in self.lines), key=lambda each: shared_length(each, place.moves))
        return Place(moves=moves, cursor=min(place.cursor, shared_length(moves, place.moves)))

    def _lasting_notes(self, number: int) -> Json:
        if not self.lines:
            return {} if self.seed is None else {"seed": int(self.seed)}
        notes = notes_of(self.lines[number].record)
        return {key: value for key, value in notes.items() if key not in ABOUT_THE_MOVES}

    def for_page(self, place: Place | None = None) -> Json:
        """What the page holds of the game, as seen from `place`, or else from where it was last left."""
        place = self.nearest(place or self.place)
        named = (agents_of(line.record) for line in (self.main_line, *self.lines))
        return {
            "id": self.id,
            "record": self.start | {"moves": place.moves},
            "cursor": place.cursor,
            "correcting": place.correcting,
            "lines": [{"moves": line.moves, "title": line.title} for line in self.lines],
            "main": self.main_line.moves,
            "deleted_lines": len(self.deleted_lines),
            "seed": self.seed,
            "agents": next(filter(None, named), []),
            "table": self.table,
        }


def starts_with(moves: Sequence[str], prefix: Sequence[str]) -> bool:
    """Whether the first of `moves` are those of `prefix`."""
    return list(moves[: len(prefix)]) == list(prefix)


def shared_length(some: Sequence[str], others: Sequence[str]) -> int:
    """How many moves two lines have in common before they part."""
    differing = (index for index, pair in enumerate(zip(some, others, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(some), len(others)))


def notes_of(record: Json) -> Json:
    """The notes of a record that the page did not write for itself."""
    return {key: value for key, value in parse_record(record).extras.items() if key != exchange.NOTE}


def agents_of(record: Json) -> list[str]:
    """The name that a record notes for each seat, or none at all."""
    names = record.get("agents", [record.get("agent")])
    if not isinstance(names, list) or len(names) != record.get("players"):
        return []
    if not all(isinstance(name, str) for name in names):
        return []
    return [name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}" for name in names]


def deal_key(record: Json, is_table: bool) -> str:
    """What the records of one deal share. At a real table, the order of the unseen pieces means nothing."""
    key = {field: record.get(field) for field in _OF_THE_DEAL}
    for field in ("deal", "order", "position") if is_table else ():
        if isinstance(part := key[field], dict):
            key[field] = {name: value for name, value in part.items() if name not in _HIDDEN}
    return json.dumps([is_table, key], sort_keys=True)
