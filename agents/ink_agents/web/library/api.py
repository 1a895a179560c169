"""What the page can ask of the player's folder. Each method answers the route of its own name.

A method takes the request's JSON object, or an uploaded file and the query, and raises `InkError` to refuse.
A game is answered as `SavedGame.for_page` gives it.
"""

import contextlib
import re
import secrets
from collections.abc import Mapping

from ink_agents.web.library.box import OwnBox
from ink_agents.web.library.browsers import move_in
from ink_agents.web.library.folder import Folder
from ink_agents.web.library.games import Json, Place, SavedGame, Stale
from ink_agents.web.library.records import text_of
from ink_agents.web.library.shelf import Shelf
from ink_agents.web.library.uploads import list_games, open_game, open_set
from ink_agents.web.real_table.drafts import Sketch, blank_draft, draft_at_start, draft_now
from ink_agents.web.real_table.following import Following
from ink_agents.web.real_table.mending import mend
from ink_agents.web.real_table.tiles import file_text, typed_set
from ink_env import Components, Game, InkError
from ink_env.checks.messages import show
from ink_env.levels import level_name
from ink_env.storage.schemas import validated

SETUP_FORMAT = 1
_SETUP = "setup"
_FRESH_SEEDS = 1_000_000  # short enough to pass on to a friend
_GAMES_AT_A_TIME = 500  # each is replayed, so a long file is listed in parts


class _Step(Place):
    base: list[str] | None = None  # the moves from which a tab has played on, if it has
    main: list[str] | None = None  # a corrected line, which stands for the game from now on


