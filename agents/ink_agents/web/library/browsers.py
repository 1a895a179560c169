"""What releases before 0.4.0 left in a browser's storage, and how it moves into the folder."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ink_agents.web.library.box import PILES, OwnBox
from ink_agents.web.library.games import ABOUT_THE_MOVES, Json, Place, SavedGame
from ink_agents.web.library.records import ID
from ink_agents.web.library.shelf import Shelf
from ink_env import InkError
from ink_env.notation.tiles import canonical_tile
from ink_env.records import parse_record

_GAME_KEY = "ink-game:"  # and its id; format 1 kept a single game, under "ink-game"
_MILLISECONDS = 1000

_Time = Annotated[float, Field(allow_inf_nan=False)]


class _Game(BaseModel):
    format: Literal[1, 2]
    record: Json
    cursor: int = Field(0, ge=0)
    lines: list[list[str]] = []
    original: list[str] | None = None  # the moves as they were opened or reviewed
    seed: Annotated[str, Field(pattern=r"^[0-9]{1,30}$")] | None = None
    agents: list[str] = []
    notes: dict[str, str] = {}  # each value is JSON text
    table: bool = False
    date: _Time = 0
    used: _Time = 0


class _Tiles(BaseModel):
    format: Literal[1]
    set: Json
    previous: Json | None = None


def move_in(key: str, text: bytes, shelf: Shelf, box: OwnBox) -> Json:
    """Keep the `text` that a browser held under `key`. One that cannot be opened is listed for download.

    For a game it gives its `id`, and the `moves` and the `cursor` at which it stood. Doing it twice adds
    nothing. Raises `InkError` only if the folder cannot be written, and the browser must then keep the text.
    """
    try:
        found = _tiles(text) if key == "ink-tiles" else _game(key, text)
    except (InkError, ValidationError, ValueError, RecursionError, KeyError):
        return {"id": shelf.keep_aside(text)}
    if isinstance(found, _Tiles):
        box.take_in(found.set, found.previous)
        return {}
    kept = shelf.take_in(found, found.used or None)
    if kept.table:
        box.learn(kept)
    return {"id": kept.id} | found.place.model_dump()


def _tiles(text: bytes) -> _Tiles:
    tiles = _Tiles.model_validate(json.loads(text))
    for table in filter(None, (tiles.set, tiles.previous)):
        for pile in PILES:
            table[pile] = list(map(canonical_tile, TypeAdapter(list[str]).validate_python(table[pile])))
    return tiles


def _game(key: str, text: bytes) -> SavedGame:
    old = _Game.model_validate(json.loads(text))
    record, name = parse_record(old.record), key.removeprefix(_GAME_KEY)
    shown = list(record.moves)
    notes: dict[str, Any] = {} if old.seed is None else {"seed": int(old.seed)}
    notes |= {note: json.loads(value) for note, value in old.notes.items()}
    lasting = {note: value for note, value in notes.items() if note not in ABOUT_THE_MOVES}
    game = SavedGame(
        id=name if old.format == 2 and ID.fullmatch(name) else "",
        start=record.to_dict() | {"moves": []},
        seed=old.seed,
        table=old.table,
        held=old.original is not None and not old.table,
        counts=not old.agents and (old.table or old.seed is not None),
        aided=True,  # nothing tells whether it was
        place=Place(moves=shown, cursor=old.cursor),
        played=old.date / _MILLISECONDS,
        used=old.used / _MILLISECONDS,
    )
    original = shown if old.original is None else old.original
    for moves in (*old.lines, original, shown):
        game.include(moves, notes if moves == original else lasting)
    # At a real table the line that was shown is the corrected one. Elsewhere the first result stands.
    game.main = game.include(shown if old.table else original)
    finished = [number for number, line in enumerate(game.lines) if line.outcome.over]
    if finished and not (game.main in finished and (game.held or old.table)):
        game.main = finished[-1 if old.table else 0]
    return game
