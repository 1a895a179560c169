"""Compiling in the background, so that the page opens at once and can be played before hints are ready."""

import threading
import traceback
from collections.abc import Callable, Mapping


class Warmup:
    """Runs `stages` on a thread of its own. Numba compiles one kernel at a time, so their order matters."""

    def __init__(self, stages: Mapping[str, Callable[[], object]]) -> None:
        self.pending = list(stages)
        threading.Thread(target=self._run, args=[stages], name="warm-up", daemon=True).start()

    def _run(self, stages: Mapping[str, Callable[[], object]]) -> None:
        for stage in stages.values():
            try:
                stage()
            except Exception:  # the request that needs this stage will fail too, and tell the page
                traceback.print_exc()
            self.pending = self.pending[1:]
