"""What other libraries ask of the mask wrappers. The release check runs the libraries themselves."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from ink_env.envs.wrappers import VectorMaskInObservation


@pytest.mark.parametrize("vectorization", ["vector_entry_point", "sync"])
def test_a_batch_can_be_driven_as_torchrl_drives_it(vectorization):
    """It reads `autoreset_mode`, and resets only the games that have ended."""
    mode = {"autoreset_mode": AutoresetMode.DISABLED}
    options = {"vector_kwargs": mode} if vectorization == "sync" else mode
    batch = gymnasium.make_vec("InkMini-v0", 2, vectorization, window=10, **options)
    envs = VectorMaskInObservation(batch, "torchrl")
    assert envs.autoreset_mode is AutoresetMode.DISABLED
    first, _ = envs.reset(seed=0)
    before, *_ = envs.step(first["action_mask"].argmax(axis=1))
    after, _ = envs.reset(seed=0, options={"reset_mask": np.array([True, False])})
    assert (before["action_mask"][0] != first["action_mask"][0]).any()
    assert (after["action_mask"] == [first["action_mask"][0], before["action_mask"][1]]).all()
