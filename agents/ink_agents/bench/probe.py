"""The process that takes one figure: `python probe.py ORDER`, with the order as JSON.

The measuring code is read from beside this file, and what it measures is imported as usual. So one piece of
code can measure two checkouts.
"""

import json
import os
import runpy
import sys
from pathlib import Path


def main(order: str) -> None:
    function, seconds, options, cores = json.loads(order)
    if cores:
        os.sched_setaffinity(0, cores)  # before any library sizes its thread pool
    module, _, name = function.partition(":")
    reading = runpy.run_path(str(Path(__file__).with_name(f"{module}.py")))[name](seconds, **options)
    print(f"\n{json.dumps(reading)}")


if __name__ == "__main__":
    main(sys.argv[1])
