"""`GridNetwork` as a kernel, for playing. It needs no torch, and is quick for a single game.

It computes in 64 bits and rounds, as the module does when it plays, so the two give the same numbers.
"""

from collections import namedtuple
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ink_agents.algorithms.cnn.layers import AREA, COLUMNS, OWN, WITH_OFFERS, layers_of
from ink_agents.algorithms.grid.layout import (
    ACTION,
    ACTION_PLANES,
    BESIDE_CELL,
    BESIDE_SITE,
    COLOURLESS,
    COLOURS,
    HEAD,
    MARGIN,
    OFFER_CELL,
    OTHER,
    OTHER_ACTIONS,
    PLANE,
    VECTOR,
)
from ink_env.encodings import Legal
from ink_env.encodings.grid import layout
from ink_env.kernels import ORIENTATIONS, Array, clear, inlined_kernel, kernel, local_array
from ink_env.pieces import COLOUR_COUNT, MAX_CELLS, QUILLS

# The place of each layer in the weights, by its name.
_NAMES = [name.replace(".", "_") for name in layers_of(width=2)]
LAYER: Any = namedtuple("LAYER", _NAMES)(*range(len(_NAMES)))

_SIDES = len(BESIDE_SITE)
_EMPTY = MAX_CELLS  # the cell of an empty square
_FAR = -30.0  # a logit that a softmax ignores
_OFFERS, _AREAS, _SHOWN_RESERVED = len(layout.OFFERS), layout.SHOWN_AREAS, layout.SHOWN_RESERVED
_FIRST_COLOUR, _FIRST_FEATURE, _CROSSING = (
    COLOURS.start,
    COLOURLESS.start,
    layout.OFFER_HEAD.index("crossing"),
)
_AVAILABLE, _SIZE, _HAND, _PLACING = (
    *map(PLANE, ("available", "area.size", "hand.0")),
    VECTOR("phase.placing"),
)
_PLACE, _SQUARE, _RIGHT, _DOWN = map(ACTION, ("place 0", "square P", "cover right", "cover down"))
_TAKE, _CROSS, _PLAY, _RESERVE = map(OTHER, ("take 1", "cross", "play 1", "reserve 1"))
_BESIDE_SITE, _BESIDE_CELL, _COLUMNS, _WITH_OFFERS = map(
    np.array, (BESIDE_SITE, BESIDE_CELL, COLUMNS, WITH_OFFERS)
)


class _Scratch(NamedTuple):
    """The working space of one game, for a network of the width W, with H = W // 2."""

    context: Array  # (W,): the embedding of the game as a whole
    hidden: Array  # (cells + 1, W): each painted cell's embedding, and zeros for an empty square
    tiles: Array  # (offers, W): each offered tile's embedding
    scores: Array  # (offers, 2): its logits, to take it and to reserve it
    held: Array  # (4, W + 3 * H): what `held` makes of each cell of the tile in hand
    bare: Array  # (4, H): the first layer of `place` for each of those cells, if nothing touches the tile
    sides: Array  # (cells, 4, H): what is added to that when the cell lies against a painted one
    alike: Array  # (4, 4): 1 where two cells of the tile have one colour
    placements: Array  # (squares, 8, 2): each placement's logit, and the gain that the critic expects
    joint: Array  # (4 * W + 1,): the trunk's input
    others: Array  # (other actions,): their logits
    spare: Array  # (5, enough): for the steps within a stage
    grid: Array  # the cell on each square of the window and its margin


class GridKernel:
    """`tensors` must have the shapes of `shapes_of(width)`. Any number of threads may call it."""

    def __init__(self, tensors: Mapping[str, NDArray[Any]], width: int) -> None:
        blocks, places, start = [], [], 0
        for name, (inputs, outputs) in layers_of(width).items():
            blocks += [tensors[f"{name}.weight"].T.ravel(), tensors[f"{name}.bias"]]
            places.append((start, inputs, outputs))
            start += (inputs + 1) * outputs
        self.width, self._network = width, (np.concatenate(blocks, dtype=np.float64), np.array(places))

    def __call__(self, seen: Mapping[str, NDArray[Any]], legal: Legal) -> tuple[NDArray[Any], NDArray[Any]]:
        """The logits (L,) and the values (N,), from `GridEncoding.observe_sparse` and its legal actions."""
        (count, size, _), width, half = seen["sites"].shape, self.width, self.width // 2
        logits, values = np.empty(len(legal.actions)), np.empty(count)
        scratch = _Scratch(
            context=np.empty(width),
            hidden=np.zeros((MAX_CELLS + 1, width)),
            tiles=np.empty((_OFFERS, width)),
            scores=np.empty((_OFFERS, 2)),
            held=np.empty((4, width + 3 * half)),
            bare=np.empty((4, half)),
            sides=np.empty((MAX_CELLS, 4, half)),
            alike=np.empty((4, 4)),
            placements=np.empty((size * size, len(ORIENTATIONS), 2)),
            joint=np.empty(4 * width + 1),
            others=np.empty(OTHER_ACTIONS),
            spare=np.empty((5, 4 * width + HEAD + ACTION_PLANES)),
            grid=np.full((size + 2 * MARGIN, size + 2 * MARGIN), _EMPTY),
        )
        painted = seen["cells"], seen["squares"], seen["games"].searchsorted(np.arange(count + 1))
        given = seen["offers"], seen["vector"], seen["sites"]
        _judge_rows(self._network, painted, given, (legal.actions, legal.offsets), logits, values, scratch)
        return logits.round(6), values.round(7)


