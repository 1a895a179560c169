"""Feature factorisation, as in the training of Stockfish's NNUE.

A feature is a few small numbers, such as an area's shape and its spots. In training, its embedding is a row
of its own plus a *factor* for each of those numbers, which it shares with others. So a rare feature starts
from what its kin have learned. The sum is what is stored, and play costs nothing more.
"""

from functools import cache
from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ink_agents.algorithms.value.network.feature_indices import BLOCKS, PAIRED
from ink_agents.algorithms.vectors import LANES, add, load, store
from ink_env.kernels import Array, kernel


@cache
def _list_factors(feature_count: int) -> tuple[Array, Array]:
    """A feature and one of its factors at each index, for the features of one design."""
    features, factors, first, count = [], [], 0, 0
    for shape in BLOCKS:
        if first == feature_count:
            break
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


def count_factors(feature_count: int) -> int:
    return int(_list_factors(feature_count)[1].max()) + 1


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
        embeddings, (features, chosen) = own.detach().clone(), _list_factors(len(own))
        saved.shape = factors.shape
        _add_rows(embeddings.numpy(), features, factors.detach().numpy(), chosen)
        return embeddings

    @staticmethod
    def backward(saved: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        by_own = gradients[0].contiguous()
        by_factors, (features, chosen) = torch.zeros(saved.shape), _list_factors(len(by_own))
        _add_rows(by_factors.numpy(), chosen, by_own.numpy(), features)
        return by_own, by_factors


def add_anywhere(own: Tensor, factors: Tensor) -> Tensor:
    features, chosen = (torch.from_numpy(rows).to(own.device) for rows in _list_factors(len(own)))
    return own.index_add(0, features, factors.index_select(0, chosen))


def add_factors(own: Tensor, factors: Tensor) -> Tensor:
    """The embeddings from design 2 on."""
    return (_AddFactors.apply if own.is_cpu else add_anywhere)(own, factors)
