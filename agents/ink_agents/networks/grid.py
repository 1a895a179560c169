"""A convolutional actor-critic for the grid encoding.

Most of a window is empty, so each convolution is computed only at the squares where its result is used, as in
a sparse convolutional network. Filters are shared between the eight orientations and between the five
colours, so that what is learned in one holds in all.
"""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ink_env.encodings import GridEncoding
from ink_env.encodings.grid import layout
from ink_env.kernels import ORIENTATIONS
from ink_env.pieces import COLOUR_COUNT, QUILLS

_PLANE, _ACTION = GridEncoding.PLANES.index, GridEncoding.ACTION_PLANES.index
_OTHER, _VECTOR = GridEncoding.OTHER_ACTIONS.index, GridEncoding.VECTOR.index
_COLOURS = slice(_PLANE("colour.P"), _PLANE("available"))
_COLOURLESS = slice(_PLANE("available"), _PLANE("hand.0"))
_HAND = slice(_PLANE("hand.0"), _PLANE("hand.3") + 1)
_GLOBAL = _VECTOR("palette.P")  # the features before this one name no colour
_HEAD, _AREA = len(layout.OFFER_HEAD), len(layout.AREA)
_OWN = len(layout.CELL) + _AREA  # of an offered cell: the cell and its group, before the painting's areas
_CELL_PLANES = [
    index
    for index, name in enumerate(GridEncoding.ACTION_PLANES)
    if name.split()[0] not in ("place", "cover", "square")
]
_ON_CELLS = [_VECTOR(f"phase.{name}") for name in ("covering", "completing", "filling", "bonus", "dropping")]
_WITH_OFFERS = [_VECTOR(name) for name in ("phase.getting", "phase.crossed", "bonus.reserve_tile")]
# From a site's top-left square to the two squares beside each of its corners, and from a cell to its four.
_BESIDE_SITE = ((0, -1), (-1, 0), (0, 2), (-1, 1), (1, -1), (2, 0), (1, 2), (2, 1))
_BESIDE_CELL = ((0, 1), (1, 0), (0, -1), (-1, 0))


class _Cells(NamedTuple):
    """The M cells of the paintings of a batch."""

    games: Tensor  # (M,)
    squares: Tensor  # (M,)
    planes: Tensor  # (M, planes)
    hidden: Tensor  # (M, width)


class _Scores(NamedTuple):
    """The logits of K actions at each of R squares."""

    games: Tensor  # (R,)
    actions: Tensor  # (R, K)
    logits: Tensor  # (R, K)


def _mlp(*sizes: int) -> nn.Sequential:
    layers = [layer for pair in pairwise(sizes) for layer in (nn.ReLU(inplace=True), nn.Linear(*pair))]
    return nn.Sequential(*layers[1:])


