"""Agents against Sumi's levels, on the same deals."""

import contextlib
import os
import sys
from collections import deque
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, cast

import numpy as np

from ink_agents.adapters.text.agent import TextAgent
from ink_agents.evaluation.document import Document, build_document
from ink_agents.evaluation.results import Results
from ink_agents.evaluation.review import Luck, Review
from ink_agents.evaluation.store import Store, Stored, opened, part_of, parts_of
from ink_agents.evaluation.transcripts import (
    CALLS_A_TURN,
    STORE,
    said_in,
    side_by_side,
    transcript_files,
    with_words,
    write_transcripts,
)
from ink_agents.matches.chunks import Chunk, Chunker, Played, compiling_for, play_chunk, progress_bar
from ink_agents.matches.deals import choose_deals
from ink_agents.matches.entrants import Entrant, files_of
from ink_agents.matches.loop import prepared_for_users
from ink_agents.matches.seats import AgentFailure
from ink_agents.matches.workers import worker_pool
from ink_agents.matches.workers.pool import Pool
from ink_agents.offline.records import records_of
from ink_agents.offline.rollout import notes_on
from ink_env import InkError
from ink_env.checks.numbers import whole_number
from ink_env.components import SetChoice
from ink_env.limits import MAX_THREADS
from ink_env.movers import Numbers
from ink_env.render.words import count_of
from ink_env.storage.files import AnyPath
from ink_env.storage.outputs import check_outputs

