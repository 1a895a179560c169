"""Analysing many games, on any number of workers, into one dict that is ready for JSON."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from ink_agents.analysis.judge import DEFAULT_JUDGE, Judge, as_recorded
from ink_agents.analysis.results import GameAnalysis
from ink_agents.analysis.summary import Summary
from ink_agents.matches.chunks import progress_bar
from ink_agents.matches.workers import worker_pool
from ink_agents.matches.workers.pool import Pool
from ink_agents.offline.recorded import Recorded, read_games
from ink_env import Game, InkError
from ink_env.checks.messages import show
from ink_env.checks.numbers import whole_number
from ink_env.seeds import MAX_SEED
from ink_env.storage.files import AnyPath

FORMAT = 2

Games = AnyPath | Game | Mapping[str, Any] | Iterable[Game | Mapping[str, Any]]


def analyse(
    games: Games,
    *,
    game: int | None = None,
    judge: AnyPath = DEFAULT_JUDGE,
    effort: int | None = None,
    workers: int = 1,
    ray: str | bool | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Find the mistakes and the luck in some solo games, as `ink analyse` does.

    ```
    document = ink_agents.analyse("games.jsonl", effort=500)
    print(document["agents"][0]["turns_lost"])
    ```

    - `games` is a file of records, a `Game`, a record, or any iterable of games or records. A game may be
      unfinished.
    - `game` picks one of them by its place, counted from 0. By default all are analysed.
    - `judge` names the network that judges: the champion by default, or a run of `value` or its weights file.
    - `effort` is the number of positions that the judge searches for each decision, 3,500 by default. A lower
      one is quicker and noisier.
    - `workers` is the number of processes that judge, 1 by default.
    - `ray` judges on Ray instead: True for a local instance, or a cluster's address. By default it is unused.
    - `progress` shows a progress bar on standard error. By default there is none.

    Returns the analysis document, a dict that is ready for JSON. The page "Mistakes and luck" lists its keys.

    Raises `InkError` for a bad argument, a damaged record, or a game that has more than one player.
    """
    analysis = Analysis(Judge(judge, effort))
    with worker_pool(workers, ray) as pool:
        entries = list(analysis.run(numbered(games, game), pool, progress))
    return analysis.heading() | {"games": entries} | analysis.ending(complete=True)


class Analysis:
    """An analysis under way. It keeps totals, and no games."""

    def __init__(self, judge: Judge, one_task: bool = False) -> None:
        self.judge, self._summary = judge, Summary(one_task)

    def heading(self) -> dict[str, Any]:
        return {"format": FORMAT, "judge": self.judge.to_dict()}

    def run(
        self, games: Iterable[tuple[int, Recorded]], pool: Pool, progress: bool
    ) -> Iterator[dict[str, Any]]:
        """The entry of each game, in order. A bad record raises once those before it have been yielded."""
        sent: deque[tuple[int, Recorded]] = deque()
        refusals: list[InkError] = []

        def tasks() -> Iterator[Recorded]:
            try:
                for number, recorded in games:
                    self.judge.prepare(recorded)
                    sent.append((number, recorded))
                    yield recorded
            except InkError as error:
                refusals.append(error)

        with progress_bar(None, progress, "Analysing") as bar:
            for analysis in pool.map(partial(_analyse, self.judge), tasks()):
                number, recorded = sent.popleft()
                self._summary.add(number, recorded.record, analysis)
                bar.update()
                yield {"game": number} | analysis.to_dict()
        if refusals:
            raise refusals[0]

    def ending(self, complete: bool) -> dict[str, Any]:
        return self._summary.to_dict() | {"complete": complete}


def numbered(games: Games, only: int | None = None) -> Iterator[tuple[int, Recorded]]:
    """Each game with its number, or `only` that one."""
    if only is not None:
        only = whole_number(only, "the number of a game", 0, MAX_SEED)
    number = -1
    for number, recorded in enumerate(_records(games)):
        if only in (None, number):
            yield number, recorded
        if only == number:
            return
    if number < 0:
        raise InkError("there are no games to analyse")
    if only is not None:
        raise InkError(f"there is no game {only}; the games are counted from 0 to {number}")


def _records(games: Games) -> Iterator[Recorded]:
    if isinstance(games, str | os.PathLike):
        yield from read_games(games)
        return
    if not isinstance(games, Game | Iterable):
        raise InkError(f"give a file of records, a Game, a record or a list of them, not {show(games)}")
    for number, game in enumerate([games] if isinstance(games, Game | Mapping) else games):
        yield as_recorded(game, f"game {number}")


def _analyse(judge: Judge, recorded: Recorded) -> GameAnalysis:
    return judge.analyse(recorded.record)
