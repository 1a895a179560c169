"""The network in torch, for learning. `kernel.py` computes the same, and a test holds the two together."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ink_agents.adapters.networks.base import GridModule, Seen
from ink_agents.algorithms.grid.layout import (
    ACTION,
    BESIDE_CELL,
    BESIDE_SITE,
    COLOURLESS,
    COLOURS,
    GLOBAL,
    HEAD,
    OFFER_CELL,
    PLANE,
)
from ink_agents.algorithms.grid.sparse import (
    CellMap,
    Listed,
    index_of,
    is_wanted,
    offer_logits,
    rows_at,
    split_actions,
    weighted_sums,
    with_zero_row,
)
from ink_agents.algorithms.zero.layers import (
    BY_COLOUR,
    FAR,
    HEADS,
    LAID,
    LOOKS,
    NEARBY,
    WALL_SHARE,
    layers_of,
)
from ink_env.encodings.grid import layout
from ink_env.pieces import COLOUR_COUNT

_IN_OFFER = layout.OFFER_CELL.index


class _Painting(NamedTuple):
    """The M cells of a batch. Each tensor has one more row, of zeros, for an empty square."""

    map: CellMap
    hidden: Tensor  # (M + 1, width)
    colours: Tensor  # (M + 1,), from 1; 0 unless the cell is available
    looks: Tensor  # (M + 1,), as LOOKS makes them


class ZeroNetwork(GridModule):
    """The network of `zero`, with `width` channels and `depth` residual blocks for the whole position."""

    laid: Tensor
    looks: Tensor

    def __init__(self, width: int = 64, depth: int = 1) -> None:
        super().__init__()
        self.width, self.depth = width, depth
        for name, (inputs, outputs, bias) in layers_of(width, depth).items():
            self.add_module(name, layer := nn.Linear(inputs, outputs, bias))
            nn.init.normal_(layer.weight, std=0 if name in HEADS else inputs**-0.5)
            if name in HEADS:
                nn.init.zeros_(layer.bias)
        self.register_buffer("laid", torch.tensor(LAID), persistent=False)
        self.register_buffer("looks", torch.tensor(LOOKS), persistent=False)

    def __getattr__(self, name: str) -> Any:
        """Tells a type checker that the layers are there."""
        return super().__getattr__(name)

    def judge(self, seen: Seen, games: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        vector, offers = seen["vector"], seen["offers"]
        context = self.context(vector[:, :GLOBAL]).relu_()
        painting, areas = self._cells(seen, self.for_cells(context))
        own = vector[:, GLOBAL : GLOBAL + BY_COLOUR * COLOUR_COUNT].unflatten(1, (BY_COLOUR, -1))
        colours = self.colour(areas + self.colour_in(own.transpose(1, 2)))
        colours = (colours + self.for_colours(context)[:, None]).relu_()
        offered, tile_logits, hand = self._offers(offers, self.colour_out(colours), self.for_tiles(context))
        state = self.trunk(torch.cat([context, areas.sum(dim=1) / 2, colours.sum(dim=1) / 2, offered], dim=1))
        for number in range(self.depth):
            inner = self.get_submodule(f"block{number}_in")(state.relu()).relu_()
            state = state + self.get_submodule(f"block{number}_out")(inner)
        state = state.relu()
        # A win adds a fixed sum to the return, and its chance is a logistic curve.
        level, odds = self.value(state).unbind(dim=1)
        values = level + odds.mul(4).sigmoid() - 0.5
        if not is_wanted(actions):
            return values[:0], values

        aim, split = self.aim(state), split_actions(games, actions, seen["sites"].shape[-1])
        return split.logits(
            self._placements(painting, offers, hand, aim, split.placements),
            self._on_cells(painting, aim, split.on_cells),
            self.other_logits(state) + tile_logits,
        ), values

    def _cells(self, seen: Seen, context: Tensor) -> tuple[_Painting, Tensor]:
        """The cells, and their sum for each game and colour (N, colours, width)."""
        cells, games, count = seen["cells"], seen["games"], context.shape[0]
        hidden = context.index_select(0, games).addmm_(cells[:, COLOURLESS], self.cell_in.weight.T).relu_()
        hidden = self.cell_out(hidden).relu_()
        available, colour = cells[:, PLANE("available")], index_of(cells[:, COLOURS])
        codes, numbers = (colour + 1) * available.long(), torch.arange(games.shape[0], device=games.device)
        looks = torch.where(
            cells[:, PLANE("area.single")] > 0, -1 - numbers, (cells @ self.looks).round().long()
        )
        cell_map = CellMap(games, seen["squares"], count, seen["sites"].shape[-1])

        # Each area counts once, however many cells it has.
        shares = available.clamp(min=WALL_SHARE) / (8 * cells[:, PLANE("area.size")]).clamp(min=1)
        slots = games * COLOUR_COUNT + colour
        areas = hidden.new_zeros(count * COLOUR_COUNT, self.width).index_add(
            0, slots, hidden * shares[:, None]
        )

        # So does each place where two open areas of one colour lie close together.
        open_codes = codes * cells[:, PLANE("area.open")].long()
        near = cell_map.around(games, seen["squares"], NEARBY)
        is_pair = (rows_at(with_zero_row(open_codes), near) == open_codes[:, None]) & (open_codes > 0)[
            :, None
        ]
        first, steps = (is_pair & (rows_at(with_zero_row(looks), near) != looks[:, None])).nonzero(
            as_tuple=True
        )
        both = hidden.index_select(0, first) + hidden.index_select(0, near[first, steps])
        areas = areas.index_add(0, slots[first], self.pair_out(self.pair_in(both).relu_()))
        painting = _Painting(cell_map, *map(with_zero_row, (hidden, codes, looks)))
        return painting, areas.view(count, COLOUR_COUNT, self.width)

    def _offers(self, offers: Tensor, colours: Tensor, context: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The tiles pooled (N, 3 * width), their part of the other logits, and the hand (N, 4, width)."""
        present = offers[:, :, 0] > 0
        games, rows = present.nonzero(as_tuple=True)
        tiles = offers.flatten(0, 1).index_select(0, games * present.shape[1] + rows)
        cells = tiles[:, HEAD:].reshape(-1, OFFER_CELL)
        slots = index_of(cells[:, :COLOUR_COUNT]).view(-1, 4) + COLOUR_COUNT * games[:, None]
        hidden = colours.flatten(0, 1).index_select(0, slots.flatten())
        hidden = hidden.addmm_(cells[:, COLOUR_COUNT:], self.offer_in.weight.T).relu_()
        hidden = self.offer_out(hidden).relu_().view(-1, 4, self.width)
        shares = (8 * cells[:, _IN_OFFER("group.size")]).clamp(min=1).reciprocal().view(-1, 4, 1)
        tile = self.tile((hidden * shares).sum(dim=1)) + self.tile_in(tiles[:, :HEAD])
        tile = (tile + context.index_select(0, games)).relu_()
        scores = offers.new_zeros(*present.shape, 3).index_put((games, rows), self.tile_logits(tile))
        taking, reserving, heed = scores.unbind(dim=2)

        # The critic gets the sum of the tiles, those that it heeds most, and the one in hand.
        attention = heed.masked_fill(~present, FAR)[:, :-1].softmax(dim=1)
        is_held = rows == present.shape[1] - 1
        weights = [~is_held / 3, torch.cat([attention, attention[:, :1] * 0], dim=1)[games, rows], is_held]
        summary = [torch.zeros_like(context).index_add(0, games, tile * each[:, None]) for each in weights]
        [held] = is_held.nonzero(as_tuple=True)
        hand = hidden.new_zeros(offers.shape[0], 4, self.width).index_put(
            (games[held],), hidden.index_select(0, held)
        )
        return torch.cat(summary, dim=1), offer_logits(offers, taking, reserving), hand

    def _placements(
        self, painting: _Painting, offers: Tensor, hand: Tensor, aim: Tensor, listed: Listed
    ) -> Tensor:
        """Each side that touches a cell has a price, and each colour that meets its own is judged whole."""
        cells = offers[:, -1, HEAD:].unflatten(1, (4, -1))
        codes = (index_of(cells[:, :, :COLOUR_COUNT]) + 1) * cells[:, :, _IN_OFFER("available")].long()
        codes = codes.masked_fill(codes == 0, -1).flatten()
        beside = painting.map.around(listed.games, listed.squares, BESIDE_SITE)
        laid = self.laid.index_select(0, listed.planes - ACTION("place 0")) + 4 * listed.games[:, None]
        hand, is_cell, laid_codes = (
            hand.flatten(0, 1),
            beside < painting.hidden.shape[0] - 1,
            rows_at(codes, laid),
        )
        prices = rows_at(self.side_logits(painting.hidden)[:, 0], beside) + rows_at(
            self.side_logits(hand)[:, 1], laid
        )

        meets = rows_at(painting.colours, beside) == laid_codes
        rows, sides = meets.nonzero(as_tuple=True)
        cell = laid[rows, sides]
        along = laid_codes.index_select(0, rows) == codes.index_select(0, cell)[:, None]
        joins = along & meets.index_select(0, rows)
        hidden = self.touched(_over_areas(painting, beside.index_select(0, rows), joins))
        hidden = hidden + self.held(hand.index_select(0, cell)) + aim.index_select(0, listed.games[rows])
        hidden = hidden + self.closed.weight.T.index_select(
            0, (along & is_cell.index_select(0, rows)).sum(dim=1)
        )
        gains = self.join_logit(self.joined(hidden.relu_()).relu_()).squeeze(1)
        return (prices * is_cell).sum(dim=1).index_add(0, rows, gains / joins.sum(dim=1))

    def _on_cells(self, painting: _Painting, aim: Tensor, listed: Listed) -> Tensor:
        """The cells that an action covers, with the areas beside it that have the colour at stake."""
        games, planes = listed.games, listed.planes
        cells = painting.map.around(games, listed.squares, ((0, 0), *BESIDE_CELL))
        is_square = (planes >= ACTION("square P")) & (planes <= ACTION("square R"))
        is_right, is_down = planes == ACTION("cover right"), planes == ACTION("cover down")
        colour = torch.where(is_square, planes - ACTION("square P") + 1, painting.colours[cells[:, 0]])
        joins = (rows_at(painting.colours, cells[:, 1:]) == colour[:, None]) & (
            (colour > 0) & ~is_right & ~is_down
        )[:, None]
        verbs = planes.masked_fill(is_square, ACTION("square P")).masked_fill(is_down, ACTION("cover right"))
        covered = torch.stack([torch.ones_like(is_right), is_right, is_down], dim=1).to(aim.dtype)
        hidden = self.centre(weighted_sums(painting.hidden, cells[:, :3], covered))
        hidden = hidden + self.neighbour(_over_areas(painting, cells[:, 1:], joins))
        hidden = (hidden + self.verb.weight.T.index_select(0, verbs) + aim.index_select(0, games)).relu_()
        return self.cell_logits(self.named(hidden).relu_()).gather(1, verbs[:, None]).squeeze(1)


def _over_areas(painting: _Painting, cells: Tensor, chosen: Tensor) -> Tensor:
    """Shape (R, width): the sum of the `chosen` among `cells` (R, K), with each area counted once."""
    looks = rows_at(painting.looks, cells)
    repeats = ((looks[:, :, None] == looks[:, None]) & chosen[:, None]).sum(dim=2).clamp(min=1)
    return weighted_sums(painting.hidden, cells, chosen.to(painting.hidden.dtype) / repeats)