Playing = Generator[tuple[Entrant, str, Played, Luck | None], None, None]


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
    concurrency: int | None = None,
    transcripts: AnyPath | None = None,
) -> Document:
    """Play agents against Sumi on the same deals, as `ink eval` does.

    ```
    document = ink_agents.evaluate(["value", "heuristic"], level="maestro", games=200)
    print(document["results"][0]["win_rate"], document["paired"][0]["difference"])
    ```

    - `agents` is one agent, a list of them, or a dict of them by label. Each is a name that `load` takes,
      or an object such as a function of the `Game`.
    - `env` is the id of the environment whose task is played. By default it is the one that the agents
      learned in, or else `InkSolo-v0`.
    - `env_options` are that environment's own options, such as `{"partner": "ppo"}`.
    - `level` is one of Sumi's levels or a list of them. By default all five are played.
    - `games` is the number of games for each agent and level, 2,000 by default.
    - `seed` deals game `i` from `seed + i`. By default the games are the test deals.
    - `deals` names a frozen set of deals, such as "quick-v2", in place of `games` and `seed`.
    - `components` is a components file or object, a family of sets such as "test-tiles-v1", or a list of
      these. By default it is the standard set. With several sets, each deal draws one from its seed, and
      each result has the figures of every set in `by_set`.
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
    - `concurrency` is the number of games that an agent of prompts plays side by side. By default it is
      4 for `llm:MODEL`, and 1 for your own function.
    - `transcripts` is a folder for the games of such agents, with every prompt and reply. Unless `store`
      names another, the store is kept there too.

    With an agent of prompts, `games` is 20 by default and `level` the easiest.

    Returns the results document, a dict that is ready for JSON and holds each game's result.

    Raises `InkError` for a bad argument, or if an agent raises or plays an illegal move. The other agents
    finish first, and their results are in `error.finished`.
    """
    review = Review(luck_adjusted, mistakes, judge)
    seeds, may_shrink = choose_deals(deals, seed, games), games is None and deals is None
    benchmark = Benchmark(agents, level, seeds, components, groups, env, review, env_options, may_shrink)
    benchmark.run(store, workers, ray, gpus, progress, resume, (), concurrency, transcripts)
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
        concurrency: int | None = None,
        transcripts: AnyPath | None = None,
    ) -> None:
        """`again` has the names of the entrants whose stored games are set aside, even with `resume`."""
        if not self.conversations and (concurrency is not None or transcripts is not None):
            raise InkError(
                "concurrency and transcripts are for language models, and no agent here reads prompts"
            )
        threads = None if concurrency is None else whole_number(concurrency, "concurrency", 1, MAX_THREADS)
        files = {} if transcripts is None else transcript_files(self, transcripts)
        if transcripts is not None:
            os.makedirs(transcripts, exist_ok=True)
            store_path = Path(transcripts, STORE) if store_path is None else store_path
        check_outputs(store_path, *files.values(), inputs=self.inputs())
        with (
            contextlib.nullcontext() if store_path is None else opened(store_path) as store,
            worker_pool(workers, ray, gpus) as pool,
            compiling_for([each.agent for each in self.entrants]),
        ):
            if store:
                self._reuse(store, resume, again)
            try:
                self._play_missing(store, pool, threads, progress)
            finally:
                if transcripts is not None:
                    write_transcripts(self, transcripts)
            self._find_mistakes(pool, progress)

    def _play_missing(self, store: Store | None, pool: Pool, threads: int | None, progress: bool) -> None:
        readers = [each for each in self.entrants if each.name in self.conversations]
        for entrant in readers:
            self._announce_calls(entrant, is_stored=store is not None)
        chunkers = {
            each.name: Chunker([each], self.task, pool) for each in self.entrants if each not in readers
        }
        missing = sum(len(self._missing(*key)) for key in self._parts)
        parts = [self._play(pool, chunkers), *(self._converse(each, threads) for each in readers)]
        with progress_bar(missing, progress) as bar, contextlib.ExitStack() as stack:
            for part in parts:
                for entrant, level, played, luck in stack.enter_context(contextlib.closing(part)):
                    chunk = Stored(played.outcomes, self.review.luck_judge, luck)
                    self._keep(entrant, level, chunk)
                    if store:
                        store.add(entrant, level, self.task_of(entrant, level), chunk)
                    bar.set_description(f"{entrant.name}, {level}", refresh=False)
                    bar.update(len(played.outcomes))
                    if played.failure:
                        self.failures.setdefault(entrant.name, played.failure)

    def _find_mistakes(self, pool: Pool, progress: bool) -> None:
        for entrant, level in product(self.entrants, self.levels):
            if self.review.mistakes and entrant.name not in self.failures:
                task, key = self.task_of(entrant, level), (entrant.name, level)
                records = records_of(
                    self.outcomes(*key)[: self.review.mistakes], task, notes_on([entrant], task)
                )
                found = self.review.find_mistakes(records, pool, progress)
                self.mistakes[key] = found["agents"][0]
                if entrant.name in self.conversations:
                    said = list(said_in(self, entrant, level).values())
                    self.blunders[key] = with_words(found["blunders"], said)

    def _missing(self, name: str, level: str) -> Numbers:
        seeds = self.seeds.start + np.arange(len(self.seeds))
        return np.setdiff1d(seeds, self.outcomes(name, level).seeds, assume_unique=True)

    def _announce_calls(self, entrant: Entrant, is_stored: bool) -> None:
        games = {level: len(self._missing(entrant.name, level)) for level in self.levels}
        calls = sum(count * CALLS_A_TURN * self.tasks[level].last_turns[0] for level, count in games.items())
        advice = (
            "" if is_stored else ". With --transcripts or --store, its replies would be kept for --resume"
        )
        if calls:
            total = count_of(sum(games.values()), "game")
            _note(f"{entrant.name} plays {total}, in about {calls:,} calls{advice}")

    def _converse(self, entrant: Entrant, threads: int | None) -> Playing:
        """An agent of prompts mostly waits, so its games run on threads of this process."""
        agent, kept = cast(TextAgent, entrant.agent), self.conversations[entrant.name]
        games = (
            (level, Chunk((entrant,), self.task_of(entrant, level), np.array([seed])))
            for level in self.levels
            for seed in self._missing(entrant.name, level)
        )
        agent.conversations = kept
        finished = side_by_side(
            lambda game: play_chunk(game[1]), games, threads or agent.concurrency, kept.stopping
        )
        try:
            # Each game prepares for itself too, but threads would undo that in the wrong order.
            with prepared_for_users(0), contextlib.closing(finished):
                for (level, chunk), played in finished:
                    if played.failure:
                        kept.stopping.set()
                    yield entrant, level, played, self.review.luck_in(chunk, played)
        finally:
            agent.conversations = None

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
            if entrant.name in self.conversations:
                store.keep(part, self.conversations[entrant.name])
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

    def _play(self, pool: Pool, chunkers: Mapping[str, Chunker]) -> Playing:
        sent: deque[tuple[Entrant, str]] = deque()

        def chunks() -> Iterator[Chunk]:
            for entrant, level in product(self.entrants, self.levels):
                if chunker := chunkers.get(entrant.name):
                    for chunk in chunker.cut(
                        self._missing(entrant.name, level), self.task_of(entrant, level)
                    ):
                        if entrant.name in self.failures:
                            break
                        sent.append((entrant, level))
                        yield chunk

        for played, luck in pool.map(self.review.play, chunks()):
            entrant, level = sent.popleft()
            if entrant.name not in self.failures:  # else what is kept would depend on the workers
                chunkers[entrant.name].learn_from(played.outcomes)
                yield entrant, level, played, luck


def _note(message: str) -> None:
    print(f"note: {message}", file=sys.stderr)
