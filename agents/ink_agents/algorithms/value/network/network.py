"""The value network's forward pass, compiled and free of torch.

It gives the log-odds of winning, and the margin: the turns to spare in a win, or minus the turns that a
loss fell short by. `training.value.network` is the same network in torch.

A design is a set of features. Each has those of the one before. From design 2 on, the tiles are pooled too.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ink_agents.algorithms.shortlist.linear_score import LINEAR_FEATURES
from ink_agents.algorithms.value.network.feature_indices import (
    FEATURE_COUNTS,
    FIRST_TILE,
    HEAD,
    SHARED,
    SUM_BITS,
    SUMS,
    ActiveFeatures,
)
from ink_agents.algorithms.vectors import (
    LANES,
    add,
    dot,
    if_greater,
    load,
    multiply,
    relu,
    splat,
    store,
)
from ink_agents.weights import Weights
from ink_env import InkError
from ink_env.checks.messages import show
from ink_env.envs.memory import aligned_bytes
from ink_env.kernels import Array, clear, kernel, local_array
from ink_env.pieces import COLOUR_COUNT

WIDTHS = (64, 128, 192, 256)
MAX_WIDTH = WIDTHS[-1]
# What the first layer reads, by design: the sum over the colours; then the most and the sum over the tiles,
# and the HEAD sum. In design 1 the HEAD sum is that layer's bias.
POOLS = {1: 1, 2: 4, 3: 4}
TILE_SHARE = 0.25  # so that the sum over the tiles is of the size of the other pools

# Kernels take a network as one flat array: the credits, a header, and then the other tensors in order.
DESIGN, WIDTH, HIDDEN, FEATURES = range(LINEAR_FEATURES, LINEAR_FEATURES + 4)
EMBEDDINGS = LINEAR_FEATURES + LANES
SUM_FLOATS, POOLED_FLOATS = SUMS * MAX_WIDTH, POOLS[2] * MAX_WIDTH

Tensors = Mapping[str, NDArray[np.float32]]


class Architecture(NamedTuple):
    """As the settings of a weights file give it. The defaults are the only one of design 1."""

    design: int = 1
    width: int = 64  # of an embedding
    hidden: int = 64  # units in each dense layer

    @property
    def is_known(self) -> bool:
        return self == Architecture() or (
            self.design in (2, 3) and self.width in WIDTHS and self.hidden in WIDTHS
        )

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Matrices are (inputs, outputs)."""
        return {
            "credits": (LINEAR_FEATURES,),
            "embeddings": (FEATURE_COUNTS[self.design], self.width),
            "mixing": (POOLS[self.design] * self.width, self.hidden),
            "refining": (self.hidden, self.hidden),
            "refining_bias": (self.hidden,),
            "outputs": (2, self.hidden),
            "output_bias": (2,),
        }


def architecture_of(weights: Weights) -> Architecture:
    given = {key: weights.settings[key] for key in Architecture._fields if key in weights.settings}
    if "design" not in given or not Architecture(**given).is_known:
        raise InkError(f"{weights.path}: this release knows no value network of the design {show(given)}")
    return Architecture(*map(int, Architecture(**given)))


def flatten(tensors: Tensors) -> NDArray[np.float32]:
    """The network for kernels. Its rows begin on cache lines, which halves the loads."""
    features, width = tensors["embeddings"].shape
    design = 1 + sum(features > count for count in FEATURE_COUNTS.values())
    architecture = Architecture(design, width, len(tensors["refining"]))
    if not architecture.is_known or any(
        tensors[name].shape != shape for name, shape in architecture.shapes.items()
    ):
        raise InkError("these tensors do not have the shapes of a value network")
    header = np.pad([*architecture, features], (0, LANES - len(architecture) - 1))
    credits, *layers = (tensors[name].ravel() for name in architecture.shapes)
    size = EMBEDDINGS + sum(map(len, layers))
    network = np.frombuffer(aligned_bytes(size * np.float32().itemsize), np.float32)
    return np.concatenate([credits, header, *layers], out=network)


@kernel
def design_of(network: Array) -> int:
    return int(network[DESIGN])


