"""Writing a grid observation. It describes the position, and never what a move would do."""

from typing import Annotated

import numpy as np

from ink_env._compile.intrinsics import clear, copy_bytes, local_array, local_record
from ink_env._compile.jit import inlined_kernel, kernel
from ink_env._compile.prefetch import prefetch_row
from ink_env._compile.structs import Array, Struct, dtype_of
from ink_env.core.bonuses import EFFECTS
from ink_env.core.cells import (
    colour_of,
    face_cell,
    is_available,
    is_available_in,
    is_free_objective,
    is_free_spot,
    mark_of,
)
from ink_env.core.painting import list_sites, site_position
from ink_env.core.state import (
    CENTRE,
    NO_EFFECT,
    NO_TILE,
    PALETTE,
    WILD,
    Seat,
    Seats,
    Table,
    bottles_left,
    on_palette,
)
from ink_env.core.tokens import queued_x_tokens
from ink_env.core.turn import prefetch_to_list
from ink_env.encodings.grid import layout
from ink_env.encodings.grid.actions import write_mask
from ink_env.encodings.grid.window import OUTSIDE, cell_position, square_at, window_origin
from ink_env.move_features.survey import (
    MAX_LABELS,
    SURVEY,
    WALL,
    Survey,
    group_at,
    lowest_number,
    size_of,
    spots_of,
    survey_areas,
)
from ink_env.pieces import (
    BRIDGED,
    CARDS,
    COLOUR_COUNT,
    MAX_CELLS,
    MAX_NUMBER,
    MAX_SOLO_TURNS,
    QUILLS,
    TOKEN,
)

DECIDER = -1  # in place of a player, whoever decides
# A count is divided by its scale, and stops at 1.
SIZE_SCALE, SPOT_SCALE, SIDE_SCALE, RESERVE_SCALE = 8, 6, 6, 12

_CELL, _AREA, _HEAD, _BLOCK = map(len, (layout.CELL, layout.AREA, layout.OFFER_HEAD, layout.OFFER_CELL))
_FIRST_CELL_PLANE, _FIRST_AREA_PLANE, _HAND_PLANE, _CORNER_PLANE, _SITE_PLANE = map(
    layout.PLANES.index, ("colour.P", "area.size", "hand.0", "nw", "site")
)
_SHOWN, _OFFERS, _PLANES = layout.SHOWN_AREAS, len(layout.OFFERS), len(layout.PLANES)
_PHASES, _EFFECTS = len(layout.PHASES), len(EFFECTS)
_FLOAT_BYTES = 4
_CELLS_AHEAD = 32  # about one painting
# A map of every square that a painting or its sites can reach.
_MARGIN = 4
_SPAN = 2 * (CENTRE + _MARGIN)
_SQUARES, _CORNER = _SPAN * _SPAN, _MARGIN * (_SPAN + 1)


class Areas(Struct):
    """A painting's areas, as the observation shows them."""

    features: Annotated[Array, "f4", (MAX_LABELS, _AREA)]  # by label; those of WALL are 0
    open_sides: Annotated[Array, "i8", MAX_LABELS]  # that a tile could still be laid against
    # The others are by colour. Colour 0 has no areas.
    best: Annotated[Array, "i8", (COLOUR_COUNT + 1, _SHOWN)]  # an area's rank << 8 | its label
    best_features: Annotated[Array, "f4", (COLOUR_COUNT + 1, _SHOWN, _AREA)]
    on_palette: Annotated[Array, "f4", COLOUR_COUNT + 1]
    reserves: Annotated[Array, "f4", COLOUR_COUNT + 1]


class Shown(Struct):
    """The cells that lie in the window."""

    squares: Annotated[Array, "u2", MAX_CELLS]
    features: Annotated[Array, "f4", (MAX_CELLS, _PLANES)]


AREAS, SHOWN = dtype_of(Areas), dtype_of(Shown)


@kernel
def _scaled(count: int, scale: int) -> float:
    return min(count, scale) / scale


@inlined_kernel
def _put(out: Array, at: int, values: tuple[float, ...]) -> int:
    for index in range(len(values)):
        out[np.uint64(at + index)] = values[index]
    return at + len(values)


@kernel
def _put_one_hot(out: Array, at: int, count: int, index: int) -> int:
    if index >= 0:
        out[at + index] = 1
    return at + count


@kernel
def _put_counts(out: Array, at: int, counts: Array, scale: int) -> int:
    for index in range(len(counts)):
        out[at + index] = _scaled(counts[index], scale)
    return at + len(counts)


