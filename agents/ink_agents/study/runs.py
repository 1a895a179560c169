"""The runs of a study: where each lies, and training them side by side."""

import contextlib
import os
import queue
import re
import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ink_agents.players.importing import USER_ERRORS, describe
from ink_agents.study.design import Study
from ink_agents.study.progress import Progress
from ink_agents.study.recipes import Recipe, digest_of, plan_of
from ink_agents.training.loop import train
from ink_agents.training.run import checkpoints
from ink_agents.workers import worker_pool
from ink_agents.workers.pool import Pool
from ink_agents.workers.processes import ProcessPool
from ink_env import InkError

RUNS = "runs"
_SECONDS_BETWEEN_LOOKS = 0.5


@dataclass
class Run:
    label: str  # under the first method that uses it
    recipe: Recipe
    seed: int
    directory: Path
    failure: str | None = None
    working_folder: str = ""  # from which its paths are seen

    def is_finished(self) -> bool:
        """By its last checkpoint, which is written after the last validation. A damaged one is an error."""
        position = checkpoints.position_of(self.directory)
        return position.progress(self.recipe.steps, self.recipe.minutes) >= 1


def runs_of(study: Study, out: Path) -> dict[tuple[str, int], Run]:
    """By digest and seed, with the first seed of every method first.

    A folder's name ends in its digest, so a changed method gets a new one, and a renamed one keeps its own.
    """
    folders = {path.name.rpartition("-")[2]: path for path in sorted((out / RUNS).glob("*-*"))}
    runs: dict[tuple[str, int], Run] = {}
    for seed in study.seeds:
        for method in study.methods:
            if (recipe := method.recipe) and (recipe.digest, seed) not in runs:
                stem = re.sub(r"[^A-Za-z0-9]+", "-", method.name)[:40].strip("-") or "method"
                folder = folders.setdefault(recipe.digest, out / RUNS / f"{stem}-{recipe.digest}")
                runs[recipe.digest, seed] = Run(
                    method.label(seed), recipe, seed, folder / f"seed-{seed}", working_folder=os.getcwd()
                )
    return runs


def unfinished(runs: list[Run]) -> list[Run]:
    """Those that have training left. One whose checkpoint cannot be read has failed."""
    left = []
    for run in runs:
        try:
            left += [] if run.is_finished() else [run]
        except InkError as error:
            run.failure = f"{error}. Delete {run.directory} to train it again"
    return left


def train_all(runs: list[Run], workers: int, ray: str | None, gpus: float, quiet: bool) -> None:
    """Train what is left of `runs`, and give each that does not finish its `failure`."""
    waiting = deque(unfinished(runs))
    if not waiting:
        return
    ended: queue.Queue[Run] = queue.Queue()
    with (
        _slots(workers, ray, gpus, len(waiting)) as slots,
        Progress(runs, waiting, len(slots), quiet) as shown,
    ):

        def work(pool: Pool) -> None:
            with contextlib.suppress(IndexError):  # none is waiting
                while True:
                    shown.begin(run := waiting.popleft())
                    run.failure = _train_on(pool, run)
                    ended.put(run)

        left = len(waiting)
        try:
            for pool in slots:
                threading.Thread(target=work, args=[pool], daemon=True).start()
            while left:
                with contextlib.suppress(queue.Empty):
                    shown.end(ended.get(timeout=_SECONDS_BETWEEN_LOOKS))
                    left -= 1
                shown.refresh()
        finally:
            waiting.clear()


@contextlib.contextmanager
def _slots(workers: int, ray: str | None, gpus: float, most: int) -> Iterator[list[Pool]]:
    """A pool for each run in flight. Local ones share nothing, so a run that crashes ends no other."""
    with contextlib.ExitStack() as stack:
        if ray is None and not gpus:
            yield [stack.enter_context(contextlib.closing(ProcessPool(1))) for _ in range(min(workers, most))]
        else:
            pool = stack.enter_context(worker_pool(workers, ray, gpus))
            yield [pool] * min(pool.workers, most)


def _train_on(pool: Pool, run: Run) -> str | None:
    """Why the run failed, if it did."""
    try:
        if (failure := next(pool.map(_train, [run]))) or run.is_finished():
            return failure
    except Exception as error:  # its worker died, or the pool was closed
        return str(error)
    return f"it left no finished run in {run.directory}; on a cluster, every node must see that folder"


def _train(run: Run) -> str | None:
    config, overrides = run.recipe.config, run.recipe.overrides
    try:
        with contextlib.chdir(run.working_folder):
            if digest_of(plan_of(config, overrides)) != run.recipe.digest:
                return "its config, code or weights have changed since the study began; run the command again"
            seeded = overrides | {"seed": run.seed}
            train(
                {} if config is None else config, out=run.directory, overrides=seeded, resume=True, quiet=True
            )
    except InkError as error:
        return str(error)
    except USER_ERRORS as error:
        return describe(error)
    return None