@kernel
def sum_embeddings(table: Array, width: int, entries: Array, sums: Array) -> None:
    """Add the rows of `table` that `entries` name to `sums`."""
    for lane in range(0, width, LANES):
        for entry in entries:
            at = (entry & (1 << SUM_BITS) - 1) * width + lane
            store(sums, at, add(load(sums, at), load(table, (entry >> SUM_BITS) * width + lane)))


@kernel
def pool(sums: Array, width: int, pooled: Array) -> None:
    """Fill `pooled`, which is one width long or four, with the POOLS of the sums."""
    for lane in range(0, width, LANES):
        context = load(sums, SHARED * width + lane)
        total = relu(add(load(sums, lane), context))
        for colour in range(1, COLOUR_COUNT):
            total = add(total, relu(add(load(sums, colour * width + lane), context)))
        store(pooled, lane, total)
        if len(pooled) > width:
            most = total = splat(0)
            for tile in range(FIRST_TILE, SUMS):
                hidden = relu(add(load(sums, tile * width + lane), context))
                most, total = if_greater(hidden, most, hidden, most), add(total, hidden)
            store(pooled, width + lane, most)
            store(pooled, 2 * width + lane, multiply(total, splat(TILE_SHARE)))
            store(pooled, 3 * width + lane, load(sums, HEAD * width + lane))


@kernel
def _layer(matrix: Array, inputs: Array, biases: Array, outputs: Array) -> None:
    """`outputs = relu(biases + inputs @ matrix)`. Inputs of 0, which are common after a ReLU, are skipped.

    The even inputs and the odd ones are added up apart. Another order would change what stored weights play.
    """
    width, evens, odds = (
        len(outputs),
        local_array(POOLED_FLOATS, np.int64),
        local_array(POOLED_FLOATS, np.int64),
    )
    even_count = odd_count = 0
    for index in range(0, len(inputs), 2):
        evens[np.uint64(even_count)], odds[np.uint64(odd_count)] = index, index + 1
        even_count += inputs[np.uint64(index)] != 0
        odd_count += inputs[np.uint64(index + 1)] != 0
    for lane in range(0, width, LANES):
        even = load(biases, lane)
        for index in evens[:even_count]:
            even = add(even, multiply(load(matrix, index * width + lane), splat(inputs[np.uint64(index)])))
        store(outputs, lane, even)  # both sums at once would not fit in AVX2's registers
        odd = splat(0)
        for index in odds[:odd_count]:
            odd = add(odd, multiply(load(matrix, index * width + lane), splat(inputs[np.uint64(index)])))
        store(outputs, lane, relu(add(load(outputs, lane), odd)))


@kernel
def forward(network: Array, active: ActiveFeatures) -> tuple[float, float]:
    """The log-odds of winning, and the margin."""
    width, hidden, has_tiles = int(network[WIDTH]), int(network[HIDDEN]), design_of(network) > 1
    sums = local_array(SUM_FLOATS, np.float32)[: (SUMS if has_tiles else FIRST_TILE) * width]
    pooled = local_array(POOLED_FLOATS, np.float32)[: 4 * width if has_tiles else width]
    mixed, refined = local_array(MAX_WIDTH, np.float32)[:hidden], local_array(MAX_WIDTH, np.float32)[:hidden]
    mixing = EMBEDDINGS + int(network[FEATURES]) * width
    refining = mixing + len(pooled) * hidden
    refining_bias = refining + hidden * hidden
    outputs = refining_bias + hidden

    clear(sums)
    clear(mixed)
    sum_embeddings(network[EMBEDDINGS:], width, active.entries[: active.count], sums)
    pool(sums, width, pooled)
    _layer(network[mixing:], pooled, mixed if has_tiles else sums[HEAD * width :], mixed)
    _layer(network[refining:], mixed, network[refining_bias:], refined)
    logit, margin = network[outputs + 2 * hidden], network[outputs + 2 * hidden + 1]
    for lane in range(0, hidden, LANES):
        last = add(load(mixed, lane), load(refined, lane))
        logit += dot(last, load(network, outputs + lane))
        margin += dot(last, load(network, outputs + hidden + lane))
    return np.float64(logit), np.float64(margin)