def _cell_features(code: Array) -> Array:
    """Those of `layout.CELL` that a cell's code decides. NumPy runs the kernels' own Python for this."""
    colour, mark, available, spot, objective = (
        each.py_func(code)  # type: ignore[attr-defined]
        for each in (colour_of, mark_of, is_available, is_free_spot, is_free_objective)
    )
    colours = [colour == each + 1 for each in range(COLOUR_COUNT)]
    shown = available, spot, objective, objective * mark / MAX_NUMBER
    on_top = ~available & (mark != TOKEN), mark == TOKEN, code & BRIDGED != 0
    return np.stack([*colours, *shown, *on_top], axis=-1).astype(np.float32)


def _area_features(size: Array, number: Array) -> Array:
    """Those of `layout.AREA` that an area's size and easiest objective decide, with 0 for the others."""
    missing, later = np.where(number > 0, np.maximum(number - size, 0), -1), np.zeros_like(size)
    objective = number > 0, number / MAX_NUMBER, *(missing == each for each in range(4))
    return np.stack([size / SIZE_SCALE, later, *objective, later, later, size == 1], -1).astype(np.float32)


# Copying a row of a table is several times as quick as working its values out.
_CELL_FEATURES = _cell_features(np.arange(256))
_AREA_FEATURES = _area_features(*np.indices((SIZE_SCALE + 1, MAX_NUMBER + 1)))
_SPOT_SHARES = (np.arange(SPOT_SCALE + 1) / SPOT_SCALE).astype(np.float32)
_SIDE_SHARES = (np.arange(SIDE_SCALE + 1) / SIDE_SCALE).astype(np.float32)
_SPOTS, _OPEN, _OPEN_SIDES = map(layout.AREA.index, ("spots", "open", "open_sides"))
_PALETTE, _RESERVE = map(layout.CELL.index, ("palette", "reserve"))


@inlined_kernel
def _write_cell(code: int, areas: Areas, out: Array) -> None:
    """The features in `layout.CELL`."""
    copy_bytes(out, _CELL_FEATURES[np.uint64(code)], _PALETTE * _FLOAT_BYTES)
    out[_PALETTE], out[_RESERVE] = areas.on_palette[colour_of(code)], areas.reserves[colour_of(code)]


@inlined_kernel
def _write_area(summary: int, open_sides: int, out: Array) -> None:
    """The features in `layout.AREA`."""
    size, number = np.uint64(min(size_of(summary), SIZE_SCALE)), np.uint64(lowest_number(summary))
    copy_bytes(out, _AREA_FEATURES[size, number], _AREA * _FLOAT_BYTES)
    out[_SPOTS] = _SPOT_SHARES[min(spots_of(summary), SPOT_SCALE)]
    out[_OPEN], out[_OPEN_SIDES] = open_sides > 0, _SIDE_SHARES[np.uint64(min(open_sides, SIDE_SCALE))]


@kernel
def _rank_area(best: Array, label: int, summary: int, open_sides: int) -> None:
    """Keep the open areas with the most spots and cells. Those that tie look alike, which keeps symmetry."""
    size, spots, number = size_of(summary), spots_of(summary), lowest_number(summary)
    rank = 2 * spots + 2 * (number > 0) + size
    for tie_break in (spots, size, MAX_NUMBER - number, open_sides):
        rank = rank << 9 | tie_break
    entry = (rank << 8 | label) * (open_sides > 0)
    for place in range(_SHOWN):
        entry, best[place] = min(entry, best[place]), max(entry, best[place])


@kernel
def _describe_areas(seat: Seat, survey: Survey, areas: Areas) -> None:
    """Needs `survey_areas`, and the free sites in `survey`."""
    coverable, squares = local_array(_SQUARES, np.uint8), local_array(MAX_CELLS, np.int64)
    for cell in range(4 * seat.tile_count):
        row, column = cell_position(seat, cell)
        squares[cell] = _CORNER + row * _SPAN + column
        for step in (-_SPAN, -1, 1, _SPAN):
            coverable[np.uint64(squares[cell] + step)] = 0
    for site in survey.sites[: survey.site_count]:
        row, column = site_position(seat, site)
        for step in (0, 1, _SPAN, _SPAN + 1):
            coverable[np.uint64(_CORNER + row * _SPAN + column + step)] = 1
    clear(areas.open_sides[: survey.area_count + 1])
    for cell in range(4 * seat.tile_count):
        open_sides = 0
        for step in (-_SPAN, -1, 1, _SPAN):
            open_sides += coverable[np.uint64(squares[cell] + step)]
        areas.open_sides[survey.labels[cell]] += open_sides

    clear(areas.best)
    clear(areas.features[WALL])
    for label in range(1, survey.area_count + 1):
        summary, open_sides = survey.summaries[label], areas.open_sides[label]
        _write_area(summary, open_sides, areas.features[label])
        _rank_area(areas.best[survey.colours[label]], label, summary, open_sides)
    for colour in range(COLOUR_COUNT + 1):
        areas.on_palette[colour] = is_palette = on_palette(seat, colour)
        reserve = max(seat.bottles[WILD], seat.bottles[PALETTE] * is_palette)
        areas.reserves[colour] = _scaled(reserve, RESERVE_SCALE)
        for place in range(_SHOWN):
            area = areas.features[areas.best[colour, place] & 0xFF]
            copy_bytes(areas.best_features[colour, place], area, _AREA * _FLOAT_BYTES)


