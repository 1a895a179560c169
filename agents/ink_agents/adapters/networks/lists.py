"""The grid's observations as padded lists, with the legal actions tied to what they touch."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ink_agents.adapters.networks.base import Seen
from ink_env.encodings import GridEncoding
from ink_env.encodings.grid import layout
from ink_env.encodings.grid.actions import EXTENTS
from ink_env.kernels import ORIENTATIONS
from ink_env.pieces import MAX_CELLS

_KINDS = (*GridEncoding.ACTION_PLANES, *GridEncoding.OTHER_ACTIONS)
_PLANES, _TILES, _HEAD = len(GridEncoding.ACTION_PLANES), len(layout.OFFERS), len(layout.OFFER_HEAD)
_MARGIN = 2  # of empty squares round the window, so that no step from a square leaves it
_NOTHING = -1


class _Kinds(NamedTuple):
    """What each kind of action touches. A step is (rows down, columns right) from the action's square."""

    tiles: np.ndarray  # (kinds,): its row of the offers
    under: np.ndarray  # (kinds, 4, 2): the steps to the squares that it lies on
    beside: np.ndarray  # (kinds, 8, 2): and to those that share a side with them
    laid: np.ndarray  # (kinds, 8): the cell of the tile in hand that it lays against each of those


def _tile_of(kind: str) -> int:
    verb, _, number = kind.partition(" ")
    row = {"take": f"quill.{number}", "reserve": f"quill.{number}", "play": f"reserved.{number}"}.get(verb)
    return _TILES - 1 if verb == "place" else layout.OFFERS.index(row) if row in layout.OFFERS else _NOTHING


def _lay_out() -> _Kinds:
    nowhere = -_MARGIN  # a step that no action takes, which marks the unused places
    under, beside = (np.full((len(_KINDS), most, 2), nowhere) for most in (4, 8))
    laid = np.full((len(_KINDS), 8), _NOTHING)
    for plane, (height, width) in enumerate(EXTENTS):
        squares = [(row, column) for row in range(height) for column in range(width)]
        sides = [
            (corner, (row + down, column + right))
            for corner, (row, column) in enumerate(squares)
            for down, right in ((0, 1), (1, 0), (0, -1), (-1, 0))
            if (row + down, column + right) not in squares
        ]
        beside[plane, : len(sides)] = [square for _, square in sides]
        verb, _, orientation = _KINDS[plane].partition(" ")
        if verb == "place":
            laid[plane] = [ORIENTATIONS[int(orientation), corner] for corner, _ in sides]
        else:
            under[plane, : len(squares)] = squares
    return _Kinds(np.array([_tile_of(kind) for kind in _KINDS]), under, beside, laid)


_OF_KINDS = _lay_out()


class _Links(NamedTuple):
    """Pairs of an action and a row of a table."""

    actions: Tensor
    rows: Tensor


