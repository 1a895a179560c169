"""What every pool of workers offers.

A task is a pure function of its argument, so one whose worker died is simply run again.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ink_env import InkError

Work = TypeVar("Work")
Result = TypeVar("Result")

# Numerical libraries read these as they are imported, which is before any code of ours runs in a worker.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
RETRIES = 3
TASKS_A_WORKER = 3  # in flight: enough to ride out a slow task, and few enough to bound memory


class Pool:
    """Runs tasks in this process."""

    workers = 1
    in_process = True

    def map(self, function: Callable[[Work], Result], tasks: Iterable[Work]) -> Iterator[Result]:
        """Yield `function` of each of `tasks`, in order. Only a few tasks are drawn ahead of the results.

        What `function` raises is raised here. Raises `InkError` if a task keeps killing its worker.
        """
        return map(function, tasks)

    def close(self) -> None:
        """End the workers, without waiting for their tasks."""


def worker_died() -> InkError:
    """Return the error for a task that has used up its retries."""
    return InkError(
        f"a worker died {RETRIES + 1} times on one task; is memory short, or does the agent crash Python?"
    )
