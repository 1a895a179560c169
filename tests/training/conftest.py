import pytest

from ink_agents.training import loop
from tests.training.toy import TOY, ToyLearner


@pytest.fixture
def toy(monkeypatch):
    """Puts the toy learner in place of ppo. The value is the list of its updates."""
    monkeypatch.setitem(loop.LEARNERS, "ppo", TOY)
    monkeypatch.setattr(ToyLearner, "calls", [])
    return ToyLearner.calls
