"""Grid actions: a plane and a square for each move on the painting, and then the other moves."""

from typing import NamedTuple

import numpy as np

from ink_env._compile.intrinsics import clear, count_bits, local_array, lowest_bit
from ink_env._compile.jit import inlined_kernel, kernel
from ink_env._compile.structs import Array
from ink_env.core.actions import ACTION_COUNT, MAX_LEGAL, PASS, VERBS
from ink_env.core.cells import ORIENTATION_COUNT
from ink_env.core.chance import below, mix
from ink_env.core.painting import site_position
from ink_env.core.state import PLACING, Seat
from ink_env.core.turn import list_legal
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


@inlined_kernel
def _square_of(seat: Seat, entry: Array, top: int, left: int, size: int) -> int:
    row, column = site_position(seat, entry[1]) if entry[0] == _SITE else cell_position(seat, entry[1])
    return square_at(row - top, column - left, entry[3], entry[4], size)


@kernel
def _list_actions(tables: Array, seats: Array, row: int, size: int, moves: Array, actions: Array) -> int:
    """Write the legal moves and the action of each, which may be NO_MOVE. Returns how many there are."""
    seat = seats[row, tables[row].player]
    top, left = window_origin(seat, size)
    count, reachable, index = list_legal(tables[row], seats[row], moves), False, 0
    while index < count:
        entry = _MOVES[np.uint64(moves[index])]
        if entry[0] == _OFF_GRID:
            first = _PLANE_COUNT * size * size + entry[2]
        else:
            square = _square_of(seat, entry, top, left, size)
            first = NO_MOVE if square == OUTSIDE else entry[2] * size * size + square
        # A site is listed in all its orientations together, which share a square.
        alike = ORIENTATION_COUNT if tables[row].phase == PLACING else 1
        for plane in range(alike):
            actions[np.uint64(index + plane)] = NO_MOVE if first == NO_MOVE else first + plane * size * size
        reachable, index = reachable | (first != NO_MOVE), index + alike
    if not reachable:
        actions[0] = _PLANE_COUNT * size * size + _LAST_RESORT
    return count


@inlined_kernel
def write_mask(tables: Array, seats: Array, row: int, size: int, mask: Array) -> None:
    moves, actions = local_array(MAX_LEGAL, np.int16), local_array(MAX_LEGAL, np.int32)
    count = _list_actions(tables, seats, row, size, moves, actions)
    clear(mask)
    mask[_PLANE_COUNT * size * size + _PASS] = count == 0
    for action in actions[:count]:
        if action != NO_MOVE:
            mask[np.uint64(action)] = True


@kernel
def mask_rows(tables: Array, seats: Array, masks: Array, size: int) -> None:
    for row in range(len(tables)):
        write_mask(tables, seats, row, size, masks[row])


@kernel
def _nth_bit(words: Array, skipped: int) -> int:
    at = 0
    while skipped >= count_bits(words[at]):
        skipped, at = skipped - count_bits(words[at]), at + 1
    word = words[at]
    for _ in range(skipped):
        word &= word - 1
    return 64 * at + lowest_bit(word)


@kernel
def _mark_actions(tables: Array, seats: Array, row: int, size: int, marks: Array) -> int:
    """Write the row's mask as bits, and return how many are set."""
    moves, actions = local_array(MAX_LEGAL, np.int16), local_array(MAX_LEGAL, np.int32)
    listed, count = _list_actions(tables, seats, row, size, moves, actions), 0
    if listed == 0:
        actions[0], listed = _PLANE_COUNT * size * size + _PASS, 1
    clear(marks)
    for action in actions[:listed]:
        if action != NO_MOVE:
            marks[np.uint64(action >> 6)] |= 1 << (action & 63)
            count += 1
    return count


@kernel
def _words(size: int) -> int:
    return (_PLANE_COUNT * size * size + _LAST_RESORT) // 64 + 1


@kernel
def sample_rows(tables: Array, seats: Array, streams: Array, chosen: Array, size: int) -> None:
    """Choose as `sample_masks` would."""
    marks = local_array(_MOST_WORDS, np.int64)[: _words(size)]
    for row in range(len(tables)):
        count = _mark_actions(tables, seats, row, size, marks)
        streams[row] += 1
        chosen[row] = _nth_bit(marks, below(mix(streams[row], 0), count))


@kernel
def list_rows(tables: Array, seats: Array, starts: Array, counts: Array, actions: Array, size: int) -> None:
    """Count the actions that each row's mask marks. If there is room, also write them from its start."""
    marks = local_array(_MOST_WORDS, np.int64)[: _words(size)]
    for row in range(len(tables)):
        counts[row], at = _mark_actions(tables, seats, row, size, marks), starts[row]
        for index in range(len(marks) if len(actions) else 0):
            word = marks[index]
            while word:
                actions[at] = 64 * index + lowest_bit(word)
                word, at = word & (word - 1), at + 1


@kernel
def pair_rows(
    tables: Array, seats: Array, starts: Array, stops: Array, listed: Array, found: Array, size: int
) -> None:
    """Find the move of each action that `list_rows` has listed."""
    moves, actions = local_array(MAX_LEGAL, np.int16), local_array(MAX_LEGAL, np.int32)
    for row in range(len(tables)):
        for index in range(_list_actions(tables, seats, row, size, moves, actions)):
            if actions[index] != NO_MOVE:
                low, high = starts[row], stops[row]
                while high - low > 1:
                    middle = (low + high) >> 1
                    low, high = (middle, high) if listed[middle] <= actions[index] else (low, middle)
                found[low] = moves[index]


@kernel
def translate_row(tables: Array, seats: Array, row: int, given: int, size: int, to_moves: bool) -> int:
    """The legal move of the given action or, without `to_moves`, the action of the given legal move."""
    moves, actions = local_array(MAX_LEGAL, np.int16), local_array(MAX_LEGAL, np.int32)
    for index in range(_list_actions(tables, seats, row, size, moves, actions)):
        if actions[index] != NO_MOVE and given == (actions[index] if to_moves else moves[index]):
            return moves[index] if to_moves else actions[index]
    return NO_MOVE


@kernel
def translate_rows(
    tables: Array, seats: Array, given: Array, found: Array, size: int, to_moves: bool
) -> None:
    for row in range(len(tables)):
        found[row] = translate_row(tables, seats, row, given[row], size, to_moves)
