"""Agents against Sumi's levels, on the same deals."""

import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ink_agents.evaluation.document import Document, build_document
from ink_agents.evaluation.protocol import choose_deals
from ink_agents.evaluation.results import Results
from ink_agents.evaluation.store import Store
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
    store: AnyPath | None = None,
    workers: int = 1,
    ray: str | bool | None = None,
    progress: bool = False,
) -> Document:
    """What `ink eval` does, as a dict that is ready for JSON and holds each game's result.

    `agents` is an agent or its name, a list of them, or a dict of them by label. If one raises or plays
    illegally the others finish, and the InkError that follows has the document as `finished`.
    `env` is the id of the environment whose task is played, and whose observations an agent gets.
    """
    benchmark = Benchmark(agents, level, choose_deals(deals, seed, games), components, groups, env)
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
        check_outputs(store_path, inputs=(self.components_file, *files_of(self.entrants)))
        with worker_pool(workers, ray) as pool:
            store = Store(store_path, self.components)
            for entrant in self.entrants:
                self._reuse(entrant, store)
            missing = sum(len(self.seeds) - sum(map(len, parts)) for parts in self._parts.values())
            cutters = {each.name: Cutter([each], self.components, pool) for each in self.entrants}
            with progress_bar(missing, progress) as bar:
                for entrant, level, played in self._play(pool, cutters):
                    self._parts[entrant.name, level].append(played.outcomes)
                    store.add(entrant, level, played.outcomes)
                    cutters[entrant.name].learn_from(played.outcomes)
                    bar.set_description(f"{entrant.name}, {level}", refresh=False)
                    bar.update(len(played.outcomes))
                    if played.failure:
                        self.failures[entrant.name] = played.failure

    def document(self) -> Document:
        return build_document(self)

    def _reuse(self, entrant: Entrant, store: Store) -> None:
        chunks = store.chunks(entrant)
        if not chunks:
            if store.knew_another(entrant):
                _note(f"{entrant.name} has changed since its games were stored, so they are played again")
            return
        # A fingerprint cannot see weights that a user's code loads, or the modules that it imports.
        level, stored = chunks[0]
        again = play_chunk(Chunk((entrant,), level, self.components, stored.seeds))
        if again.failure:
            self.failures[entrant.name] = again.failure
            return
        if not np.array_equal(again.outcomes.checksums, stored.checksums):
            _note(f"{entrant.name} no longer repeats its stored games, so they are played again")
            store.retire(entrant)
            return
        for level, stored in chunks:
            if level in self.levels:
                wanted = (stored.seeds >= self.seeds[0]) & (stored.seeds <= self.seeds[-1])
                self._parts[entrant.name, level].append(stored[wanted])
        if reused := sum(len(self.outcomes(entrant.name, level)) for level in self.levels):
            _note(f"{reused:,} games of {entrant.name} come from {store.path}")

    def _play(self, pool: Pool, cutters: Mapping[str, Cutter]) -> Iterator[tuple[Entrant, str, Played]]:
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

        for played in pool.map(play_chunk, chunks()):
            entrant, level = sent.popleft()
            if entrant.name not in self.failures:  # else what is kept would depend on the workers
                yield entrant, level, played


def _note(message: str) -> None:
    print(f"note: {message}", file=sys.stderr)
