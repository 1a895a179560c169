"""A convolutional actor-critic for the grid encoding.

Most of a window is empty, so each convolution is computed only at the squares where its result is used, as in
a sparse convolutional network. Filters are shared between the eight orientations and between the five
colours, so that what is learned in one holds in all.
"""

import functools
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ink_agents.networks.grid_layout import (
    ACTION,
    ACTION_PLANES,
    BESIDE_CELL,
    COLOURLESS,
    COLOURS,
    GLOBAL,
    HEAD,
    OTHER_ACTIONS,
    PLANE,
    VECTOR,
)
from ink_agents.networks.sparse import (
    CellMap,
    Seen,
    SparseNetwork,
    is_wanted,
    offer_logits,
    rows_at,
    sparse_of,
    split_actions,
    weighted_sums,
    with_zero_row,
)
from ink_env.encodings import GridEncoding
from ink_env.encodings.grid import layout
from ink_env.kernels import ORIENTATIONS
from ink_env.pieces import COLOUR_COUNT, QUILLS

_HAND = slice(PLANE("hand.0"), PLANE("hand.3") + 1)
_AREA = len(layout.AREA)
_OWN = len(layout.CELL) + _AREA  # of an offered cell: the cell and its group, before the painting's areas
_NAMING_A_CELL = [
    index
    for index, name in enumerate(GridEncoding.ACTION_PLANES)
    if name.split()[0] not in ("place", "cover", "square")
]
_PLACE_PLANES = list(range(ACTION("place 0"), ACTION("place 7") + 1))
_CELL_PLANES = [
    *_NAMING_A_CELL,
    ACTION("cover right"),
    ACTION("cover down"),
    *range(ACTION("square P"), ACTION("square R") + 1),
]
_COLUMNS = [_CELL_PLANES.index(plane) if plane in _CELL_PLANES else 0 for plane in range(ACTION_PLANES)]
_ON_CELLS = [VECTOR(f"phase.{name}") for name in ("covering", "completing", "filling", "bonus", "dropping")]
_WITH_OFFERS = [VECTOR(name) for name in ("phase.getting", "phase.crossed", "bonus.reserve_tile")]


class _Cells(NamedTuple):
    """The M cells of the paintings of a batch."""

    games: Tensor  # (M,)
    squares: Tensor  # (M,)
    planes: Tensor  # (M, planes)
    hidden: Tensor  # (M, width)


class _Scores(NamedTuple):
    """The logits of K planes of actions at each of R squares."""

    games: Tensor  # (R,)
    squares: Tensor  # (R,)
    logits: Tensor  # (R, K)


def _mlp(*sizes: int) -> nn.Sequential:
    layers = [layer for pair in pairwise(sizes) for layer in (nn.ReLU(inplace=True), nn.Linear(*pair))]
    return nn.Sequential(*layers[1:])