@inlined_kernel
def _write_square(hand: int, code: int, corner: int, label: int, areas: Areas, out: Array) -> None:
    """What each plane shows on the square of a cell, which lies in that `corner` of its tile."""
    out[0], out[_SITE_PLANE] = 1, 0
    _write_cell(code, areas, out[_FIRST_CELL_PLANE:])
    copy_bytes(out[_FIRST_AREA_PLANE:], areas.features[label], _AREA * _FLOAT_BYTES)
    for other in range(4):
        is_alike = is_available(code) & is_available_in(face_cell(hand, other), colour_of(code))
        out[_HAND_PLANE + other], out[_CORNER_PLANE + other] = is_alike, other == corner


@inlined_kernel
def _list_cells(
    hand: int, seat: Seat, survey: Survey, areas: Areas, size: int, squares: Array, features: Array
) -> int:
    """Write the square and the planes' values of each cell in the window, and return how many there are."""
    count = 0
    top, left = window_origin(seat, size)
    for cell in range(4 * seat.tile_count):
        row, column = cell_position(seat, cell)
        square = square_at(row - top, column - left, 1, 1, size)
        if square != OUTSIDE:
            _write_square(hand, seat.cells[cell], cell & 3, survey.labels[cell], areas, features[count])
            prefetch_row(features, count + _CELLS_AHEAD)
            squares[count] = square
            count += 1
    return count


@inlined_kernel
def _mark_sites(seat: Seat, survey: Survey, size: int, plane: Array) -> None:
    top, left = window_origin(seat, size)
    for site in survey.sites[: survey.site_count]:
        row, column = site_position(seat, site)
        square = square_at(row - top, column - left, 2, 2, size)
        if square != OUTSIDE:
            plane[square] = 1


@kernel
def _write_planes(hand: int, seat: Seat, survey: Survey, areas: Areas, grids: Array) -> None:
    """`grids` has the shape (planes, size, size)."""
    shown, size = local_record(SHOWN), grids.shape[1]
    planes = grids.reshape(_PLANES, size * size)
    count = _list_cells(hand, seat, survey, areas, size, shown.squares, shown.features)
    # A plane at a time: the values of one square lie a power of two apart, and would evict each other.
    for index in range(_PLANES):
        plane = planes[index]
        clear(plane)
        for cell in range(np.uint64(count)):
            plane[shown.squares[cell]] = shown.features[cell, np.uint64(index)]
    _mark_sites(seat, survey, size, planes[_SITE_PLANE])


@inlined_kernel
def _write_tile(face: int, areas: Areas, out: Array) -> None:
    """A block of `layout.OFFER_CELL` for each cell."""
    for corner in range(4):
        code, block = face_cell(face, corner), out[corner * _BLOCK :]
        _write_cell(code, areas, block)
        _write_area(group_at(face, corner), 0, block[_CELL:])
        best = areas.best_features[colour_of(code) * is_available(code)]
        copy_bytes(block[_CELL + _AREA :], best, _SHOWN * _AREA * _FLOAT_BYTES)


@kernel
def _write_offers(table: Table, seat: Seat, hand: int, areas: Areas, offers: Array) -> None:
    for index in range(_OFFERS):
        # The next game's offers follow these. Asked for a few lines at a time, they arrive during the work.
        prefetch_row(offers, index + _OFFERS)
        if index < QUILLS:
            face, crossing = table.wheel[index] + 0, index < seat.inkwell
            distance = index + 1 - seat.inkwell + QUILLS * crossing
            after_sumi = (index - table.sumi_inkwell) % QUILLS + 1 if table.player_count == 1 else 0
            head = (1.0, 1.0 * crossing, distance / QUILLS, (index + 1) / QUILLS, 0.0, after_sumi / QUILLS)
        else:
            is_reserved = index < _OFFERS - 1
            face = seat.reserved[index - QUILLS] + 0 if is_reserved else hand
            head = (1.0, 0.0, 0.0, seat.inkwell / QUILLS, 1.0 * is_reserved, 0.0)
        if face == NO_TILE:
            clear(offers[index])
        else:
            _write_tile(face, areas, offers[index][_put(offers[index], 0, head) :])


