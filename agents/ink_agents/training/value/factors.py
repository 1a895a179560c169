"""Feature factorisation, as in the training of Stockfish's NNUE.

A feature is a few small numbers, such as an area's shape and its spots. In training, its embedding is a row
of its own plus a *factor* for each of those numbers, which it shares with others. So a rare feature starts
from what its kin have learned. The sum is what is stored, and play costs nothing more.
"""

from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ink_agents.networks.vectors import LANES, add, load, store
from ink_agents.players.value_net.feature_indices import BLOCKS, PAIRED
from ink_env.kernels import Array, kernel


def _list_factors() -> tuple[Array, Array]:
    """A feature and one of its factors at each index, in the order of the features."""
    features, factors, first, count = [], [], 0, 0
    for shape in BLOCKS:
        numbers = np.indices(shape).reshape(len(shape), -1)
        if first in PAIRED:  # its last number tells the sum, and two sums share no factor
            numbers, sizes = 2 * numbers[:-1] + numbers[-1], 2 * np.array(shape[:-1])
        else:
            sizes = np.array(shape)
        if len(sizes) > 1:
            features.append(first + np.repeat(np.arange(prod(shape)), len(sizes)))
            factors.append((count + np.cumsum(sizes) - sizes + numbers.T).ravel())
            count += sizes.sum()
        first += prod(shape)
    return np.concatenate(features), np.concatenate(factors)


FEATURES, FACTORS = _list_factors()
FACTOR_COUNT = int(FACTORS.max()) + 1


@kernel
def _add_rows(target: Array, rows: Array, source: Array, source_rows: Array) -> None:
    for index in range(len(rows)):
        row, addend = target[rows[index]], source[source_rows[index]]
        for lane in range(0, len(row), LANES):
            store(row, lane, add(load(row, lane), load(addend, lane)))


class _AddFactors(torch.autograd.Function):
    """`add_anywhere` for the CPU, without its copy of a factor for every use."""

    @staticmethod
    def forward(saved: Any, own: Tensor, factors: Tensor) -> Tensor:
        embeddings = own.detach().clone()
        _add_rows(embeddings.numpy(), FEATURES, factors.detach().numpy(), FACTORS)
        return embeddings

    @staticmethod
    def backward(saved: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        by_own = gradients[0].contiguous()
        by_factors = torch.zeros(FACTOR_COUNT, by_own.shape[1])
        _add_rows(by_factors.numpy(), FACTORS, by_own.numpy(), FEATURES)
        return by_own, by_factors


def add_anywhere(own: Tensor, factors: Tensor) -> Tensor:
    features, chosen = (torch.from_numpy(rows).to(own.device) for rows in (FEATURES, FACTORS))
    return own.index_add(0, features, factors[chosen])


def add_factors(own: Tensor, factors: Tensor) -> Tensor:
    """The embeddings of design 2."""
    return (_AddFactors.apply if own.is_cpu else add_anywhere)(own, factors)
