"""The most promising macro-actions of a decision, by the linear score."""

import numpy as np

from ink_agents.algorithms.shortlist.linear_score import (
    CONTEXT,
    Context,
    inkwell_index,
    painting_score,
    read_context,
)
from ink_agents.algorithms.shortlist.macro_actions import MAX_MACROS, NO_ACTION, rank_macro
from ink_agents.algorithms.shortlist.placements import MAX_OFFERS, OFFER, add_placements
from ink_agents.algorithms.shortlist.ranking_cache import RankingCache
from ink_env.kernels import (
    CROSS,
    CROSSED,
    LIFT,
    MAX_LEGAL,
    NO_TILE,
    PASS,
    PICK,
    PLACING,
    PLAY,
    SEAT,
    SURVEY,
    TABLE,
    TAKE,
    VERB_OF,
    VERBS,
    Array,
    Seat,
    Seats,
    Table,
    apply_action,
    copy_record,
    kernel,
    list_drops,
    list_legal,
    local_array,
    local_record,
    survey_areas,
)
from ink_env.pieces import MAX_CELLS

# A move that names a cell or tile changes the painting. So does a completion, but the linear score cannot
# see what that earns.
CHANGES_PAINTING = np.repeat(
    [verb.name != "complete" and not {"cell", "pair", "tile"}.isdisjoint(verb.operands) for verb in VERBS],
    [verb.size for verb in VERBS],
)


@kernel
def _offer(offers: Array, count: int, face: int, action: int, score: float, crossing: bool) -> int:
    offer = offers[count]
    offer.face, offer.action, offer.score, offer.crossing = face, action, score, crossing
    return count + 1


@kernel
def _list_offers(
    table: Table, seat: Seat, context: Context, weights: Array, legal: Array, offers: Array
) -> int:
    count = 0
    for action in legal:
        if VERB_OF[action] == TAKE:
            score = weights[inkwell_index(context, action - TAKE + 1, False)]
            count = _offer(offers, count, table.wheel[action - TAKE], action, np.float64(score), False)
        elif VERB_OF[action] == PLAY:
            score = weights[inkwell_index(context, seat.inkwell, False)]
            count = _offer(offers, count, seat.reserved[action - PLAY], action, np.float64(score), False)
        elif action == CROSS:
            for index in range(seat.inkwell):
                if table.wheel[index] != NO_TILE:
                    score = weights[inkwell_index(context, index + 1, True)]
                    count = _offer(offers, count, table.wheel[index], TAKE + index, np.float64(score), True)
    return count


@kernel
def _linear_score(seat: Seat, context: Context, weights: Array) -> float:
    survey = local_record(SURVEY)
    survey_areas(seat, survey)
    return painting_score(weights, context, survey)


@kernel
def _add_painting_moves(
    table: Table,
    seat: Seat,
    context: Context,
    weights: Array,
    legal: Array,
    per_tile: int,
    macros: Array,
    cache: RankingCache,
) -> int:
    """Rank moves that change the painting: tokens, fills, and bonuses with their second halves."""
    next_table, next_seat, last_seat = local_record(TABLE), local_record(SEAT), local_record(SEAT)
    last_table = local_record(TABLE)
    offers, drops = local_array(1, OFFER), local_array(MAX_CELLS, np.int16)
    count = 0
    for action in legal:
        copy_record(next_table, table)
        copy_record(next_seat, seat)
        apply_action(next_table, next_seat, action)
        if VERB_OF[action] == PICK:
            _offer(offers, 0, next_table.hand, action, 0.0, False)
            count = add_placements(next_seat, context, weights, offers, per_tile, macros, count, cache)
        elif VERB_OF[action] == LIFT:
            for drop in drops[: list_drops(next_seat, next_table.lifted, drops)]:
                copy_record(last_table, next_table)
                copy_record(last_seat, next_seat)
                apply_action(last_table, last_seat, drop)
                score = _linear_score(last_seat, context, weights)
                count = rank_macro(macros, count, len(macros), score, action, drop, False)
        else:
            score = _linear_score(next_seat, context, weights)
            count = rank_macro(macros, count, len(macros), score, action, NO_ACTION, False)
    return count


@kernel
def _append(macros: Array, count: int, action: int) -> int:
    macro = macros[count]
    macro.score, macro.first, macro.second, macro.crossing = 0.0, action, NO_ACTION, False
    return count + 1


@kernel
def shortlist(
    table: Table, seats: Seats, weights: Array, width: int, per_tile: int, macros: Array, cache: RankingCache
) -> int:
    """Fill `macros` (MAX_MACROS long) and return how many there are.

    Of the moves that change the painting it keeps `width`, with at most `per_tile` placements of one tile.
    The others, such as completions, `pass` and `skip`, are beyond the linear score, so it keeps them all.
    """
    seat = seats[table.player]
    context, offers = local_record(CONTEXT), local_array(MAX_OFFERS, OFFER)
    read_context(table, seats, table.player, context)
    ranked = macros[: min(width, MAX_MACROS // 2)]
    if table.phase == PLACING:
        _offer(offers, 0, table.hand, NO_ACTION, 0.0, False)
        return add_placements(seat, context, weights, offers[:1], width, ranked, 0, cache)

    legal = local_array(MAX_LEGAL, np.int16)
    legal = legal[: list_legal(table, seats, legal)]
    if table.phase <= CROSSED:
        offered = _list_offers(table, seat, context, weights, legal, offers)
        count = add_placements(seat, context, weights, offers[:offered], per_tile, ranked, 0, cache)
        return _append(macros, count, PASS)

    unranked = local_array(MAX_LEGAL, np.int16)
    changing = others = 0
    for action in legal:
        if CHANGES_PAINTING[action]:
            legal[changing] = action
            changing += 1
        else:
            unranked[others] = action
            others += 1
    count = _add_painting_moves(table, seat, context, weights, legal[:changing], per_tile, ranked, cache)
    for index in range(max(0, others - MAX_MACROS // 2), others):
        count = _append(macros, count, unranked[index])
    return count
