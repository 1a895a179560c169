"""The runs of a study: where each lies, and training them side by side."""

import contextlib
import itertools
import os
import queue
import re
import threading
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from ink_agents.adapters.importing import USER_ERRORS, describe
from ink_agents.evaluation.studies.design import Study
from ink_agents.evaluation.studies.progress import Progress
from ink_agents.evaluation.studies.recipes import Recipe, digest_of, plan_of
from ink_agents.matches.workers import worker_pool
from ink_agents.matches.workers.pool import Pool
from ink_agents.matches.workers.processes import ProcessPool
from ink_agents.runs import has_diverged
from ink_agents.training.loop import train
from ink_agents.training.run import checkpoints
from ink_agents.weights import NotFinite
from ink_env import InkError
from ink_env.checks.messages import show, suggest_or_list
from ink_env.storage.files import move

RUNS, REPLACED = "runs", "replaced"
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
        """By its last checkpoint, which is written after the last validation. A damaged one is an error.

        A run that diverged is finished too. Resuming it would give it a second chance that no other has.
        """
        position = checkpoints.position_of(self.directory)
        return position.progress(self.recipe.steps, self.recipe.minutes) >= 1 or self.has_diverged()

    def has_diverged(self) -> bool:
        return has_diverged(self.directory)

    def ending(self) -> str:
        """How a run that has no training left came to its end."""
        return "failed" if self.failure else "diverged" if self.has_diverged() else "finished"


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
                if recipe.digest not in folders:
                    earlier = folders.pop(recipe.earlier_digest, None)
                    folders[recipe.digest] = earlier or out / RUNS / f"{stem}-{recipe.digest}"
                folder = folders[recipe.digest]
                runs[recipe.digest, seed] = Run(
                    method.label(seed), recipe, seed, folder / f"seed-{seed}", working_folder=os.getcwd()
                )
    return runs


def refuse_unvouched(study: Study, runs: dict[tuple[str, int], Run], again: Collection[str]) -> None:
    """Raise InkError if the study would go on with runs of a user's code, and the user has not said to."""
    begun = {digest for (digest, _), run in runs.items() if any(run.directory.parent.glob("seed-*"))}
    doubtful = [
        method
        for method in study.methods
        if method.recipe
        and method.recipe.unvouched
        and method.recipe.digest in begun - digests_of(study, again)
    ]
    if doubtful:
        names = ", ".join(show(method.name) for method in doubtful)
        code = ", ".join(
            dict.fromkeys(name for each in doubtful if each.recipe for name in each.recipe.unvouched)
        )
        raise InkError(
            f"this folder has runs of {names} that were trained by your own code ({code}), and only you know "
            "whether that code or its data have changed. If they have not, add --resume. If they have, add "
            "--resume --again METHOD for each such method to train it afresh, or choose another --out"
        )


def digests_of(study: Study, names: Collection[str]) -> set[str]:
    """Those of the trained methods that have these names. Raises InkError for a name that no method has."""
    known = dict.fromkeys(name for method in study.methods for name in (method.table, method.name) if name)
    for name in {*names} - known.keys():
        raise InkError(f"--again: there is no method {show(name)}{suggest_or_list(name, known, 'methods')}")
    return {method.recipe.digest for method in study.methods if method.recipe and method.is_among(names)}


def set_aside(runs: dict[tuple[str, int], Run], digests: Collection[str], out: Path) -> None:
    """Move the runs of these recipes out of the study. They are kept, since they took long to train."""
    for folder in {run.directory.parent for (digest, _), run in runs.items() if digest in digests}:
        if folder.exists():
            (out / REPLACED).mkdir(exist_ok=True)
            places = (out / REPLACED / f"{folder.name}-{number}" for number in itertools.count(1))
            move(folder, next(place for place in places if not place.exists()))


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
            if digest_of(plan_of(config, overrides), run.recipe.folder) != run.recipe.digest:
                return "its config, code or weights have changed since the study began; run the command again"
            seeded = overrides | {"seed": run.seed}
            train(
                {} if config is None else config, out=run.directory, overrides=seeded, resume=True, quiet=True
            )
    except InkError as error:
        return None if isinstance(error, NotFinite) and run.has_diverged() else str(error)
    except USER_ERRORS as error:
        return describe(error)
    return None
