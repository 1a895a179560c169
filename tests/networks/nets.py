"""Networks as a user would write them. The tests copy this file, and name it."""

import torch
from torch import nn

from ink_agents import Lists


class Dense(nn.Module):
    def __init__(self, channels=4):
        super().__init__()
        self.board = nn.Sequential(nn.Conv2d(35, channels, 1), nn.BatchNorm2d(channels), nn.Dropout(0.5))
        self.on_board = nn.Conv2d(channels, 29, 1)
        self.others, self.value = nn.Linear(118, 92), nn.LazyLinear(1)

    def forward(self, observations):
        board, vector = self.board(observations["planes"]), observations["vector"]
        logits = torch.cat([self.on_board(board).flatten(1), self.others(vector)], dim=1)
        return logits, self.value(vector)[:, 0]


class Listed(nn.Module):
    takes_lists = True

    def __init__(self, channels=4):
        super().__init__()
        self.cell = nn.Sequential(nn.Linear(Lists.CELL_FEATURES, channels), nn.Dropout(0.5))
        self.tile = nn.Linear(Lists.TILE_FEATURES, channels)
        self.kind, self.value = nn.Embedding(len(Lists.KINDS), channels), nn.Linear(Lists.VECTOR_FEATURES, 1)

    def forward(self, lists):
        cells = self.cell(lists.cells)
        actions = self.kind(lists.kinds) + lists.tile_of(self.tile(lists.tiles)) + lists.cells_under(cells)
        actions = actions + lists.contacts(cells[:, :, None] * lists.tile_cells[:, None, -1, :, :1])
        return actions.sum(dim=1), self.value(lists.vector)[:, 0]


class Broken(Dense):
    def __init__(self, how):
        super().__init__()
        self.how = how

    def forward(self, observations):
        logits, values = super().forward(observations)
        return {
            "few": (logits[:, :100], values),
            "column": (logits, values[:, None]),
            "nan": (logits * torch.nan, values),
            "alone": logits,
            "detached": (logits.detach(), values),
            "root": ((0 * logits).sqrt(), values),
        }[self.how]
