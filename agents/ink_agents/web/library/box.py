"""The tiles of the player's own box: those that they typed in, and those that came up at their table."""

from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from ink_agents.web.library.folder import Folder
from ink_agents.web.library.games import Json, SavedGame
from ink_agents.web.real_table.tiles import find, without
from ink_env import Components, InkError
from ink_env.notation.tiles import canonical_tile
from ink_env.pieces import MAX_BAG
from ink_env.storage.schemas import short_text

FORMAT = 1
PILES = ("tiles", "starting_tiles")
_NAME = "tiles"
_CHANGES_KEPT = 1000

Piles = dict[str, list[str]]


class _Change(BaseModel):
    """What a change replaced: some keys of the typed set, and some games' tiles."""

    typed: Json = {}
    met: dict[str, Piles] = {}


class _Box(BaseModel):
    typed: Json  # the table of a components file, whose piles may still be empty
    # The tiles of each game are kept apart, so that correcting a mistyped one also takes it out of the set.
    met: dict[str, Piles] = {}
    undo: list[_Change] = []

    def whole(self) -> Json:
        piles = {pile: list(self.typed[pile]) for pile in PILES}
        for met in self.met.values():
            for pile, tiles in met.items():
                piles[pile] += without(tiles, piles[pile])
        return self.typed | {pile: tiles[:MAX_BAG] for pile, tiles in piles.items()}

    def change(self, typed: Json, met: dict[str, Piles]) -> None:
        replaced = _Change(
            typed={key: old for key, old in self.typed.items() if typed.get(key) != old},
            met={game: old for game, old in self.met.items() if met.get(game) != old},
        )
        if replaced.typed or replaced.met:
            self.typed, self.met, self.undo = typed, met, [*self.undo, replaced][-_CHANGES_KEPT:]


class OwnBox:
    """The player's set in `folder`. All but its tiles begins as in the set that is `served`.

    Each method raises `InkError` if the set's file is damaged or cannot be written.
    """

    def __init__(self, folder: Folder, served: Components) -> None:
        self._folder, self._served = folder, served

    def shown(self) -> Json:
        """The `set`, as the table of a components file, and whether a change `can_be_undone`."""
        box = self._read()
        return {"set": box.whole(), "can_be_undone": bool(box.undo)}

    def edit(self, request: Json) -> Json:
        """Make the one change that `request` names, and give what `shown` does.

        It names `add` or `remove` with a tile and its `pile`, a `name`, `clear` or `undo`. A request never
        holds the whole set, so a stale tab cannot take away what another has added.
        """
        with self._folder.locked():
            box, pile = self._read(), request.get("pile")
            if "name" in request:
                box.typed = box.typed | {"name": short_text(request["name"])}
            elif request.get("clear"):
                box.change(self._empty(), {})
            elif request.get("undo"):
                last = box.undo.pop() if box.undo else _Change()
                box.typed, box.met = box.typed | last.typed, box.met | last.met
            elif pile not in PILES:
                raise InkError("a change of the set names its pile")
            elif "add" in request:
                _add(box, pile, canonical_tile(request["add"]))
            else:
                _remove(box, pile, canonical_tile(request.get("remove")))
            self._write(box)
            return self.shown()

    def replace(self, table: Json) -> Json:
        """Take `table` for the whole set, in a way that can be undone, and give what `shown` does."""
        with self._folder.locked():
            box = self._read()
            box.change(table, {})
            self._write(box)
            return self.shown()

    def take_in(self, table: Json, previous: Json | None) -> None:
        """Add the tiles of the set `table` that this one lacks. An empty set can then undo to `previous`."""
        with self._folder.locked():
            box = self._read()
            if any(box.typed[pile] for pile in PILES):
                own = box.typed
                table = own | {pile: own[pile] + without(table[pile], own[pile]) for pile in PILES}
            elif previous:
                box.change(previous, box.met)
            box.change(table, box.met)
            self._write(box)

    def learn(self, game: SavedGame) -> None:
        """Let the tiles of a real table join the set, once one shows that the box is not the served set."""
        met = _tiles_of(game)
        is_own_box = game.counts and not all(find(tile, self._served.tiles) for tile in met["tiles"])
        with self._folder.locked():
            box = self._read()
            others = {name: tiles for name, tiles in box.met.items() if name != game.id}
            learned = box.met | {game.id: met} if is_own_box else others
            if "deal" in game.start:  # it holds all that the game which it corrects did
                learned.pop(game.replaces or "", None)
            if learned != box.met:
                box.met = learned
                self._write(box)

    def _empty(self) -> Json:
        return self._served.to_dict() | {"name": "my box", "tiles": [], "starting_tiles": []}

    def _read(self) -> _Box:
        try:
            box = _Box.model_validate(self._folder.read(_NAME, FORMAT) or {"typed": self._empty()})
            box.whole()
        except (ValidationError, KeyError, TypeError, AttributeError):
            path = self._folder.table / f"{_NAME}.json"
            raise InkError(f"{path} is damaged; move it away to start afresh") from None
        return box

    def _write(self, box: _Box) -> None:
        self._folder.write(_NAME, FORMAT, box.model_dump())


def _add(box: _Box, pile: str, tile: str) -> None:
    if len(box.whole()[pile]) >= MAX_BAG:
        raise InkError(f"a set holds at most {MAX_BAG} such tiles")
    box.change(box.typed | {pile: [*box.typed[pile], tile]}, box.met)


def _remove(box: _Box, pile: str, tile: str) -> None:
    """One copy goes from each list that has as many of the tile as the whole set."""
    copies = _copies(tile, box.whole()[pile])

    def lessened(tiles: list[str]) -> list[str]:
        return without(tiles, [tile]) if _copies(tile, tiles) == copies else tiles

    met = {game: piles | {pile: lessened(piles[pile])} for game, piles in box.met.items()}
    box.change(box.typed | {pile: lessened(box.typed[pile])}, met)


def _copies(tile: str, tiles: Sequence[str]) -> int:
    return sum(bool(find(tile, [each])) for each in tiles)


def _tiles_of(game: SavedGame) -> Piles:
    """The painting of a game under way is left out, since bonuses and tokens may have changed its cells."""
    entries = (entry.partition(" ") for entry in game.main_line.moves)
    tiles = [tile for kind, _, tile in entries if kind in ("tile", "copy")]
    if game.setup and game.setup["under_way"]:
        tiles = [
            *filter(None, game.setup["wheel"]),
            *game.setup["reserved"],
            *game.setup["discarded"],
            *tiles,
        ]
    return {
        "tiles": [canonical_tile(tile.replace("*", "")) for tile in tiles],
        "starting_tiles": list(game.start.get("deal", {}).get("start", ())),
    }