@kernel
def _write_vector(table: Table, seats: Seats, player: int, out: Array) -> None:
    seat, turns = seats[player], table.last_turn - table.turn
    clear(out)
    at = _put_one_hot(out, 0, _PHASES, table.phase if table.phase < _PHASES else -1)  # an afterstate has none
    at = _put_one_hot(out, at, _EFFECTS, table.effect - NO_EFFECT - 1)
    for card in range(CARDS):
        at = _put_one_hot(out, at, _EFFECTS, table.effects[card] - 1)
    at = _put_one_hot(out, at, QUILLS + 1, seat.inkwell)
    values = (
        _scaled(turns, MAX_SOLO_TURNS),
        1.0 * (turns == 0),
        1.0 * (turns <= 1),
        1.0 * (table.turn % 2),
        _scaled(seat.bottles[PALETTE], RESERVE_SCALE),
        _scaled(seat.bottles[WILD], RESERVE_SCALE),
        _scaled(bottles_left(seat), 6 * (turns + 1)),
        _scaled(seat.reserved_count, 4),
        _scaled(table.tokens_drawn, 6),
        1.0 * (table.tokens_drawn >= queued_x_tokens(table)),
        1.0 * table.bottle_moves,
        1.0 * table.paying,
        _scaled(table.bag_count, 100),
        _scaled(table.spot_tokens, 4),
        1.0 * (table.player == player),
        _scaled(seat.black_bottles, RESERVE_SCALE),
    )
    at = _put(out, at, values)
    _put_one_hot(out, at, COLOUR_COUNT, seat.palette[0] - 1)
    at = _put_one_hot(out, at, COLOUR_COUNT, seat.palette[1] - 1)
    at = _put_one_hot(out, at, COLOUR_COUNT, table.token_colour - 1)
    at = _put_counts(out, at, table.x_unseen, 4)
    at = _put_counts(out, at, table.xx_unseen, 4)
    at = _put_counts(out, at, table.squares, 4)
    at = _put_counts(out, at, table.number_tokens, 4)
    for place in range(1, len(seats)):
        left = bottles_left(seats[(player + place) % len(seats)])
        at = _put(out, at, (1.0, _scaled(left, 2 * RESERVE_SCALE)))


@inlined_kernel
def _write_all_but_planes(
    table: Table, seats: Seats, player: int, survey: Survey, areas: Areas, offers: Array, vector: Array
) -> int:
    """Also fills in `survey` and `areas`. Returns the tile in the player's hand."""
    seat, hand = seats[player], table.hand * (table.player == player)
    survey_areas(seat, survey)
    survey.site_count = list_sites(seat, survey.sites)
    _describe_areas(seat, survey, areas)
    _write_offers(table, seat, hand, areas, offers)
    _write_vector(table, seats, player, vector)
    return hand


@inlined_kernel
def _observe(table: Table, seats: Seats, player: int, offers: Array, planes: Array, vector: Array) -> None:
    survey, areas = local_record(SURVEY), local_record(AREAS)
    hand = _write_all_but_planes(table, seats, player, survey, areas, offers, vector)
    _write_planes(hand, seats[player], survey, areas, planes)


@kernel
def observe_rows(
    tables: Array, seats: Array, players: Array, offers: Array, planes: Array, vectors: Array
) -> None:
    for row in range(len(tables)):
        _observe(tables[row], seats[row], players[row], offers[row], planes[row], vectors[row])


@kernel
def show_row(
    tables: Array,
    seats: Array,
    row: int,
    player: int,
    offers: Array,
    planes: Array,
    vector: Array,
    mask: Array,
) -> None:
    """One row's observation and mask. `player` may be DECIDER."""
    _observe(
        tables[row], seats[row], tables[row].player if player == DECIDER else player, offers, planes, vector
    )
    write_mask(tables, seats, row, planes.shape[1], mask)


@kernel
def count_cell_rows(tables: Array, seats: Array, players: Array, counts: Array, size: int) -> None:
    """How many cells `_list_cells` will write for each row."""
    for row in range(len(tables)):
        seat, count = seats[row, players[row]], 0
        top, left = window_origin(seat, size)
        for cell in range(4 * seat.tile_count):
            down, across = cell_position(seat, cell)
            count += square_at(down - top, across - left, 1, 1, size) != OUTSIDE
        counts[row] = count


@kernel
def observe_sparse_rows(
    tables: Array,
    seats: Array,
    players: Array,
    starts: Array,
    sites: Array,
    offers: Array,
    vectors: Array,
    squares: Array,
    cells: Array,
    size: int,
) -> None:
    """Each game's cells go to `squares` and `cells` from its entry in `starts`."""
    survey, areas = local_record(SURVEY), local_record(AREAS)
    for row in range(len(tables)):
        player, start = players[row], starts[row]
        prefetch_to_list(tables, seats, row + 1)
        hand = _write_all_but_planes(
            tables[row], seats[row], player, survey, areas, offers[row], vectors[row]
        )
        _list_cells(hand, seats[row, player], survey, areas, size, squares[start:], cells[start:])
        _mark_sites(seats[row, player], survey, size, sites[row])
