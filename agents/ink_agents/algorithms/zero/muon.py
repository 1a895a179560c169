"""Muon (Jordan et al., 2024): momentum whose step is made orthogonal, for the dense layers.

torch's own works in bfloat16, which many laptop processors only emulate.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
NEWTON_SCHULZ, ITERATIONS = (3.4445, -4.775, 2.0315), 5
STEP_SIZE = 0.3  # the root mean square of a step, as a share of the rate


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in (each for each in group["params"] if each.grad is not None):
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonal(matrix.grad.lerp(momentum, MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(direction, alpha=group["lr"] * STEP_SIZE * max(matrix.shape) ** 0.5)


def optimisers_of(network: torch.nn.Module, weight_decay: float) -> dict[str, torch.optim.Optimizer]:
    """Muon for the hidden matrices and Adam for the rest, under the names that a checkpoint gives them."""
    hidden, others = list[Tensor](), list[Tensor]()
    for name, each in network.named_parameters():
        is_hidden = each.ndim == 2 and min(each.shape) >= 16 and "logits" not in name
        (hidden if is_hidden else others).append(each)
    optimisers: dict[str, torch.optim.Optimizer] = {}
    if others:
        optimisers["optimiser"] = torch.optim.Adam(others, betas=(0.9, 0.99), fused=True)
    if hidden:
        optimisers["hidden_optimiser"] = Muon(hidden, weight_decay)
    return optimisers


def descend(
    optimisers: Mapping[str, torch.optim.Optimizer], loss: Tensor, rate: float, max_norm: float
) -> None:
    """One step of each optimiser, on the gradient of `loss` clipped as a whole."""
    groups = [optimiser.param_groups[0] for optimiser in optimisers.values()]
    for optimiser, group in zip(optimisers.values(), groups, strict=True):
        optimiser.zero_grad()
        group["lr"] = rate
    loss.backward()
    torch.nn.utils.clip_grad_norm_([each for group in groups for each in group["params"]], max_norm)
    for optimiser in optimisers.values():
        optimiser.step()


def _orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix
