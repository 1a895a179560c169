import pytest

from ink_agents.training import load_config, read_metrics
from ink_env import InkError
from scripts import tune
from tests.training.toy import CONFIG, ToyLearner

RANGES = ["ppo.learning_rate=1e-4:1e-2:log", "seed=0:99", "levels=novel,maestro"]


@pytest.mark.slow
def test_an_interrupted_search_resumes_its_trial_and_repeats_none(tmp_path, toy, monkeypatch):
    config, advance = load_config(CONFIG, {"checkpoint_seconds": 0}), ToyLearner.advance

    def interrupted(self, *arguments):
        if len(toy) == 7:
            raise KeyboardInterrupt
        return advance(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ToyLearner, "advance", interrupted)
        tune.search(config, RANGES, 3, tmp_path)
    study = tune.search(config, RANGES, 3, tmp_path)

    runs = list(tmp_path.glob("trial-*"))
    assert len(toy) == 15
    assert [len(read_metrics(run)) for run in runs] == [5, 5, 5]
    assert len({load_config(run / "config.toml").ppo.learning_rate for run in runs}) == 3
    assert load_config(tmp_path / "best.toml").seed == study.best_params["seed"]
    with pytest.raises(InkError, match="another config, budget or ranges"):
        tune.search(config, RANGES[:1], 4, tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [("sead=1:2", "did you mean 'seed'"), ("seed=5:1", "LOW:HIGH"), ("threads=0:4", "threads: must be")],
)
def test_a_range_is_checked_before_any_trial(text, message):
    with pytest.raises(InkError, match=message):
        tune.parse_range(text, load_config(CONFIG))
