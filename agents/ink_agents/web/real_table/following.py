"""From entries to the game. The engine plays each move, and what it draws is what the page must ask."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ink_agents.web.real_table.piles import ANSWERS, Piles
from ink_env import Batch, Game, InkError
from ink_env.kernels import NO_TILE, apply_action
from ink_env.pieces import QUILLS
from ink_env.records import Deal, parse_record
from ink_env.render.view import view_of

Adjustment = Callable[[int, Game, str], str]  # from an entry's index, the game and its move, to a move


@dataclass(frozen=True)
class Question:
    kind: str  # "tile", "sumi" or "token"
    quill: int | None = None  # a tile for no quill is drawn into the hand

    def __str__(self) -> str:
        if self.kind == "tile":
            return f"which tile came to quill {self.quill}" if self.quill else "which tile you drew"
        return "which colour Sumi turned up" if self.kind == "sumi" else "which token you drew"


class Following:
    """The entries of `record`, as far as they fit. `misfit` tells why the next one does not.

    While a question is `due`, `ahead` holds made-up draws, and nothing of them may be shown.
    """

    def __init__(self, record: object, adjust: Adjustment | None = None) -> None:
        parsed = parse_record(record)
        if parsed.players != 1:
            raise InkError("only a solo game can be followed at a real table")
        self.piles, self.misfit = Piles(parsed), None
        entries = self._turn_up(parsed.moves)
        self.ahead = Game.from_record(self.piles.ordered())
        self.before: Game | None = None  # the last move
        self.entries: list[str] = []
        self.places: list[int] = []  # the index of each move among the entries
        self.answered: dict[int, Question] = {}  # by the index of the answer
        self.emptied: list[int] = []  # the quills without a tile straight after the last move
        self.due: list[Question] = []
        if isinstance(parsed.deal, Deal):
            self.emptied = list(range(1, QUILLS + 1))
            self.due = self._new_turn(len(self.piles.ordered()["deal"]["bag"]))
        try:
            for entry in entries:
                self._enter(entry, adjust)
        except InkError as error:
            self.misfit = str(error)

    def _turn_up(self, entries: tuple[str, ...]) -> tuple[str, ...]:
        for index, entry in enumerate(entries):
            kind, _, what = entry.partition(" ")
            try:
                if kind in ANSWERS:
                    self.piles.turn_up(kind, what)
            except InkError as error:
                self.misfit = str(error)
                return entries[:index]
        return entries

    def _enter(self, entry: str, adjust: Adjustment | None) -> None:
        index, answers = len(self.entries), ANSWERS.get(entry.partition(" ")[0])
        if self.due and answers != self.due[0].kind:
            raise InkError(f"the page must first be told {self.due[0]}")
        if self.due:
            self.answered[index] = self.due.pop(0)
        elif answers:
            raise InkError("nothing is turned up at this point")
        else:
            entry = adjust(index, self.ahead, entry) if adjust else entry
            self._play(entry)
            self.places.append(index)
        self.entries.append(entry)

    def _play(self, move: str) -> None:
        before = self.ahead.copy()
        self.ahead.play(move)
        self.before, batch = before, Batch.from_games([before, self.ahead])
        (old, new), seat = batch.tables, batch.seats[0, 0]
        apply_action(old, seat, before.action_of(move))
        self.emptied = [quill for quill, face in enumerate(old["wheel"].tolist(), 1) if face == NO_TILE]
        if self.ahead.over:  # nobody refills a real wheel after the last turn
            return
        if new["turn"] > old["turn"]:
            self.due = self._new_turn(int(old["bag_count"]))
        elif new["tokens_drawn"] > old["tokens_drawn"]:
            self.due = [Question("token")]
        elif new["bag_count"] < old["bag_count"]:
            self.due = [Question("tile")]

    def _new_turn(self, in_bag: int) -> list[Question]:
        view = view_of(self.ahead)
        assert view.sumi
        refills = [Question("tile", quill) for quill in self.emptied[:in_bag]]
        has_cleared = in_bag - view.bag_count > len(refills)
        return [*refills, Question("sumi"), *[Question("tile", view.sumi.inkwell)] * has_cleared]

    def checked(self) -> "Following":
        if self.misfit:
            raise InkError(self.misfit)
        return self

    def game(self) -> Game:
        """The game now, unless a question is open."""
        if self.due:
            raise InkError(f"first say {self.due[0]}")
        return self.ahead

    def settled(self) -> Game:
        """The game after the last move whose questions have all been answered."""
        return self.before if self.due and self.before else self.game()

    def position(self) -> dict[str, Any]:
        position = self.game().position()
        for quill in self.emptied if self.ahead.over else ():
            if made_up := position["wheel"][quill - 1]:
                position["wheel"][quill - 1] = None
                position["bag"].append(made_up)
        return position
