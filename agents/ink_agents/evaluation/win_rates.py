"""Agents against Sumi's levels, on the same deals."""

import contextlib
import sys
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from ink_agents.evaluation.document import Document, build_document
from ink_agents.evaluation.results import Results
from ink_agents.evaluation.review import Luck, Review
from ink_agents.evaluation.store import Store, Stored, opened, part_of, parts_of
from ink_agents.matches.chunks import Chunk, Chunker, Played, progress_bar
from ink_agents.matches.deals import choose_deals
from ink_agents.matches.entrants import Entrant, files_of
from ink_agents.matches.seats import AgentFailure
from ink_agents.matches.workers import worker_pool
from ink_agents.matches.workers.pool import Pool
from ink_agents.offline.records import records_of
from ink_agents.offline.rollout import notes_on
from ink_env.components import SetChoice
from ink_env.storage.files import AnyPath
from ink_env.storage.outputs import check_outputs


def evaluate(
    agents: Any,
    *,
    env: str | None = None,
    env_options: Mapping[str, Any] | None = None,
    level: str | Sequence[str] | None = None,
    games: int | None = None,
    seed: int | None = None,
    deals: str | None = None,
    components: SetChoice = None,
    groups: Mapping[str, Sequence[Any]] | None = None,
    luck_adjusted: bool = False,
    mistakes: int = 0,
    judge: AnyPath | None = None,
    store: AnyPath | None = None,
    resume: bool = False,
    workers: int = 1,
    ray: str | bool | None = None,
    gpus: float = 0,
    progress: bool = False,
) -> Document:
    """Play agents against Sumi on the same deals, as `ink eval` does.

    - `agents` is one agent, a list of them, or a dict of them by label. Each is a name that `load` takes,
      or an object such as a function of the `Game`.
    - `env` is the id of the environment whose task is played. By default it is the one that the agents
      learned in, or else `InkSolo-v0`.
    - `env_options` are that environment's own options, such as `{"partner": "ppo"}`.
    - `level` is one of Sumi's levels or a list of them. By default all five are played.
    - `games` is the number of games for each agent and level, 2,000 by default.
    - `seed` deals game `i` from `seed + i`. By default the games are the test deals.
    - `deals` names a frozen set of deals, such as "quick-v2", in place of `games` and `seed`.
    - `components` is a components file or object. By default it is the standard set.
    - `groups` maps a method's name to its runs, which differ only in their training seed. Each group gets
      one figure, whose interval covers the spread between its runs.
    - `luck_adjusted` adds figures with the luck of the draw taken out.
    - `mistakes` analyses the first so many games of each agent and level.
    - `judge` names the agent that measures luck and mistakes. By default it is the champion.
    - `store` is a file that keeps finished games, so that a later call plays only the new ones.
    - `resume` says that your own code and data are what they were when their games were stored. Without
      it, those games are played again.
    - `workers` is the number of processes that play.
    - `ray` plays on Ray instead: True for a local instance, or a cluster's address.
    - `gpus` is the share of a GPU that each of Ray's workers asks for.
    - `progress` shows a progress bar on standard error.

    Returns the results document, a dict that is ready for JSON and holds each game's result.

    Raises `InkError` for a bad argument, or if an agent raises or plays an illegal move. The other agents
    finish first, and their results are in `error.finished`.
    """
    review = Review(luck_adjusted, mistakes, judge)
    benchmark = Benchmark(
        agents, level, choose_deals(deals, seed, games), components, groups, env, review, env_options
    )
    benchmark.run(store, workers, ray, gpus, progress, resume)
    document = benchmark.document()
    if benchmark.failures:
        failure = AgentFailure("\n\n".join(benchmark.failures.values()))
        failure.finished = document
        raise failure
    return document


