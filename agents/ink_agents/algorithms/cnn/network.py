"""A convolutional actor-critic for the grid encoding.

Most of a window is empty, so each convolution is computed only at the squares where its result is used, as in
a sparse convolutional network. Filters are shared between the eight orientations and between the five
colours, so that what is learned in one holds in all. `kernel.py` computes the same for play, and a test holds
the two together.
"""

import functools
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ink_agents.adapters.networks.base import GridModule, Seen, sparse_of
from ink_agents.algorithms.cnn.indices import (
    Actions,
    Hands,
    Named,
    Offers,
    Positions,
    Sites,
    actions_of,
    cells_of,
    named_of,
    positions_of,
)
from ink_agents.algorithms.cnn.layers import AREA, CELL_PLANES, NAMING_A_CELL, OWN, PLACE_PLANES
from ink_agents.algorithms.grid.layout import ACTION_PLANES, COLOURLESS, GLOBAL, HEAD, OTHER_ACTIONS, VECTOR
from ink_agents.algorithms.grid.sparse import (
    is_wanted,
    offer_logits,
    rows_at,
    weighted_sums,
    with_zero_row,
)
from ink_env.encodings import Legal
from ink_env.kernels import ORIENTATIONS
from ink_env.pieces import COLOUR_COUNT, QUILLS

_ON_CELLS = [VECTOR(f"phase.{name}") for name in ("covering", "completing", "filling", "bonus", "dropping")]

Prepared = tuple[Positions, Actions | None]


def _mlp(*sizes: int) -> nn.Sequential:
    layers = [layer for pair in pairwise(sizes) for layer in (nn.ReLU(inplace=True), nn.Linear(*pair))]
    return nn.Sequential(*layers[1:])


