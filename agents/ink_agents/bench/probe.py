"""The process that takes one figure: `python -m ink_agents.bench.probe ORDER`, with the order as JSON."""

import json
import os
import sys
from importlib import import_module


def main(order: str) -> None:
    function, seconds, options, cores = json.loads(order)
    if cores:
        os.sched_setaffinity(0, cores)  # before any library sizes its thread pool
    module, _, name = function.partition(":")
    reading = getattr(import_module(f"ink_agents.bench.{module}"), name)(seconds, **options)
    print(f"\n{json.dumps(reading)}")


if __name__ == "__main__":
    main(sys.argv[1])
