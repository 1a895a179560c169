"""The sparse features of each legal move, summed into a row of floats."""

import numpy as np
from numpy.typing import NDArray

from ink_env._compile.intrinsics import clear, local_array
from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array
from ink_env._compile.threads import run_sliced
from ink_env.core.bonuses import EFFECTS
from ink_env.core.state import NO_EFFECT
from ink_env.move_features.candidates import (
    MAX_CANDIDATE_FEATURES,
    candidate_buffer,
    list_candidates,
    list_features,
)
from ink_env.move_features.sparse_features import (
    AREA,
    FIELD_COUNT,
    FIELDS,
    MOVE,
    NO_OBJECTIVE,
    NUMBERED_VERBS,
    field_of,
    topic_of,
)

_AMOUNTS = ("from_palette", "from_wild", "inkwell", "bottles", "reserved")
_STATES = ("ready", "missing_1", "missing_2", "missing_3", "missing_more", "no_objective", "closed")
_MEASURES = ("areas", "cells", "spots", "open_sides")

FEATURE_NAMES = (
    *(f"verb.{verb.name}" for verb in NUMBERED_VERBS),
    *_AMOUNTS,
    *(f"offers.{effect}" for effect in EFFECTS),
    *(f"ready.{effect}" for effect in EFFECTS),
    *(
        f"{colour}.{state}.{measure}"
        for colour in ("other", "palette")
        for state in _STATES
        for measure in _MEASURES
    ),
)
_COUNT = len(FEATURE_NAMES)
_FIRST_AMOUNT, _FIRST_OFFER, _FIRST_READY, _FIRST_AREA = map(
    FEATURE_NAMES.index, (_AMOUNTS[0], f"offers.{EFFECTS[0]}", f"ready.{EFFECTS[0]}", "other.ready.areas")
)
_MISSING_MORE, _WITHOUT_OBJECTIVE, _CLOSED = map(_STATES.index, ("missing_more", "no_objective", "closed"))
_SIZE, _SPOTS, _MISSING, _OPEN_SIDES, _ON_PALETTE, _EARNS, _ = range(FIELD_COUNT)
_VERB, _OFFERS = map(list(FIELDS[MOVE]).index, ("verb", "effect"))
_AMOUNT_FIELDS = tuple(map(list(FIELDS[MOVE]).index, _AMOUNTS))


@kernel
def _add_area(dense: Array, feature: int, sign: int) -> None:
    missing, open_sides = field_of(feature, _MISSING), field_of(feature, _OPEN_SIDES)
    if missing > 0 and open_sides == 0:
        state = _CLOSED
    else:
        state = _WITHOUT_OBJECTIVE if missing == NO_OBJECTIVE else min(missing, _MISSING_MORE)
    first = _FIRST_AREA + len(_MEASURES) * (len(_STATES) * field_of(feature, _ON_PALETTE) + state)
    for index, amount in enumerate((1, field_of(feature, _SIZE), field_of(feature, _SPOTS), open_sides)):
        dense[first + index] += sign * amount
    if missing == 0 and field_of(feature, _EARNS) != NO_EFFECT:
        dense[_FIRST_READY + field_of(feature, _EARNS) - 1] += sign


@kernel
def _add_move(dense: Array, feature: int) -> None:
    dense[field_of(feature, _VERB)] = 1
    for index, field in enumerate(_AMOUNT_FIELDS):
        dense[_FIRST_AMOUNT + index] = field_of(feature, field)
    if field_of(feature, _OFFERS) != NO_EFFECT:
        dense[_FIRST_OFFER + field_of(feature, _OFFERS) - 1] = 1


@kernel
def _feature_rows(tables: Array, seats: Array, starts: Array, dense: Array, buffers: Array) -> None:
    candidates, sparse, own = (
        buffers[0],
        local_array(MAX_CANDIDATE_FEATURES, np.int64),
        local_array(_COUNT, np.float32),
    )
    for row in range(len(tables)):
        list_candidates(tables[row], seats[row], candidates)
        line, action = starts[row] - 1, np.int64(-1)
        for candidate in candidates.items[: candidates.count]:
            clear(own)
            for feature in sparse[: list_features(candidates, candidate, sparse)]:
                if topic_of(abs(feature)) == AREA:
                    _add_area(own, abs(feature), 1 if feature > 0 else -1)
                else:
                    _add_move(own, feature)
            is_first = candidate.action != action
            line, action = line + is_first, np.int64(candidate.action)
            for column in range(_COUNT):
                dense[line, column] = own[column] if is_first else max(own[column], dense[line, column])


def dense_features(tables: Array, seats: Array, offsets: Array, threads: int) -> NDArray[np.float32]:
    """Shape (offsets[-1], len(FEATURE_NAMES)), where `offsets` are those of the games' legal actions."""
    dense = np.empty((offsets[-1], _COUNT), np.float32)

    def run_slice(tables: Array, seats: Array, starts: Array) -> None:
        _feature_rows(tables, seats, starts, dense, candidate_buffer())

    run_sliced(run_slice, threads, (tables, seats, offsets[:-1]))
    return dense
