"""`ink compile`: fill the kernel cache by doing a little of everything, on several cores."""

import argparse
import operator
import sys
import tempfile
import time
import warnings
from importlib.util import find_spec

from loky import cpu_count

from ink_agents.matches.workers import worker_pool
from ink_agents.warm_ups import PARTS
from ink_env import InkError
from ink_env.checks.messages import show, suggest_or_list
from ink_env.kernels import cache_folder

_MOST_WORKERS = 4  # each takes over half a gigabyte, and more would mostly wait for the same kernels


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")


def run(args: argparse.Namespace) -> None:
    parts = list(dict.fromkeys(part.lower() for part in args.parts))
    for part in parts:
        if part not in PARTS:
            raise InkError(f"unknown part {show(part)}{suggest_or_list(part, PARTS, 'parts')}")
    parts = parts or [part for part in PARTS if part != "training" or find_spec("sb3_contrib")]
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InkError(f"{folder}: cannot keep kernels here ({error.strerror}); set INK_CACHE_DIR") from None
    # The pool replaces a worker that has grown, and takes that for a sign of a leak.
    warnings.filterwarnings("ignore", "A worker (stopped|was restarted) while", UserWarning)
    jobs, began = [job for part in parts for job in PARTS[part]], time.monotonic()
    with worker_pool(min(cpu_count(), len(jobs), _MOST_WORKERS)) as pool:
        finished = pool.map(operator.call, jobs)
        for number, part in enumerate(parts, 1):
            for _ in PARTS[part]:
                next(finished)
            seconds = time.monotonic() - began
            print(f"{number} of {len(parts)}: {part}, after {seconds:.0f} s", file=sys.stderr)
    print(f"The kernels are in {folder}.")
