"""The value network in torch. `players.value_net.network` is its compiled forward pass."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ink_agents.players.heuristic import formula_weights
from ink_agents.players.value_net.feature_indices import FEATURE_COUNT, SUM_BITS, SUMS
from ink_agents.players.value_net.network import SHAPES, SUM_FLOATS, sum_embeddings
from ink_agents.players.value_net.vectors import WIDTH, add, load, store
from ink_env.kernels import Array, kernel
from ink_env.pieces import COLOUR_COUNT


@kernel
def _sum_all(table: Array, entries: Array, ends: Array, sums: Array) -> None:
    start = 0
    for index in range(len(ends)):
        sum_embeddings(
            table, 0, entries[start : ends[index]], sums[index * SUM_FLOATS : (index + 1) * SUM_FLOATS]
        )
        start = ends[index]


@kernel
def _spread_gradient(table: Array, entries: Array, ends: Array, sums: Array) -> None:
    start = 0
    for index in range(len(ends)):
        for entry in entries[start : ends[index]]:
            at = (entry >> SUM_BITS) * WIDTH
            source = index * SUM_FLOATS + (entry & (1 << SUM_BITS) - 1) * WIDTH
            store(table, at, add(load(table, at), load(sums, source)))
        start = ends[index]


class _SumEmbeddings(torch.autograd.Function):
    """The same sums for the CPU, where torch's gathers and scatters would take most of the time."""

    @staticmethod
    def forward(saved: Any, embeddings: Tensor, entries: Tensor, ends: Tensor) -> Tensor:
        saved.rows = entries.numpy(), ends.numpy()
        sums = torch.empty(len(ends), SUMS, WIDTH)
        _sum_all(embeddings.detach().numpy().ravel(), entries.numpy(), ends.numpy(), sums.numpy().ravel())
        return sums

    @staticmethod
    def backward(saved: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        table, (entries, ends) = torch.zeros(FEATURE_COUNT, WIDTH), saved.rows
        _spread_gradient(table.numpy().ravel(), entries, ends, gradients[0].contiguous().numpy().ravel())
        return table, None, None


def sum_embeddings_anywhere(embeddings: Tensor, entries: Tensor, ends: Tensor) -> Tensor:
    owners = torch.repeat_interleave(torch.diff(ends, prepend=ends.new_zeros(1)))
    places = owners * SUMS + (entries & (1 << SUM_BITS) - 1)
    sums = embeddings.new_zeros(len(ends) * SUMS, WIDTH)
    return sums.index_add(0, places, embeddings[entries >> SUM_BITS]).view(-1, SUMS, WIDTH)


class ValueNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.credits = nn.Parameter(torch.from_numpy(formula_weights()))
        self.embeddings = _random("embeddings", 0.02)
        self.mixing = _random("mixing", 0.5 / np.sqrt(WIDTH))
        self.refining = _random("refining", 1 / np.sqrt(WIDTH))
        self.refining_bias = _random("refining_bias", 0)
        self.outputs = _random("outputs", 0.5 / np.sqrt(WIDTH))
        self.output_bias = _random("output_bias", 0)

    def forward(self, entries: Tensor, ends: Tensor) -> Tensor:
        """The log-odds and the margin of each afterstate."""
        summed = _SumEmbeddings.apply if entries.is_cpu else sum_embeddings_anywhere
        colours, context, head = summed(self.embeddings, entries, ends).split([COLOUR_COUNT, 1, 1], dim=1)
        pooled = torch.relu(colours + context).sum(dim=1)
        mixed = torch.relu(torch.addmm(head.squeeze(1), pooled, self.mixing))
        refined = torch.relu(torch.addmm(self.refining_bias, mixed, self.refining))
        return nn.functional.linear(mixed + refined, self.outputs, self.output_bias)


def _random(name: str, spread: float) -> nn.Parameter:
    return nn.Parameter(spread * torch.randn(SHAPES[name]))