@inlined_kernel
def _add(out: Array, row: Array, scale: float) -> None:
    for index in range(len(out)):
        out[index] += scale * row[index]


@inlined_kernel
def _rectify(row: Array) -> None:
    for index in range(len(row)):
        row[index] = max(row[index], 0.0)


@kernel
def _add_product(network: Any, layer: int, inputs: Array, out: Array) -> None:
    """Add the layer's outputs, less its bias, to the start of `out`. Inputs of 0 cost nothing."""
    weights, places = network
    start, outputs = places[layer, 0], places[layer, 2]
    for index in range(places[layer, 1]):
        if inputs[index] != 0:
            _add(out[:outputs], weights[start + index * outputs :], np.float64(inputs[index]))


@kernel
def _dense(network: Any, layer: int, inputs: Array, out: Array) -> None:
    """Write the layer's outputs at the start of `out`."""
    weights, places = network
    bias = weights[places[layer, 0] + places[layer, 1] * places[layer, 2] :]
    for index in range(places[layer, 2]):
        out[index] = bias[index]
    _add_product(network, layer, inputs, out)


@kernel
def _mlp(network: Any, first: int, inputs: Array, inner: Array, out: Array) -> None:
    """The layer `first`, a ReLU, and the next layer."""
    _dense(network, first, inputs, inner)
    _rectify(inner[: network[1][first, 2]])
    _dense(network, first + 1, inner, out)


@kernel
def _cells(network: Any, cells: Array, scratch: Any) -> None:
    """Embed each cell, and add their sum to the trunk's input."""
    width = len(scratch.context)
    for cell in range(len(cells)):
        own, first, hidden = cells[cell], scratch.spare[0, :width], scratch.hidden[cell]
        _dense(network, LAYER.cell_in, own[_FIRST_FEATURE:], first)
        _add(first, scratch.context, 1.0)
        _rectify(first)
        _dense(network, LAYER.cell_out, first, hidden)
        _rectify(hidden)
        _add(scratch.joint[width : 2 * width], hidden, own[_AVAILABLE] / max(32.0 * own[_SIZE], 4.0))


@kernel
def _offer(network: Any, offer: Array, tile: Array, scratch: Any) -> None:
    """Compare each cell of a tile with the areas of its colour, and write the tile's embedding."""
    width, spare = len(scratch.context), scratch.spare
    own, inner, pair, best = spare[0, :width], spare[1, :width], spare[2, :width], spare[3, :width]
    pooled = spare[4]  # the sum and the maximum over the cells, the context and the head
    for corner in range(4):
        cell = offer[HEAD + corner * OFFER_CELL :]
        _dense(network, LAYER.offer_own, cell[COLOUR_COUNT:], own)
        _add(own, scratch.context, 1.0)
        for area in range(_AREAS):
            _dense(network, LAYER.offer_area, cell[OWN + area * AREA :], inner)
            _add(inner, own, 1.0)
            _rectify(inner)
            _dense(network, LAYER.offer_pair, inner, pair)
            for index in range(width):
                best[index] = max(best[index], pair[index]) if area else pair[index]
        for index in range(width):
            pooled[index] = pooled[index] + best[index] if corner else best[index]
            pooled[width + index] = max(pooled[width + index], best[index]) if corner else best[index]
    for index in range(width):
        pooled[2 * width + index] = scratch.context[index]
    for index in range(HEAD):
        pooled[3 * width + index] = offer[index]
    _mlp(network, LAYER.offer_0, pooled, spare[0], tile)
    _rectify(tile)


