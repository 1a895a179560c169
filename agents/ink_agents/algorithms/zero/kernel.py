"""The network as a kernel, for playing. It needs no torch, and gives the same bits at any batch size.

It takes one game at a time, so all that it computes stays in the processor's cache, and it skips the inputs
of a layer that are 0, which most are.
"""

from collections import namedtuple
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.algorithms.grid.layout import (
    ACTION,
    ACTION_PLANES,
    BESIDE_CELL,
    BESIDE_SITE,
    COLOURLESS,
    COLOURS,
    GLOBAL,
    HEAD,
    MARGIN,
    OFFER_CELL,
    OTHER,
    PLANE,
)
from ink_agents.algorithms.vectors import LANES, add, load, multiply, nonzero_lanes, relu, splat, store
from ink_agents.algorithms.zero.layers import BY_COLOUR, FAR, LAID, LOOKS, NEARBY, WALL_SHARE, layers_of
from ink_env.encodings import Legal
from ink_env.encodings.grid import layout
from ink_env.kernels import Array, clear, copy_bytes, inlined_kernel, kernel, local_array, lowest_bit
from ink_env.pieces import COLOUR_COUNT, MAX_CELLS, QUILLS

# The place of each layer in the weights, by its name. Those of the residual blocks come after these.
_NAMES = tuple(layers_of(width=2, depth=0))
LAYER: Any = namedtuple("LAYER", _NAMES)(*range(len(_NAMES)))
_FIRST_BLOCK = len(_NAMES)

# The scratch space, whose rows are as long as the network is wide: each buffer, and how many rows it has.
_OFFERS = len(layout.OFFERS)
_BUFFERS = {
    "hidden": MAX_CELLS,  # each painted cell's embedding
    "met": MAX_CELLS,  # what each painted cell adds to a placement that touches it
    "areas": COLOUR_COUNT,  # the sum over each colour's areas
    "colours": COLOUR_COUNT,  # each colour's embedding
    "tiles": _OFFERS,  # each offered tile's embedding
    "hand": 4,  # the embedding of each cell of the tile in hand
    "held": 4,  # what each of those adds to a placement
    "zeros": 1,
    "context": 1,  # the embedding of the game as a whole
    "given": 1,  # the context, as the present stage takes it
    "aim": 1,  # the trunk's state, as the heads of the policy take it
    "first": 1,  # the output of the first layer of a stage
    "second": 1,  # the output of its second layer
    "summed": 1,  # a sum over a tile's cells or a cell's neighbours
}
_STARTS = np.cumsum([0, *_BUFFERS.values()]).tolist()
ROW: Any = namedtuple("ROW", _BUFFERS)(*_STARTS[:-1])
# These rows are six times as long: the trunk's input, its state, a block's inside, other logits, and zeros.
_JOINT, _STATE, _INNER, _OUTPUTS, _NOTHING, _LONG_ROWS = range(6)
_EMPTY = MAX_CELLS  # the cell of an empty square

_FIRST_COLOUR, _FIRST_FEATURE = COLOURS.start, COLOURLESS.start
_AVAILABLE, _SIZE, _OPEN, _SINGLE = map(PLANE, ("available", "area.size", "area.open", "area.single"))
_OFFER_AVAILABLE, _GROUP_SIZE = map(layout.OFFER_CELL.index, ("available", "group.size"))
_CROSSING, _SHOWN_RESERVED = layout.OFFER_HEAD.index("crossing"), layout.SHOWN_RESERVED
_PLACE, _SQUARE, _RIGHT, _DOWN = map(ACTION, ("place 0", "square P", "cover right", "cover down"))
_TAKE, _CROSS, _PLAY, _RESERVE = map(OTHER, ("take 1", "cross", "play 1", "reserve 1"))
_BESIDE_SITE, _BESIDE_CELL, _NEARBY = map(np.array, (BESIDE_SITE, BESIDE_CELL, NEARBY))
_MOST_FEATURES, _SIDES, _CELL_SLOTS = 2 * LANES, len(BESIDE_SITE), MAX_CELLS + 1
_PLACES, _SCORES, _PRICES = 2 * MAX_CELLS, 3 * _OFFERS, 4 + MAX_CELLS


