"""The sums and pools of the value network's embeddings, with their gradients."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ink_agents.algorithms.value.network.feature_indices import FIRST_TILE, HEAD, SHARED, SUM_BITS, SUMS
from ink_agents.algorithms.value.network.network import (
    SUM_FLOATS,
    TILE_SHARE,
    pool,
    sum_embeddings,
)
from ink_agents.algorithms.vectors import LANES, add, if_greater, load, multiply, splat, store
from ink_env.kernels import Array, clear, kernel, local_array
from ink_env.pieces import COLOUR_COUNT


@kernel
def _pool_all(table: Array, entries: Array, ends: Array, sums: Array, pooled: Array, heads: Array) -> None:
    start, width = 0, heads.shape[1]
    for row in range(len(ends)):
        clear(sums[row])
        sum_embeddings(table, width, entries[start : ends[row]], sums[row])
        pool(sums[row], width, pooled[row])
        for lane in range(0, width, LANES):
            store(heads[row], lane, load(sums[row], HEAD * width + lane))
        start = ends[row]


@kernel
def _unpool(sums: Array, by_pooled: Array, by_head: Array, by_sums: Array) -> None:
    """Backpropagate through `pool`. `by_x` is the gradient with respect to x."""
    width, zero = len(by_head), splat(0)
    for lane in range(0, width, LANES):
        context, by_context, head = load(sums, SHARED * width + lane), zero, load(by_head, lane)
        for at in range(lane, COLOUR_COUNT * width, width):
            passed = if_greater(add(load(sums, at), context), zero, load(by_pooled, lane), zero)
            store(by_sums, at, passed)
            by_context = add(by_context, passed)
        if len(by_pooled) > width:
            head = add(head, load(by_pooled, 3 * width + lane))
            most, by_most = zero, load(by_pooled, width + lane)
            by_total = multiply(load(by_pooled, 2 * width + lane), splat(TILE_SHARE))
            for at in range(FIRST_TILE * width + lane, SUMS * width, width):
                hidden = add(load(sums, at), context)
                most = if_greater(hidden, most, hidden, most)
            for at in range(FIRST_TILE * width + lane, SUMS * width, width):
                hidden = add(load(sums, at), context)
                passed = if_greater(most, hidden, by_total, add(by_total, by_most))
                by_most = if_greater(most, hidden, by_most, zero)  # of equal tiles, the first has it
                passed = if_greater(hidden, zero, passed, zero)
                store(by_sums, at, passed)
                by_context = add(by_context, passed)
        store(by_sums, SHARED * width + lane, by_context)
        store(by_sums, HEAD * width + lane, head)


@kernel
def _spread_gradient(
    table: Array, entries: Array, ends: Array, sums: Array, by_pooled: Array, by_heads: Array
) -> None:
    start, width = 0, by_heads.shape[1]
    by_sums = local_array(SUM_FLOATS, np.float32)
    for row in range(len(ends)):
        _unpool(sums[row], by_pooled[row], by_heads[row], by_sums)
        for lane in range(0, width, LANES):
            for entry in entries[start : ends[row]]:
                at, source = (entry >> SUM_BITS) * width + lane, (entry & (1 << SUM_BITS) - 1) * width + lane
                store(table, at, add(load(table, at), load(by_sums, source)))
        start = ends[row]


class _PoolEmbeddings(torch.autograd.Function):
    """`pool_anywhere` for the CPU, where torch's gathers and scatters would take most of the time."""

    @staticmethod
    def forward(
        saved: Any, embeddings: Tensor, entries: Tensor, ends: Tensor, pools: int
    ) -> tuple[Tensor, Tensor]:
        rows, width = len(ends), embeddings.shape[1]
        sums = torch.empty(rows, (SUMS if pools > 1 else FIRST_TILE) * width)
        pooled, heads = torch.empty(rows, pools * width), torch.empty(rows, width)
        inputs = entries.numpy(), ends.numpy(), sums.numpy()
        saved.inputs, saved.shape = inputs, embeddings.shape
        _pool_all(embeddings.detach().numpy().ravel(), *inputs, pooled.numpy(), heads.numpy())
        return pooled, heads

    @staticmethod
    def backward(saved: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        table, (entries, ends, sums) = torch.zeros(saved.shape), saved.inputs
        by_pooled, by_heads = (gradient.contiguous().numpy() for gradient in gradients)
        _spread_gradient(table.numpy().ravel(), entries, ends, sums, by_pooled, by_heads)
        return table, None, None, None


def pool_anywhere(embeddings: Tensor, entries: Tensor, ends: Tensor, pools: int) -> tuple[Tensor, Tensor]:
    """The pools of each afterstate's sums, side by side, and its HEAD sum."""
    owners = torch.repeat_interleave(torch.diff(ends, prepend=ends.new_zeros(1)), output_size=len(entries))
    places = owners * SUMS + (entries & (1 << SUM_BITS) - 1)
    sums = embeddings.new_zeros(len(ends) * SUMS, embeddings.shape[1])
    sums = sums.index_add(0, places, embeddings.index_select(0, entries >> SUM_BITS)).view(
        len(ends), SUMS, -1
    )
    hidden = torch.relu(sums + sums[:, SHARED, None])
    colours, tiles = hidden[:, :COLOUR_COUNT], hidden[:, FIRST_TILE:]
    pooled = [colours.sum(dim=1), tiles.amax(dim=1), TILE_SHARE * tiles.sum(dim=1), sums[:, HEAD]]
    return torch.cat(pooled[:pools], dim=1), sums[:, HEAD]


def pool_embeddings(embeddings: Tensor, entries: Tensor, ends: Tensor, pools: int) -> tuple[Tensor, Tensor]:
    return (_PoolEmbeddings.apply if entries.is_cpu else pool_anywhere)(embeddings, entries, ends, pools)
