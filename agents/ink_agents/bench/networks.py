"""How much of a run's time the suite takes, beside a user's network of about 100,000 parameters."""

import tempfile
import time
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.optimizer import register_optimizer_step_post_hook

import ink_agents
from ink_agents import Lists
from ink_agents.bench.timing import Reading
from ink_env.encodings import GridEncoding


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class Dense(nn.Module):
    """Two narrow convolutions. Most of its parameters are in dense layers, which cost little to run."""

    def __init__(self, channels: int = 16, hidden: int = 104) -> None:
        super().__init__()
        features = len(GridEncoding.VECTOR) + len(GridEncoding.OFFERS) * 8
        self.offers = _mlp(Lists.TILE_FEATURES + 4 * Lists.TILE_CELL_FEATURES, 2 * hidden, 8)
        self.trunk = nn.Sequential(_mlp(features, hidden, hidden), nn.ReLU())
        self.context = nn.Linear(hidden, channels)
        self.board = nn.Conv2d(len(GridEncoding.PLANES), channels, 3, padding=1)
        self.on_board = nn.Conv2d(channels, len(GridEncoding.ACTION_PLANES), 3, padding=1)
        self.others, self.value = nn.Linear(hidden, len(GridEncoding.OTHER_ACTIONS)), nn.Linear(hidden, 1)

    def forward(self, seen: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        state = self.trunk(torch.cat([seen["vector"], self.offers(seen["offers"]).flatten(1)], dim=1))
        board = (self.board(seen["planes"]) + self.context(state)[:, :, None, None]).relu()
        return torch.cat([self.on_board(board).flatten(1), self.others(state)], dim=1), self.value(state)[
            :, 0
        ]


class Listed(nn.Module):
    """Dense layers for each cell, tile, game and legal action."""

    takes_lists = True

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.cell = _mlp(Lists.CELL_FEATURES, width, width)
        self.tile = _mlp(4 * Lists.TILE_CELL_FEATURES, 2 * width, width)
        self.game = _mlp(Lists.VECTOR_FEATURES + 2 * width, 2 * width, width)
        self.kind = nn.Embedding(len(Lists.KINDS), width)
        self.policy, self.value = _mlp(width, width, 1), _mlp(width, width, 1)

    def forward(self, lists: Lists) -> tuple[Tensor, Tensor]:
        cells = self.cell(lists.cells) * lists.cell_mask[:, :, None]
        tiles = self.tile(lists.tile_cells.flatten(2))
        game = self.game(torch.cat([lists.vector, cells.sum(dim=1) / 32, tiles.mean(dim=1)], dim=1))
        actions = (
            self.kind(lists.kinds) + lists.game_of(game) + lists.tile_of(tiles) + lists.cells_beside(cells)
        )
        return self.policy(actions)[:, 0], self.value(game)[:, 0]


class _Stopwatch:
    """Counts a module's own time: its forward pass, and from its backward pass to the optimiser's end."""

    def __init__(self) -> None:
        self.seconds, self._forward_began, self._backward_began = 0.0, 0.0, 0.0

    def before(self, module: nn.Module, _: object) -> None:
        if type(module).__name__ in (Dense.__name__, Listed.__name__):
            self._forward_began = time.perf_counter()

    def after(self, module: nn.Module, _: object, outputs: Any) -> None:
        if type(module).__name__ in (Dense.__name__, Listed.__name__):
            self.seconds += time.perf_counter() - self._forward_began
            for output in outputs:
                if output.requires_grad:  # The last gradient to arrive counts, and the loss came before it.
                    output.register_hook(self._note_gradient)

    def stepped(self, *_: object) -> None:
        self.seconds += time.perf_counter() - self._backward_began

    def _note_gradient(self, _: Tensor) -> None:
        self._backward_began = time.perf_counter()


def suite_share(seconds: float, network: str) -> Reading:
    """The percentage of `ink train cnn` that is not spent in the network or its optimiser, on one thread."""
    stopwatch, marks = _Stopwatch(), list[tuple[float, float]]()

    def goes_on(_: object) -> bool:
        marks.append((time.perf_counter(), stopwatch.seconds))
        # The first update compiles, and its games have only just begun.
        return len(marks) < 3 or marks[-1][0] - marks[0][0] < 10 * seconds

    overrides = {"cnn.network": f"ink_agents.bench.networks:{network}", "device": "cpu"}
    with (
        tempfile.TemporaryDirectory() as folder,
        nn.modules.module.register_module_forward_pre_hook(stopwatch.before),
        nn.modules.module.register_module_forward_hook(stopwatch.after),
        register_optimizer_step_post_hook(stopwatch.stepped),
    ):
        ink_agents.train(
            "builtin:cnn", goes_on, out=folder, overrides=overrides | {"validation.every": 1}, quiet=True
        )
    whole, own = (last - first for first, last in zip(marks[0], marks[-1], strict=True))
    parameters = sum(each.numel() for each in globals()[network]().parameters())
    return {"value": 100 * (1 - own / whole), "parameters": parameters}
