"""The most promising plans of a decision, by the quick score of `credit`."""

import numpy as np

from ink_agents.players.credit import OUTLOOK, Outlook, inkwell_row, look_out, painting_credit
from ink_agents.players.memo import Memo
from ink_agents.players.placements import MAX_OFFERS, OFFER, add_placements
from ink_agents.players.plans import MAX_PLANS, NO_ACTION, rank_plan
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

# A move that names part of the painting changes it. So does a completion, but credits omit what it earns.
CHANGES_PAINTING = np.repeat(
    [verb.name != "complete" and not {"cell", "pair", "tile"}.isdisjoint(verb.operands) for verb in VERBS],
    [verb.size for verb in VERBS],
)


@kernel
def _offer(offers: Array, count: int, face: int, action: int, credit: float, crossing: bool) -> int:
    offer = offers[count]
    offer.face, offer.action, offer.credit, offer.crossing = face, action, credit, crossing
    return count + 1


@kernel
def _list_offers(
    table: Table, seat: Seat, outlook: Outlook, credits: Array, legal: Array, offers: Array
) -> int:
    count = 0
    for action in legal:
        if VERB_OF[action] == TAKE:
            credit = credits[inkwell_row(outlook, action - TAKE + 1, False)]
            count = _offer(offers, count, table.wheel[action - TAKE], action, np.float64(credit), False)
        elif VERB_OF[action] == PLAY:
            credit = credits[inkwell_row(outlook, seat.inkwell, False)]
            count = _offer(offers, count, seat.reserved[action - PLAY], action, np.float64(credit), False)
        elif action == CROSS:
            for index in range(seat.inkwell):
                if table.wheel[index] != NO_TILE:
                    credit = credits[inkwell_row(outlook, index + 1, True)]
                    count = _offer(offers, count, table.wheel[index], TAKE + index, np.float64(credit), True)
    return count


@kernel
def _credit_of(seat: Seat, outlook: Outlook, credits: Array) -> float:
    survey = local_record(SURVEY)
    survey_areas(seat, survey)
    return painting_credit(credits, outlook, survey)


@kernel
def _add_painting_moves(
    table: Table,
    seat: Seat,
    outlook: Outlook,
    credits: Array,
    legal: Array,
    per_tile: int,
    plans: Array,
    memo: Memo,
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
            count = add_placements(next_seat, outlook, credits, offers, per_tile, plans, count, memo)
        elif VERB_OF[action] == LIFT:
            for drop in drops[: list_drops(next_seat, next_table.lifted, drops)]:
                copy_record(last_table, next_table)
                copy_record(last_seat, next_seat)
                apply_action(last_table, last_seat, drop)
                score = _credit_of(last_seat, outlook, credits)
                count = rank_plan(plans, count, len(plans), score, action, drop, False)
        else:
            score = _credit_of(next_seat, outlook, credits)
            count = rank_plan(plans, count, len(plans), score, action, NO_ACTION, False)
    return count


@kernel
def _append(plans: Array, count: int, action: int) -> int:
    plan = plans[count]
    plan.score, plan.first, plan.second, plan.crossing = 0.0, action, NO_ACTION, False
    return count + 1


@kernel
def shortlist(
    table: Table, seats: Seats, credits: Array, width: int, per_tile: int, plans: Array, memo: Memo
) -> int:
    """Fill `plans` (MAX_PLANS long) and return how many there are.

    Of the moves that change the painting it keeps `width`, with at most `per_tile` placements of one tile.
    The others, such as completions, `pass` and `skip`, are beyond the quick score, so it keeps them all.
    """
    seat = seats[table.player]
    outlook, offers = local_record(OUTLOOK), local_array(MAX_OFFERS, OFFER)
    look_out(table, seats, table.player, outlook)
    ranked = plans[: min(width, MAX_PLANS // 2)]
    if table.phase == PLACING:
        _offer(offers, 0, table.hand, NO_ACTION, 0.0, False)
        return add_placements(seat, outlook, credits, offers[:1], width, ranked, 0, memo)

    legal = local_array(MAX_LEGAL, np.int16)
    legal = legal[: list_legal(table, seats, legal)]
    if table.phase <= CROSSED:
        offered = _list_offers(table, seat, outlook, credits, legal, offers)
        count = add_placements(seat, outlook, credits, offers[:offered], per_tile, ranked, 0, memo)
        return _append(plans, count, PASS)

    unranked = local_array(MAX_LEGAL, np.int16)
    changing = others = 0
    for action in legal:
        if CHANGES_PAINTING[action]:
            legal[changing] = action
            changing += 1
        else:
            unranked[others] = action
            others += 1
    count = _add_painting_moves(table, seat, outlook, credits, legal[:changing], per_tile, ranked, memo)
    for index in range(max(0, others - MAX_PLANS // 2), others):
        count = _append(plans, count, unranked[index])
    return count
