"""Grid actions: a plane and a square for each move on the painting, and then the other moves."""

from typing import NamedTuple

import numpy as np

from ink_env._compile.intrinsics import clear, local_array, lowest_bit
from ink_env._compile.jit import inlined_kernel, kernel
from ink_env._compile.structs import Array
from ink_env.core.actions import ACTION_COUNT, MAX_LEGAL, PASS, VERBS
from ink_env.core.cells import ORIENTATION_COUNT
from ink_env.core.chance import below, mix
from ink_env.core.painting import site_position
from ink_env.core.state import PLACING, Seat
from ink_env.core.turn import list_legal, prefetch_to_list
from ink_env.encodings.base import NO_MOVE
from ink_env.encodings.grid.window import MAX_WINDOW, OUTSIDE, cell_position, square_at, window_origin
from ink_env.notation.moves import operand_words

_ON_THE_PAINTING = ("cell", "pair", "site", "tile")
_OFF_GRID, _CELL, _SITE = range(3)


class _Layout(NamedTuple):
    planes: tuple[str, ...]
    extents: tuple[tuple[int, int], ...]
    others: tuple[str, ...]
    moves: Array  # for each move: how it names a place, which one, its plane or number, its height and width


def _lay_out() -> _Layout:
    planes: dict[str, tuple[int, int]] = {}
    others: list[str] = []
    moves = np.zeros((ACTION_COUNT, 5), np.int16)
    for verb in VERBS:
        place, *rest = verb.operands or ("",)
        if place not in _ON_THE_PAINTING:
            for index, words in enumerate(operand_words(verb.operands)):
                moves[verb.first + index, 2] = len(others)
                others.append(" ".join((verb.name, *words)))
            continue
        if place == "pair":
            own = {f"{verb.name} right": (1, 2), f"{verb.name} down": (2, 1)}
        else:
            extent = (1, 1) if place == "cell" else (2, 2)
            own = {" ".join((verb.name, *words)): extent for words in operand_words(rest)}
        for index in range(verb.size):
            where, plane = divmod(index, len(own))
            anchor = (_SITE, where) if place == "site" else (_CELL, 4 * where if place == "tile" else where)
            moves[verb.first + index] = (*anchor, len(planes) + plane, *list(own.values())[plane])
        planes |= own
    return _Layout(tuple(planes), tuple(planes.values()), (*others, "outside"), moves)


# A move lies on the top-left square of the rectangle that it covers, whose height and width are its extent.
ACTION_PLANES, EXTENTS, OTHER_ACTIONS, _MOVES = _lay_out()
_PLANE_COUNT = len(ACTION_PLANES)
# It is legal only when every legal move is outside the window, and plays the first of them.
_LAST_RESORT = OTHER_ACTIONS.index("outside")
_PASS = int(_MOVES[PASS, 2])
_MOST_WORDS = (_PLANE_COUNT * MAX_WINDOW**2 + _LAST_RESORT) // 64 + 1
_MOST_BLOCKS = _MOST_WORDS // 64 + 1


@inlined_kernel
def _square_of(seat: Seat, entry: Array, top: int, left: int, size: int) -> int:
    row, column = site_position(seat, entry[1]) if entry[0] == _SITE else cell_position(seat, entry[1])
    return square_at(row - top, column - left, entry[3], entry[4], size)


@kernel
def _list_runs(
    tables: Array, seats: Array, row: int, size: int, moves: Array, firsts: Array
) -> tuple[int, int]:
    """Write the legal moves, and return how many runs they form and how long each run is.

    A run is one move, or else a site's orientations, which lie on one square of successive planes.
    `firsts` gets the action that begins each run, or NO_MOVE for one outside the window.
    """
    seat = seats[row, tables[row].player]
    top, left = window_origin(seat, size)
    runs, length, reachable = list_legal(tables[row], seats[row], moves), 1, False
    if runs == 0:
        moves[0], firsts[0] = NO_MOVE, _PLANE_COUNT * size * size + _PASS
        return 1, 1
    if tables[row].phase == PLACING:
        runs, length = runs // ORIENTATION_COUNT, ORIENTATION_COUNT
    for run in range(runs):
        entry = _MOVES[np.uint64(moves[np.uint64(run * length)])]
        if entry[0] == _OFF_GRID:
            first = _PLANE_COUNT * size * size + entry[2]
        else:
            square = _square_of(seat, entry, top, left, size)
            first = NO_MOVE if square == OUTSIDE else entry[2] * size * size + square
        firsts[run], reachable = first, reachable | (first != NO_MOVE)
    if not reachable:
        firsts[0] = _PLANE_COUNT * size * size + _LAST_RESORT
        return 1, 1
    return runs, length