class GridNetwork(GridModule):
    """The convolutional policy and critic of `cnn`, as a torch module for a window of any size.

    `width` is its number of channels, which is 32 by default. It starts with random weights, and
    `load_network("cnn")` gives a trained one.

    Call it with a batch of grid observations as tensors. It returns logits of shape (N, actions), which you
    still have to mask, and values of shape (N,). `evaluate` is quicker, since it scores the legal actions
    alone.
    """

    laid: Tensor  # This constant, of shape (32,), says where each orientation puts each cell of a tile.

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.width, half = width, width // 2
        self.context = _mlp(GLOBAL, width, width)
        self.cell_in = nn.Linear(COLOURLESS.stop - COLOURLESS.start, width)
        self.cell_out = nn.Linear(width, width)

        self.offer_own, self.offer_area = nn.Linear(OWN - COLOUR_COUNT, width), nn.Linear(AREA, width)
        self.offer_pair = nn.Linear(width, width)
        self.offer = _mlp(3 * width + HEAD, 2 * width, width)
        self.offer_logits = nn.Linear(width, 2)

        self.held = _mlp(OWN - COLOUR_COUNT, width, width + 3 * half)
        self.touched, self.joined = nn.Linear(width, width + half), nn.Linear(width, half)
        self.place = _mlp(half, half, 2)  # a logit, and a gain for the critic

        self.neighbour, self.centre = nn.Linear(width, width), nn.Linear(width, width)
        self.cell_logits = nn.Linear(width, len(NAMING_A_CELL))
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

    def forward(self, observations: Seen, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Return logits of shape (N, actions) and values of shape (N,), for the dict of `observations` as
        tensors.

        It is quick without `masks`, and so ignores them. An illegal action's logit has no meaning.
        """
        seen = sparse_of(observations)
        count, area = seen["vector"].shape[0], seen["sites"].shape[-1] ** 2
        positions, actions = positions_of(seen, self.laid), ACTION_PLANES * area + OTHER_ACTIONS
        hidden, placements, others, values = self._outputs(positions)
        cells, sites = cells_of(seen, seen["vector"][:, _ON_CELLS].sum(dim=1) > 0), positions.sites
        games, squares = rows_at(seen["games"], cells), rows_at(seen["squares"], cells)
        on_cells = self._on_cells(hidden, named_of(seen, cells, games, squares))
        every, first = torch.arange(count, device=values.device), games.new_tensor([ACTION_PLANES * area])
        places = [
            (sites.games * actions + sites.squares)[:, None] + area * every.new_tensor(PLACE_PLANES),
            (games * actions + squares)[:, None] + area * every.new_tensor(CELL_PLANES),
            (every * actions + first)[:, None] + torch.arange(OTHER_ACTIONS, device=values.device),
        ]
        scores = torch.cat([each.flatten() for each in (placements, on_cells, others)])
        logits = scores.new_zeros(count * actions).index_put_(
            (torch.cat([each.flatten() for each in places]),), scores
        )
        return logits.view(count, actions), values

    def judge(self, seen: Seen, games: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Return logits (L,) and values (N,) from tensors. `evaluate` does the same from arrays.

        `seen` holds N observations as `GridEncoding.observe_sparse` gives them. `actions` lists L actions,
        and `games` says which game each belongs to.
        """
        return self.score(self._prepared(seen, games, actions))

    def prepare(self, observations: Mapping[str, NDArray[Any]], legal: Legal) -> Prepared:
        """Do the part of `evaluate` that depends on no weight, for a batch that is scored more than once.

        `observations` and `legal` are as in `evaluate`. Give the result to `score`.
        """
        return self._prepared(*self._inputs(observations, legal))

    def score(self, prepared: Prepared) -> tuple[Tensor, Tensor]:
        """Return logits (L,) and values (N,) for the batch that `prepare` has `prepared`."""
        positions, actions = prepared
        hidden, placements, others, values = self._outputs(positions)
        if actions is None:
            return values[:0], values
        on_cells = rows_at(self._on_cells(hidden, actions.named).flatten(), actions.on_cells)
        laid = rows_at(placements.flatten(), actions.placements)
        return actions.split.logits(laid, on_cells, others), values

    def _prepared(self, seen: Seen, games: Tensor, actions: Tensor) -> Prepared:
        positions = positions_of(seen, self.laid)
        return positions, actions_of(seen, positions.sites, games, actions) if is_wanted(actions) else None

    def _outputs(self, positions: Positions) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The cells (M, width), the logits (S, 8) and (N, other actions), and the values (N,)."""
        context, games, sites = self.context(positions.vector[:, :GLOBAL]), positions.games, positions.sites
        # A 1×1 convolution.
        hidden = (context + self.cell_in.bias).index_select(0, games)
        hidden = self.cell_out(hidden.addmm_(positions.planes, self.cell_in.weight.T).relu_()).relu_()

        offered, tile_logits = self._offers(positions.offers, context)
        painting = torch.zeros_like(context).index_add(0, games, hidden * positions.shares)
        placements, gains = self._placements(hidden, positions.hands, sites).unbind(dim=2)
        gain = _expected(gains, placements.detach(), sites.games, context.shape[0])
        state = self.trunk(torch.cat([context, painting, offered, gain[:, None]], dim=1)).relu()
        return hidden, placements, self.other_logits(state) + tile_logits, self.value(state).squeeze(1)

    def _offers(self, offers: Offers, context: Tensor) -> tuple[Tensor, Tensor]:
        """A summary (N, 2 * width) of the tiles that can be had now, and their part of the other logits."""
        games, rows, around = offers.games, offers.rows, context.index_select(0, offers.games)
        own = self.offer_own(offers.own) + (around + self.offer_area.bias)
        pairs = (offers.areas @ self.offer_area.weight.T + own).relu_() @ self.offer_pair.weight.T
        best = _highest(pairs) + self.offer_pair.bias  # added last, where there are fewest rows
        hidden = self.offer(torch.cat([best.sum(dim=0), _highest(best), around, offers.head], dim=1)).relu()

        scores = context.new_zeros(*offers.wanted.shape, 2).index_put(
            (games, rows), self.offer_logits(hidden)
        )
        taking, reserving = scores.unbind(dim=2)
        # The critic sees the tiles as the policy weighs them.
        chances = taking.detach().masked_fill(~offers.wanted, -30).softmax(dim=1)[games, rows]
        summary = torch.zeros_like(context).index_add(0, games, hidden * chances[:, None])
        mean = torch.zeros_like(context).index_add(0, games, hidden) / QUILLS
        return torch.cat([summary, mean], dim=1), offer_logits(offers.heads, taking, reserving)

    def _placements(self, hidden: Tensor, hands: Hands, sites: Sites) -> Tensor:
        """A 4×4 convolution at each free site, with one filter for all eight orientations.

        Shape (S, 8, 2): a logit, and the gain that the critic expects. Each is `place` summed over the cells
        of the tile, whose input is the cell's row of `bare`, plus a row of `sums` for each cell of that
        colour which touches the painting.
        """
        half = self.width // 2
        joining, blocked, unblocked, alone = self.held(hands.held).split(
            [self.width, half, half, half], dim=2
        )

        # What each cell k of the tile gains by lying beside each cell of the painting.
        touched, closed = self.touched(rows_at(hidden, hands.cells)).split([self.width, half], dim=1)
        met = touched.index_select(0, hands.meeting) + rows_at(joining.flatten(0, 1), hands.pairs)
        joined = self.joined(met.relu_()) - rows_at(unblocked.flatten(0, 1), hands.pairs)
        sides = (closed[:, None] + (blocked - unblocked).index_select(0, hands.placers)).flatten(0, 1)
        sides = sides.index_put((hands.sides,), joined)
        sums = weighted_sums(with_zero_row(sides.view(-1, 4 * half)), sites.beside, None).view(-1, half)

        # Cells of one colour are pooled before the last layers, since they mostly grow the same area.
        bare = (hands.alike @ (2 * unblocked) + alone).flatten(0, 1)
        shares = hands.alike.sum(dim=2).reciprocal().view(-1, 1)
        untouched = self.place(bare) * shares

        def change(cells: Tensor, added: Tensor) -> Tensor:
            after = self.place(rows_at(bare, cells) + added) * rows_at(shares, cells)
            return after - rows_at(untouched, cells)

        lone = change(sites.lone_cells, rows_at(sums, sites.lone_rows))
        lone = lone.new_zeros(sums.shape[0] + 1, 2).index_add(0, sites.lone_rows, lone)
        crowded = change(sites.crowded_cells, weighted_sums(with_zero_row(sums), sites.crowded_rows, None))
        totals = weighted_sums(lone, sites.lone_of_placements, None)
        totals = totals.index_add(0, sites.crowded_placements, crowded).view(-1, 8, 2)
        return totals + rows_at(untouched.view(-1, 4, 2).sum(dim=1), sites.placers)[:, None]

    def _on_cells(self, hidden: Tensor, named: Named) -> Tensor:
        """Shape (R, CELL_PLANES): a 3×3 convolution in the shape of a cross, at the named cells."""
        hidden = rows_at(hidden, named.cells)
        own, beside = rows_at(hidden, named.own), named.beside
        centre, neighbours = self.centre(own), rows_at(with_zero_row(self.neighbour(hidden)), beside)
        scores = [
            self.cell_logits((centre + neighbours.sum(dim=1)).relu_()),
            self.cover(own[:, None] + rows_at(with_zero_row(hidden), beside[:, :2])).squeeze(2),
            self.square((centre[:, None] + named.colours @ neighbours).relu_()).squeeze(2),
        ]
        return torch.cat(scores, dim=1)


def _highest(stack: Tensor) -> Tensor:
    """`amax` over the first axis, with a quicker gradient."""
    return functools.reduce(lambda most, other: most + (other - most).relu_(), stack.unbind())


def _expected(gains: Tensor, logits: Tensor, games: Tensor, count: int) -> Tensor:
    """For each game, the mean of the `gains` in its rows, weighted by the softmax of their `logits`."""
    zeros = logits.new_zeros(count)
    highest = zeros.scatter_reduce(0, games, logits.amax(dim=1), "amax", include_self=False)
    weights = (logits - highest[games, None]).exp()
    total = zeros.index_add(0, games, weights.sum(dim=1)).clamp(min=1)
    return zeros.index_add(0, games, (weights * gains).sum(dim=1)) / total
