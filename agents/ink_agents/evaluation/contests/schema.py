"""What a contest adds to the results document."""

from pydantic import Field

from ink_agents.evaluation.contests.rules import Cause
from ink_agents.evaluation.schema import Interval, Part, ResultsDocument


class FirstForfeit(Part):
    game: int = Field(description="Among the entry's own, from 0.")
    seed: int
    turn: int
    cause: Cause
    message: str
    printed: str
    command: str


class Standing(Part):
    agent: str
    rank: int
    games: int
    wins: int = Field(description="Those that it shared with nobody.")
    ties: int
    forfeits: int
    win_rate: float = Field(description="A tie counts as its share of a win.")
    interval: Interval
    mean_bottles_left: float
    differs_from_next: bool | None = Field(
        description="Whether its lead's interval leaves out zero: in wins or, where equal, in bottles."
    )
    causes: dict[Cause, int]
    first_forfeit: FirstForfeit | None
    printed: str


class ContestDocument(ResultsDocument):
    """Its `paired` has each entry and the next in the `ranking`."""

    players: int
    limits: dict[str, float]
    ranking: list[Standing]
