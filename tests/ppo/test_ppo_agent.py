import numpy as np
import pytest

import ink_agents
from ink_agents.algorithms.ppo.agent import PpoAgent
from ink_agents.algorithms.ppo.scores import EMBEDDING_ROWS, Scorer
from ink_agents.matches.loop import play_games
from ink_agents.weights import save_weights
from ink_env import InkError
from tests.ppo.positions import positions


def decide(agent, batch):
    return agent.decide(batch, np.arange(len(batch)))


def test_the_shipped_policy_wins_most_games_at_the_first_level():
    assert play_games(ink_agents.load("ppo"), np.arange(5000, 5200)).won.mean() > 0.6


@pytest.mark.parametrize("players", [1, 4])
def test_a_choice_depends_on_neither_the_batch_nor_the_hidden_order(players):
    agent, batch = ink_agents.load("ppo"), positions(2, players, every=3)
    actions = decide(agent, batch)
    assert [decide(agent, batch.copy([row]))[0] for row in range(len(batch))] == actions.tolist()
    batch.redraw(1)
    batch.threads = 2
    assert np.array_equal(decide(agent, batch), actions)


def test_preferences_are_log_probabilities_and_the_choice_has_the_highest():
    agent, batch = ink_agents.load("ppo"), positions(2)
    actions, offsets = batch.legal_actions()
    rows = np.split(agent.preferences(batch, np.arange(len(batch))), offsets[1:-1])
    for logits, legal, chosen in zip(
        rows, np.split(actions, offsets[1:-1]), decide(agent, batch), strict=True
    ):
        assert np.exp(logits).sum() == pytest.approx(1, abs=0.01)
        assert logits[legal == chosen] == logits.max()


def test_of_equal_actions_the_lowest_is_played():
    agent = PpoAgent(Scorer(np.zeros((EMBEDDING_ROWS, 1), np.float32), np.zeros(1, np.float32)))
    batch = positions(1)
    placing = batch.copy(batch.tables["hand"] != 0)
    actions, offsets = placing.legal_actions()
    assert np.array_equal(decide(agent, placing), actions[offsets[:-1]])


@pytest.mark.parametrize(
    ("rows", "width", "outputs", "version", "cause"),
    [
        (EMBEDDING_ROWS, 4, 4, 2, "policy version"),
        (EMBEDDING_ROWS - 1, 4, 4, 1, "'embeddings' has the shape"),
        (EMBEDDING_ROWS, 4, 5, 1, "'output' has the shape"),
        (EMBEDDING_ROWS, 257, 257, 1, "the limit is 256"),
    ],
)
def test_weights_that_do_not_fit_are_refused(tmp_path, rows, width, outputs, version, cause):
    tensors = {"embeddings": np.zeros((rows, width)), "output": np.zeros(outputs)}
    save_weights(tmp_path / "odd.safetensors", tensors, "ppo", None, {"policy": version})
    with pytest.raises(InkError, match=f"odd.safetensors: .*{cause}"):
        ink_agents.load(tmp_path / "odd.safetensors")
