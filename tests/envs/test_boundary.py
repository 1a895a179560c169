"""What crosses between a caller's arrays and the kernels."""

import numpy as np
import pytest

from ink_agents import make_vec_env
from ink_env import Batch, IllegalMove, InkError
from ink_env.core.actions import ACTION_COUNT
from ink_env.core.observe import write_mask
from ink_env.envs.vector import SoloVectorEnv
from tests.envs.playing import quietly

pytestmark = quietly


@pytest.fixture(params=["batch", "gymnasium", "sb3"])
def stepper(request):
    """A strict step function for three games, and their batch."""
    if request.param == "batch":
        batch = Batch(3)
        return batch.step, batch
    envs = make_vec_env(3, seed=0, strict=True) if request.param == "sb3" else SoloVectorEnv(3, strict=True)
    envs.reset() if request.param == "sb3" else envs.reset(seed=0)
    return envs.step, envs.batch


@pytest.mark.parametrize(
    "actions",
    [
        np.zeros(3),
        np.zeros(3, bool),
        np.zeros(3, object),
        np.zeros(2, int),
        np.zeros(4, int),
        np.zeros((3, 1), int),
        ["0", "0", "0"],
        [0, [0], 0],
        [0, 0, 1 << 70],
        0,
        None,
    ],
)
def test_actions_of_the_wrong_type_or_shape_are_refused(stepper, actions):
    step, batch = stepper
    with pytest.raises(InkError, match="actions must"):
        step(actions)
    assert np.array_equal(batch.observe(), Batch(3).observe())


OUT_OF_RANGE = [-1, ACTION_COUNT, 1 << 16, 1 << 32, -(1 << 63), np.uint64(1 << 63)]


@pytest.mark.parametrize("action", OUT_OF_RANGE)
def test_an_action_out_of_range_is_illegal_even_if_its_low_bits_are_legal(stepper, action):
    step, batch = stepper
    with pytest.raises(IllegalMove):
        step(np.full(3, action))
    assert np.array_equal(batch.observe(), Batch(3).observe())


@pytest.mark.parametrize("steps_before", [0, 1])
def test_a_lenient_env_forfeits_every_action_outside_its_mask(steps_before):
    actions = np.array([*range(-40, ACTION_COUNT + 40), *(np.int64(each) for each in OUT_OF_RANGE[:-1])])
    envs = SoloVectorEnv(len(actions), dense_masks=False)
    envs.reset(seed=[0] * len(actions))
    for _ in range(steps_before):
        envs.step(np.zeros_like(actions))
    legal = envs.batch.game(0).legal_actions()
    assert np.array_equal(actions[~envs.step(actions)[4]["illegal"]], legal)


@pytest.mark.parametrize(
    "actions",
    [
        np.broadcast_to(2, 3),
        np.frombuffer(np.full(3, 2).tobytes(), np.int64),
        np.frombuffer(bytearray(b"\0" + np.full(3, 2).tobytes()), np.int64, offset=1),
        np.array([2, 9, 2, 9, 2])[::-2],
        np.full(3, 2, ">i4"),
        np.full(3, 2, ">i8"),
        np.full(3, 2, np.uint8),
        (2, 2, 2),
    ],
)
def test_read_only_strided_and_narrow_arrays_work(stepper, actions):
    step, batch = stepper
    expected = Batch(3)
    expected.step([2, 2, 2])
    step(actions)
    assert np.array_equal(batch.observe(), expected.observe())


def arrays_in(value):
    if isinstance(value, np.ndarray) and value.dtype != object:
        yield value
    elif isinstance(value, dict | list | tuple | np.ndarray):
        for item in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(item)


@pytest.mark.parametrize("keep", [lambda array: array, lambda array: array[-1:], memoryview])
@pytest.mark.parametrize("mode", ["next_step", "same_step", "sb3"])
def test_what_a_step_returns_survives_later_steps_final_observations_included(mode, keep):
    if mode == "sb3":
        envs = make_vec_env(64, seed=0)
        envs.reset()
    else:
        envs = SoloVectorEnv(64, autoreset_mode=mode)
        envs.reset(seed=0)
    native, kept, endings = getattr(envs, "native", envs), [], 0
    for _ in range(40):
        stepped = envs.step(native.sample())
        endings += stepped[2].sum()
        kept += [(keep(array), np.array(keep(array))) for array in arrays_in([stepped, envs.action_masks()])]
    assert endings > 20
    assert all(np.array_equal(array, copy) for array, copy in kept)


def test_scribbling_on_what_a_step_returns_changes_nothing():
    envs, clean = SoloVectorEnv(64), SoloVectorEnv(64)
    envs.reset(seed=0)
    clean.reset(seed=0)
    for _ in range(40):
        stepped, expected = envs.step(envs.sample()), clean.step(clean.sample())
        for array, other in zip(arrays_in(stepped), arrays_in(expected), strict=True):
            assert np.array_equal(array, other)
            array[...] = 1 - (array > 0)
            array.flags.writeable = False


def test_a_mask_is_exact_whatever_its_memory_held():
    batch = Batch(1)
    truth = np.isin(np.arange(ACTION_COUNT), batch.legal_actions()[0])
    memory = np.ones(ACTION_COUNT + 2, np.bool_)
    mask = memory[1:-1]
    for stale in range(ACTION_COUNT):
        mask[stale] = True
        write_mask(batch.tables[0], batch.seats[0], mask)
        assert (mask == truth).all()
    assert memory[0] and memory[-1]
