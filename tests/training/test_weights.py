import json
import struct

import gymnasium
import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from ink_agents import weights
from ink_agents.weights import load_weights, save_weights
from ink_env import InkError, load_components

TENSORS = {"matrix": np.arange(6, dtype=np.float32).reshape(2, 3), "count": np.array(7)}


@pytest.fixture
def path(tmp_path):
    save_weights(tmp_path / "w.safetensors", TENSORS, "value", None, {"hidden": 3})
    return tmp_path / "w.safetensors"


def rewrite(path, tensors=TENSORS, **changes):
    metadata = weights.describe("value", None, {}) | changes
    safetensors.numpy.save_file(tensors, path, {key: value for key, value in metadata.items() if value})


def test_weights_come_back_with_what_they_are_for(path):
    loaded = load_weights(path, "value")
    assert (loaded.settings, loaded.fingerprint) == ({"hidden": 3}, load_components().fingerprint)
    np.testing.assert_equal(loaded.tensors, TENSORS)
    assert loaded.tensors["count"].shape == ()


def test_a_transposed_tensor_keeps_its_values(path):
    save_weights(path, {"matrix": TENSORS["matrix"].T}, "value")
    np.testing.assert_equal(load_weights(path).tensors["matrix"], TENSORS["matrix"].T)


def test_a_file_cut_off_anywhere_is_called_truncated(path):
    whole = path.read_bytes()
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        with pytest.raises(InkError, match=r"w\.safetensors: the file is truncated"):
            load_weights(path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"env_version": "InkSolo-v1"}, "environment version 'InkSolo-v1'"),
        ({"format": "2"}, "reads weights of format 1, not '2'"),
        ({"env_version": None, "format": "pt"}, "not ink-env weights"),
        ({"kind": "ppo"}, "of kind 'ppo', not 'value'"),
        ({"settings": "[" * 100_000}, "no JSON object under 'settings'"),
    ],
)
def test_weights_for_something_else_are_refused(path, changes, message):
    rewrite(path, **changes)
    with pytest.raises(InkError, match=message):
        load_weights(path, "value")


@pytest.mark.parametrize("number", [np.nan, np.inf])
def test_numbers_that_are_not_finite_are_neither_saved_nor_loaded(path, number):
    before, faulty = path.read_bytes(), {"bias": np.array([1, number], np.float32)}
    with pytest.raises(InkError, match="'bias' holds NaN or infinity"):
        save_weights(path, faulty, "value")
    assert path.read_bytes() == before
    rewrite(path, faulty)
    with pytest.raises(InkError, match="'bias' holds NaN or infinity"):
        load_weights(path)


def test_a_tensor_is_checked_before_a_kernel_gets_it(path):
    rewrite(path, TENSORS | {"huge": np.array([1e300])})
    loaded = load_weights(path)
    assert loaded.tensor("matrix", (None, 3)).shape == (2, 3)
    with pytest.raises(InkError, match=r"has the shape \(2, 3\), not \(any, 4\)"):
        loaded.tensor("matrix", (None, 4))
    with pytest.raises(InkError, match="'bias' is missing"):
        loaded.tensor("bias", (3,))
    with pytest.raises(InkError, match="'huge' does not fit"):
        loaded.tensor("huge", (1,))


@pytest.mark.parametrize("dtype", ["F8_E4M3", "C64"])
def test_a_tensor_of_an_odd_type_is_refused(path, dtype):
    entry = {"dtype": dtype, "shape": [1 if dtype == "C64" else 8], "data_offsets": [0, 8]}
    header = json.dumps({"__metadata__": weights.describe("value", None, {}), "odd": entry}).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + bytes(8))
    with pytest.raises(InkError, match=r"w\.safetensors"):
        load_weights(path).tensor("odd", (None,))


def test_a_folder_without_a_checkpoint_is_not_weights(tmp_path):
    with pytest.raises(InkError, match="not a run directory with a checkpoint"):
        load_weights(tmp_path)


@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_file_loads_or_is_refused_by_name(tmp_path_factory, damage):
    path = tmp_path_factory.getbasetemp() / "damaged.safetensors"
    data = bytearray(safetensors.numpy.save(TENSORS, weights.describe("value", None, {})))
    for place, byte in damage:
        data[place % len(data)] = byte
    path.write_bytes(data)
    try:
        assert all(np.isfinite(tensor).all() for tensor in load_weights(path).tensors.values())
    except InkError as error:
        assert str(error).startswith(str(path))


def test_weights_name_the_newest_version_of_the_environment():
    assert max(name for name in gymnasium.registry if name.startswith("InkSolo-")) == weights.ENV_VERSION
