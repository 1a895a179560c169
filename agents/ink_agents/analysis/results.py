"""What an analysis says of a move and of a game. Chances, losses and luck are fractions.

In a game whose chances have not been checked, those three are None unless the result is certain, and moves
are judged by the turns lost.
"""

from dataclasses import asdict, dataclass
from typing import Any

from ink_agents.algorithms.value.search.lookahead import TURN_WORTH

TURNING_POINT = 0.05  # the least change in the chance of winning that is worth a mention
COSTLY_TURNS = 0.25  # likewise for the turns lost, in a game that is all but decided


@dataclass(frozen=True)
class MoveAnalysis:
    """One move of a game. A move as good as any that the judge found is its own `best`."""

    number: int  # from 1
    turn: int
    kind: str  # of decision: one of `KINDS`
    move: str
    best: str
    line: tuple[str, ...]  # `best`, and how to go on from it as far as the next reveal
    chance: float | None  # of winning before the move, with the best play from here on
    loss: float | None  # how much of that chance the move gave up
    turns_lost: float  # how much later the last bottle can be expected to go down
    luck: float | None  # of what the move revealed; None if it revealed nothing
    reveals: bool
    is_mistake: bool  # whether it was costly beyond the judge's own error, in further futures

    @property
    def severity(self) -> float:
        """What ranks mistakes: the loss, and a little for the turns lost, which decides near 0 and 1."""
        return (self.loss or 0) + TURN_WORTH * self.turns_lost

    @property
    def is_swing(self) -> bool:
        """Whether what the move revealed was very lucky or very unlucky."""
        return abs(self.luck or 0) >= TURNING_POINT


@dataclass(frozen=True)
class GameAnalysis:
    """One solo game, move by move."""

    judge: str
    agent: str | None  # who played, if the record says
    task: dict[str, Any]  # as `Task.to_dict` gives it, without the level
    seed: int | None
    level: str | None
    turns: int  # that the player has
    result: str  # "won", "lost" or "unfinished"
    bottles_left: int
    final_chance: float | None  # after the last move: 1 or 0, unless the game is unfinished
    calibrated: bool  # whether the judge's chances have been checked in such a game
    moves: tuple[MoveAnalysis, ...]

    @property
    def loss(self) -> float | None:
        """Over all the moves. Luck can give back what was lost, so this may pass 1."""
        return sum(move.loss or 0 for move in self.moves) if self.calibrated else None

    @property
    def turns_lost(self) -> float:
        """Over all the moves."""
        return sum(move.turns_lost for move in self.moves)

    @property
    def luck(self) -> float | None:
        """Over all the reveals."""
        return sum(move.luck or 0 for move in self.moves) if self.calibrated else None

    def mistakes(self) -> list[MoveAnalysis]:
        """The moves that are mistakes, the worst first."""
        return sorted((move for move in self.moves if move.is_mistake), key=lambda move: -move.severity)

    def line_played(self, move: MoveAnalysis) -> list[str]:
        """`move` and those that followed it, as far as the next reveal."""
        rest = self.moves[move.number - 1 :]
        length = next((count for count, later in enumerate(rest, 1) if later.reveals), len(rest))
        return [later.move for later in rest[:length]]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        fields = asdict(self)
        moves = [move | {"line": list(move["line"])} for move in fields.pop("moves")]
        return fields | {"loss": self.loss, "turns_lost": self.turns_lost, "luck": self.luck, "moves": moves}