@kernel
def _offers(network: Any, offers: Array, vector: Array, scratch: Any) -> None:
    """Score the tiles that can be had now, and add them to the trunk's input as the policy weighs them."""
    width, scores, is_choosing = len(scratch.context), scratch.scores, False
    for feature in range(len(_WITH_OFFERS)):
        is_choosing |= vector[_WITH_OFFERS[feature]] > 0
    clear(scores)
    clear(scratch.tiles)
    chances, highest, total = local_array(_OFFERS, np.float64), -np.inf, 0.0
    for index in range(_OFFERS):
        chances[index] = _FAR
        if offers[index, 0] > 0 and (is_choosing or index == _OFFERS - 1):
            _offer(network, offers[index], scratch.tiles[index], scratch)
            _dense(network, LAYER.offer_logits, scratch.tiles[index], scores[index])
            chances[index] = scores[index, 0]
        highest = max(highest, chances[index])
    for index in range(_OFFERS):
        chances[index] = np.exp(chances[index] - highest)
        total += chances[index]
    for index in range(_OFFERS):
        _add(scratch.joint[2 * width : 3 * width], scratch.tiles[index], chances[index] / total)
        _add(scratch.joint[3 * width : 4 * width], scratch.tiles[index], 1 / QUILLS)


@kernel
def _prepare_hand(network: Any, hand: Array, cells: Array, scratch: Any) -> None:
    """What every placement shares. The first layer of `place` is linear, so it is applied to each part."""
    width, held, spare, alike = len(scratch.context), scratch.held, scratch.spare, scratch.alike
    half = width // 2
    blocked, unblocked, alone = width, width + half, width + 2 * half  # where those parts of `held` begin
    touched, summed, met = spare[0], spare[1, :half], spare[2, :width]
    for k in range(4):
        _mlp(network, LAYER.held_0, hand[HEAD + k * OFFER_CELL + COLOUR_COUNT :], spare[0], held[k])
    clear(alike)
    for k in range(4):
        clear(summed)
        _add(summed, held[k, alone:], 1.0)
        for other in range(4):
            for colour in range(HEAD, HEAD + COLOUR_COUNT):
                alike[k, other] += hand[colour + k * OFFER_CELL] * hand[colour + other * OFFER_CELL]
            _add(summed, held[other, unblocked:], 2 * alike[k, other])
        _dense(network, LAYER.place_0, summed, scratch.bare[k])
    clear(scratch.sides[: len(cells)])
    for cell in range(len(cells)):
        _dense(network, LAYER.touched, scratch.hidden[cell], touched)
        for k in range(4):
            if cells[cell, _HAND + k] > 0:
                for index in range(width):
                    met[index] = max(touched[index] + held[k, index], 0.0)
                _dense(network, LAYER.joined, met, summed)
            else:
                for index in range(half):
                    summed[index] = touched[width + index] + held[k, blocked + index]
            _add(summed, held[k, unblocked:], -1.0)
            _add_product(network, LAYER.place_0, summed, scratch.sides[cell, k])