class ZeroKernel:
    """`tensors` must have the shapes of `shapes_of(width, depth)`. Any number of threads may call it."""

    def __init__(self, tensors: Mapping[str, NDArray[Any]], width: int, depth: int) -> None:
        blocks, places, start = [], [], 0
        for name, layer in layers_of(width, depth).items():
            block = np.zeros((layer.inputs + 1, _padded(layer.outputs)), np.float32)
            block[:-1, : layer.outputs] = tensors[f"{name}.weight"].T
            block[-1, : layer.outputs] = tensors[f"{name}.bias"] if layer.bias else 0
            blocks.append(block.ravel())
            places.append((start, layer.inputs, block.shape[1]))
            start += block.size
        self.width, self._weights, self._places = width, np.concatenate(blocks), np.array(places)
        self._align()

    def _align(self) -> None:
        weights = self._weights
        self._weights = _aligned_zeros(1, len(weights))[0]
        self._weights[:] = weights

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._align()

    def __call__(self, seen: Mapping[str, NDArray[Any]], legal: Legal) -> tuple[NDArray[Any], NDArray[Any]]:
        """The logits (L,) and the values (N,), from `GridEncoding.observe_sparse` and its legal actions."""
        count, size = seen["sites"].shape[:2]
        logits, values = np.empty(len(legal.actions), np.float32), np.empty(count, np.float32)
        _judge_rows(
            (self._weights, self._places),
            (seen["cells"], seen["squares"], seen["games"].searchsorted(np.arange(count + 1))),
            seen["offers"],
            seen["vector"],
            (legal.actions, legal.offsets),
            logits,
            values,
            _aligned_zeros(_STARTS[-1], _padded(self.width)),
            _aligned_zeros(_LONG_ROWS, _padded(6 * self.width) + 2 * LANES),
            np.full((size + 2 * MARGIN, size + 2 * MARGIN), _EMPTY),
        )
        return logits, values


