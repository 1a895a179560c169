"""A file of records that the page has sent: its games in a list, and one of them to open."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ink_env import Game, InkError
from ink_env.records import parse_record, read_records
from ink_env.render.view import view_of
from ink_env.render.words import count_of, status

Json = dict[str, Any]

_LONGEST_NAME = 60


def list_games(contents: bytes, start: int, count: int) -> Json:
    """Rows for `count` games from number `start`. A broken line ends the list, and is named as `problem`."""
    rows: list[Json] = []
    try:
        for number, record in enumerate(_records(contents)):
            if len(rows) == count:
                return {"games": rows, "more": True, "problem": None}
            if number >= start:
                rows.append({"number": number} | _row(record))
    except InkError as error:
        if not rows and not start:
            raise
        return {"games": rows, "more": False, "problem": str(error)}
    return {"games": rows, "more": False, "problem": None}


def open_game(contents: bytes, wanted: int) -> Json:
    """The game with this number, from 0. Its notes are JSON text, so that no digit of them is lost."""
    for number, record in enumerate(_records(contents)):
        if number == wanted:
            game, notes = Game.from_record(record), parse_record(record).extras
            return {
                "record": game.record(),
                "seed": _true_seed(notes.get("seed"), game),
                "agents": _agents(record, game),
                "notes": {key: json.dumps(value) for key, value in notes.items()},
            }
    raise InkError(f"the file has no game {wanted}; its games are numbered 0 to {number}")


def _records(contents: bytes) -> Iterator[Json]:
    """At least one record, read as `ink replay` would."""
    with tempfile.TemporaryDirectory() as folder:
        path, record = Path(folder, "upload"), None
        path.write_bytes(contents)
        try:
            for _, record in read_records(path):
                yield record
        except InkError as error:
            raise InkError(str(error).replace(str(path), "the file")) from None
        if record is None:
            raise InkError("the file holds no records")


def _row(record: Json) -> Json:
    """The result comes from the moves, whatever the notes say. At a table, `lost` speaks of player 0."""
    seed = str(record["seed"]) if type(record.get("seed")) is int else None
    try:
        game = Game.from_record(record)
    except InkError:
        return {"seed": seed, "agents": [], "result": "Cannot be replayed", "lost": False}
    lost = game.over and 0 not in game.winners
    return {"seed": seed, "agents": _agents(record, game), "result": _result(game), "lost": lost}


def _result(game: Game) -> str:
    if not game.over:
        return f"Unfinished, turn {game.turn}"
    if game.players > 1:
        return status(view_of(game))
    return (
        f"Won on turn {game.turn}" if game.winners else f"Lost by {count_of(game.bottles_left[0], 'bottle')}"
    )


def _agents(record: Json, game: Game) -> list[str]:
    """A name for each seat, or none at all."""
    names = record.get("agents", [record.get("agent")])
    if (
        isinstance(names, list)
        and len(names) == game.players
        and all(isinstance(name, str) for name in names)
    ):
        return [name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}" for name in names]
    return []


def _true_seed(claimed: Any, game: Game) -> str | None:
    """The seed that a record notes, if it does give the record's deal."""
    with contextlib.suppress(InkError):
        dealt = Game(claimed, players=game.players, components=game.components)
        if dealt.record()["deal"] == game.record().get("deal"):
            return str(dealt.seed)
    return None