@kernel
def _placement(network: Any, laid: Array, beside: Array, outputs: Array, scratch: Any) -> None:
    """Cell `laid[corner]` of the tile lies against the two cells `beside` that corner."""
    alike, inner, own = scratch.alike, scratch.spare[0, : scratch.bare.shape[1]], scratch.spare[1]
    clear(outputs)
    for k in range(4):
        for index in range(len(inner)):
            inner[index] = scratch.bare[k, index]
        for side in range(_SIDES):
            if beside[side] != _EMPTY and alike[k, laid[side // 2]]:
                _add(inner, scratch.sides[beside[side], laid[side // 2]], 1.0)
        _rectify(inner)
        _dense(network, LAYER.place_2, inner, own)
        _add(outputs, own, 1 / (alike[k, 0] + alike[k, 1] + alike[k, 2] + alike[k, 3]))


@kernel
def _placements(network: Any, sites: Array, scratch: Any) -> float:
    """Score every placement, and return the gain that the critic expects of the policy's choice."""
    size, beside = len(sites), local_array(_SIDES, np.int64)
    highest, total, gain = -np.inf, 0.0, 0.0
    for square in range(size * size):
        row, column = divmod(square, size)
        if not sites[row, column]:
            continue
        for side in range(_SIDES):
            beside[side] = scratch.grid[
                row + MARGIN + _BESIDE_SITE[side, 0], column + MARGIN + _BESIDE_SITE[side, 1]
            ]
        for orientation in range(len(ORIENTATIONS)):
            outputs = scratch.placements[square, orientation]
            _placement(network, ORIENTATIONS[orientation], beside, outputs, scratch)
            # The softmax is kept up as the logits come.
            earlier, highest = highest, max(highest, outputs[0])
            fading, weight = np.exp(earlier - highest), np.exp(outputs[0] - highest)
            total, gain = total * fading + weight, gain * fading + weight * outputs[1]
    return gain / max(total, 1.0)


@kernel
def _other_logits(network: Any, offers: Array, state: Array, scratch: Any) -> None:
    logits, scores = scratch.others, scratch.scores
    _dense(network, LAYER.other_logits, state, logits)
    for index in range(QUILLS):
        logits[_TAKE + index] += scores[index, 0]
        logits[_RESERVE + index] += scores[index, 1]
    for index in range(_SHOWN_RESERVED):
        logits[_PLAY + index] += scores[QUILLS + index, 0]
    highest, total = -np.inf, 0.0
    for index in range(_OFFERS):
        highest = max(highest, scores[index, 0] if offers[index, _CROSSING] > 0 else _FAR)
    for index in range(_OFFERS):
        total += np.exp((scores[index, 0] if offers[index, _CROSSING] > 0 else _FAR) - highest)
    logits[_CROSS] += highest + np.log(total)


@kernel
def _on_cell(network: Any, cells: Array, plane: int, row: int, column: int, scratch: Any) -> float:
    """The logit of the action that names the cell at this `row` and `column` of the grid."""
    hidden, grid, own = scratch.hidden, scratch.grid, scratch.hidden[scratch.grid[row, column]]
    summed, inner, outputs = scratch.spare[0, : len(own)], scratch.spare[1], scratch.spare[2]
    if plane in (_RIGHT, _DOWN):
        other = hidden[grid[row + (plane == _DOWN), column + (plane == _RIGHT)]]
        for index in range(len(own)):
            summed[index] = own[index] + other[index]
        _mlp(network, LAYER.cover_0, summed, inner, outputs)
        return outputs[0]
    is_square = _SQUARE <= plane < _SQUARE + COLOUR_COUNT
    _dense(network, LAYER.centre, own, summed)
    for side in range(len(_BESIDE_CELL)):
        cell = grid[row + _BESIDE_CELL[side, 0], column + _BESIDE_CELL[side, 1]]
        if cell != _EMPTY and (not is_square or cells[cell, _FIRST_COLOUR + plane - _SQUARE] > 0):
            _dense(network, LAYER.neighbour, hidden[cell], inner)
            _add(summed, inner, 1.0)
    _rectify(summed)
    if is_square:
        _mlp(network, LAYER.square_0, summed, inner, outputs)
        return outputs[0]
    _dense(network, LAYER.cell_logits, summed, outputs)
    return outputs[_COLUMNS[plane]]


@kernel
def _judge_rows(
    network: Any, painted: Any, given: Any, legal: Any, logits: Array, values: Array, scratch: Any
) -> None:
    (all_cells, all_squares, starts), (offers, vectors, sites), (actions, offsets) = painted, given, legal
    size, grid, joint, spare = sites.shape[1], scratch.grid, scratch.joint, scratch.spare
    for game in range(len(values)):
        cells, squares = (
            all_cells[starts[game] : starts[game + 1]],
            all_squares[starts[game] : starts[game + 1]],
        )
        for cell in range(len(cells)):
            grid[squares[cell] // size + MARGIN, squares[cell] % size + MARGIN] = cell
        clear(joint)
        _mlp(network, LAYER.context_0, vectors[game], spare[0], scratch.context)
        _add(joint[: len(scratch.context)], scratch.context, 1.0)
        _cells(network, cells, scratch)
        _offers(network, offers[game], vectors[game], scratch)
        if vectors[game, _PLACING] > 0:
            _prepare_hand(network, offers[game, -1], cells, scratch)
            joint[-1] = _placements(network, sites[game], scratch)
        state = spare[1, : 2 * len(scratch.context)]
        _mlp(network, LAYER.trunk_0, joint, spare[0], state)
        _rectify(state)
        _dense(network, LAYER.value, state, values[game:])

        if offsets[game + 1] > offsets[game]:
            _other_logits(network, offers[game], state, scratch)
        for place in range(offsets[game], offsets[game + 1]):
            plane, square = divmod(actions[place], size * size)
            if plane >= ACTION_PLANES:
                logits[place] = scratch.others[actions[place] - ACTION_PLANES * size * size]
            elif _PLACE <= plane < _PLACE + len(ORIENTATIONS):
                logits[place] = scratch.placements[square, plane - _PLACE, 0]
            else:
                row, column = square // size + MARGIN, square % size + MARGIN
                logits[place] = _on_cell(network, cells, plane, row, column, scratch)
        for square in squares:
            grid[square // size + MARGIN, square % size + MARGIN] = _EMPTY