def _padded(count: int) -> int:
    return -(-count // LANES) * LANES


def _aligned_zeros(rows: int, columns: int) -> NDArray[np.float32]:
    """A vector that straddles two cache lines takes twice as long to load."""
    memory = np.zeros(rows * columns + LANES, np.float32)
    first = -memory.ctypes.data // memory.itemsize % LANES
    return memory[first : first + rows * columns].reshape(rows, columns)


@inlined_kernel
def _dense(network: Any, layer: int, inputs: Array, base: Array, out: Array, rectified: bool) -> None:
    """`out = base + layer(inputs)`, with a ReLU if `rectified`. `out` may be `base`, but not `inputs`."""
    weights, places = network
    start, count, columns = places[layer, 0], places[layer, 1], places[layer, 2]
    for lane in range(0, columns, LANES):
        total = add(load(base, lane), load(weights, start + count * columns + lane))
        for first in range(0, count, LANES):
            used = nonzero_lanes(load(inputs, first))
            if count - first < LANES:
                used &= (1 << count - first) - 1
            while used:
                index, used = first + lowest_bit(used), used & (used - 1)
                row = load(weights, start + index * columns + lane)
                total = add(total, multiply(splat(inputs[np.uint64(index)]), row))
        store(out, lane, relu(total) if rectified else total)


@inlined_kernel
def _read(network: Any, layer: int, features: Array, base: Array, out: Array, rectified: bool) -> None:
    """`_dense` for inputs from an observation, which has no room for a whole vector at its end."""
    inputs = local_array(_MOST_FEATURES, np.float32)
    copy_bytes(inputs, features, inputs.itemsize * network[1][layer, 1])
    _dense(network, layer, inputs, base, out, rectified)


@inlined_kernel
def _add_scaled(base: Array, row: Array, scale: float, out: Array) -> None:
    for lane in range(0, len(out), LANES):
        store(out, lane, add(load(base, lane), multiply(splat(np.float32(scale)), load(row, lane))))


@inlined_kernel
def _add_one_hot(network: Any, layer: int, index: int, base: Array, out: Array) -> None:
    """`out = base + layer(code)`, for a layer without a bias."""
    weights, places = network
    _add_scaled(base, weights[places[layer, 0] + index * places[layer, 2] :], 1.0, out)


@inlined_kernel
def _rectify(row: Array, out: Array, count: int) -> None:
    for lane in range(0, count, LANES):
        store(out, lane, relu(load(row, lane)))


@inlined_kernel
def _colour_at(features: Array, first: int) -> int:
    colour = 0
    for index in range(1, COLOUR_COUNT):
        colour += index * (features[first + index] > 0)
    return colour


@kernel
def _cells(
    network: Any, cells: Array, places: Array, grid: Array, codes: Array, looks: Array, rows: Array
) -> None:
    """Fill in the cells' rows, codes and looks, and the sums by colour. `places` are those in `grid`."""
    zeros, first, second = rows[ROW.zeros], rows[ROW.first], rows[ROW.second]
    _dense(network, LAYER.for_cells, rows[ROW.context], zeros, rows[ROW.given], False)
    clear(rows[ROW.areas : ROW.areas + COLOUR_COUNT])
    for cell in range(len(cells)):
        own, hidden, look = cells[cell], rows[ROW.hidden + cell], np.float32(0.5)
        _read(network, LAYER.cell_in, own[_FIRST_FEATURE:], rows[ROW.given], first, True)
        _dense(network, LAYER.cell_out, first, zeros, hidden, True)
        colour = _colour_at(own, _FIRST_COLOUR)
        for plane in range(_SIZE, _SINGLE):
            look += own[plane] * LOOKS[plane]
        codes[cell], looks[cell] = (
            (colour + 1) * (own[_AVAILABLE] > 0),
            -1 - cell if own[_SINGLE] else int(look),
        )
        area = rows[ROW.areas + colour]
        _add_scaled(area, hidden, max(own[_AVAILABLE], WALL_SHARE) / max(8 * own[_SIZE], 1), area)
    for cell in range(len(cells)):
        for step in range(len(_NEARBY) if cells[cell, _OPEN] else 0):
            other = grid[places[2 * cell] + _NEARBY[step, 0], places[2 * cell + 1] + _NEARBY[step, 1]]
            if codes[other] == codes[cell] and looks[other] != looks[cell] and cells[other, _OPEN]:
                area = rows[ROW.areas + codes[cell] - 1]
                _add_scaled(rows[ROW.hidden + cell], rows[ROW.hidden + other], 1.0, first)
                _dense(network, LAYER.pair_in, first, zeros, second, True)
                _dense(network, LAYER.pair_out, second, area, area, False)


@inlined_kernel
def _add_into(joint: Array, part: int, width: int, row: Array, scale: float) -> None:
    target = joint[part * width :]
    _add_scaled(target, row, scale, target[: len(row)])  # the row is 0 past its width


@kernel
def _colours(network: Any, vector: Array, rows: Array, joint: Array, width: int) -> None:
    zeros, first, second, own = (
        rows[ROW.zeros],
        rows[ROW.first],
        rows[ROW.second],
        local_array(BY_COLOUR, np.float32),
    )
    _dense(network, LAYER.for_colours, rows[ROW.context], zeros, rows[ROW.given], False)
    for colour in range(COLOUR_COUNT):
        for index in range(BY_COLOUR):
            own[index] = vector[GLOBAL + index * COLOUR_COUNT + colour]
        _read(network, LAYER.colour_in, own, rows[ROW.areas + colour], first, False)
        _dense(network, LAYER.colour, first, rows[ROW.given], second, True)
        _dense(network, LAYER.colour_out, second, zeros, rows[ROW.colours + colour], False)
        _add_into(joint, 1, width, rows[ROW.areas + colour], 0.5)
        _add_into(joint, 2, width, second, 0.5)


@kernel
def _offers(network: Any, offers: Array, rows: Array, joint: Array, width: int, scores: Array) -> None:
    """`scores` gets the three logits of each offer."""
    zeros, first, second, summed = rows[ROW.zeros], rows[ROW.first], rows[ROW.second], rows[ROW.summed]
    _dense(network, LAYER.for_tiles, rows[ROW.context], zeros, rows[ROW.given], False)
    highest, total = np.float32(-np.inf), 0.0
    for index in range(_OFFERS):
        offer, tile, is_hand = offers[index], rows[ROW.tiles + index], index == _OFFERS - 1
        scores[3 * index], scores[3 * index + 1], scores[3 * index + 2] = 0.0, 0.0, FAR
        if offer[0] > 0:
            clear(summed)
            for corner in range(4):
                cell, hidden = (
                    offer[HEAD + corner * OFFER_CELL :],
                    rows[ROW.hand + corner] if is_hand else second,
                )
                _read(
                    network,
                    LAYER.offer_in,
                    cell[COLOUR_COUNT:],
                    rows[ROW.colours + _colour_at(cell, 0)],
                    first,
                    True,
                )
                _dense(network, LAYER.offer_out, first, zeros, hidden, True)
                _add_scaled(summed, hidden, 1 / max(8 * cell[_GROUP_SIZE], 1), summed)
            _read(network, LAYER.tile_in, offer, rows[ROW.given], first, False)
            _dense(network, LAYER.tile, summed, first, tile, True)
            _dense(network, LAYER.tile_logits, tile, zeros, first, False)
            scores[3 * index], scores[3 * index + 1], scores[3 * index + 2] = first[0], first[1], first[2]
            _add_into(joint, 5 if is_hand else 3, width, tile, 1.0 if is_hand else 1 / 3)
        if not is_hand:
            highest = max(highest, scores[3 * index + 2])
    for index in range(_OFFERS - 1):
        scores[3 * index + 2] = np.exp(scores[3 * index + 2] - highest)
        total += scores[3 * index + 2]
    for index in range(_OFFERS - 1):
        if offers[index, 0] > 0:
            _add_into(joint, 4, width, rows[ROW.tiles + index], scores[3 * index + 2] / total)


@kernel
def _trunk(network: Any, long: Array, width: int) -> float:
    """Leave the rectified state in its row, and return the value."""
    joint, state, inner, zeros = long[_JOINT], long[_STATE], long[_INNER], long[_NOTHING]
    _dense(network, LAYER.trunk, joint, zeros, state, False)
    for layer in range(_FIRST_BLOCK, len(network[1]), 2):
        _rectify(state, joint, 2 * width)
        _dense(network, layer, joint, zeros, inner, True)
        _dense(network, layer + 1, inner, state, state, False)
    _rectify(state, state, 2 * width)
    _dense(network, LAYER.value, state, zeros, inner, False)
    return inner[0] + 1 / (1 + np.exp(-4.0 * inner[1])) - 0.5


@kernel
def _other_logits(network: Any, offers: Array, scores: Array, long: Array) -> None:
    logits, highest, total = long[_OUTPUTS], FAR, 0.0
    _dense(network, LAYER.other_logits, long[_STATE], long[_NOTHING], logits, False)
    for index in range(QUILLS):
        logits[_TAKE + index] += scores[3 * index]
        logits[_RESERVE + index] += scores[3 * index + 1]
    for index in range(_SHOWN_RESERVED):
        logits[_PLAY + index] += scores[3 * (QUILLS + index)]
    for index in range(_OFFERS):
        highest = max(highest, scores[3 * index] if offers[index, _CROSSING] > 0 else FAR)
    for index in range(_OFFERS):
        total += np.exp((scores[3 * index] if offers[index, _CROSSING] > 0 else FAR) - highest)
    logits[_CROSS] += highest + np.log(total)


@inlined_kernel
def _add_areas(cells: Array, count: int, looks: Array, rows: Array, start: int, out: Array) -> None:
    """Add the rows of the first `count` of `cells`, with each area counted once."""
    for place in range(count):
        repeats = 0
        for other in range(count):
            repeats += looks[cells[other]] == looks[cells[place]]
        _add_scaled(out, rows[start + cells[place]], 1 / repeats, out)


@kernel
def _prepare_hand(network: Any, hand: Array, count: int, rows: Array, prices: Array, held: Array) -> None:
    """What every placement shares: the prices of the sides, and the colour of each cell of the hand."""
    zeros, first = rows[ROW.zeros], rows[ROW.first]
    for cell in range(count):
        _dense(network, LAYER.side_logits, rows[ROW.hidden + cell], zeros, first, False)
        _dense(network, LAYER.touched, rows[ROW.hidden + cell], zeros, rows[ROW.met + cell], False)
        prices[4 + cell] = first[0]
    for corner in range(4):
        own = hand[HEAD + corner * OFFER_CELL :]
        _dense(network, LAYER.side_logits, rows[ROW.hand + corner], zeros, first, False)
        _dense(network, LAYER.held, rows[ROW.hand + corner], rows[ROW.aim], rows[ROW.held + corner], False)
        prices[corner], held[corner] = first[1], _colour_at(own, 0) + 1 if own[_OFFER_AVAILABLE] else -1


@kernel
def _placement(
    network: Any,
    laid: Array,
    beside: Array,
    codes: Array,
    looks: Array,
    rows: Array,
    prices: Array,
    held: Array,
) -> float:
    logit, first, second, met = 0.0, rows[ROW.first], rows[ROW.second], local_array(_SIDES, np.int64)
    for side in range(_SIDES):
        cell, corner = beside[side], laid[side]
        if cell != _EMPTY:
            logit += prices[4 + cell] + prices[corner]
        if codes[cell] == held[corner]:
            joins = closed = 0
            for other in range(_SIDES):
                is_along, met[joins] = held[laid[other]] == held[corner], beside[other]
                closed += is_along & (beside[other] != _EMPTY)
                joins += is_along & (codes[beside[other]] == held[corner])
            _add_one_hot(network, LAYER.closed, closed, rows[ROW.held + corner], first)
            _add_areas(met, joins, looks, rows, ROW.met, first)
            _rectify(first, first, len(first))
            _dense(network, LAYER.joined, first, rows[ROW.zeros], second, True)
            _dense(network, LAYER.join_logit, second, rows[ROW.zeros], first, False)
            logit += first[0] / joins
    return logit


@kernel
def _on_cell(
    network: Any, plane: int, cell: int, beside: Array, codes: Array, looks: Array, rows: Array
) -> float:
    first, second, summed, met, joins = (
        rows[ROW.first],
        rows[ROW.second],
        rows[ROW.summed],
        local_array(_SIDES, np.int64),
        0,
    )
    is_square, is_cover = _SQUARE <= plane < _SQUARE + COLOUR_COUNT, plane in (_RIGHT, _DOWN)
    colour = plane - _SQUARE + 1 if is_square else 0 if is_cover else codes[cell]
    verb = _SQUARE if is_square else _RIGHT if is_cover else plane
    for side in range(len(_BESIDE_CELL) if colour else 0):
        met[joins] = beside[side]
        joins += codes[beside[side]] == colour
    _add_one_hot(network, LAYER.verb, verb, rows[ROW.aim], first)
    _add_scaled(
        rows[ROW.hidden + cell],
        rows[ROW.hidden + beside[plane - _RIGHT] if is_cover else ROW.zeros],
        1.0,
        summed,
    )
    _dense(network, LAYER.centre, summed, first, first, False)
    clear(summed)
    _add_areas(met, joins, looks, rows, ROW.hidden, summed)
    _dense(network, LAYER.neighbour, summed, first, first, True)
    _dense(network, LAYER.named, first, rows[ROW.zeros], second, True)
    _dense(network, LAYER.cell_logits, second, rows[ROW.zeros], first, False)
    return first[verb]


@kernel
def _judge_rows(
    network: Any,
    painted: Any,
    offers: Array,
    vectors: Array,
    legal: Any,
    logits: Array,
    values: Array,
    rows: Array,
    long: Array,
    grid: Array,
) -> None:
    """`grid` has the cell on each square of the window and its margin."""
    (all_cells, squares, starts), (actions, offsets) = painted, legal
    size, width = len(grid) - 2 * MARGIN, network[1][LAYER.for_cells, 1]
    codes, looks = local_array(_CELL_SLOTS, np.int64), local_array(_CELL_SLOTS, np.int64)
    places, beside, held = (
        local_array(_PLACES, np.int64),
        local_array(_SIDES, np.int64),
        local_array(4, np.int64),
    )
    scores, prices = local_array(_SCORES, np.float32), local_array(_PRICES, np.float32)
    codes[_EMPTY] = looks[_EMPTY] = 0
    for game in range(len(values)):
        cells, joint = all_cells[starts[game] : starts[game + 1]], long[_JOINT]
        for cell in range(len(cells)):
            row, column = divmod(squares[starts[game] + cell], size)
            places[2 * cell], places[2 * cell + 1] = row + MARGIN, column + MARGIN
            grid[row + MARGIN, column + MARGIN] = cell
        clear(joint)
        _read(network, LAYER.context, vectors[game], rows[ROW.zeros], rows[ROW.context], True)
        _add_into(joint, 0, width, rows[ROW.context], 1.0)
        _cells(network, cells, places, grid, codes, looks, rows)
        _colours(network, vectors[game], rows, joint, width)
        _offers(network, offers[game], rows, joint, width, scores)
        values[game] = _trunk(network, long, width)

        if offsets[game + 1] > offsets[game]:
            _dense(network, LAYER.aim, long[_STATE], rows[ROW.zeros], rows[ROW.aim], False)
            _other_logits(network, offers[game], scores, long)
            if offers[game, -1, 0] > 0:
                _prepare_hand(network, offers[game, -1], len(cells), rows, prices, held)
        for place in range(offsets[game], offsets[game + 1]):
            plane, square = divmod(actions[place], size * size)
            row, column = square // size + MARGIN, square % size + MARGIN
            if plane >= ACTION_PLANES:
                logits[place] = long[_OUTPUTS, actions[place] - ACTION_PLANES * size * size]
            elif _PLACE <= plane < _PLACE + len(LAID):
                for side in range(_SIDES):
                    beside[side] = grid[row + _BESIDE_SITE[side, 0], column + _BESIDE_SITE[side, 1]]
                logits[place] = _placement(
                    network, LAID[plane - _PLACE], beside, codes, looks, rows, prices, held
                )
            else:
                for side in range(len(_BESIDE_CELL)):
                    beside[side] = grid[row + _BESIDE_CELL[side, 0], column + _BESIDE_CELL[side, 1]]
                logits[place] = _on_cell(network, plane, grid[row, column], beside, codes, looks, rows)
        for cell in range(len(cells)):
            grid[places[2 * cell], places[2 * cell + 1]] = _EMPTY
