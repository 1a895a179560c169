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
    """What the judge says of one move. Its fields are also the keys of a move in the analysis document."""

    number: int  # This is the move's place in the game, counted from 1.
    turn: int  # This is the turn in which it was played, counted from 1.
    # This is the kind of decision: "drafting", "crossing", "tokens", "placing", "completing", or the name of
    # a bonus, such as "move_tile".
    kind: str
    move: str  # This is the move that was played, in the notation of records.
    best: str  # This is the best move that the judge found. It equals `move` if that was as good as any.
    line: tuple[str, ...]  # This is `best`, and the moves that should follow it until something is revealed.
    # This is the chance of winning before the move, from 0 to 1, if the champion plays on from there. It is
    # None where chances have not been checked, unless the result is certain.
    chance: float | None
    # This is the chance after `best` less the chance after `move`. It is None where those are.
    loss: float | None
    turns_lost: float  # The last bottle can be expected to go down so many turns later than after `best`.
    # This is the chance after what the move revealed, less its mean over all that might have been revealed.
    # It is None if the move revealed nothing, or if chances have not been checked.
    luck: float | None
    reveals: bool  # This is true if the move turned up a token or a tile, or ended the turn.
    # This is true if the move lost at least 5 points or a quarter of a turn, beyond the judge's own error.
    is_mistake: bool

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
    """What the judge says of one solo game. Its fields and properties are a game's keys in the document."""

    judge: str  # This is the judge's name with its effort, such as "champion@3500".
    agent: str | None  # This is the name of the agent that played, or None if the record does not say.
    task: dict[str, Any]  # This is the task that was played, as `Task.to_dict` gives it, without the level.
    seed: int | None  # This is the seed that dealt the game, or None if the record has none.
    level: str | None  # This is Sumi's level, or None for a game of some other number of turns.
    turns: int  # This is the number of turns that the player was allowed.
    result: str  # This is "won", "lost" or "unfinished".
    bottles_left: int  # This is the number of bottles that the player still held after the last move.
    # This is the chance of winning after the last move. It is 1 or 0 unless the game is unfinished, and it
    # is None for an unfinished game whose chances have not been checked.
    final_chance: float | None
    calibrated: bool  # This is true if the judge's chances have been checked in games of this kind.
    moves: tuple[MoveAnalysis, ...]  # These are the analyses of the moves, in the order of play.

    @property
    def loss(self) -> float | None:
        """The sum of the moves' losses, or None unless `calibrated`. Luck can let it pass 1."""
        return sum(move.loss or 0 for move in self.moves) if self.calibrated else None

    @property
    def turns_lost(self) -> float:
        """The sum of the turns that the moves lost."""
        return sum(move.turns_lost for move in self.moves)

    @property
    def luck(self) -> float | None:
        """The sum of the luck of all the reveals, or None unless `calibrated`."""
        return sum(move.luck or 0 for move in self.moves) if self.calibrated else None

    def mistakes(self) -> list[MoveAnalysis]:
        """Return the moves that are mistakes, the worst first."""
        return sorted((move for move in self.moves if move.is_mistake), key=lambda move: -move.severity)

    def line_played(self, move: MoveAnalysis) -> list[str]:
        """Return `move`, which is one of `moves`, and those that followed it up to the next reveal."""
        rest = self.moves[move.number - 1 :]
        length = next((count for count, later in enumerate(rest, 1) if later.reveals), len(rest))
        return [later.move for later in rest[:length]]

    def to_dict(self) -> dict[str, Any]:
        """Return the game's entry in the analysis document, which is ready for JSON."""
        fields = asdict(self)
        moves = [move | {"line": list(move["line"])} for move in fields.pop("moves")]
        return fields | {"loss": self.loss, "turns_lost": self.turns_lost, "luck": self.luck, "moves": moves}
