"""What the page can ask. Seeds travel as text, since JavaScript's numbers are exact only below 2**53."""

import re
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from ink_agents.agent import note_components
from ink_agents.analysis.judge import DEFAULT_JUDGE, Judge
from ink_agents.web.lines import describe_lines
from ink_agents.web.position import describe_position
from ink_agents.web.previews import earns_bonus
from ink_agents.web.real_table.asking import describe_table
from ink_agents.web.real_table.drafts import Sketch, blank_draft, draft_at_start, draft_of
from ink_agents.web.real_table.exchange import record_of
from ink_agents.web.real_table.following import Following
from ink_agents.web.real_table.mending import mend
from ink_agents.web.real_table.tiles import file_text, typed_set
from ink_agents.web.review import describe_review
from ink_agents.web.roster import Roster, as_seen
from ink_agents.web.uploads import list_games, open_game, open_set, summary
from ink_agents.web.warmup import Warmup
from ink_env import LEVELS, Components, Game, InkError, load_components
from ink_env.checks.messages import show
from ink_env.checks.numbers import whole_number
from ink_env.levels import ALIASES, level_name
from ink_env.limits import MAX_MOVES
from ink_env.pieces import MAX_BAG
from ink_env.storage.files import AnyPath

Json = dict[str, Any]

_FRESH_SEEDS = 1_000_000  # short enough to pass on to a friend
_GAMES_AT_A_TIME = 500  # each is replayed, so a long file is listed in parts


class Api:
    def __init__(
        self,
        components: AnyPath | Components | None,
        agents: Sequence[str],
        warm_up: bool,
        judge: AnyPath = DEFAULT_JUDGE,
    ) -> None:
        self._components = load_components(components)
        self._roster, self._judge = Roster(agents, self._components), Judge(judge)
        stages = {
            "rules": self._rehearse_rules,
            "hints": self._rehearse_hints,
            "review": self._rehearse_review,
        }
        self._warmup = Warmup(stages if warm_up else {})

    def pending(self, request: Json) -> Json:
        """What is still being compiled."""
        return {"pending": self._warmup.pending}

    def setup(self, request: Json) -> Json:
        return {
            "levels": [
                {"name": name, "english": english, "turns": LEVELS[name]} for english, name in ALIASES.items()
            ],
            "agents": self._roster.names,
            "components": {"name": self._components.name, "fingerprint": self._components.fingerprint},
            "box": self._components.to_dict(),
            "most_tiles": MAX_BAG,
        }

    def deal(self, request: Json) -> Json:
        text = request.get("seed", "")
        seed = secrets.randbelow(_FRESH_SEEDS) if text == "" else _number(text, "a seed")
        game = Game(seed, level_name(request.get("level")), components=self._components)
        return {"record": game.record(), "seed": str(seed)}

    def position(self, request: Json) -> Json:
        return (
            describe_table(_following(request)) if request.get("table") else describe_position(_game(request))
        )

    def snapshot(self, request: Json) -> Json:
        """The position as its file holds it."""
        return _following(request).position() if request.get("table") else _game(request).position()

    def summary(self, request: Json) -> Json:
        if not request.get("table"):
            return summary(_game(request))
        following = _following(request)
        return summary(following.settled() if following.before else following.ahead)

    def hint(self, request: Json) -> Json:
        game = _game(request)
        note_components(self._judge.agent, game.components)
        lines = [(advice.moves, advice.chance) for advice in self._judge.agent.advise(as_seen(game))]
        return {"lines": describe_lines(game, lines)}

    def review(self, request: Json) -> Json:
        if request.get("table"):
            following = _following(request)
            record, places = following.settled().record(), [*following.places, len(following.entries)]
        else:
            record, places = _game(request).record(), None
        return describe_review(record, self._judge.analyse(record), places)

    def agent(self, request: Json) -> Json:
        return {"move": self._roster.choose(request.get("agent"), _game(request))}

    def draft(self, request: Json) -> Json:
        """A set-up to edit: of the game's "start", of its position "now", or else a blank one."""
        if request.get("of") == "start":
            return draft_at_start(_following(request).ahead.record(), self._components)
        if request.get("of") == "now":
            return draft_of(_game(request), self._components)
        return blank_draft(self._components)

    def sketch(self, request: Json) -> Json:
        return Sketch(request.get("draft"), self._components).offered()

    def follow(self, request: Json) -> Json:
        return {"record": Sketch(request.get("draft"), self._components).record(), "table": True}

    def mend(self, request: Json) -> Json:
        index = request.get("index")
        index = None if index is None else whole_number(index, "an entry's index", 0, MAX_MOVES)
        return mend(request.get("record"), request.get("old"), index)  # type: ignore[arg-type]

    def export(self, request: Json) -> Json:
        return record_of(_following(request))

    def write_set(self, request: Json) -> Json:
        return {"text": file_text(typed_set(request.get("components"), self._components))}

    def read_set(self, contents: bytes, query: Mapping[str, str]) -> Json:
        return open_set(contents)

    def games(self, contents: bytes, query: Mapping[str, str]) -> Json:
        return list_games(contents, _number(query.get("from", "0"), "a game's number"), _GAMES_AT_A_TIME)

    def open(self, contents: bytes, query: Mapping[str, str]) -> Json:
        return open_game(contents, _number(query.get("game", "0"), "a game's number"))

    def _rehearse_rules(self) -> None:
        """Use every kernel that a position needs, so that none has to wait behind the search."""
        game = Game(0, components=self._components)
        earns_bonus(game, "pass")
        Game.from_record(game.redrawn(0).record())
        game.play(game.legal_moves()[0])
        describe_position(game)
        Game.from_position(game.position())

    def _rehearse_hints(self) -> None:
        request = {"record": Game(0, components=self._components).record(), "agent": "champion"}
        self.hint(request)
        self.agent(request)

    def _rehearse_review(self) -> None:
        self.review({"record": Game(0, components=self._components).record() | {"moves": ["pass"]}})


def _following(request: Json) -> Following:
    return Following(request.get("record")).checked()


def _game(request: Json) -> Game:
    if request.get("table"):
        return _following(request).game()
    return Game.from_record(request.get("record"))  # type: ignore[arg-type]


def _number(text: object, what: str) -> int:
    if not isinstance(text, str) or not re.fullmatch(r"\s*[0-9]{1,30}\s*", text):
        raise InkError(f"{what} is a whole number from 0 up, written as text, not {show(text)}")
    return int(text.strip())
