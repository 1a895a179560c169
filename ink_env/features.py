"""Features of each legal move: facts about what it does, from what a player can see."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ink_env._compile.intrinsics import clear, local_array
from ink_env._compile.jit import kernel
from ink_env._compile.threads import run_sliced
from ink_env.core.bonuses import EFFECTS
from ink_env.core.facts import (
    AREA,
    FIELD_COUNT,
    FIELDS,
    MOVE,
    NO_OBJECTIVE,
    NUMBERED_VERBS,
    field_of,
    topic_of,
)
from ink_env.core.menu import MAX_OPTION_FACTS, list_facts, own_menus, write_menu
from ink_env.core.state import NO_EFFECT, Array

if TYPE_CHECKING:
    from ink_env.batch import Batch

__all__ = ["FEATURE_NAMES", "move_features"]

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
def _add_area(features: Array, fact: int, sign: int) -> None:
    missing, open_sides = field_of(fact, _MISSING), field_of(fact, _OPEN_SIDES)
    if missing > 0 and open_sides == 0:
        state = _CLOSED
    else:
        state = _WITHOUT_OBJECTIVE if missing == NO_OBJECTIVE else min(missing, _MISSING_MORE)
    first = _FIRST_AREA + len(_MEASURES) * (len(_STATES) * field_of(fact, _ON_PALETTE) + state)
    for index, amount in enumerate((1, field_of(fact, _SIZE), field_of(fact, _SPOTS), open_sides)):
        features[first + index] += sign * amount
    if missing == 0 and field_of(fact, _EARNS) != NO_EFFECT:
        features[_FIRST_READY + field_of(fact, _EARNS) - 1] += sign


@kernel
def _add_move(features: Array, fact: int) -> None:
    features[field_of(fact, _VERB)] = 1
    for index, field in enumerate(_AMOUNT_FIELDS):
        features[_FIRST_AMOUNT + index] = field_of(fact, field)
    if field_of(fact, _OFFERS) != NO_EFFECT:
        features[_FIRST_OFFER + field_of(fact, _OFFERS) - 1] = 1


@kernel
def _feature_rows(tables: Array, seats: Array, starts: Array, features: Array, menus: Array) -> None:
    menu, facts, own = menus[0], local_array(MAX_OPTION_FACTS, np.int64), local_array(_COUNT, np.float32)
    for row in range(len(tables)):
        write_menu(tables[row], seats[row], menu)
        line, action = starts[row] - 1, np.int64(-1)
        for option in menu.options[: menu.option_count]:
            clear(own)
            for fact in facts[: list_facts(menu, option, facts)]:
                if topic_of(abs(fact)) == AREA:
                    _add_area(own, abs(fact), 1 if fact > 0 else -1)
                else:
                    _add_move(own, fact)
            is_first = option.action != action
            line, action = line + is_first, np.int64(option.action)
            for column in range(_COUNT):
                features[line, column] = own[column] if is_first else max(own[column], features[line, column])


def move_features(batch: "Batch") -> NDArray[np.float32]:
    """A row of `FEATURE_NAMES` for each action of `batch.legal_actions()`.

    For an action that leads to placing a known tile, each column is the highest that any placement reaches.
    """
    actions, offsets = batch.legal_actions()
    features = np.empty((len(actions), _COUNT), np.float32)
    run_sliced(
        lambda *rows: _feature_rows(*rows, features, own_menus()),  # type: ignore[call-arg]
        batch.threads,
        (batch.tables, batch.seats, offsets[:-1]),
    )
    return features
