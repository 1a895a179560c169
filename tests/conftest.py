"""Settings for the whole suite. Shared set-up is in `helpers.py`."""

import os

from hypothesis import HealthCheck, settings

# No deadlines, since the first example may have to compile the engine.
_UNTIMED = {"deadline": None, "database": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("quick", max_examples=100, derandomize=True, **_UNTIMED)
settings.register_profile("deep", max_examples=5000, derandomize=False, **_UNTIMED)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
