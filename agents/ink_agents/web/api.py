"""What the page can ask about a position. Each method answers the route of its own name.

A method takes the request's JSON object, and raises `InkError` to refuse. A position is asked about as a
`record` whose moves lead to it. With `table`, those moves are the entries of a real table.
"""

from collections.abc import Sequence
from typing import Any

from ink_agents.agent import note_components
from ink_agents.analysis.judge import Judge
from ink_agents.web.library.api import LibraryApi
from ink_agents.web.lines import Line, describe_lines
from ink_agents.web.position import describe_position, describe_unseen, narrate
from ink_agents.web.previews import earns_bonus
from ink_agents.web.real_table.asking import describe_table
from ink_agents.web.real_table.following import Following
from ink_agents.web.real_table.log import log_of
from ink_agents.web.real_table.mending import leave_out, mend
from ink_agents.web.review import describe_review
from ink_agents.web.roster import Roster, as_seen
from ink_agents.web.warmup import Warmup
from ink_env import LEVELS, Batch, Components, Game
from ink_env.checks.numbers import whole_number
from ink_env.levels import ALIASES
from ink_env.limits import MAX_MOVES
from ink_env.storage.files import AnyPath

Json = dict[str, Any]


class Api:
    """`library` holds the player's games. The other parameters are those of `create_app`."""

    def __init__(
        self,
        library: LibraryApi,
        components: Components,
        agents: Sequence[str],
        warm_up: bool,
        judge: AnyPath,
    ) -> None:
        self._library, self._components = library, components
        self._roster, self._judge = Roster(agents, components), Judge(judge)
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
        """The levels, the agents and the set that this server offers."""
        return {
            "levels": [
                {"name": name, "english": english, "turns": LEVELS[name]} for english, name in ALIASES.items()
            ],
            "agents": self._roster.names,
            "components": {"name": self._components.name, "fingerprint": self._components.fingerprint},
            "box": self._components.to_dict(),
        }

    def position(self, request: Json) -> Json:
        """What to draw, and what can be clicked."""
        if not request.get("table"):
            return describe_position(_game(request))
        return describe_table(_following(request), self._library.box.shown()["set"]["tiles"])

    def log(self, request: Json) -> Json:
        """The `log` alone, for a line that goes on past the position that is shown."""
        return {"log": log_of(_following(request)) if request.get("table") else narrate(_game(request))[1]}

    def unseen(self, request: Json) -> Json:
        """The tiles and the tokens that can still come."""
        if not request.get("table"):
            position = _game(request).position()
            return describe_unseen(position["bag"], position["x_unseen"], position["xx_unseen"])
        piles = _following(request).piles
        return describe_unseen(piles.assumed_bag(), piles.unseen["X"], piles.unseen["XX"])

    def snapshot(self, request: Json) -> Json:
        """The position as its file holds it."""
        return _following(request).position() if request.get("table") else _game(request).position()

    def hint(self, request: Json) -> Json:
        """The judge's `lines`. The game `id` counts as aided from now on."""
        game, has_chances = _game(request), self._has_chances(request)
        seen = as_seen(game)
        self._library.note_help(request.get("id"))
        note_components(self._judge.agent, game.components)
        lines = [
            Line(each.moves, each.chance if has_chances else None, each.margin if game.players == 1 else None)
            for each in self._judge.agent.advise(seen)
        ]
        return {"lines": describe_lines(game, lines)}

    def review(self, request: Json) -> Json:
        """The chart and the mistakes. The game `id` counts as aided from now on, unless it is finished."""
        if request.get("table"):
            following = _following(request)
            parts, places = following.settled(), [*following.places, len(following.entries)]
        else:
            parts, places = [_game(request)], None
        self._library.note_help(request.get("id"), is_review=True)
        analysed = [(part.record(), self._judge.analyse(part.record())) for part in parts]
        return describe_review(analysed, self._has_chances(request), places)

    def agent(self, request: Json) -> Json:
        """The `move` of the `agent`. The game `id` counts as aided from now on."""
        move = self._roster.choose(request.get("agent"), _game(request))
        self._library.note_help(request.get("id"))
        return {"move": move}

    def mend(self, request: Json) -> Json:
        """The entries of a real table, after `record` has replaced the one at `index` of the record `old`.

        With `leave_out`, nothing replaces it.
        """
        index = whole_number(request.get("index"), "an entry's index", 0, MAX_MOVES)
        carry = leave_out if request.get("leave_out") else mend
        return carry(request.get("record"), request.get("old"), index)  # type: ignore[arg-type]

    def _has_chances(self, request: Json) -> bool:
        """Whether chances have been checked in such a game. Hints and the review both go by this."""
        if request.get("table"):
            following = _following(request)
            if following.piles.is_other_box():
                return False
            parts = [*following.earlier, following.ahead]
        else:
            parts = [_game(request)]
        starts = Batch.from_games([Game.from_record(part.record() | {"moves": []}) for part in parts])
        is_checked = self._judge.agent.calibration.is_checked
        return all(is_checked("appraisal", starts, row) for row in range(len(starts)))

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
