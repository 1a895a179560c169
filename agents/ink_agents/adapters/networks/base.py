"""What every learner and search asks of a network of the grid, whether it is ours or a user's."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ink_env import Batch
from ink_env.batch import Players
from ink_env.encodings import GridEncoding, Legal

Seen = Mapping[str, Tensor]
Arrays = Mapping[str, NDArray[Any]]
ILLEGAL = -1e9  # the logit of an action that was not scored
_TILE, _SITE = map(GridEncoding.PLANES.index, ("tile", "site"))


class GridModule(nn.Module, ABC):
    """A policy and a critic for the grid encoding. It scores L listed actions in N games."""

    sparse = True  # whether it reads `GridEncoding.observe_sparse`, and not the dense planes

    @abstractmethod
    def judge(self, seen: Seen, games: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of shape (L,) for `actions` in `games`, both of shape (L,), and values of shape (N,).

        `seen` holds the observations as tensors, in the form that `sparse` says.
        """

    def forward(self, observations: Seen, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """What `masked` gives. Without `masks` it scores every action, which is much slower."""
        if masks is None:
            masks = observations["vector"].new_ones(logits_shape(observations), dtype=torch.bool)
        return self.masked(observations, masks)

    def observe(self, encoding: GridEncoding, batch: Batch, player: Players = None) -> Arrays:
        """Return the observations of the games in `batch` as arrays, in the form that `evaluate` is quickest
        with.

        `encoding` gives the window. `player` is whose view it is, by default that of whoever decides.
        """
        return (encoding.observe_sparse if self.sparse else encoding.observe)(batch, player)

    def evaluate(self, observations: Arrays, legal: Legal) -> tuple[Tensor, Tensor]:
        """Return logits of shape (L,) for the L actions in `legal`, and values of shape (N,), with gradients.

        `observations` are the arrays of N games from `observe`, and `legal` is from
        `GridEncoding.legal_actions`. Our networks take those of `GridEncoding.observe` as well. The results
        are on the network's device.
        """
        return self.score(self.prepare(observations, legal))

    def prepare(self, observations: Arrays, legal: Legal) -> Any:
        """The part of `evaluate` that depends on no weight, for a batch that is scored more than once."""
        return self._inputs(observations, legal)

    def score(self, prepared: Any) -> tuple[Tensor, Tensor]:
        """The rest of `evaluate`, from what `prepare` returned."""
        return self.judge(*prepared)

    def values(self, observations: Arrays) -> Tensor:
        """Return the values of shape (N,) for the arrays of `observations`. It is quicker than `evaluate`."""
        return self.evaluate(observations, Legal.none(len(observations["vector"])))[1]

    def predict(self, observations: Arrays, legal: Legal) -> tuple[Any, Any]:
        """Return what `evaluate` does for `observations` and `legal`, as NumPy arrays without gradients."""
        with torch.inference_mode():
            logits, values = (each.cpu().numpy() for each in self.evaluate(observations, legal))
        # torch sums in another order at another batch size. In 64 bits and rounded, equal moves still tie.
        return (logits.round(6), values.round(7)) if values.dtype == np.float64 else (logits, values)

    def masked(self, observations: Seen, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Return logits in the shape of `masks`, which is (N, actions), and values of shape (N,).

        `observations` is the dict of `InkGrid-v0` as tensors. Only the logits that `masks` marks have a
        meaning.
        """
        games, actions = masks.nonzero(as_tuple=True)
        legal, values = self.judge(sparse_of(observations), games, actions)
        return legal.new_full(masks.shape, ILLEGAL).index_put_((games, actions), legal), values

    def _inputs(self, observations: Arrays, legal: Legal) -> tuple[Seen, Tensor, Tensor]:
        """What `judge` takes."""
        like = next((each for each in self.parameters() if each.is_floating_point()), torch.empty(0))
        given = {name: torch.as_tensor(array, device=like.device) for name, array in observations.items()}
        games, actions = (torch.as_tensor(each, device=like.device) for each in (legal.games, legal.actions))
        seen = {
            name: tensor.to(like.dtype) if tensor.is_floating_point() else tensor
            for name, tensor in (sparse_of(given) if self.sparse else given).items()
        }
        return seen, games.long(), actions.long()


def sparse_of(observations: Seen) -> Seen:
    """Dense observations as `GridEncoding.observe_sparse` gives them. Sparse ones stay as they are."""
    if "planes" not in observations:
        return observations
    planes = observations["planes"].flatten(2)
    games, squares = (planes[:, _TILE] > 0).nonzero(as_tuple=True)
    return {
        "cells": planes[games, :, squares],
        "games": games,
        "squares": squares,
        "sites": observations["planes"][:, _SITE] > 0,
        "offers": observations["offers"],
        "vector": observations["vector"],
    }


def logits_shape(observations: Seen) -> tuple[int, int]:
    """The numbers of games and of actions, from dense observations."""
    count, _, size, _ = observations["planes"].shape
    return count, len(GridEncoding.ACTION_PLANES) * size**2 + len(GridEncoding.OTHER_ACTIONS)


def tensors_of(network: nn.Module) -> dict[str, NDArray[Any]]:
    """Copies of a network's weights and buffers, as a weights file holds them."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}
