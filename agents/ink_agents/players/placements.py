"""Ranking every placement of the tiles on offer, by the quick score of `credit`."""

import numpy as np

from ink_agents.players.credit import Outlook, area_credit
from ink_agents.players.memo import NOT_KNOWN, Memo, painting_key, recall, remember
from ink_agents.players.plans import NO_ACTION, PLAN, rank_plan
from ink_env.kernels import (
    CONTACT,
    GROUPS,
    MERGER,
    ORIENTATION_COUNT,
    PLACE,
    SIDES,
    SURVEY,
    Array,
    Seat,
    kernel,
    local_array,
    local_record,
    lowest_bit,
    merge_placement,
    mix,
    orient_groups,
    survey_areas,
    survey_sites,
    touch_site,
)
from ink_env.pieces import MAX_CELLS, MAX_RESERVED, QUILLS

MAX_OFFERS = QUILLS + MAX_RESERVED
MAX_PER_TILE = 32
RANKED_ROOM = MAX_OFFERS * MAX_PER_TILE
MAX_LABELS = MAX_CELLS + 1

# A tile that could be placed, with the move that brings it to hand (or NO_ACTION) and that move's credit.
OFFER = np.dtype([("credit", "f8"), ("face", "i8"), ("action", "i8"), ("crossing", "?")], align=True)


@kernel
def _rank_placements(
    seat: Seat,
    outlook: Outlook,
    credits: Array,
    offers: Array,
    chosen: Array,
    per_tile: int,
    ranked: Array,
    counts: Array,
) -> int:
    """Put each `chosen` offer's best placements in its stretch of `ranked`. Returns how many were scored."""
    survey, contact, merger = local_record(SURVEY), local_record(CONTACT), local_record(MERGER)
    groups = local_array(MAX_OFFERS, GROUPS)
    before, after = local_array(MAX_LABELS, np.float64), local_array(SIDES, np.float64)
    survey_areas(seat, survey)
    survey_sites(seat, survey)
    total = 0.0
    for label in range(1, survey.area_count + 1):
        before[label] = area_credit(credits, outlook, survey.colours[label], survey.summaries[label])
        total += before[label]
    for index in chosen:
        orient_groups(offers[index].face, groups[index])
        counts[index] = 0

    scored = 0
    for site in range(survey.site_count):
        touch_site(survey, site, contact)
        unjoined = total
        for entry in range(contact.count):
            label = contact.labels[entry]
            after[entry] = area_credit(credits, outlook, survey.colours[label], contact.summaries[entry])
            unjoined += after[entry] - before[label]
        for index in chosen:
            best = ranked[index * per_tile :]
            for orientation in range(ORIENTATION_COUNT):
                if groups[index].repeats[orientation]:
                    continue
                score = unjoined
                for area in range(merge_placement(contact, groups[index], orientation, merger)):
                    score += area_credit(credits, outlook, merger.colours[area], merger.summaries[area])
                    absorbed = merger.absorbed[area]
                    while absorbed:
                        score -= after[lowest_bit(absorbed)]
                        absorbed &= absorbed - 1
                scored += 1
                if counts[index] < per_tile or score > best[per_tile - 1].score:
                    action = PLACE + ORIENTATION_COUNT * survey.sites[site] + orientation
                    counts[index] = rank_plan(best, counts[index], per_tile, score, action, NO_ACTION, False)
    return scored


@kernel
def add_placements(
    seat: Seat,
    outlook: Outlook,
    credits: Array,
    offers: Array,
    per_tile: int,
    plans: Array,
    count: int,
    memo: Memo,
) -> int:
    """Rank each offer's `per_tile` best placements into `plans[:count]`. Returns the new count."""
    ranked, counts = local_array(RANKED_ROOM, PLAN), local_array(MAX_OFFERS, np.int64)
    per_tile = min(per_tile, MAX_PER_TILE)
    painting = painting_key(seat, outlook, per_tile)
    unknown, wanted = local_array(MAX_OFFERS, np.int64), 0
    for index in range(len(offers)):
        counts[index] = recall(memo, mix(painting, offers[index].face), ranked[index * per_tile :])
        unknown[wanted] = index
        wanted += counts[index] == NOT_KNOWN
    if wanted > 0:
        unknown = unknown[:wanted]
        memo.placements += _rank_placements(seat, outlook, credits, offers, unknown, per_tile, ranked, counts)
        for index in unknown:
            remember(memo, mix(painting, offers[index].face), ranked[index * per_tile :][: counts[index]])

    for index in range(len(offers)):
        offer = offers[index]
        for place in range(counts[index]):
            plan = ranked[index * per_tile + place]
            first, second = (
                (plan.first, NO_ACTION) if offer.action == NO_ACTION else (offer.action, plan.first)
            )
            count = rank_plan(
                plans, count, len(plans), plan.score + offer.credit, first, second, offer.crossing
            )
    return count
