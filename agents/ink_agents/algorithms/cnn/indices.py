"""Which rows each layer of `GridNetwork` reads. They depend on no weight, so a learner finds them once."""

from typing import NamedTuple

import torch
from torch import Tensor

from ink_agents.adapters.networks.base import Seen
from ink_agents.algorithms.cnn.layers import AREA, CELL_PLANES, COLUMNS, OWN, PLACE_PLANES, WITH_OFFERS
from ink_agents.algorithms.grid.layout import BESIDE_CELL, COLOURLESS, COLOURS, HEAD, PLANE, VECTOR
from ink_agents.algorithms.grid.sparse import CellMap, Split, rows_at, split_actions, with_zero_row
from ink_env.pieces import COLOUR_COUNT

_HAND = slice(PLANE("hand.0"), PLANE("hand.3") + 1)


class Offers(NamedTuple):
    """The T tiles that can be had now. The axes that are pooled come first, where torch is quickest."""

    heads: Tensor  # (N, offers, HEAD), of every offer
    wanted: Tensor  # (N, offers)
    games: Tensor  # (T,)
    rows: Tensor  # (T,)
    head: Tensor  # (T, HEAD)
    own: Tensor  # (4, T, features)
    areas: Tensor  # (areas, 4, T, AREA)


class Hands(NamedTuple):
    """The P games with a tile in hand, their C cells, and the J times that one has a colour of the tile."""

    held: Tensor  # (P, 4, features)
    alike: Tensor  # (P, 4, 4): 1 where two cells of the tile have one colour
    cells: Tensor  # (C,), among all the cells
    placers: Tensor  # (C,), among the P
    meeting: Tensor  # (J,), among the C
    pairs: Tensor  # (J,): 4 * placer + k, for cell k of the tile
    sides: Tensor  # (J,): 4 * meeting + k


class Sites(NamedTuple):
    """The S free sites, and the E empty squares beside a cell. Row `4 * e + k` is for cell k lying on e."""

    games: Tensor  # (S,)
    placers: Tensor  # (S,)
    squares: Tensor  # (S,)
    beside: Tensor  # (E, 4), among the C
    # Mostly one cell of a colour touches the painting, and then the result is the same at every site.
    lone_rows: Tensor
    lone_cells: Tensor  # 4 * placer + k
    lone_of_placements: Tensor  # (8 * S, 4): rows
    # The cells of colours that touch it several times.
    crowded_placements: Tensor
    crowded_cells: Tensor
    crowded_rows: Tensor  # with four columns


class Positions(NamedTuple):
    """N observations, with M cells in their paintings."""

    vector: Tensor  # (N, features)
    games: Tensor  # (M,)
    planes: Tensor  # (M, colourless planes)
    shares: Tensor  # (M, 1), so that each area counts once, however many cells it has
    offers: Offers
    hands: Hands
    sites: Sites


class Named(NamedTuple):
    """R cells that actions name, among the K cells of their games."""

    cells: Tensor  # (K,), among all the cells
    own: Tensor  # (R,), among the K
    beside: Tensor  # (R, 4)
    colours: Tensor  # (R, colours, 4), of those beside


class Actions(NamedTuple):
    split: Split
    placements: Tensor  # among the flattened scores of the sites
    named: Named
    on_cells: Tensor  # among the flattened scores of the named cells


def positions_of(seen: Seen, laid: Tensor) -> Positions:
    """`laid` says where each orientation puts each cell of the tile."""
    planes = seen["cells"]
    shares = planes[:, PLANE("available")] / (32 * planes[:, PLANE("area.size")]).clamp(min=4)
    is_placing = seen["vector"][:, VECTOR("phase.placing")] > 0
    [placing] = is_placing.nonzero(as_tuple=True)
    hands = _hands_of(seen, is_placing, placing)
    return Positions(
        seen["vector"],
        seen["games"],
        planes[:, COLOURLESS],
        shares[:, None],
        _offers_of(seen["offers"], seen["vector"]),
        hands,
        _sites_of(seen, placing, hands, laid),
    )