class LibraryApi:
    """The games, the tiles and the set-up in `folder`. New games are dealt from the set that is `served`."""

    def __init__(self, folder: Folder, served: Components) -> None:
        self._folder, self._served = folder, served
        self.shelf, self.box = Shelf(folder), OwnBox(folder, served)

    def deal(self, request: Json) -> Json:
        """A new game at the `level`, from the `seed` if one is given. Seeds travel as text."""
        text = request.get("seed", "")
        seed = secrets.randbelow(_FRESH_SEEDS) if text == "" else _number(text, "a seed")
        dealt = Game(seed, level_name(request.get("level")), components=self._served)
        return self._begin(SavedGame(start=dealt.record(), seed=str(seed))).for_page()

    def deal_again(self, request: Json) -> Json:
        """A new game with the deal of the game `id`. The player knows that deal, so it counts as aided."""
        old = self.shelf.get(request.get("id"))
        return self._begin(SavedGame(start=old.start, seed=old.seed, aided=True)).for_page()

    def take_up(self, request: Json) -> Json:
        """The `game` with this `id`, at the place that the request gives, or else where it was left.

        Without an id it is the game that was used last, or None if there is none.
        """
        game = self.shelf.get(request["id"]) if request.get("id") else self.shelf.latest()
        place = validated(Place, request, "the request") if "moves" in request else None
        return {"game": game and game.for_page(place)}

    def keep(self, request: Json) -> Json:
        """Note where a tab stands in the game `id`, and any line that it has played from `base`."""
        step = validated(_Step, request, "the request")
        with self._folder.locked():
            with self.shelf.changing(request.get("id")) as game:
                if step.base is not None:
                    game.play(step.base, step.moves[: step.cursor])
                if step.main is not None:
                    game.main = game.line_of(step.main)
                game.line_of(step.moves[: step.cursor])
                game.place = game.nearest(step)
            return self._learned(game).for_page()

    def delete_line(self, request: Json) -> Json:
        """Delete the variation `moves` of the game `id`."""
        with self.shelf.changing(request.get("id")) as game:
            game.place = game.delete_line(validated(Place, request, "the request").moves)
        return self._learned(game).for_page()

    def put_back_line(self, request: Json) -> Json:
        """Bring back the variation of the game `id` that was deleted last."""
        with self.shelf.changing(request.get("id")) as game:
            game.place = game.put_back_line()
        return self._learned(game).for_page()

    def listing(self, request: Json) -> Json:
        """The list of games. The game named by `delete` or by `put_back` is moved first."""
        self.shelf.delete(request.get("delete"))
        self.shelf.put_back(request.get("put_back"))
        return self.shelf.listing()

    def download(self, request: Json) -> Json:
        """The `name` and the `text` of a file of the game `id`. The variation with these `moves` is first."""
        text = self.shelf.raw(request.get("id"))
        try:
            game = self.shelf.get(request["id"])
        except InkError:
            return {"name": "ink-saved-game.json", "text": text}
        first = game.line_with(validated(Place, request, "the request").moves) if "moves" in request else None
        words = ["ink", game.table and "table", game.start.get("level"), game.seed]
        name = "-".join(map(str, filter(None, words)))
        return {"name": f"{name}.jsonl", "text": text_of(game, first, is_download=True)}

    def games(self, contents: bytes, query: Mapping[str, str]) -> Json:
        """Rows for the games of a file, `from` a number on."""
        return list_games(contents, _number(query.get("from", "0"), "a game's number"), _GAMES_AT_A_TIME)

    def open(self, contents: bytes, query: Mapping[str, str]) -> Json:
        """The `game` with this number in a file, which joins the list. A position may be for a `table`."""
        number = _number(query.get("game", "0"), "a game's number")
        return self.shelf.take_in(open_game(contents, number, query.get("table") == "true")).for_page()

    def move_in(self, contents: bytes, query: Mapping[str, str]) -> Json:
        """Keep what an earlier release left in a browser under the `key`."""
        return move_in(query.get("key", ""), contents, self.shelf, self.box)

    def tiles(self, request: Json) -> Json:
        """The player's own set, after the change that the request names, if it names one."""
        return self.box.edit(request) if request else self.box.shown()

    def read_set(self, contents: bytes, query: Mapping[str, str]) -> Json:
        """Replace the player's own set with a components file."""
        return self.box.replace(open_set(contents))

    def write_set(self, request: Json) -> Json:
        """The `text` of the player's own set as a components file."""
        return {"text": file_text(typed_set(self.box.shown()["set"], self._served))}

    def draft(self, request: Json) -> Json:
        """A set-up to edit. It is `of` the "start" of the game `id`, or of its `record` as it is "now".

        Otherwise it is the one that was half entered, unless there is none or a `blank` one is wanted.
        """
        if request.get("of"):
            game = self.shelf.get(request.get("id"))
            if request["of"] == "start":
                return game.setup or draft_at_start(game.start, self._served)
            return draft_now(Following(request.get("record")).checked(), game.setup, self._served)
        begun = None if request.get("blank") else (self._folder.read(_SETUP, SETUP_FORMAT) or {}).get("draft")
        if begun and begun["components"] is None:
            return dict(begun)
        own = self.box.shown()["set"]
        return (begun or blank_draft(self._served)) | {"components": own if own["tiles"] else None}

    def sketch(self, request: Json) -> Json:
        """What may be added next to the `draft`. With `keep`, it becomes the half-entered set-up."""
        offered = Sketch(request.get("draft"), self._served).offered()
        if request.get("keep"):
            self._folder.write(_SETUP, SETUP_FORMAT, {"draft": request["draft"]})
        return offered

    def follow(self, request: Json) -> Json:
        """A new game at a real table, from the `draft`. If that is `of` the game `id`, it takes its place.

        A corrected start is followed by the entries of the `record`, as far as they fit.
        """
        draft, of = request.get("draft"), request.get("of")
        game = SavedGame(start=Sketch(draft, self._served).record(), table=True, setup=draft)
        if of == "start":
            carried = mend(game.start, request.get("record"), None)
            moves = carried.pop("moves")
            correcting = carried | {"old": request["record"], "before": request.get("before")}
            game.place = Place(
                moves=moves, cursor=len(moves), correcting=correcting if carried["cause"] else None
            )
        if of:
            old = self.shelf.get(request.get("id"))
            game.aided, game.counts, game.replaces = old.aided, old.counts, old.id
        self._begin(game)
        if not of:
            self._folder.write(_SETUP, SETUP_FORMAT, {"draft": None})
        return self._learned(game).for_page()

    def note_help(self, name: object, is_review: bool = False) -> None:
        """Note that the player of the game `name`, if it is in the list, has asked a machine for help."""
        with contextlib.suppress(Stale), self.shelf.changing(name) as game:
            game.aided |= not game.main_line.outcome.over
            game.held |= is_review and not game.table

    def _begin(self, game: SavedGame) -> SavedGame:
        game.include(game.place.moves)
        return self.shelf.add(game)

    def _learned(self, game: SavedGame) -> SavedGame:
        if game.table:
            self.box.learn(game)
        return game


def _number(text: object, what: str) -> int:
    if not isinstance(text, str) or not re.fullmatch(r"\s*[0-9]{1,30}\s*", text):
        raise InkError(f"{what} is a whole number from 0 up, written as text, not {show(text)}")
    return int(text.strip())
