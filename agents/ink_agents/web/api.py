"""What the page can ask. Seeds travel as text, since JavaScript's numbers are exact only below 2**53."""

import contextlib
import re
import secrets
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ink_agents.web.hints import describe_advice
from ink_agents.web.position import describe_position
from ink_agents.web.roster import Roster
from ink_env import LEVELS, Components, Game, InkError, load_components
from ink_env._checks.messages import show
from ink_env._io.files import AnyPath
from ink_env.levels import ALIASES, level_name
from ink_env.records import read_records

Json = dict[str, Any]

_FRESH_SEEDS = 1_000_000  # short enough to pass on to a friend


class Api:
    def __init__(self, components: AnyPath | Components | None, agents: Sequence[str]) -> None:
        self._components = load_components(components)
        self._roster = Roster(agents, self._components)
        describe_position(Game(0, components=self._components))  # compile before the page is waiting

    def setup(self, request: Json) -> Json:
        return {
            "levels": [
                {"name": name, "english": english, "turns": LEVELS[name]} for english, name in ALIASES.items()
            ],
            "agents": self._roster.names,
            "components": {"name": self._components.name, "fingerprint": self._components.fingerprint},
        }

    def deal(self, request: Json) -> Json:
        text = request.get("seed", "")
        seed = secrets.randbelow(_FRESH_SEEDS) if text == "" else _number(text, "a seed")
        game = Game(seed, level_name(request.get("level")), components=self._components)
        return {"record": game.record(), "seed": str(seed)}

    def position(self, request: Json) -> Json:
        return describe_position(_game(request))

    def hint(self, request: Json) -> Json:
        game = _game(request)
        return {"hints": [describe_advice(game, advice) for advice in self._roster.advise(game)]}

    def agent(self, request: Json) -> Json:
        return {"move": self._roster.choose(request.get("agent"), _game(request))}

    def open_file(self, contents: bytes, index: str) -> Json:
        """The record at `index`, from 0, in a file as `ink replay` would read it."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "upload")
            path.write_bytes(contents)
            try:
                record = _record_at(path, _number(index, "a game's number"))
            except InkError as error:
                raise InkError(str(error).replace(str(path), "the file")) from None
        game = Game.from_record(record)
        return {"record": game.record(), "seed": _true_seed(record.get("seed"), game)}


def _game(request: Json) -> Game:
    return Game.from_record(request.get("record"))  # type: ignore[arg-type]


def _number(text: object, what: str) -> int:
    if not isinstance(text, str) or not re.fullmatch(r"\s*[0-9]{1,30}\s*", text):
        raise InkError(f"{what} is a whole number from 0 up, written as text, not {show(text)}")
    return int(text.strip())


def _record_at(path: Path, index: int) -> Json:
    count = 0
    for count, (_, record) in enumerate(read_records(path), 1):
        if count > index:
            return record
    if count == 0:
        raise InkError(f"{path} holds no records")
    raise InkError(f"{path} has no game {index}; its games are numbered 0 to {count - 1}")


def _true_seed(claimed: Any, game: Game) -> str | None:
    """The seed that a record notes, if it does give the record's deal."""
    with contextlib.suppress(InkError):
        dealt = Game(claimed, game.level, game.players, game.components)
        if dealt.record()["deal"] == game.record()["deal"]:
            return str(dealt.seed)
    return None