class Lists:
    """What a network with `takes_lists = True` is given: N positions, and their L legal actions.

    The network returns logits of shape (L,) and values of shape (N,). It can compute anything for each cell,
    tile or game, and the methods of this class then give each action the part that concerns it. L is 0 when
    only the values are wanted. You never construct one: the learners and agents do, from the observations
    that are `seen` and the lists of legal `actions` and their `games`.

    - `cells` has the shape (N, C, CELL_FEATURES). It holds the cells of each painting, padded with zeros to
      the longest one. `GridEncoding.PLANES` names the features.
    - `cell_mask` has the shape (N, C). It is True for a cell, and False for the padding.
    - `positions` has the shape (N, C, 2). It holds each cell's row and column in the window, as whole
      numbers.
    - `tiles` has the shape (N, 10, TILE_FEATURES). It says how each tile on offer can be had.
      `GridEncoding.OFFERS` names the ten rows, of which the last is the tile in hand.
    - `tile_cells` has the shape (N, 10, 4, TILE_CELL_FEATURES). It holds the four cells of each of those
      tiles.
    - `tile_mask` has the shape (N, 10). It is True where there is a tile.
    - `vector` has the shape (N, VECTOR_FEATURES). It is the rest of the position, as `GridEncoding.VECTOR`
      names it.
    - `kinds` has the shape (L,). It holds the place in `KINDS` of each action's name, such as "place 3" or
      "take 1".

    Each method raises `ValueError` if it is given a tensor of another shape.
    """

    CELL_FEATURES, VECTOR_FEATURES = len(layout.PLANES), len(layout.VECTOR)
    TILE_FEATURES, TILE_CELL_FEATURES = _HEAD, len(layout.OFFER_CELL)
    KINDS = _KINDS

    def __init__(self, seen: Seen, games: Tensor, actions: Tensor) -> None:
        offers, size = seen["offers"], seen["sites"].shape[-1]
        self.vector, self.tiles, self.tile_mask = seen["vector"], offers[:, :, :_HEAD], offers[:, :, 0] > 0
        self.tile_cells = offers[:, :, _HEAD:].unflatten(2, (4, -1))
        places = self._pad_cells(seen)

        planes = (actions // size**2).clamp(max=_PLANES)
        is_on_grid, squares = planes < _PLANES, actions - planes * size**2
        self.kinds, self._games = torch.where(is_on_grid, planes, _PLANES + squares), games
        tiles = games.new_tensor(_OF_KINDS.tiles).index_select(0, self.kinds)
        [with_tile] = (tiles >= 0).nonzero(as_tuple=True)
        self._tiles = _Links(with_tile, (games * _TILES + tiles).index_select(0, with_tile))
        self._link_cells(seen, places, squares * is_on_grid)

    def game_of(self, per_game: Tensor) -> Tensor:
        """From `per_game` of shape (N, ...) to shape (L, ...): the row of each action's game."""
        _check_shape(per_game, "game_of", "N", self.vector.shape[:1])
        return per_game.index_select(0, self._games)

    def tile_of(self, per_tile: Tensor) -> Tensor:
        """From `per_tile` of shape (N, 10, ...) to shape (L, ...): the row of each action's tile.

        That is the tile that it takes, plays, reserves or places. Any other action gets zeros.
        """
        _check_shape(per_tile, "tile_of", "N, 10", self.tile_mask.shape)
        return self._sums(per_tile.flatten(0, 1), self._tiles)

    def cells_under(self, per_cell: Tensor) -> Tensor:
        """From `per_cell` of shape (N, C, ...) to shape (L, ...): the sum over an action's own cells.

        Those are, for example, the objective that it completes or the two cells that it covers.
        """
        _check_shape(per_cell, "cells_under", "N, C", self.cell_mask.shape)
        return self._sums(per_cell.flatten(0, 1), self._under)

    def cells_beside(self, per_cell: Tensor) -> Tensor:
        """From `per_cell` of shape (N, C, ...) to shape (L, ...): the sum over an action's neighbours.

        Those are the cells that share a side with the cells that it names, or with the tile that it places.
        """
        _check_shape(per_cell, "cells_beside", "N, C", self.cell_mask.shape)
        return self._sums(per_cell.flatten(0, 1), self._beside)

    def contacts(self, per_pair: Tensor) -> Tensor:
        """From `per_pair` of shape (N, C, 4, ...) to shape (L, ...): the sum over a placement's contacts.

        `per_pair[n, c, k]` counts for each placement that lays cell k of the tile in hand against cell c of
        the painting. This is what tells the orientations apart. Any other action gets zeros.
        """
        _check_shape(per_pair, "contacts", "N, C, 4", (*self.cell_mask.shape, 4))
        return self._sums(per_pair.flatten(0, 2), self._contacts)

    def _sums(self, table: Tensor, links: _Links) -> Tensor:
        sums = table.new_zeros(self.kinds.shape[0], *table.shape[1:])
        return sums.index_add_(0, links.actions, table.index_select(0, links.rows))

    def _pad_cells(self, seen: Seen) -> Tensor:
        """Returns the place of each listed cell among the N × C padded ones."""
        games, count, size = seen["games"], seen["vector"].shape[0], seen["sites"].shape[-1]
        sizes = games.new_zeros(count).index_add(0, games, torch.ones_like(games))
        # An exported graph cannot take a length from its data. An empty painting still gets one row.
        longest = MAX_CELLS if torch.compiler.is_exporting() else max(int(sizes.max()), 1)
        starts = torch.arange(count, device=games.device) * longest - (sizes.cumsum(0) - sizes)
        places = torch.arange(games.shape[0], device=games.device) + starts.index_select(0, games)

        def padded(rows: Tensor) -> Tensor:
            table = rows.new_zeros(count * longest, rows.shape[1]).index_put_((places,), rows)
            return table.view(count, longest, rows.shape[1])

        self.cells = padded(seen["cells"])
        self.positions = padded(torch.stack([seen["squares"] // size, seen["squares"] % size], dim=1))
        self.cell_mask = torch.arange(longest, device=games.device) < sizes[:, None]
        return places

    def _link_cells(self, seen: Seen, places: Tensor, squares: Tensor) -> None:
        count, size = seen["vector"].shape[0], seen["sites"].shape[-1]
        side, every = size + 2 * _MARGIN, torch.arange(size * size, device=places.device)
        with_margin = (every // size + _MARGIN) * side + every % size + _MARGIN
        # One more entry stands for every unused step.
        cell_at = places.new_full((count * side**2 + 1,), _NOTHING)
        cell_at[seen["games"] * side**2 + with_margin.index_select(0, seen["squares"])] = places
        origins = self._games * side**2 + with_margin.index_select(0, squares)

        def links(steps: np.ndarray) -> tuple[_Links, Tensor]:
            offsets = np.where(steps[..., 0] == -_MARGIN, 1 << 40, steps[..., 0] * side + steps[..., 1])
            reached = places.new_tensor(offsets).index_select(0, self.kinds).add_(origins[:, None])
            cells = cell_at.index_select(0, reached.clamp_(max=cell_at.shape[0] - 1).flatten())
            [found] = (cells >= 0).nonzero(as_tuple=True)
            return _Links(found // steps.shape[1], cells.index_select(0, found)), found % steps.shape[1]

        self._under, _ = links(_OF_KINDS.under)
        self._beside, sides = links(_OF_KINDS.beside)
        kinds = self.kinds.index_select(0, self._beside.actions)
        laid = places.new_tensor(_OF_KINDS.laid).flatten().index_select(0, 8 * kinds + sides)
        [placing] = (laid >= 0).nonzero(as_tuple=True)
        pairs = 4 * self._beside.rows + laid
        self._contacts = _Links(self._beside.actions.index_select(0, placing), pairs.index_select(0, placing))


def _check_shape(given: Tensor, method: str, axes: str, wanted: tuple[int, ...]) -> None:
    if tuple(given.shape[: len(wanted)]) != tuple(wanted):
        raise ValueError(
            f"Lists.{method} takes a tensor of shape ({axes}, ...), which here begins {tuple(wanted)}, "
            f"and not one of shape {tuple(given.shape)}"
        )