def actions_of(seen: Seen, sites: Sites, games: Tensor, actions: Tensor) -> Actions:
    count, size = seen["vector"].shape[0], seen["sites"].shape[-1]
    split = split_actions(games, actions, size)
    placing, naming = split.placements, split.on_cells
    chosen = CellMap(sites.games, sites.squares, count, size).at(placing.games, placing.squares)
    # Several actions may name one cell, which is scored once.
    named, rows = (naming.games * size**2 + naming.squares).unique(return_inverse=True)
    asking = games.new_zeros(count, dtype=torch.bool).index_fill_(0, naming.games, True)
    return Actions(
        split,
        len(PLACE_PLANES) * chosen + placing.planes - PLACE_PLANES[0],
        named_of(seen, cells_of(seen, asking), named // size**2, named % size**2),
        len(CELL_PLANES) * rows + rows_at(games.new_tensor(COLUMNS), naming.planes),
    )


def cells_of(seen: Seen, is_chosen: Tensor) -> Tensor:
    """The numbers of the cells in the games that are chosen."""
    return is_chosen.index_select(0, seen["games"]).nonzero().squeeze(1)


def named_of(seen: Seen, cells: Tensor, games: Tensor, squares: Tensor) -> Named:
    count, size = seen["vector"].shape[0], seen["sites"].shape[-1]
    cell_map = CellMap(rows_at(seen["games"], cells), rows_at(seen["squares"], cells), count, size)
    beside = cell_map.around(games, squares, BESIDE_CELL)
    colours = with_zero_row(rows_at(seen["cells"], cells)[:, COLOURS])
    return Named(cells, cell_map.at(games, squares), beside, rows_at(colours, beside).transpose(1, 2))


def _offers_of(offers: Tensor, vector: Tensor) -> Offers:
    wanted = (offers[:, :, 0] > 0) & (vector[:, WITH_OFFERS].sum(dim=1, keepdim=True) > 0)
    wanted[:, -1] = offers[:, -1, 0] > 0
    games, rows = wanted.nonzero(as_tuple=True)
    tiles = rows_at(offers.flatten(0, 1), games * wanted.shape[1] + rows)
    cells = tiles[:, HEAD:].unflatten(1, (4, -1)).transpose(0, 1)
    heads, head, own, areas = (
        each.contiguous()
        for each in (
            offers[:, :, :HEAD],
            tiles[:, :HEAD],
            cells[:, :, COLOUR_COUNT:OWN],
            cells[:, :, OWN:].unflatten(2, (-1, AREA)).permute(2, 0, 1, 3),
        )
    )
    return Offers(heads, wanted, games, rows, head, own, areas)


def _hands_of(seen: Seen, is_placing: Tensor, placing: Tensor) -> Hands:
    hand = seen["offers"][:, -1, HEAD:].index_select(0, placing).unflatten(1, (4, -1))
    cells, colours = cells_of(seen, is_placing), hand[:, :, :COLOUR_COUNT]
    placers = rows_at(is_placing.cumsum(0) - 1, rows_at(seen["games"], cells))
    meeting, k = (rows_at(seen["cells"], cells)[:, _HAND] > 0).nonzero(as_tuple=True)
    held, alike = hand[:, :, COLOUR_COUNT:OWN].contiguous(), colours @ colours.transpose(1, 2)
    return Hands(held, alike, cells, placers, meeting, 4 * rows_at(placers, meeting) + k, 4 * meeting + k)


def _sites_of(seen: Seen, placing: Tensor, hands: Hands, laid: Tensor) -> Sites:
    count, size, four = placing.shape[0], seen["sites"].shape[-1], torch.arange(4, device=placing.device)
    placers, sites = seen["sites"].flatten(1).index_select(0, placing).nonzero(as_tuple=True)

    # Many sites share a corner, so the sides of each empty square are added up once.
    cell_map = CellMap(hands.placers, rows_at(seen["squares"], hands.cells), count, size)
    owners, squares = cell_map.borders().view(count, size * size).nonzero(as_tuple=True)
    corners = sites[:, None] + sites.new_tensor([0, 1, size, size + 1])
    slots, none = CellMap(owners, squares, count, size).at(placers[:, None], corners), 4 * owners.shape[0]

    alike = hands.alike.flatten(0, 1)
    lone, lone_k = (rows_at(alike, (4 * owners[:, None] + four).flatten()) > 0).nonzero(as_tuple=True)
    at_corners = (4 * slots[:, :, None] + four).clamp(max=none).flatten(1)
    rows = at_corners.index_select(1, laid.view(4, 8).T.flatten()).view(-1, 4)
    touching = (rows < none).to(alike.dtype).view(-1, 8, 4) @ rows_at(hands.alike, placers)
    is_crowded = touching.view(-1, 4) > 1
    placements, k = is_crowded.nonzero(as_tuple=True)
    cells = 4 * rows_at(placers, placements // 8) + k
    return Sites(
        rows_at(placing, placers),
        placers,
        sites,
        cell_map.around(owners, squares, BESIDE_CELL),
        lone,
        4 * rows_at(owners, lone // 4) + lone_k,
        rows.masked_fill(is_crowded, none),
        placements,
        cells,
        torch.where(rows_at(alike, cells) > 0, rows_at(rows, placements), none),
    )
