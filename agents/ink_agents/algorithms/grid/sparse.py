"""What the grid networks share: they read a painting's cells as a list, and score only listed actions."""

import functools
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from ink_agents.algorithms.grid.layout import (
    ACTION,
    ACTION_PLANES,
    BESIDE_CELL,
    MARGIN,
    OTHER,
    OTHER_ACTIONS,
)
from ink_env.encodings.grid import layout
from ink_env.pieces import QUILLS


class CellMap:
    """Which of the listed cells lies on each square. An empty square has the number of cells, M."""

    def __init__(self, games: Tensor, squares: Tensor, count: int, size: int) -> None:
        self._side, every = size + 2 * MARGIN, torch.arange(size * size, device=games.device)
        self._padded = (every // size + MARGIN) * self._side + every % size + MARGIN
        numbers = torch.arange(games.shape[0] + 1, device=games.device)
        self._empty, self._numbers = numbers[-1], numbers.new_full((count * self._side**2,), games.shape[0])
        self._numbers[self._places(games, squares)] = numbers[:-1]

    def at(self, games: Tensor, squares: Tensor) -> Tensor:
        """The cell on each square."""
        return rows_at(self._numbers, self._places(games, squares))

    def borders(self) -> Tensor:
        """Shape (games, size, size): whether each square is empty and shares a side with a cell."""
        is_cell, stop = (self._numbers < self._empty).view(-1, self._side, self._side), self._side - MARGIN
        steps = [
            is_cell[:, MARGIN + down : stop + down, MARGIN + right : stop + right]
            for down, right in BESIDE_CELL
        ]
        return functools.reduce(torch.logical_or, steps) & ~is_cell[:, MARGIN:stop, MARGIN:stop]

    def around(self, games: Tensor, squares: Tensor, steps: tuple[tuple[int, int], ...]) -> Tensor:
        """Shape (len(squares), len(steps)): the cell at each step from each square."""
        offsets = games.new_tensor([down * self._side + right for down, right in steps])
        return rows_at(self._numbers, self._places(games, squares)[:, None] + offsets)

    def _places(self, games: Tensor, squares: Tensor) -> Tensor:
        return games * self._side**2 + rows_at(self._padded, squares)


class Listed(NamedTuple):
    """Some of the actions that were asked for. Each tensor has the shape (R,)."""

    places: Tensor  # among them all
    games: Tensor
    planes: Tensor
    squares: Tensor  # or, off the grid, the action's number among the others


class Split(NamedTuple):
    placements: Listed
    on_cells: Listed
    off_grid: Listed

    def logits(self, placements: Tensor, on_cells: Tensor, others: Tensor) -> Tensor:
        """Shape (L,), in the order that was asked for. `others` has the shape (N, other actions)."""
        chosen = rows_at(others.flatten(), self.off_grid.games * OTHER_ACTIONS + self.off_grid.squares)
        scores = torch.cat([placements, on_cells, chosen])
        return torch.zeros_like(scores).scatter(0, torch.cat([part.places for part in self]), scores)


def split_actions(games: Tensor, actions: Tensor, size: int) -> Split:
    planes = (actions // size**2).clamp(max=ACTION_PLANES)
    columns = games, planes, actions - planes * size**2
    is_placement, is_other = (
        (planes >= ACTION("place 0")) & (planes <= ACTION("place 7")),
        planes == ACTION_PLANES,
    )
    places = [mask.nonzero().squeeze(1) for mask in (is_placement, ~is_placement & ~is_other, is_other)]
    return Split(*(Listed(each, *(column.index_select(0, each) for column in columns)) for each in places))


def is_wanted(actions: Tensor) -> bool:
    """Whether there are any. An exported graph cannot branch on that."""
    return torch.compiler.is_exporting() or len(actions) > 0


def offer_logits(offers: Tensor, taking: Tensor, reserving: Tensor) -> Tensor:
    """Shape (N, other actions), from two scores (N, offers). `cross` stands for the tiles that need it."""
    crossing = offers[:, :, layout.OFFER_HEAD.index("crossing")] > 0
    logits = offers.new_zeros(offers.shape[0], OTHER_ACTIONS)
    logits[:, OTHER("take 1") : OTHER("take 6") + 1] = taking[:, :QUILLS]
    logits[:, OTHER("cross")] = taking.masked_fill(~crossing, -30).logsumexp(dim=1)
    logits[:, OTHER("play 1") : OTHER("play 1") + layout.SHOWN_RESERVED] = taking[:, QUILLS:-1]
    logits[:, OTHER("reserve 1") : OTHER("reserve 6") + 1] = reserving[:, :QUILLS]
    return logits


def index_of(one_hot: Tensor) -> Tensor:
    """The place of the 1 along the last axis, or 0. `argmax` is slow on so short an axis."""
    return (one_hot * torch.arange(one_hot.shape[-1], device=one_hot.device)).sum(dim=-1).long()


def rows_at(table: Tensor, indices: Tensor) -> Tensor:
    """`table[indices]`, which torch computes several times slower."""
    return table.index_select(0, indices.flatten()).view(*indices.shape, *table.shape[1:])


def weighted_sums(table: Tensor, indices: Tensor, weights: Tensor | None) -> Tensor:
    """Shape (R, width): for each row of `indices` (R, K), the weighted sum of those rows of `table`."""
    if not (torch.is_grad_enabled() or torch.compiler.is_exporting()):  # its gradient is slow
        return embedding_bag(indices, table, mode="sum", per_sample_weights=weights)
    rows = rows_at(table, indices.T)  # torch is quickest to sum over the first axis
    return (rows if weights is None else rows * weights.T[:, :, None]).sum(dim=0)


def with_zero_row(table: Tensor) -> Tensor:
    """The table with one more row, for an empty square."""
    return torch.cat([table, table.new_zeros(1, *table.shape[1:])])