class GridNetwork(nn.Module):
    """Takes a batch of grid observations as tensors, with a window of any size.

    Returns logits of shape (N, actions), which you still have to mask, and values of shape (N,).
    """

    laid: Tensor

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.width, half = width, width // 2
        self.context = _mlp(_GLOBAL, width, width)
        self.cell_in = nn.Linear(_COLOURLESS.stop - _COLOURLESS.start, width)
        self.cell_out = nn.Linear(width, width)

        self.offer_own, self.offer_area = nn.Linear(_OWN - COLOUR_COUNT, width), nn.Linear(_AREA, width)
        self.offer_pair = nn.Linear(width, width)
        self.offer = _mlp(3 * width + _HEAD, 2 * width, width)
        self.offer_logits = nn.Linear(width, 2)

        self.held = _mlp(_OWN - COLOUR_COUNT, width, width + 3 * half)
        self.touched, self.joined = nn.Linear(width, width + half), nn.Linear(width, half)
        self.place = _mlp(half, half, 2)  # a logit, and a gain for the critic

        self.neighbour, self.centre = nn.Linear(width, width), nn.Linear(width, width)
        self.cell_logits = nn.Linear(width, len(_CELL_PLANES))
        self.cover, self.square = _mlp(width, width, 1), _mlp(width, width, 1)

        self.trunk = _mlp(4 * width + 1, 4 * width, 2 * width)
        self.other_logits = nn.Linear(2 * width, len(GridEncoding.OTHER_ACTIONS))
        self.value = nn.Linear(2 * width, 1)
        for head in (self.offer_logits, self.cell_logits, self.other_logits, self.value):
            nn.init.zeros_(head.weight)
            nn.init.zeros_(head.bias)
        # Where each orientation puts each cell k of the tile, as `4 * corner + k`.
        laid = 4 * torch.from_numpy(ORIENTATIONS).long().argsort(dim=1) + torch.arange(4)
        self.register_buffer("laid", laid.T.flatten(), persistent=False)

    def forward(self, observations: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Unmasked logits of shape (N, actions), and values of shape (N,)."""
        planes, offers, vector = observations["planes"], observations["offers"], observations["vector"]
        count, size = planes.shape[0], planes.shape[-1]
        planes = planes.flatten(2)
        context = self.context(vector[:, :_GLOBAL])

        # A 1×1 convolution.
        games, squares = (planes[:, _PLANE("tile")] > 0).nonzero(as_tuple=True)
        own = planes[games, :, squares]
        hidden = (self.cell_in(own[:, _COLOURLESS]) + context.index_select(0, games)).relu_()
        cells = _Cells(games, squares, own, self.cell_out(hidden).relu_())

        offered, offer_logits = self._offers(offers, vector, context)
        # Each area counts once, however many cells it has.
        shares = own[:, _PLANE("available")] / (8 * own[:, _PLANE("area.size")]).clamp(min=1)
        painting = torch.zeros_like(context).index_add(0, games, cells.hidden * shares[:, None]) / 4
        placements, gain = self._placements(planes, offers, vector, cells, size)
        state = self.trunk(torch.cat([context, painting, offered, gain[:, None]], dim=1)).relu()

        others = self.other_logits(state) + offer_logits
        spatial = len(GridEncoding.ACTION_PLANES) * size * size
        actions = spatial + others.shape[1]
        off_grid = _Scores(torch.arange(count).to(games), torch.arange(spatial, actions).to(games), others)
        parts = (placements, self._on_cells(vector, cells, size), off_grid)
        places = torch.cat([(part.games[:, None] * actions + part.actions).flatten() for part in parts])
        scores = torch.cat([part.logits.flatten() for part in parts])
        logits = scores.new_zeros(count * actions).index_put_((places,), scores)
        return logits.view(count, actions), self.value(state).squeeze(1)

    def _offers(self, offers: Tensor, vector: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """A summary (N, 2 * width) of the tiles that can be had now, and their part of the other logits."""
        wanted = (offers[:, :, 0] > 0) & (vector[:, _WITH_OFFERS].sum(dim=1, keepdim=True) > 0)
        wanted[:, -1] = offers[:, -1, 0] > 0
        games, rows = wanted.nonzero(as_tuple=True)
        tiles, around = offers[games, rows], context.index_select(0, games)
        cells = tiles[:, _HEAD:].unflatten(1, (4, -1))
        own = self.offer_own(cells[:, :, COLOUR_COUNT:_OWN]) + around[:, None]
        pairs = (own[:, :, None] + self.offer_area(cells[:, :, _OWN:].unflatten(2, (-1, _AREA)))).relu_()
        best = self.offer_pair(pairs).amax(dim=2)
        hidden = self.offer(
            torch.cat([best.sum(dim=1), best.amax(dim=1), around, tiles[:, :_HEAD]], dim=1)
        ).relu()

        scores = offers.new_zeros(*wanted.shape, 2).index_put((games, rows), self.offer_logits(hidden))
        taking, reserving = scores.unbind(dim=2)
        crossing = offers[:, :, layout.OFFER_HEAD.index("crossing")] > 0
        logits = offers.new_zeros(offers.shape[0], len(GridEncoding.OTHER_ACTIONS))
        logits[:, _OTHER("take 1") : _OTHER("take 6") + 1] = taking[:, :QUILLS]
        logits[:, _OTHER("cross")] = taking.masked_fill(~crossing, -30).logsumexp(dim=1)
        logits[:, _OTHER("play 1") : _OTHER("play 1") + layout.SHOWN_RESERVED] = taking[:, QUILLS:-1]
        logits[:, _OTHER("reserve 1") : _OTHER("reserve 6") + 1] = reserving[:, :QUILLS]
        # The critic sees the tiles as the policy weighs them.
        chances = taking.detach().masked_fill(~wanted, -30).softmax(dim=1)[games, rows]
        summary = torch.zeros_like(context).index_add(0, games, hidden * chances[:, None])
        mean = torch.zeros_like(context).index_add(0, games, hidden) / QUILLS
        return torch.cat([summary, mean], dim=1), logits

    def _placements(
        self, planes: Tensor, offers: Tensor, vector: Tensor, cells: _Cells, size: int
    ) -> tuple[_Scores, Tensor]:
        """A 4×4 convolution at each free site, with one filter for all eight orientations.

        Also returns, in shape (N,), the gain that the critic expects from the placement.
        """
        placing = vector[:, _VECTOR("phase.placing")] > 0
        order = placing.cumsum(0) - 1  # of a game among those that place
        cells = _chosen(cells, placing)
        hand = offers[placing, -1, _HEAD:].unflatten(1, (4, -1))
        half = self.width // 2
        held = self.held(hand[:, :, COLOUR_COUNT:_OWN])
        joining, blocked, unblocked, alone = held.split([self.width, half, half, half], dim=2)

        # What it means for each cell k of the tile to lie beside each cell of the painting, or by nothing.
        games = order[cells.games]
        touched, closed = self.touched(cells.hidden).split([self.width, half], dim=1)
        joined = self.joined((touched[:, None] + joining.index_select(0, games)).relu_())
        apart = closed[:, None] + blocked.index_select(0, games)
        sides = torch.cat([torch.where(cells.planes[:, _HAND, None] > 0, joined, apart), unblocked])

        games, sites = ((planes[:, _PLANE("site")] > 0) & placing[:, None]).nonzero(as_tuple=True)
        beside = _cells_at(cells, games, sites, _BESIDE_SITE, planes.shape[0], size)
        beside = torch.where(beside < 0, cells.games.shape[0] + order[games, None], beside)
        corners = sides.index_select(0, beside.flatten()).view(-1, 4, 2, 4, half).sum(dim=2)
        laid = corners.flatten(1, 2).index_select(1, self.laid).view(-1, 4, 8 * half)

        # Cells of one colour are pooled before the last layers, since they mostly grow the same area.
        colours = hand[:, :, :COLOUR_COUNT]
        alike = (colours @ colours.transpose(1, 2)).index_select(0, order[games])
        groups = (alike @ laid).view(-1, 4, 8, half) + alone.index_select(0, order[games])[:, :, None]
        scores, gains = (self.place(groups) / alike.sum(dim=2)[:, :, None, None]).sum(dim=1).unbind(dim=2)
        actions = _actions(range(_ACTION("place 0"), _ACTION("place 7") + 1), sites, size)
        return _Scores(games, actions, scores), _expected(gains, scores.detach(), games, planes.shape[0])

    def _on_cells(self, vector: Tensor, cells: _Cells, size: int) -> _Scores:
        """A 3×3 convolution in the shape of a cross, for the moves that name a cell."""
        cells = _chosen(cells, vector[:, _ON_CELLS].sum(dim=1) > 0)
        beside = _cells_at(cells, cells.games, cells.squares, _BESIDE_CELL, vector.shape[0], size)
        centre, there = self.centre(cells.hidden), (beside >= 0)[:, :, None]
        beside = beside.clamp(min=0).flatten()

        def of_neighbours(features: Tensor) -> Tensor:
            return features.index_select(0, beside).view(-1, 4, features.shape[1]) * there

        neighbours = of_neighbours(self.neighbour(cells.hidden))
        by_colour = of_neighbours(cells.planes[:, _COLOURS]).transpose(1, 2) @ neighbours
        scores = [
            self.cell_logits((centre + neighbours.sum(dim=1)).relu_()),
            self.cover(cells.hidden[:, None] + of_neighbours(cells.hidden)[:, :2]).squeeze(2),
            self.square((centre[:, None] + by_colour).relu_()).squeeze(2),
        ]
        squares = range(_ACTION("square P"), _ACTION("square R") + 1)
        planes = [*_CELL_PLANES, _ACTION("cover right"), _ACTION("cover down"), *squares]
        return _Scores(cells.games, _actions(planes, cells.squares, size), torch.cat(scores, dim=1))


def _chosen(cells: _Cells, games: Tensor) -> _Cells:
    rows = games[cells.games].nonzero().squeeze(1)
    return _Cells(*(field.index_select(0, rows) for field in cells))


def _cells_at(
    cells: _Cells, games: Tensor, squares: Tensor, steps: tuple[tuple[int, int], ...], count: int, size: int
) -> Tensor:
    """Shape (len(squares), len(steps)): the number of the cell at each step from each square, or -1."""
    padded = size + 4

    def place(games: Tensor, squares: Tensor) -> Tensor:
        return (games * padded + squares // size + 1) * padded + squares % size + 1

    numbers = games.new_full((count * padded * padded,), -1)
    numbers[place(cells.games, cells.squares)] = torch.arange(cells.games.shape[0], device=games.device)
    return numbers[
        place(games, squares)[:, None] + games.new_tensor([down * padded + right for down, right in steps])
    ]


def _expected(gains: Tensor, logits: Tensor, games: Tensor, count: int) -> Tensor:
    """For each game, the mean of the `gains` in its rows, weighted by the softmax of their `logits`."""
    zeros = logits.new_zeros(count)
    highest = zeros.scatter_reduce(0, games, logits.amax(dim=1), "amax", include_self=False)
    weights = (logits - highest[games, None]).exp()
    total = zeros.index_add(0, games, weights.sum(dim=1)).clamp(min=1)
    return zeros.index_add(0, games, (weights * gains).sum(dim=1)) / total


def _actions(planes: Iterable[int], squares: Tensor, size: int) -> Tensor:
    return squares[:, None] + size * size * squares.new_tensor(list(planes))
