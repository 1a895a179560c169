"""The value network's forward pass, compiled and free of torch.

It gives the log-odds of winning, and the margin: the turns to spare in a win, or minus the turns that a
loss fell short by. `training.value.network` is the same network in torch.
"""

from collections.abc import Mapping
from itertools import accumulate
from math import prod

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.shortlist.linear_score import LINEAR_FEATURES
from ink_agents.players.value_net.feature_indices import (
    FEATURE_COUNT,
    HEAD,
    SHARED,
    SUM_BITS,
    SUMS,
    ActiveFeatures,
)
from ink_agents.players.value_net.vectors import WIDTH, add, dot, load, relu, scale, store
from ink_env.kernels import Array, clear, kernel, local_array
from ink_env.pieces import COLOUR_COUNT

DESIGN = 1  # the version of the features and layers, stored with the weights

# Kernels take the tensors as one flat array, in this order. Matrices are (inputs, outputs).
SHAPES = {
    "credits": (LINEAR_FEATURES,),
    "embeddings": (FEATURE_COUNT, WIDTH),
    "mixing": (WIDTH, WIDTH),
    "refining": (WIDTH, WIDTH),
    "refining_bias": (WIDTH,),
    "outputs": (2, WIDTH),
    "output_bias": (2,),
}
_STARTS = [0, *accumulate(-(-prod(shape) // WIDTH) * WIDTH for shape in SHAPES.values())]
_, EMBEDDINGS, MIXING, REFINING, REFINING_BIAS, OUTPUTS, OUTPUT_BIAS, SIZE = _STARTS
SUM_FLOATS = SUMS * WIDTH
CACHE_LINE = 64


def flatten(tensors: Mapping[str, NDArray[np.float32]]) -> NDArray[np.float32]:
    """The network for kernels. Its rows begin on cache lines, which halves the loads."""
    memory = np.zeros(SIZE + CACHE_LINE, np.float32)
    network = memory[-memory.ctypes.data % CACHE_LINE // memory.itemsize :][:SIZE]
    for name, start in zip(SHAPES, _STARTS, strict=False):
        network[start : start + tensors[name].size] = tensors[name].ravel()
    return network


@kernel
def sum_embeddings(table: Array, start: int, entries: Array, sums: Array) -> None:
    """Add up the embeddings that `entries` name, from the table that begins at `table[start]`."""
    clear(sums)
    for entry in entries:
        at = (entry & (1 << SUM_BITS) - 1) * WIDTH
        store(sums, at, add(load(sums, at), load(table, start + (entry >> SUM_BITS) * WIDTH)))


@kernel
def _layer(network: Array, matrix: int, inputs: Array, outputs: Array) -> None:
    """`outputs = relu(outputs + inputs @ matrix)`."""
    even = load(outputs, 0)
    odd = scale(even, 0)
    for index in range(0, WIDTH, 2):
        even = add(even, scale(load(network, matrix + index * WIDTH), inputs[index]))
        odd = add(odd, scale(load(network, matrix + (index + 1) * WIDTH), inputs[index + 1]))
    store(outputs, 0, relu(add(even, odd)))


@kernel
def forward(network: Array, active: ActiveFeatures) -> tuple[float, float]:
    """The log-odds of winning, and the margin."""
    sums = local_array(SUM_FLOATS, np.float32)
    pooled, mixed, refined = (
        local_array(WIDTH, np.float32),
        local_array(WIDTH, np.float32),
        local_array(WIDTH, np.float32),
    )
    sum_embeddings(network, EMBEDDINGS, active.entries[: active.count], sums)
    context = load(sums, SHARED * WIDTH)
    total = relu(add(load(sums, 0), context))
    for colour in range(1, COLOUR_COUNT):
        total = add(total, relu(add(load(sums, colour * WIDTH), context)))
    store(pooled, 0, total)
    store(mixed, 0, load(sums, HEAD * WIDTH))
    _layer(network, MIXING, pooled, mixed)
    store(refined, 0, load(network, REFINING_BIAS))
    _layer(network, REFINING, mixed, refined)
    last = add(load(mixed, 0), load(refined, 0))
    logit = dot(last, load(network, OUTPUTS)) + network[OUTPUT_BIAS]
    margin = dot(last, load(network, OUTPUTS + WIDTH)) + network[OUTPUT_BIAS + 1]
    return np.float64(logit), np.float64(margin)
