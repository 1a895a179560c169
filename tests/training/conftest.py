import pytest

from ink_agents.registry import ALGORITHMS
from tests.training.toy import TOY, ToyLearner


@pytest.fixture
def toy(monkeypatch):
    """Puts the toy learner in place of ppo. The value is the list of its updates."""
    monkeypatch.setitem(ALGORITHMS, "ppo", ALGORITHMS["ppo"]._replace(learner=TOY))
    monkeypatch.setattr(ToyLearner, "calls", [])
    return ToyLearner.calls
