"""A file that the page has sent: its games in a list, one of them to open, or a set of components."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ink_agents.web.real_table.exchange import NOTE, entries_in
from ink_env import Game, InkError, load_components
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
    """The game with this number, from 0. A position gets a hidden order."""
    for number, record in enumerate(_records(contents)):
        if number == wanted:
            return {"record": _game(record).record()} if _is_position(record) else _opened(record)
    raise InkError(f"the file has no game {wanted}; its games are numbered 0 to {number}")


def open_set(contents: bytes) -> Json:
    with _as_file(contents) as path:
        return load_components(path).to_dict()


def summary(game: Game) -> Json:
    """A row of the list of saved games."""
    result = _result(game) if game.over else "In progress"
    return {"kind": game.kind.capitalize(), "turn": game.turn, "result": result}


def _opened(record: Json) -> Json:
    """The notes are JSON text, so that no digit of them is lost."""
    game, notes = Game.from_record(record), parse_record(record).extras
    opened = {
        "record": game.record(),
        "seed": _true_seed(notes.get("seed"), game),
        "agents": _agents(record, game),
        "notes": {key: json.dumps(value) for key, value in notes.items() if key != NOTE},
    }
    if NOTE not in notes:
        return opened
    entries = entries_in(notes[NOTE], game.record())
    return opened | {"record": game.record() | {"moves": entries}, "table": True, "cursor": len(entries)}


def _is_position(record: Json) -> bool:
    return "seats" in record and "moves" not in record


def _game(record: Json) -> Game:
    return Game.from_position(record) if _is_position(record) else Game.from_record(record)


@contextlib.contextmanager
def _as_file(contents: bytes) -> Iterator[Path]:
    """So that it is read as the commands would read it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(contents)
        try:
            yield path
        except InkError as error:
            raise InkError(str(error).replace(str(path), "the file")) from None


def _records(contents: bytes) -> Iterator[Json]:
    """At least one record or position."""
    record = None
    with _as_file(contents) as path:
        for _, record in read_records(path):
            yield record
    if record is None:
        raise InkError("the file holds no records")


def _row(record: Json) -> Json:
    """The result comes from the moves, whatever the notes say. At a table, `lost` speaks of player 0."""
    seed = str(record["seed"]) if type(record.get("seed")) is int else None
    try:
        game = _game(record)
    except InkError:
        return {"seed": seed, "agents": [], "result": "Cannot be replayed", "lost": False}
    lost = game.over and 0 not in game.winners
    row = {"seed": seed, "agents": _agents(record, game), "result": _result(game), "lost": lost}
    # Only the player knows whether such a position stands on a real table.
    return row | {"followable": True} if _is_position(record) and game.players == 1 and not game.over else row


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
