"""Agents against Sumi's levels, on the same deals."""

import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from ink_agents.evaluation.document import Document, build_document
from ink_agents.evaluation.protocol import choose_deals
from ink_agents.evaluation.results import Results
from ink_agents.evaluation.review import Luck, Review
from ink_agents.evaluation.store import Store, Stored
from ink_agents.play.chunks import Chunk, Cutter, Played, play_chunk, progress_bar
from ink_agents.play.entrants import Entrant, files_of
from ink_agents.play.failures import AgentFailure
from ink_agents.play.pool import Pool
from ink_agents.play.workers import worker_pool
from ink_env import Components
from ink_env._io.files import AnyPath
from ink_env._io.outputs import check_outputs


def evaluate(
    agents: Any,
    *,
    env: str | None = None,
    level: str | Sequence[str] | None = None,
    games: int | None = None,
    seed: int | None = None,
    deals: str | None = None,
    components: AnyPath | Components | None = None,
    groups: Mapping[str, Sequence[Any]] | None = None,
    luck_adjusted: bool = False,
    mistakes: int = 0,
    judge: AnyPath | None = None,
    store: AnyPath | None = None,
    workers: int = 1,
    ray: str | bool | None = None,
    progress: bool = False,
) -> Document:
    """What `ink eval` does, as a dict that is ready for JSON and holds each game's result.

    `agents` is an agent or its name, a list of them, or a dict of them by label. If one raises or plays
    illegally the others finish, and the InkError that follows has the document as `finished`.
    `env` is the id of the environment whose task is played, and whose observations an agent gets.
    `luck_adjusted` adds figures with the luck taken out, and `mistakes` analyses so many games of each.
    """
    review = Review(luck_adjusted, mistakes, judge)
    benchmark = Benchmark(agents, level, choose_deals(deals, seed, games), components, groups, env, review)
    benchmark.run(store, workers, ray, progress)
    document = benchmark.document()
    if benchmark.failures:
        failure = AgentFailure("\n\n".join(benchmark.failures.values()))
        failure.finished = document
        raise failure
    return document


class Benchmark(Results):
    """An evaluation under way. `document` gives what has finished, even after an interruption."""

    def run(self, store_path: AnyPath | None, workers: int, ray: str | bool | None, progress: bool) -> None:
        check_outputs(store_path, inputs=self.inputs())
        with worker_pool(workers, ray) as pool:
            store = Store(store_path, self.components)
            for entrant in self.entrants:
                self._reuse(entrant, store)
            missing = sum(len(self.seeds) - len(self.outcomes(*key)) for key in self._parts)
            cutters = {each.name: Cutter([each], self.components, pool) for each in self.entrants}
            with progress_bar(missing, progress) as bar:
                for entrant, level, played, luck in self._play(pool, cutters):
                    chunk = Stored(level, played.outcomes, self.review.luck_judge, luck)
                    self._keep(entrant, chunk)
                    store.add(entrant, chunk)
                    cutters[entrant.name].learn_from(played.outcomes)
                    bar.set_description(f"{entrant.name}, {level}", refresh=False)
                    bar.update(len(played.outcomes))
                    if played.failure:
                        self.failures[entrant.name] = played.failure
            for entrant, level in product(self.entrants, self.levels):
                if self.review.mistakes and entrant.name not in self.failures:
                    chunks = cutters[entrant.name].cut(self.seeds[: self.review.mistakes], level)
                    self.mistakes[entrant.name, level] = self.review.find_mistakes(chunks, pool, progress)

    def inputs(self) -> list[AnyPath | None]:
        """The files that the benchmark reads."""
        judged_by = self.review.judge.files if self.review.judge else []
        return [self.components_file, *files_of(self.entrants), *judged_by]

    def document(self) -> Document:
        return build_document(self)

    def _reuse(self, entrant: Entrant, store: Store) -> None:
        chunks = store.chunks(entrant)
        if not chunks:
            if store.knew_another(entrant):
                _note(f"{entrant.name} has changed since its games were stored, so they are played again")
            return
        # A fingerprint cannot see weights that a user's code loads, or the modules that it imports.
        level, stored, *_ = chunks[0]
        again = play_chunk(Chunk((entrant,), level, self.components, stored.seeds))
        if again.failure:
            self.failures[entrant.name] = again.failure
            return
        if not np.array_equal(again.outcomes.checksums, stored.checksums):
            _note(f"{entrant.name} no longer repeats its stored games, so they are played again")
            store.retire(entrant)
            return
        # Luck is measured from the moves, which a store does not keep.
        usable = [chunk for chunk in chunks if self.review.luck_judge in (None, chunk.judge)]
        if not usable:
            _note(f"the stored games of {entrant.name} lack this judge's luck, so they are played again")
        for chunk in usable:
            if chunk.level in self.levels:
                self._keep(entrant, chunk)
        if reused := sum(len(self.outcomes(entrant.name, level)) for level in self.levels):
            _note(f"{reused:,} games of {entrant.name} come from {store.path}")

    def _keep(self, entrant: Entrant, chunk: Stored) -> None:
        key, seeds = (entrant.name, chunk.level), chunk.outcomes.seeds
        if chunk.luck is not None:
            self.luck[key].update(zip(seeds.tolist(), chunk.luck, strict=True))
        self._parts[key].append(chunk.outcomes[(seeds >= self.seeds[0]) & (seeds <= self.seeds[-1])])

    def _play(
        self, pool: Pool, cutters: Mapping[str, Cutter]
    ) -> Iterator[tuple[Entrant, str, Played, Luck | None]]:
        sent: deque[tuple[Entrant, str]] = deque()

        def chunks() -> Iterator[Chunk]:
            seeds = self.seeds.start + np.arange(len(self.seeds))
            for entrant in self.entrants:
                for level in self.levels:
                    missing = np.setdiff1d(
                        seeds, self.outcomes(entrant.name, level).seeds, assume_unique=True
                    )
                    for chunk in cutters[entrant.name].cut(missing, level):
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
