"""Agents against Sumi's levels, on the same deals."""

import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from ink_agents.datasets.records import records_of
from ink_agents.datasets.rollout import notes_on
from ink_agents.evaluation.document import Document, build_document
from ink_agents.evaluation.results import Results
from ink_agents.evaluation.review import Luck, Review
from ink_agents.evaluation.store import Store, Stored, opened
from ink_agents.matches.chunks import Chunk, Chunker, Played, play_chunk, progress_bar
from ink_agents.matches.deals import choose_deals
from ink_agents.matches.entrants import Entrant, files_of
from ink_agents.matches.failures import AgentFailure
from ink_agents.workers import worker_pool
from ink_agents.workers.pool import Pool
from ink_env._io.files import AnyPath
from ink_env._io.outputs import check_outputs
from ink_env.components import SetChoice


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
    workers: int = 1,
    ray: str | bool | None = None,
    gpus: float = 0,
    progress: bool = False,
) -> Document:
    """What `ink eval` does, as a dict that is ready for JSON and holds each game's result.

    `agents` is an agent or its name, a list of them, or a dict of them by label. If one raises or plays
    illegally the others finish, and the InkError that follows has the document as `finished`.
    `env` is the id of the environment whose task is played, and whose observations an agent gets.
    `env_options` are that environment's own, such as `{"partner": "ppo"}`.
    `luck_adjusted` adds figures with the luck taken out, and `mistakes` analyses so many games of each.
    """
    review = Review(luck_adjusted, mistakes, judge)
    benchmark = Benchmark(
        agents, level, choose_deals(deals, seed, games), components, groups, env, review, env_options
    )
    benchmark.run(store, workers, ray, gpus, progress)
    document = benchmark.document()
    if benchmark.failures:
        failure = AgentFailure("\n\n".join(benchmark.failures.values()))
        failure.finished = document
        raise failure
    return document


class Benchmark(Results):
    """An evaluation under way. `document` gives what has finished, even after an interruption."""

    def run(
        self, store_path: AnyPath | None, workers: int, ray: str | bool | None, gpus: float, progress: bool
    ) -> None:
        check_outputs(store_path, inputs=self.inputs())
        judge = self.review.judge.entrant if self.review.judge else None
        with opened(store_path, judge) as store, worker_pool(workers, ray, gpus) as pool:
            for entrant in self.entrants if store_path else ():
                self._reuse(entrant, store)
            missing = sum(len(self.seeds) - len(self.outcomes(*key)) for key in self._parts)
            chunkers = {each.name: Chunker([each], self.task, pool) for each in self.entrants}
            with progress_bar(missing, progress) as bar:
                for entrant, level, played, luck in self._play(pool, chunkers):
                    chunk = Stored(played.outcomes, self.review.luck_judge, luck, played.inputs)
                    self._keep(entrant, level, chunk)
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

    def _reuse(self, entrant: Entrant, store: Store) -> None:
        """Take the stored games that are certainly this agent's in this task. Of others, say why not."""
        name, again = entrant.name, "so they are played again"
        if entrant.doubt or not self.task.fingerprint:
            doubt = (
                f"it holds {entrant.doubt}" if entrant.doubt else "its task has a part that cannot be read"
            )
            advice = "; give it a `fingerprint` attribute" * bool(entrant.doubt)
            return _note(
                f"{name} cannot be identified, since {doubt}. Its games are played again, not kept{advice}"
            )
        chunks = [
            (level, each)
            for level in self.levels
            for each in store.chunks(entrant, self.task_of(entrant, level))
        ]
        if path := store.changed_input(entrant):
            store.retire(entrant)
            return _note(f"{name} read {path} in its stored games, and that file has changed, {again}")
        if not chunks:
            return _note(f"{name} {cause}, {again}") if (cause := store.why_none(entrant)) else None
        # Python does not see what compiled code reads, nor a service that the agent asks.
        level, stored = chunks[0][0], chunks[0][1].outcomes
        check = play_chunk(Chunk((entrant,), self.task_of(entrant, level), stored.seeds))
        if check.failure:
            self.failures[name] = check.failure
            return None
        if not np.array_equal(check.outcomes.checksums, stored.checksums):
            store.retire(entrant)
            return _note(f"{name} no longer repeats its stored games, {again}")
        usable = [
            (level, chunk)
            for level, chunk in chunks
            if self.review.luck_judge in (None, chunk.judge)
            and not (self.review.mistakes and chunk.outcomes.moves[0] is None)
        ]
        if not usable:
            _note(f"the stored games of {name} lack this judge's luck or their moves, {again}")
        for level, chunk in usable:
            self._keep(entrant, level, chunk)
        if reused := sum(len(self.outcomes(name, level)) for level in self.levels):
            _note(f"{reused:,} games of {name} come from {store.path}")
        return None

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
