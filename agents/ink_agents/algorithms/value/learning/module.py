"""The value network in torch. `players.value_net.network` is its compiled forward pass."""

import numpy as np
import torch
from torch import Tensor, nn

from ink_agents.algorithms.baselines.heuristic import formula_weights
from ink_agents.algorithms.value.learning.factors import add_factors, count_factors
from ink_agents.algorithms.value.learning.pooling import pool_embeddings
from ink_agents.algorithms.value.network.network import POOLS, Architecture, Tensors


class ValueNetwork(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture, shapes = architecture, architecture.shapes
        is_factored = architecture.design > 1
        self.credits = nn.Parameter(torch.from_numpy(formula_weights()))
        self.embeddings = _random(shapes["embeddings"], 0.005 if is_factored else 0.02)
        self.mixing = _random(shapes["mixing"], 0.5 / np.sqrt(shapes["mixing"][0]))
        self.refining = _random(shapes["refining"], 1 / np.sqrt(architecture.hidden))
        self.refining_bias = _random(shapes["refining_bias"], 0)
        self.outputs = _random(shapes["outputs"], 0.5 / np.sqrt(architecture.hidden))
        self.output_bias = _random(shapes["output_bias"], 0)
        factors = count_factors(len(self.embeddings)), architecture.width
        self.factors = _random(factors, 0.01) if is_factored else None

    def forward(self, entries: Tensor, ends: Tensor) -> Tensor:
        """The log-odds and the margin of each afterstate."""
        pools = POOLS[self.architecture.design]
        pooled, head = pool_embeddings(self._whole_embeddings(), entries, ends, pools)
        mixed = torch.relu(pooled @ self.mixing if pools > 1 else torch.addmm(head, pooled, self.mixing))
        refined = torch.relu(torch.addmm(self.refining_bias, mixed, self.refining))
        return nn.functional.linear(mixed + refined, self.outputs, self.output_bias)

    @torch.no_grad()
    def tensors(self) -> Tensors:
        """Those of a weights file. They may share the network's memory."""
        whole = self.state_dict() | {"embeddings": self._whole_embeddings()}
        return {name: whole[name].detach().cpu().numpy() for name in self.architecture.shapes}

    @torch.no_grad()
    def load_tensors(self, tensors: Tensors) -> None:
        """Take some or all of those of a weights file."""
        for name, tensor in tensors.items():
            self.get_parameter(name).copy_(torch.tensor(tensor))
        if "embeddings" in tensors and self.factors is not None:
            self.factors.zero_()

    def _whole_embeddings(self) -> Tensor:
        return self.embeddings if self.factors is None else add_factors(self.embeddings, self.factors)


def _random(shape: tuple[int, ...], spread: float) -> nn.Parameter:
    return nn.Parameter(spread * torch.randn(shape))
