"""A file that the page has sent: its games in a list, one of them to open, or a set of components."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ink_agents.web.library.games import Json, Outcome, SavedGame, agents_of
from ink_agents.web.library.records import by_game, opened_game
from ink_env import Game, InkError, load_components
from ink_env.records import read_records


def list_games(contents: bytes, start: int, count: int) -> Json:
    """Rows for `count` games from number `start`. A broken line ends the list, and is named as `problem`.

    Raises `InkError` if the file holds no game at all.
    """
    rows: list[Json] = []
    try:
        for number, records in enumerate(_games(contents)):
            if len(rows) == count:
                return {"games": rows, "more": True, "problem": None}
            if number >= start:
                rows.append({"number": number} | _row(records[0]))
    except InkError as error:
        if not rows and not start:
            raise
        return {"games": rows, "more": False, "problem": str(error)}
    return {"games": rows, "more": False, "problem": None}


def open_game(contents: bytes, wanted: int, at_table: bool = False) -> SavedGame:
    """The game number `wanted`, from 0, with its variations. Raises `InkError` if it is missing or illegal.

    A position gets a hidden order, unless it is to be followed `at_table`.
    """
    for number, records in enumerate(_games(contents)):
        if number == wanted and not _is_position(records[0]):
            return opened_game(records)
        if number == wanted:
            game = SavedGame(start=_game(records[0]).record(), table=at_table, counts=False)
            game.include([])
            return game
    raise InkError(f"the file has no game {wanted}; its games are numbered 0 to {number}")


def open_set(contents: bytes) -> Json:
    """The table of a components file. Raises `InkError` with the file's mistakes."""
    with _as_file(contents) as path:
        return load_components(path).to_dict()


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


def _games(contents: bytes) -> Iterator[list[Json]]:
    """The records of each game, or a position. There is at least one."""
    records = None
    with _as_file(contents) as path:
        for records in by_game(record for _, record in read_records(path)):
            yield records
    if records is None:
        raise InkError("the file holds no records")


def _row(record: Json) -> Json:
    """The result comes from the moves, whatever the notes say. At a table, `lost` speaks of player 0."""
    seed = str(record["seed"]) if type(record.get("seed")) is int else None
    try:
        game = _game(record)
    except InkError:
        return {"seed": seed, "agents": [], "result": "Cannot be replayed", "lost": False}
    outcome = Outcome.of(game)
    result = outcome.result if game.over else f"Unfinished, turn {game.turn}"
    row = {"seed": seed, "agents": agents_of(record), "result": result, "lost": game.over and not outcome.won}
    # Only the player knows whether such a position stands on a real table.
    return row | {"followable": True} if _is_position(record) and game.players == 1 and not game.over else row
