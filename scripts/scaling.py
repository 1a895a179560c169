"""Measure how `ink rollout` scales over workers, and print a table for docs/scaling.md."""

import argparse
import os
import tempfile
import time
from importlib.util import find_spec

from ink_agents.matches.entrants import Entrant
from ink_agents.matches.workers import worker_pool
from ink_agents.matches.workers.pool import Pool
from ink_agents.offline.rollout import roll_out
from ink_env import Task

AGENTS = ("random", "heuristic", "champion")
ENDLESS = range(10**9)


def measure(entrant: Entrant, pool: Pool, seconds: float) -> tuple[float, float]:
    """Games a second, and this process's CPU seconds a game, after a warm-up of the same length."""
    marks: list[tuple[float, float, int]] = []
    games = 0
    with tempfile.TemporaryDirectory() as folder:
        out = os.path.join(folder, "games.jsonl")
        chunks = roll_out([entrant], ENDLESS, Task("maestro"), None, pool, out)
        for outcomes in chunks:
            games += len(outcomes)
            if not marks or time.perf_counter() - marks[-1][0] > seconds:
                marks.append((time.perf_counter(), time.process_time(), games))
            if len(marks) == 3:
                break
        os.truncate(out, 0)  # so that there is nothing to announce as kept
        chunks.close()
    wall, cpu, played = (end - start for start, end in zip(*marks[1:], strict=True))
    return played / wall, cpu / played


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", default=AGENTS)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=6, help="for each figure")
    args = parser.parse_args()
    back_ends: dict[str, tuple[int, str | None]] = {
        "1 process": (1, None),
        f"{args.workers} processes": (args.workers, None),
    }
    if find_spec("ray"):
        back_ends[f"Ray, {args.workers} workers"] = (args.workers, "local")

    print("| agent | back end | games/s | speed-up | driver CPU a game | ceiling |")
    print("|---|---|--:|--:|--:|--:|")
    for name in args.agents:
        entrant = Entrant(name)
        for label, (workers, ray) in back_ends.items():
            with worker_pool(workers, ray) as pool:
                rate, cpu = measure(entrant, pool, args.seconds)
            if pool.in_process:
                alone, cpu_alone = rate, cpu
            speed = f"{rate:,.{int(rate < 100)}f} | {rate / alone:.2f}"
            ceiling = "" if pool.in_process else f"{cpu_alone / cpu:,.0f}"
            print(f"| `{name}` | {label} | {speed} | {cpu * 1000:.3f} ms | {ceiling} |", flush=True)


if __name__ == "__main__":
    main()
