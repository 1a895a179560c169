"""What crosses between a caller's arrays and the kernels."""

import pickle

import gymnasium
import numba
import numpy as np
import pytest

from ink_agents import load, make_vec_env
from ink_env import Batch, Episodes, Game, IllegalMove, InkError, Task, batch_kernels
from ink_env.core.actions import ACTION_COUNT
from ink_env.core.observe import write_mask
from ink_env.envs.vector import SoloVectorEnv
from ink_env.kernels import clear, copy_bytes, kernel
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


def on_read_only_buffers(value):
    """`value` as Ray hands it over, and a function that tells whether its buffers are as they were."""
    buffers = []
    data = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    shared = [bytearray(buffer.raw()) for buffer in buffers]
    before = [bytes(buffer) for buffer in shared]
    views = [memoryview(buffer).toreadonly() for buffer in shared]
    return pickle.loads(data, buffers=views), lambda: shared == before


def started(envs):
    envs.reset(seed=0)
    return envs


def stepped(envs):
    envs.step(envs.sample())
    return envs.sample()


@pytest.mark.parametrize(
    ("make", "use"),
    [
        (lambda: Batch(3), Batch.play_out),
        (lambda: Game(seed=0), lambda game: (game.play_action(game.legal_actions()[0]), game.observe())[1]),
        (lambda: started(Episodes(Task.of("InkSolo-v0"), 3, keep_games=True)), stepped),
        (lambda: started(SoloVectorEnv(3)), stepped),
        (lambda: started(gymnasium.make("ink_env:InkSolo-v0").unwrapped), stepped),
        *[
            pytest.param(
                lambda name=name: load(name), lambda agent: agent.choose(Game(seed=0)), marks=pytest.mark.slow
            )
            for name in ("heuristic", "ppo", "value", "champion@100")
        ],
    ],
)
def test_what_is_unpickled_on_read_only_buffers_works_and_leaves_them_alone(make, use):
    original = make()
    use(original) if hasattr(original, "choose") else None  # so that it has its scratch space
    copy, is_untouched = on_read_only_buffers(original)
    assert np.array_equal(use(copy), use(original))
    assert is_untouched()


def read_only(array):
    array.flags.writeable = False
    return array


def test_read_only_games_are_refused_and_stay_as_they_were():
    batch = Batch(3)
    batch.play_out()  # Numba now has a kernel for arrays like these
    batch = Batch(3)
    read_only(batch.tables)
    with pytest.raises(InkError, match="read-only"):
        batch.play_out()
    assert batch.tables.tobytes() == Batch(3).tables.tobytes()


@kernel
def assigns(tables, seats, out):
    out[0] = 0


@kernel
def clears(tables, seats, out):
    clear(out)


@kernel
def copies(tables, seats, out):
    copy_bytes(out, tables, 1)


@pytest.mark.parametrize("writer", [assigns, clears, copies])
def test_no_kernel_writes_a_read_only_array_of_numbers(writer):
    Batch(3).run(writer, [np.ones(3)])
    with pytest.raises(numba.TypingError, match=r"read-?only"):
        Batch(3).run(writer, [read_only(np.ones(3))])


@pytest.mark.parametrize("counts", [np.zeros(2, int), np.zeros((), int), [0, 0, 0]])
def test_a_kernel_is_run_only_on_arrays_with_a_row_for_each_game(counts):
    with pytest.raises(InkError, match="array of 3 rows"):
        Batch(3).run(batch_kernels.count_legal_rows, [counts])


@pytest.mark.parametrize(
    "call",
    [
        lambda episodes: episodes.step([0, 0, 0], np.ones(2, bool)),
        lambda episodes: episodes.step([0, 0, 0], np.ones(3)),
        lambda episodes: episodes.step([0, 0, 0], [3]),
        lambda episodes: episodes.step([0, 0, 0], moves=np.zeros(2, int)),
        lambda episodes: episodes.step([0, 0, 0], moves=np.zeros(3)),
        lambda episodes: episodes.reset(rows=np.ones(2, bool)),
        lambda episodes: episodes.seed(np.zeros(2, int)),
        lambda episodes: episodes.step_row(3, 0),
        lambda episodes: episodes.show_row(-1),
        lambda episodes: episodes.sample_row(3),
    ],
)
def test_episodes_refuse_rows_and_moves_that_do_not_fit(call):
    episodes = started(Episodes(Task.of("InkSolo-v0"), 3))
    before = episodes.state.tobytes()
    with pytest.raises(InkError, match=r"(rows?|moves|seeds) must"):
        call(episodes)
    assert episodes.state.tobytes() == before


@pytest.mark.parametrize("rows", [read_only(np.array([False, True, False])), [1], np.array([1], np.uint8)])
def test_episodes_take_rows_as_a_mask_or_as_indices(rows):
    episodes = started(Episodes(Task.of("InkSolo-v0"), 3))
    episodes.step([2, 2, 2], rows, moves=np.broadcast_to(np.int16(2), 3))
    assert episodes.state["steps"].tolist() == [0, 1, 0]
    episodes.reset(rows=rows)
    assert episodes.state["number"].tolist() == [1, 2, 1]
