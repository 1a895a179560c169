"""What a benchmark may ask of a judge: the luck of every game, and the mistakes in the first few."""

from collections.abc import Iterable
from typing import Any

from ink_agents.analysis.document import Analysis
from ink_agents.analysis.judge import DEFAULT_JUDGE, Judge
from ink_agents.evaluation.adjustment import luck_of
from ink_agents.matches.chunks import Chunk, Played, play_chunk
from ink_agents.matches.workers.pool import Pool
from ink_agents.offline.recorded import Recorded
from ink_env import InkError
from ink_env.checks.numbers import whole_number
from ink_env.limits import MAX_BATCH
from ink_env.storage.files import AnyPath

Luck = list[list[float]]  # for each game, its measures of luck


class Review:
    """`mistakes` is the number of games to analyse for each agent and level."""

    def __init__(self, luck_adjusted: bool = False, mistakes: int = 0, judge: AnyPath | None = None) -> None:
        self.luck_adjusted = bool(luck_adjusted)
        self.mistakes = whole_number(mistakes, "the games to find mistakes in", 0, MAX_BATCH)
        is_wanted = self.luck_adjusted or self.mistakes > 0
        if judge is not None and not is_wanted:
            raise InkError("a judge has nothing to do without --luck-adjusted or --mistakes")
        self.judge = Judge(DEFAULT_JUDGE if judge is None else judge) if is_wanted else None

    @property
    def luck_judge(self) -> str | None:
        """The fingerprint of what measures the luck, if anything does."""
        return self.judge.fingerprint if self.judge and self.luck_adjusted else None

    def play(self, chunk: Chunk) -> tuple[Played, Luck | None]:
        played = play_chunk(chunk)
        return played, self.luck_in(chunk, played)

    def luck_in(self, chunk: Chunk, played: Played) -> Luck | None:
        return (
            luck_of(self.judge, chunk, played.outcomes).tolist()
            if self.judge and self.luck_adjusted
            else None
        )

    def find_mistakes(self, records: Iterable[dict[str, Any]], pool: Pool, progress: bool) -> dict[str, Any]:
        """The totals and the worst blunders of one agent at one level, in the games that were scored."""
        assert self.judge
        analysis, games = (
            Analysis(self.judge, one_task=True),
            (Recorded(each, "a benchmark's game") for each in records),
        )
        for _ in analysis.run(enumerate(games), pool, progress):
            pass
        return analysis.ending(complete=True)

    def options(self) -> list[str]:
        """Those of `ink eval` that ask for this review."""
        words = ["--luck-adjusted"] * self.luck_adjusted + ["--mistakes", str(self.mistakes)] * (
            self.mistakes > 0
        )
        return [*words, f"--judge={self.judge.entrant.source}"] if self.judge else []