@inlined_kernel
def write_mask(tables: Array, seats: Array, row: int, size: int, mask: Array) -> None:
    moves, firsts = local_array(MAX_LEGAL, np.int16), local_array(MAX_LEGAL, np.int32)
    runs, length = _list_runs(tables, seats, row, size, moves, firsts)
    clear(mask)
    for first in firsts[:runs]:
        for plane in range(length * (first != NO_MOVE)):
            mask[np.uint64(first + plane * size * size)] = True


@kernel
def mask_rows(tables: Array, seats: Array, masks: Array, size: int) -> None:
    for row in range(len(tables)):
        write_mask(tables, seats, row, size, masks[row])


@kernel
def _sort_runs(tables: Array, seats: Array, row: int, size: int, firsts: Array) -> tuple[int, int]:
    """As `_list_runs`, but only the runs in the window, and with `firsts` ascending."""
    moves, marks = local_array(MAX_LEGAL, np.int16), local_array(_MOST_WORDS, np.int64)
    runs, length = _list_runs(tables, seats, row, size, moves, firsts)
    used = local_array(_MOST_BLOCKS, np.int64)  # a bit for each word of `marks` that has one
    clear(used)
    clear(marks[: (_PLANE_COUNT * size * size + _LAST_RESORT) // 64 + 1])
    for first in firsts[:runs]:
        if first != NO_MOVE:
            marks[np.uint64(first >> 6)] |= 1 << (first & 63)
            used[np.uint64(first >> 12)] |= 1 << (first >> 6 & 63)
    count = 0
    for block in range(len(used)):
        words = used[block]
        while words:
            at, words = 64 * block + lowest_bit(words), words & (words - 1)
            bits = marks[np.uint64(at)]
            while bits:
                firsts[np.uint64(count)] = 64 * at + lowest_bit(bits)
                bits, count = bits & (bits - 1), count + 1
    return count, length


@kernel
def sample_rows(tables: Array, seats: Array, streams: Array, chosen: Array, size: int) -> None:
    """Choose as `sample_masks` would."""
    firsts = local_array(MAX_LEGAL, np.int32)
    for row in range(len(tables)):
        runs, length = _sort_runs(tables, seats, row, size, firsts)
        streams[row] += 1
        plane, run = divmod(below(mix(streams[row], 0), runs * length), runs)
        chosen[row] = firsts[run] + plane * size * size


@kernel
def list_rows(tables: Array, seats: Array, size: int, offsets: Array, actions: Array) -> None:
    """Fill in `offsets`, and as much of `actions` as fits. The lists are those of the masks."""
    firsts = local_array(MAX_LEGAL, np.int32)
    offsets[0] = 0
    for row in range(len(tables)):
        prefetch_to_list(tables, seats, row + 2)
        runs, length = _sort_runs(tables, seats, row, size, firsts)
        offsets[row + 1] = offsets[row] + runs * length
        for plane in range(length if offsets[row + 1] <= len(actions) else 0):
            listed = actions[offsets[row] + plane * runs :]
            for run in range(runs):
                listed[run] = firsts[run] + plane * size * size


@kernel
def pair_rows(
    tables: Array, seats: Array, starts: Array, stops: Array, listed: Array, found: Array, size: int
) -> None:
    """Find the move of each action that `list_rows` has listed."""
    moves, firsts = local_array(MAX_LEGAL, np.int16), local_array(MAX_LEGAL, np.int32)
    for row in range(len(tables)):
        runs, length = _list_runs(tables, seats, row, size, moves, firsts)
        in_a_plane = (stops[row] - starts[row]) // length
        for run in range(runs):
            if firsts[run] != NO_MOVE:
                low, high = starts[row], starts[row] + in_a_plane
                while high - low > 1:
                    middle = (low + high) >> 1
                    low, high = (middle, high) if listed[middle] <= firsts[run] else (low, middle)
                for plane in range(length):
                    found[low + plane * in_a_plane] = moves[run * length + plane]


@kernel
def translate_row(tables: Array, seats: Array, row: int, given: int, size: int, to_moves: bool) -> int:
    """The legal move of the given action or, without `to_moves`, the action of the given legal move."""
    moves, firsts = local_array(MAX_LEGAL, np.int16), local_array(MAX_LEGAL, np.int32)
    runs, length = _list_runs(tables, seats, row, size, moves, firsts)
    given_step, found_step = (size * size, 1) if to_moves else (1, size * size)
    for run in range(runs):
        first, move = np.int64(firsts[run]), np.int64(moves[np.uint64(run * length)])
        own, other = (first, move) if to_moves else (move, first)
        is_within = (
            (first != NO_MOVE) & (move != NO_MOVE) & (own <= given) & (given < own + length * given_step)
        )
        if is_within and (given - own) % given_step == 0:
            return int(other + (given - own) // given_step * found_step)
    return NO_MOVE


@kernel
def translate_rows(
    tables: Array, seats: Array, given: Array, found: Array, size: int, to_moves: bool
) -> None:
    for row in range(len(tables)):
        prefetch_to_list(tables, seats, row + 2)
        found[row] = translate_row(tables, seats, row, given[row], size, to_moves)
