"""The list of games: a file for each in `games/`, or in `deleted/` until it is put back."""

import contextlib
import hashlib
import secrets
import time
from collections.abc import Iterator
from pathlib import Path

from ink_agents.web.library.folder import Folder
from ink_agents.web.library.games import Json, SavedGame, Stale, agents_of, deal_key, notes_of
from ink_agents.web.library.records import stored_game, text_of
from ink_env import LEVELS, InkError
from ink_env.records import read_records
from ink_env.storage.files import move, write_atomic

_SUFFIX = ".jsonl"


class Shelf:
    """The games in `folder`. A game's id is the name of its file, without the suffix."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def get(self, name: object) -> SavedGame:
        """The game with this id. Raises `Stale` if it is not in the list, and `InkError` if it is damaged."""
        with self._folder.locked():
            return _read(self._path(name))

    @contextlib.contextmanager
    def changing(self, name: object) -> Iterator[SavedGame]:
        """The game with this id, which is saved if the block ends well. Raises what `get` does."""
        with self._folder.locked():
            game = self.get(name)
            before = [line.moves for line in game.lines]
            yield game
            if before != [line.moves for line in game.lines]:
                game.played = time.time()
            self._write(game)

    def add(self, game: SavedGame) -> SavedGame:
        """Put a game that has just been begun in the list. One whose deal has been seen counts as aided."""
        with self._folder.locked():
            if not game.table:
                deal = game.start.get("deal")
                others = (*self._games(self._folder.games), *self._games(self._folder.deleted))
                game.aided |= any(each.start.get("deal") == deal and each.lines[0].moves for each in others)
            game.id, game.played = _fresh_id(game), time.time()
            self._write(game)
        return game

    def take_in(self, game: SavedGame, used: float | None = None) -> SavedGame:
        """Put a game from elsewhere in the list. If it is there already, that one gains the lines it lacks.

        `used` is the time of its last use, by default now.
        """
        with self._folder.locked():
            twin = self._twin(game)
            if twin is None:
                is_free = game.id and game.id not in _paths(self._folder.games) | _paths(self._folder.deleted)
                game.id, game.played = game.id if is_free else _fresh_id(game), game.played or time.time()
                self._write(game, used)
                return game
            self.put_back(twin.id)
            with self.changing(twin.id) as kept:
                for line in game.lines:
                    kept.include(line.moves, notes_of(line.record))
                if game.main_line.outcome.over and not kept.main_line.outcome.over:
                    kept.main = kept.include(game.main_line.moves)
                kept.aided |= game.aided
                if len(kept.nearest(game.place).moves) <= len(game.place.moves):
                    kept.place = game.place  # an old copy does not take the player back to an earlier move
            return kept

    def keep_aside(self, text: bytes) -> str:
        """List a text that cannot be opened, so that it can be downloaded. Gives its id."""
        name = f"unreadable-{hashlib.sha256(text).hexdigest()[:12]}"
        with self._folder.locked():
            write_atomic(self._folder.games / f"{name}{_SUFFIX}", text)
        return name

    def delete(self, name: object) -> None:
        """Move a game to `deleted/`, unless it is there already."""
        self._move(name, self._folder.games, self._folder.deleted)

    def put_back(self, name: object) -> None:
        """Move a game back to the list, unless it is there already."""
        self._move(name, self._folder.deleted, self._folder.games)

    def raw(self, name: object) -> str:
        """The text of a game's file, whatever it holds. Raises `Stale` if it is not in the list."""
        with self._folder.locked():
            return self._path(name).read_text(encoding="utf-8", errors="replace")

    def latest(self) -> SavedGame | None:
        """The game that was used last, if there is one that can be read."""
        with self._folder.locked():
            return max(self._games(self._folder.games), key=lambda game: game.used, default=None)

    def listing(self) -> Json:
        """A row for each game and for each deleted one, the latest first, and the tally of each level."""
        with self._folder.locked():
            kept, deleted = (
                sorted(map(_row, _paths(part).values()), key=lambda row: -row["used"])
                for part in (self._folder.games, self._folder.deleted)
            )
        tally, replaced = [], {row.get("replaces") for row in kept if row.get("counted_at")}
        for level in LEVELS:
            finished = [row for row in kept if row.get("counted_at") == level and row["id"] not in replaced]
            won = [row for row in finished if row["won"]]
            unaided = sum(not row["aided"] for row in won)
            tally.append({"level": level, "played": len(finished), "won": len(won), "unaided": unaided})
        return {"games": kept, "deleted": deleted, "tally": tally, "folder": str(self._folder.games)}

    def _twin(self, game: SavedGame) -> SavedGame | None:
        """A record without an id is known by its deal, its moves and who is said to have played them."""
        deal, main = deal_key(game.start, game.table), game.main_line
        for other in (*self._games(self._folder.games), *self._games(self._folder.deleted)):
            if deal_key(other.start, other.table) != deal:
                continue
            if game.id:
                if other.id == game.id:
                    return other
            elif (number := other.line_with(main.moves)) is not None:
                line = other.lines[number]
                is_same = line.moves == main.moves and agents_of(line.record) == agents_of(main.record)
                if is_same or (main.moves and line.moves != main.moves and not agents_of(line.record)):
                    return other
        return None

    def _games(self, part: Path) -> Iterator[SavedGame]:
        for path in _paths(part).values():
            with contextlib.suppress(InkError):
                yield _read(path)

    def _path(self, name: object) -> Path:
        """An id is only ever looked up among the files, so it cannot lead out of the folder."""
        if not isinstance(name, str) or not (path := _paths(self._folder.games).get(name)):
            raise Stale("This game has been deleted. You can put it back under “Games”.")
        return path

    def _move(self, name: object, source: Path, target: Path) -> None:
        with self._folder.locked():
            if isinstance(name, str) and (path := _paths(source).get(name)):
                is_free = name not in _paths(target)
                move(path, target / (path.name if is_free else f"{name}-{secrets.token_hex(4)}{_SUFFIX}"))

    def _write(self, game: SavedGame, used: float | None = None) -> None:
        game.used = time.time() if used is None else used
        write_atomic(self._folder.games / f"{game.id}{_SUFFIX}", text_of(game))


def _paths(part: Path) -> dict[str, Path]:
    return {path.stem: path for path in part.glob(f"*{_SUFFIX}")}


def _read(path: Path) -> SavedGame:
    game = stored_game([record for _, record in read_records(path)])
    game.id = path.stem
    return game


def _fresh_id(game: SavedGame) -> str:
    return f"{time.strftime('%Y-%m-%d')}-{game.start.get('level') or 'game'}-{secrets.token_hex(4)}"


def _row(path: Path) -> Json:
    try:
        game = _read(path)
    except InkError as error:
        changed = path.stat().st_mtime
        cause = str(error).replace(str(path), "the file")
        return {"id": path.stem, "cause": cause, "played": changed, "used": 0}
    outcome = game.main_line.outcome
    return (
        outcome.model_dump()
        | game.model_dump(include={"id", "seed", "table", "aided", "replaces", "played", "used"})
        | {
            "variations": len(game.lines) - 1,
            "counted_at": game.start.get("level") if game.counts and outcome.over else None,
        }
    )
