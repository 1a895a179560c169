"""From entries to the game. The engine plays each move, and what it draws is what the page must ask."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ink_agents.web.real_table.piles import ANSWERS, Piles
from ink_agents.web.real_table.sumi import Stand, Turn, stand_in
from ink_env import Batch, Game, InkError
from ink_env.kernels import NO_TILE, apply_action
from ink_env.pieces import QUILLS
from ink_env.positions.pieces import write_tile
from ink_env.records import Deal, parse_record

Adjustment = Callable[[int, Game, str], str]  # from an entry's index, the game and its move, to a move


@dataclass(frozen=True)
class Question:
    """Something that the table has revealed, and that the page must be told."""

    kind: str  # "tile", "sumi" or "token"
    quill: int | None = None  # a tile for no quill is drawn into the hand

    def __str__(self) -> str:
        if self.kind == "tile":
            return f"which tile came to quill {self.quill}" if self.quill else "which tile you drew"
        return "which colour Sumi turned up" if self.kind == "sumi" else "which token you drew"


class Following:
    """The entries of `record`, as far as they fit. `misfit` tells why the next one does not.

    While a question is `due`, `ahead` holds made-up draws, and nothing of them may be shown. Each turn on
    which Sumi left the rules begins a new part of the game, and `earlier` holds the parts before `ahead`.
    `adjust` may replace each move before it is played. Raises `InkError` unless the record is of a solo game.
    """

    def __init__(self, record: object, adjust: Adjustment | None = None) -> None:
        parsed = parse_record(record)
        if parsed.players != 1:
            raise InkError("only a solo game can be followed at a real table")
        self.piles, self.misfit = Piles(parsed), None
        entries = self._turn_up(parsed.moves)
        ordered = self.piles.ordered()
        self.start: dict[str, Any] = parsed.to_dict() | {"moves": []}
        self.ahead = Game.from_record(ordered)
        self.earlier: list[Game] = []
        self.before: list[Game] = []  # the parts of the game as they were before the last move
        self.entries: list[str] = []
        self.places: list[int] = []  # the index of each move among the entries
        self.answered: dict[int, Question] = {}  # by the index of the answer
        self.stands: dict[int, Stand] = {}  # what Sumi did, by the index of her entry
        self.emptied: list[int] = []  # the quills without a tile straight after the last move
        self.due: list[Question] = []
        self.found = Turn([], [], 0)  # the table as Sumi last found it
        self._order = list(parse_record(ordered).deal.bag)
        if isinstance(parsed.deal, Deal):
            self.emptied = list(range(1, QUILLS + 1))
            self._new_turn([None] * QUILLS, len(self._order), 0)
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
            if answers == "sumi":
                entry = self._move_sumi(entry)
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
        self.before, batch = [*self.earlier, before], Batch.from_games([before, self.ahead])
        (old, new), seat = batch.tables, batch.seats[0, 0]
        apply_action(old, seat, before.action_of(move))
        wheel = [None if face == NO_TILE else write_tile(face) for face in old["wheel"].tolist()]
        self.emptied = [quill for quill, tile in enumerate(wheel, 1) if not tile]
        if self.ahead.over:  # nobody refills a real wheel after the last turn
            return
        if new["turn"] > old["turn"]:
            self._new_turn(wheel, int(old["bag_count"]), int(old["sumi_inkwell"]))
        elif new["tokens_drawn"] > old["tokens_drawn"]:
            self.due = [Question("token")]
        elif new["bag_count"] < old["bag_count"]:
            self.due = [Question("tile")]

    def _new_turn(self, wheel: list[str | None], in_bag: int, inkwell: int) -> None:
        bag, refilled = self._order[len(self._order) - in_bag :], self.emptied[:in_bag]
        for quill in refilled:
            wheel[quill - 1] = bag.pop(0)
        self.found = Turn(wheel, bag, inkwell)
        self.due = [*(Question("tile", quill) for quill in refilled), Question("sumi")]

    def _move_sumi(self, entry: str) -> str:
        """Gives the entry back, without its stand if that is the one that the rules give."""
        words, by_the_rules = entry.split(), stand_in(self.ahead)
        stand = self.found.stand_of(entry, self.ahead) if words[2:] else by_the_rules
        if stand != by_the_rules:
            replayed = self.found.replayed(self.ahead, stand)
            self.earlier.append(self.ahead)
            self.ahead = replayed
        self.stands[len(self.entries)] = stand
        if stand.corner is None and self.found.bag:
            self.due.append(Question("tile", stand.quill))
        return " ".join(words[:2]) if stand == by_the_rules else entry

    def checked(self) -> "Following":
        """Itself. Raises `InkError` if an entry does not fit."""
        if self.misfit:
            raise InkError(self.misfit)
        return self

    def game(self) -> Game:
        """The game now. Raises `InkError` while a question is open."""
        if self.due:
            raise InkError(f"first say {self.due[0]}")
        return self.ahead

    def settled(self) -> list[Game]:
        """The parts of the game, as far as the last move whose questions have all been answered."""
        return self.before if self.due and self.before else [*self.earlier, self.ahead]

    def position(self) -> dict[str, Any]:
        """The position now, as its file holds it. Raises `InkError` while a question is open."""
        position = self.game().position()
        for quill in self.emptied if self.ahead.over else ():
            if made_up := position["wheel"][quill - 1]:
                position["wheel"][quill - 1] = None
                position["bag"].append(made_up)
        return position