class Benchmark(Results):
    """An evaluation under way. `document` gives what has finished, even after an interruption."""

    def run(
        self,
        store_path: AnyPath | None,
        workers: int,
        ray: str | bool | None,
        gpus: float,
        progress: bool,
        resume: bool = False,
        again: Collection[str] = (),
    ) -> None:
        """`again` has the names of the entrants whose stored games are set aside, even with `resume`."""
        check_outputs(store_path, inputs=self.inputs())
        with (
            contextlib.nullcontext() if store_path is None else opened(store_path) as store,
            worker_pool(workers, ray, gpus) as pool,
        ):
            if store:
                self._reuse(store, resume, again)
            missing = sum(len(self.seeds) - len(self.outcomes(*key)) for key in self._parts)
            chunkers = {each.name: Chunker([each], self.task, pool) for each in self.entrants}
            with progress_bar(missing, progress) as bar:
                for entrant, level, played, luck in self._play(pool, chunkers):
                    chunk = Stored(played.outcomes, self.review.luck_judge, luck)
                    self._keep(entrant, level, chunk)
                    if store:
                        store.add(entrant, level, self.task_of(entrant, level), chunk)
                    chunkers[entrant.name].learn_from(played.outcomes)
                    bar.set_description(f"{entrant.name}, {level}", refresh=False)
                    bar.update(len(played.outcomes))
                    if played.failure:
                        self.failures[entrant.name] = played.failure
            for entrant, level in product(self.entrants, self.levels):
                if self.review.mistakes and entrant.name not in self.failures:
                    task, first = (
                        self.task_of(entrant, level),
                        self.outcomes(entrant.name, level)[: self.review.mistakes],
                    )
                    records = records_of(first, task, notes_on([entrant], task))
                    self.mistakes[entrant.name, level] = self.review.find_mistakes(records, pool, progress)

    def inputs(self) -> list[AnyPath | None]:
        """The files that the benchmark reads."""
        judged_by = self.review.judge.files if self.review.judge else []
        return [*self.task_files, *files_of(self.entrants), *judged_by]

    def document(self) -> Document:
        return build_document(self)

    def _reuse(self, store: Store, resume: bool, again: Collection[str]) -> None:
        """Take the stored games that can be reused. Of the others, say why not."""
        parts = [part_of(entrant) for entrant in self.entrants]
        judges = [part_of(self.review.judge.entrant)] if self.review.judge else []
        for part in parts:
            if part.name in again:
                store.retire(part.name, part.key)
        for part in (*parts_of(self.task), *parts, *judges):
            if (cause := store.admit(part, resume and part.name not in again)) and part not in judges:
                _note(f"{part.name} {cause}, so its games are played again")
        for entrant, part in zip(self.entrants, parts, strict=True):
            stored = [
                (level, chunk)
                for level in self.levels
                for chunk in store.chunks(part, self.task_of(entrant, level))
            ]
            for level, chunk in stored:
                lacks_moves = self.review.mistakes and chunk.outcomes.moves[0] is None
                if self.review.luck_judge in (None, chunk.judge) and not lacks_moves:
                    self._keep(entrant, level, chunk)
            if reused := sum(len(self.outcomes(part.name, level)) for level in self.levels):
                _note(f"{reused:,} games of {part.name} come from {store.path}")
            elif stored and self.review.judge:
                _note(f"the stored games of {part.name} lack this judge's luck or moves, so it plays again")
            elif not stored and store.has_unusable_games(part):
                _note(f"{part.name} has games from an earlier release whose task is unknown, and plays again")

    def _keep(self, entrant: Entrant, level: str, chunk: Stored) -> None:
        key, seeds = (entrant.name, level), chunk.outcomes.seeds
        if chunk.luck is not None:
            self.luck[key].update(zip(seeds.tolist(), chunk.luck, strict=True))
        self._parts[key].append(chunk.outcomes[(seeds >= self.seeds[0]) & (seeds <= self.seeds[-1])])

    def _play(
        self, pool: Pool, chunkers: Mapping[str, Chunker]
    ) -> Iterator[tuple[Entrant, str, Played, Luck | None]]:
        sent: deque[tuple[Entrant, str]] = deque()

        def chunks() -> Iterator[Chunk]:
            seeds = self.seeds.start + np.arange(len(self.seeds))
            for entrant in self.entrants:
                for level in self.levels:
                    missing = np.setdiff1d(
                        seeds, self.outcomes(entrant.name, level).seeds, assume_unique=True
                    )
                    for chunk in chunkers[entrant.name].cut(missing, self.task_of(entrant, level)):
                        if entrant.name in self.failures:
                            break
                        sent.append((entrant, level))
                        yield chunk

        for played, luck in pool.map(self.review.play, chunks()):
            entrant, level = sent.popleft()
            if entrant.name not in self.failures:  # else what is kept would depend on the workers
                yield entrant, level, played, luck


def _note(message: str) -> None:
    print(f"note: {message}", file=sys.stderr)