class GridNetwork(SparseNetwork):
    """Takes a batch of grid observations as tensors, with a window of any size.

    Returns logits of shape (N, actions), which you still have to mask, and values of shape (N,).
    `evaluate` is quicker, since it scores the legal actions alone.
    """

    laid: Tensor

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.width, half = width, width // 2
        self.context = _mlp(GLOBAL, width, width)
        self.cell_in = nn.Linear(COLOURLESS.stop - COLOURLESS.start, width)
        self.cell_out = nn.Linear(width, width)

        self.offer_own, self.offer_area = nn.Linear(_OWN - COLOUR_COUNT, width), nn.Linear(_AREA, width)
        self.offer_pair = nn.Linear(width, width)
        self.offer = _mlp(3 * width + HEAD, 2 * width, width)
        self.offer_logits = nn.Linear(width, 2)

        self.held = _mlp(_OWN - COLOUR_COUNT, width, width + 3 * half)
        self.touched, self.joined = nn.Linear(width, width + half), nn.Linear(width, half)
        self.place = _mlp(half, half, 2)  # a logit, and a gain for the critic

        self.neighbour, self.centre = nn.Linear(width, width), nn.Linear(width, width)
        self.cell_logits = nn.Linear(width, len(_NAMING_A_CELL))
        self.cover, self.square = _mlp(width, width, 1), _mlp(width, width, 1)

        self.trunk = _mlp(4 * width + 1, 4 * width, 2 * width)
        self.other_logits = nn.Linear(2 * width, OTHER_ACTIONS)
        self.value = nn.Linear(2 * width, 1)
        for head in (self.offer_logits, self.cell_logits, self.other_logits, self.value):
            nn.init.zeros_(head.weight)
            nn.init.zeros_(head.bias)
        # Where each orientation puts each cell k of the tile, as `4 * corner + k`.
        laid = 4 * torch.from_numpy(ORIENTATIONS).long().argsort(dim=1) + torch.arange(4)
        self.register_buffer("laid", laid.T.flatten(), persistent=False)

    def forward(self, observations: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        seen = sparse_of(observations)
        count, area = seen["vector"].shape[0], seen["sites"].shape[-1] ** 2
        cells, placements, others, values = self._outputs(seen)
        cells = _chosen(cells, seen["vector"][:, _ON_CELLS].sum(dim=1) > 0)
        on_cells, actions = (
            self._on_cells(seen, cells, cells.games, cells.squares),
            ACTION_PLANES * area + OTHER_ACTIONS,
        )
        every, first = (
            torch.arange(count, device=values.device),
            cells.games.new_tensor([ACTION_PLANES * area]),
        )
        places = [
            (placements.games * actions + placements.squares)[:, None]
            + area * every.new_tensor(_PLACE_PLANES),
            (cells.games * actions + cells.squares)[:, None] + area * every.new_tensor(_CELL_PLANES),
            (every * actions + first)[:, None] + torch.arange(OTHER_ACTIONS, device=values.device),
        ]
        scores = torch.cat([each.flatten() for each in (placements.logits, on_cells, others)])
        logits = scores.new_zeros(count * actions).index_put_(
            (torch.cat([each.flatten() for each in places]),), scores
        )
        return logits.view(count, actions), values

    def judge(self, seen: Seen, games: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        cells, placements, others, values = self._outputs(seen)
        if not is_wanted(actions):
            return values[:0], values
        size = seen["sites"].shape[-1]
        split = split_actions(games, actions, size)
        placing, naming = split.placements, split.on_cells
        sites = CellMap(placements.games, placements.squares, len(values), size).at(
            placing.games, placing.squares
        )
        laid = rows_at(
            placements.logits.flatten(), len(_PLACE_PLANES) * sites + placing.planes - _PLACE_PLANES[0]
        )

        # Several actions may name one cell, which is scored once.
        named, rows = (naming.games * size**2 + naming.squares).unique(return_inverse=True)
        asking = torch.zeros_like(values, dtype=torch.bool).index_fill_(0, naming.games, True)
        scores = self._on_cells(seen, _chosen(cells, asking), named // size**2, named % size**2)
        columns = rows_at(games.new_tensor(_COLUMNS), naming.planes)
        return split.logits(
            laid, rows_at(scores.flatten(), len(_CELL_PLANES) * rows + columns), others
        ), values

    def _outputs(self, seen: Seen) -> tuple[_Cells, _Scores, Tensor, Tensor]:
        """The cells, the placements, the logits (N, other actions) and the values (N,)."""
        own, games, vector = seen["cells"], seen["games"], seen["vector"]
        context = self.context(vector[:, :GLOBAL])
        # A 1×1 convolution.
        hidden = (
            (context + self.cell_in.bias)
            .index_select(0, games)
            .addmm_(own[:, COLOURLESS], self.cell_in.weight.T)
        )
        cells = _Cells(games, seen["squares"], own, self.cell_out(hidden.relu_()).relu_())

        offered, tile_logits = self._offers(seen["offers"], vector, context)
        # Each area counts once, however many cells it has.
        shares = own[:, PLANE("available")] / (32 * own[:, PLANE("area.size")]).clamp(min=4)
        painting = torch.zeros_like(context).index_add(0, games, cells.hidden * shares[:, None])
        placements, gain = self._placements(seen, cells)
        state = self.trunk(torch.cat([context, painting, offered, gain[:, None]], dim=1)).relu()
        return cells, placements, self.other_logits(state) + tile_logits, self.value(state).squeeze(1)

    def _offers(self, offers: Tensor, vector: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """A summary (N, 2 * width) of the tiles that can be had now, and their part of the other logits."""
        wanted = (offers[:, :, 0] > 0) & (vector[:, _WITH_OFFERS].sum(dim=1, keepdim=True) > 0)
        wanted[:, -1] = offers[:, -1, 0] > 0
        games, rows = wanted.nonzero(as_tuple=True)
        tiles, around = (
            rows_at(offers.flatten(0, 1), games * wanted.shape[1] + rows),
            context.index_select(0, games),
        )
        # The axes that are pooled come first, where torch is quickest to pool them.
        cells = tiles[:, HEAD:].unflatten(1, (4, -1)).transpose(0, 1)
        own = self.offer_own(cells[:, :, COLOUR_COUNT:_OWN].contiguous()) + around + self.offer_area.bias
        areas = cells[:, :, _OWN:].unflatten(2, (-1, _AREA)).permute(2, 0, 1, 3).contiguous()
        pairs = (areas @ self.offer_area.weight.T + own).relu_() @ self.offer_pair.weight.T
        best = _highest(pairs) + self.offer_pair.bias  # added last, where there are fewest rows
        hidden = self.offer(
            torch.cat([best.sum(dim=0), _highest(best), around, tiles[:, :HEAD]], dim=1)
        ).relu()

        scores = offers.new_zeros(*wanted.shape, 2).index_put((games, rows), self.offer_logits(hidden))
        taking, reserving = scores.unbind(dim=2)
        # The critic sees the tiles as the policy weighs them.
        chances = taking.detach().masked_fill(~wanted, -30).softmax(dim=1)[games, rows]
        summary = torch.zeros_like(context).index_add(0, games, hidden * chances[:, None])
        mean = torch.zeros_like(context).index_add(0, games, hidden) / QUILLS
        return torch.cat([summary, mean], dim=1), offer_logits(offers, taking, reserving)

    def _placements(self, seen: Seen, cells: _Cells) -> tuple[_Scores, Tensor]:
        """A 4×4 convolution at each free site, with one filter for all eight orientations.

        Also returns, in shape (N,), the gain that the critic expects from the placement.
        """
        placing, half = seen["vector"][:, VECTOR("phase.placing")] > 0, self.width // 2
        [placers], order = placing.nonzero(as_tuple=True), placing.cumsum(0) - 1
        cells, count = _chosen(cells, placing), placers.shape[0]
        hand = seen["offers"][:, -1, HEAD:].index_select(0, placers).unflatten(1, (4, -1))
        held = self.held(hand[:, :, COLOUR_COUNT:_OWN])
        joining, blocked, unblocked, alone = held.split([self.width, half, half, half], dim=2)

        # What each cell k of the tile gains by lying beside each cell of the painting.
        games = order.index_select(0, cells.games)
        touched, closed = self.touched(cells.hidden).split([self.width, half], dim=1)
        meeting, k = (cells.planes[:, _HAND] > 0).nonzero(as_tuple=True)
        pairs = 4 * games.index_select(0, meeting) + k
        joined = self.joined(
            (touched.index_select(0, meeting) + rows_at(joining.flatten(0, 1), pairs)).relu_()
        )
        sides = (closed[:, None] + (blocked - unblocked).index_select(0, games)).flatten(0, 1)
        sides = sides.index_put((4 * meeting + k,), joined - rows_at(unblocked.flatten(0, 1), pairs))

        # Cells of one colour are pooled before the last layers, since they mostly grow the same area.
        colours = hand[:, :, :COLOUR_COUNT]
        alike = colours @ colours.transpose(1, 2)
        bare = (alike @ (2 * unblocked) + alone).flatten(0, 1)
        placer, sites = seen["sites"].flatten(1).index_select(0, placers).nonzero(as_tuple=True)
        size = seen["sites"].shape[-1]

        # Many sites share a corner, so the sides of each empty square are added up once.
        cell_map = CellMap(games, cells.squares, count, size)
        corners = sites[:, None] + sites.new_tensor([0, 1, size, size + 1])
        is_beside = cell_map.borders().view(count, size * size)
        owners, squares = is_beside.nonzero(as_tuple=True)
        slots = CellMap(owners, squares, count, size).at(placer[:, None], corners)
        beside = cell_map.around(owners, squares, BESIDE_CELL)
        sums = weighted_sums(with_zero_row(sides.view(-1, 4 * half)), beside, None).view(-1, half)
        scores, gains = self._groups(sums, owners, slots, placer, bare, alike).unbind(dim=2)
        games = placers.index_select(0, placer)
        return _Scores(games, sites, scores), _expected(gains, scores.detach(), games, placing.shape[0])

    def _groups(
        self, sums: Tensor, owners: Tensor, slots: Tensor, placer: Tensor, bare: Tensor, alike: Tensor
    ) -> Tensor:
        """Shape (S, 8, 2): for each site and orientation, `place` summed over the cells of the tile.

        Its input is the cell's row of `bare`, plus a row of `sums` for each cell of that colour which
        touches the painting. Row `4 * slot + k` is for cell k on that empty square, and `slots` (S, 4) are
        those at each site's corners.
        """
        alike, shares = alike.flatten(0, 1), alike.sum(dim=2).reciprocal().view(-1, 1)
        untouched, none = self.place(bare) * shares, sums.shape[0]

        def change(cells: Tensor, added: Tensor) -> Tensor:
            return self.place(rows_at(bare, cells) + added) * rows_at(shares, cells) - rows_at(
                untouched, cells
            )

        # Mostly one cell of a colour touches, and then the result is the same at every site.
        laid = (4 * owners[:, None] + torch.arange(4, device=owners.device)).flatten()
        rows, k = (rows_at(alike, laid) > 0).nonzero(as_tuple=True)
        lone = change(4 * rows_at(owners, rows // 4) + k, rows_at(sums, rows))
        lone = lone.new_zeros(none + 1, 2).index_add(0, rows, lone)
        at_corners = (
            (4 * slots[:, :, None] + torch.arange(4, device=owners.device)).clamp(max=none).flatten(1)
        )
        rows = at_corners.index_select(1, self.laid.view(4, 8).T.flatten()).view(-1, 4)
        groups = rows_at(alike.view(-1, 4, 4), placer)
        is_crowded = ((rows < none).to(alike.dtype).view(-1, 8, 4) @ groups).view(-1, 4) > 1
        totals = weighted_sums(lone, rows.masked_fill(is_crowded, none), None)

        placements, k = is_crowded.nonzero(as_tuple=True)
        cells = 4 * rows_at(placer, placements // 8) + k
        summed = torch.where(rows_at(alike, cells) > 0, rows_at(rows, placements), none)
        added = weighted_sums(with_zero_row(sums), summed, None)
        totals = totals.index_add(0, placements, change(cells, added)).view(-1, 8, 2)
        return totals + rows_at(untouched.view(-1, 4, 2).sum(dim=1), placer)[:, None]

    def _on_cells(self, seen: Seen, cells: _Cells, games: Tensor, squares: Tensor) -> Tensor:
        """Shape (R, _CELL_PLANES): a 3×3 convolution in the shape of a cross, at R of the `cells`."""
        cell_map = CellMap(cells.games, cells.squares, seen["vector"].shape[0], seen["sites"].shape[-1])
        beside, own = (
            cell_map.around(games, squares, BESIDE_CELL),
            rows_at(cells.hidden, cell_map.at(games, squares)),
        )
        centre, neighbours = self.centre(own), rows_at(with_zero_row(self.neighbour(cells.hidden)), beside)
        by_colour = rows_at(with_zero_row(cells.planes[:, COLOURS]), beside).transpose(1, 2) @ neighbours
        scores = [
            self.cell_logits((centre + neighbours.sum(dim=1)).relu_()),
            self.cover(own[:, None] + rows_at(with_zero_row(cells.hidden), beside[:, :2])).squeeze(2),
            self.square((centre[:, None] + by_colour).relu_()).squeeze(2),
        ]
        return torch.cat(scores, dim=1)


def _highest(stack: Tensor) -> Tensor:
    """`amax` over the first axis, with a quicker gradient."""
    return functools.reduce(lambda most, other: most + (other - most).relu_(), stack.unbind())


def _chosen(cells: _Cells, games: Tensor) -> _Cells:
    rows = games.index_select(0, cells.games).nonzero().squeeze(1)
    return _Cells(*(field.index_select(0, rows) for field in cells))


def _expected(gains: Tensor, logits: Tensor, games: Tensor, count: int) -> Tensor:
    """For each game, the mean of the `gains` in its rows, weighted by the softmax of their `logits`."""
    zeros = logits.new_zeros(count)
    highest = zeros.scatter_reduce(0, games, logits.amax(dim=1), "amax", include_self=False)
    weights = (logits - highest[games, None]).exp()
    total = zeros.index_add(0, games, weights.sum(dim=1)).clamp(min=1)
    return zeros.index_add(0, games, (weights * gains).sum(dim=1)) / total
