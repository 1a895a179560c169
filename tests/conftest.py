"""Settings for the whole suite. Shared set-up is in `helpers.py`."""

import ctypes
import gc
import os
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

# Tests run side by side, so libraries that each start a thread for every core would fight over them.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# By default, a tenth of the time goes on searching the objects of torch and Numba for garbage.
gc.set_threshold(100_000)

# A shell starts a background job with Ctrl-C ignored, and the processes of a test would inherit that.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)
if sys.platform == "win32":
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)

# No deadlines, since the first example may have to compile the engine.
_UNTIMED = {"deadline": None, "database": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("quick", max_examples=100, derandomize=True, **_UNTIMED)
settings.register_profile("deep", max_examples=5000, derandomize=False, **_UNTIMED)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True, scope="session")
def _data_folder(tmp_path_factory):
    """`ink play` must never keep a test's games among the user's own."""
    os.environ["INK_DATA_DIR"] = str(tmp_path_factory.mktemp("data"))
