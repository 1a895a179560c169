"""What a contest adds to the results document."""

from pydantic import Field

from ink_agents.evaluation.contests.rules import Cause
from ink_agents.evaluation.schema import Interval, Part, ResultsDocument


class FirstForfeit(Part):
    """The first game that an entry lost by a failure."""

    game: int = Field(description="The number of the game among the entry's own games, counted from 0.")
    seed: int = Field(description="The seed from which that game was dealt.")
    turn: int = Field(description="The turn in which the entry failed, counted from 1.")
    cause: Cause = Field(
        description="The kind of failure. `load` means that the entry could not be started, `time` that it "
        "was too slow, `memory` that it used too much, `exit` that its process ended, `error` that it raised "
        "an exception, `illegal` that its move was not legal, and `skipped` that it sat the game out."
    )
    message: str = Field(description="What went wrong, in words, cut to 2,000 characters.")
    printed: str = Field(description="The last 2,000 bytes that the entry had printed by then.")
    command: str = Field(description="A command that plays the entry's games again as far as this one.")


class Standing(Part):
    """One entry's row of the ranking."""

    agent: str = Field(
        description="The entry's name as it was given. A name that was given twice gets ` #2` after it."
    )
    rank: int = Field(
        description="The entry's place, counted from 1. Entries are ranked by their share of wins, then by "
        "fewer bottles left, then by fewer forfeits, and those that are equal in all three share a place."
    )
    games: int = Field(description="The number of the entry's games, with those that it forfeited.")
    wins: int = Field(description="The number of games that it won without sharing the win.")
    ties: int = Field(description="The number of games in which it shared the win. It is 0 in solo games.")
    forfeits: int = Field(description="The number of games that it lost by a failure or sat out.")
    win_rate: float = Field(
        description="The share of its games that it won, from 0 to 1. A tie counts as its share of a win."
    )
    interval: Interval = Field(description="The low and the high end of the 95% interval of `win_rate`.")
    mean_bottles_left: float = Field(
        description="The mean number of bottles that it had left when a game ended, so lower is better. "
        "A forfeit counts with all its bottles."
    )
    differs_from_next: bool | None = Field(
        description="Whether the 95% interval of its lead over the next entry leaves out zero. The lead is "
        "in wins, or in bottles left where the wins are equal. It is null for the last entry."
    )
    causes: dict[Cause, int] = Field(
        description="The number of its forfeits for each cause that occurred. `FirstForfeit` explains them."
    )
    first_forfeit: FirstForfeit | None = Field(description="Its first forfeit, or null if it had none.")
    printed: str = Field(
        description="The first and the last 32 KB of what it printed, in the games that were played this "
        "time and not taken from a store."
    )


class ContestDocument(ResultsDocument):
    """What `ink contest --json` prints. It has all the keys of a benchmark's document, and those below.

    Its `paired` compares each entry with the next in the `ranking`. At tables, its `deals` gives the seeds
    of the rounds, from which each table's own deal is drawn.
    """

    players: int = Field(description="The number of players at each table. It is 1 in a solo contest.")
    limits: dict[str, float] = Field(
        description="What each entry was allowed: `move_seconds` for one move, `bank_seconds` of extra time "
        "in each game, `load_seconds` to start, and `memory_mb` megabytes of memory. The documents of "
        "release 0.3.0 have no `bank_seconds`."
    )
    ranking: list[Standing] = Field(description="A row for each entry, with the best first.")
