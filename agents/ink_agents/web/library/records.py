"""A game as a file of ordinary records, one for each variation. The folder and a download hold the same.

Each record has the note `ink_play`, with the game's id and the number and the title of its variation. The
note of the first record also has `about`, which holds what belongs to the whole game.
"""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator

from pydantic import BaseModel, ValidationError

from ink_agents.web.library.games import Json, Line, Outcome, Place, SavedGame, agents_of, deal_key, notes_of
from ink_agents.web.real_table import exchange
from ink_env import Game, InkError
from ink_env.limits import MAX_RECORD_CHARACTERS
from ink_env.records import Record, parse_record

NOTE = "ink_play"
FORMAT = 1
UNREADABLE = "it is damaged, or from a newer version"
# The id of a game from elsewhere names a file. Windows reserves some shorter names, such as "nul".
ID = re.compile(r"[0-9a-z][0-9a-z-]{4,63}")

_IN_THE_RECORDS = {"id", "start", "lines"}
_OF_THIS_FOLDER = {"deleted_lines", "used"}


class _Note(BaseModel):
    format: int
    game: str
    variation: int
    title: str
    outcome: Outcome
    about: Json | None = None


def text_of(game: SavedGame, first: int | None = None, is_download: bool = False) -> str:
    """The file of `game`. It begins with the line `first`, or else with the main line.

    A download leaves out the deleted variations. Raises `InkError` if the file would be too large to read.
    """
    first = game.main if first is None else first
    about = game.model_dump(exclude=_IN_THE_RECORDS | (_OF_THIS_FOLDER if is_download else set()))
    texts: list[str] = []
    for number in sorted(range(len(game.lines)), key=lambda number: number != first):
        line = game.lines[number]
        note = _Note(format=FORMAT, game=game.id, variation=number, title=line.title, outcome=line.outcome)
        written = note.model_dump(exclude={"about"}) | ({} if texts else {"about": about})
        try:
            texts.append(json.dumps(line.record | {NOTE: written}, allow_nan=False) + "\n")
        except ValueError:
            raise InkError("a number in the notes of this game is too large to be kept") from None
    if max(map(len, texts)) > MAX_RECORD_CHARACTERS:
        raise InkError("this game has too many notes to be kept")
    return "".join(texts)


def stored_game(records: list[Json]) -> SavedGame:
    """The game in a file that `text_of` wrote. No move is replayed. Raises `InkError` if it is damaged."""
    try:
        notes = [_Note.model_validate(record.get(NOTE)) for record in records]
        if {note.format for note in notes} != {FORMAT}:
            raise InkError(UNREADABLE)
        lines = [
            Line(record=_without_note(record), outcome=note.outcome, title=note.title)
            for note, record in sorted(zip(notes, records, strict=True), key=lambda pair: pair[0].variation)
        ]
        first = lines[0].record
        start = first[exchange.NOTE]["start"] if exchange.NOTE in first else _start_of(first)
        fields = {"id": notes[0].game, "start": start, "lines": lines}
        game = SavedGame.model_validate((notes[0].about or {}) | fields)
        Place(moves=[move for line in lines for move in line.moves])
    except (ValidationError, KeyError, TypeError):
        raise InkError(UNREADABLE) from None
    if not 0 <= game.main < len(lines):  # someone has removed records by hand
        game.main = 0
    return game


def _start_of(record: Json) -> Json:
    """A record that we wrote has its notes last, after its moves and any components."""
    keys = list(record)
    own = keys[: keys.index("moves") + 1] if "moves" in keys else keys
    if "deal" in record and "components" in record:
        own.append("components")
    return {key: record[key] for key in own} | {"moves": []}


def by_game(records: Iterable[Json]) -> Iterator[list[Json]]:
    """The records of any file, with the variations of each game together."""
    group: list[Json] = []
    try:
        for record in records:
            if group and not _is_variation(record, group[0]):
                yield group
                group = []
            group.append(record)
    except InkError:
        yield from filter(None, [group])  # what stands before a broken line is still of use
        raise
    yield from filter(None, [group])


def _is_variation(record: Json, first: Json) -> bool:
    """Downloads of release 0.3.0 have no id. Their variations share the deal, and name no agent."""
    if NOTE in record or NOTE in first:
        return _id_of(record) == _id_of(first)
    deals = {deal_key(each, exchange.NOTE in each) for each in (record, first)}
    return "moves" in record and "moves" in first and len(deals) == 1 and not agents_of(record)


def opened_game(records: list[Json]) -> SavedGame:
    """The game in the records of one game from anywhere. Raises `InkError` unless all of them replay."""
    claimed = None
    if NOTE in records[0]:
        with contextlib.suppress(InkError):  # without the note, they are still records
            claimed = stored_game(records)
    if claimed:
        records = [line.record for line in claimed.lines]
    replayed = [_replayed(_without_note(record)) for record in records]
    (start, moves, notes), is_table = replayed[0], exchange.NOTE in records[0]
    seed = _true_seed(notes.get("seed"), parse_record(start))
    game = SavedGame(start=start, table=is_table, seed=seed, held=not is_table, counts=False)
    game.place = Place(moves=moves, cursor=len(moves) if is_table else 0)
    numbers = [game.include(moves, notes) for _, moves, notes in replayed]
    if not claimed:
        return game
    for number, line in zip(numbers, claimed.lines, strict=True):
        game.lines[number].title = line.title
    kept = {field: getattr(claimed, field) for field in ("held", "setup", "counts", "aided", "played")}
    own_id = claimed.id if ID.fullmatch(claimed.id) else ""
    return game.model_copy(
        update=kept | {"id": own_id, "main": numbers[claimed.main], "place": claimed.place}
    )


def _replayed(record: Json) -> tuple[Json, list[str], Json]:
    """The start, the moves and the notes of a record."""
    bare = Game.from_record(record).record()
    if exchange.NOTE not in record:
        return bare | {"moves": []}, bare["moves"], notes_of(record)
    following = exchange.followed_again(record[exchange.NOTE], bare)
    return following.start, following.entries, notes_of(record)


def _true_seed(claimed: object, start: Record) -> str | None:
    """The seed that a record notes, if it does give the record's deal."""
    if type(claimed) is int:
        with contextlib.suppress(InkError):
            dealt = Game(claimed, players=start.players, components=start.components)
            if dealt.record()["deal"] == start.to_dict().get("deal"):
                return str(claimed)
    return None


def _id_of(record: Json) -> object:
    note = record.get(NOTE)
    return note.get("game") if isinstance(note, dict) else None


def _without_note(record: Json) -> Json:
    return {key: value for key, value in record.items() if key != NOTE}
