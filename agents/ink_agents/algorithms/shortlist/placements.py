"""Ranking every placement of the tiles on offer, by the linear score."""

import numpy as np

from ink_agents.algorithms.shortlist.bounds import BOUNDS, bound_tile, most_added
from ink_agents.algorithms.shortlist.linear_score import Context, area_score
from ink_agents.algorithms.shortlist.macro_actions import MACRO_ACTION, NO_ACTION, rank_macro
from ink_agents.algorithms.shortlist.ranking_cache import (
    NOT_KNOWN,
    RankingCache,
    look_up_ranking,
    painting_key,
    store_ranking,
)
from ink_env.kernels import (
    CONTACT,
    GROUPS,
    MAX_LABELS,
    MERGER,
    ORIENTATION_COUNT,
    SIDES,
    SURVEY,
    Array,
    Bool,
    Float64,
    Int64,
    Seat,
    Struct,
    dtype_of,
    kernel,
    local_array,
    local_record,
    lowest_bit,
    merge_placement,
    mix,
    orient_groups,
    placement_action,
    survey_areas,
    survey_sites,
    touch_site,
)
from ink_env.pieces import MAX_RESERVED, QUILLS

MAX_OFFERS = QUILLS + MAX_RESERVED
MAX_PER_TILE = 32
RANKED_ROOM = MAX_OFFERS * MAX_PER_TILE


class Offer(Struct):
    """A tile on offer, with the move that brings it to hand (or NO_ACTION) and that move's score."""

    score: Float64
    face: Int64
    action: Int64
    crossing: Bool


OFFER = dtype_of(Offer)


@kernel
def _rank_placements(
    seat: Seat,
    context: Context,
    weights: Array,
    offers: Array,
    chosen: Array,
    per_tile: int,
    winner_only: bool,
    ranked: Array,
    counts: Array,
) -> int:
    """Put each `chosen` offer's best placements in its stretch of `ranked`. Returns how many were ranked.

    With `winner_only`, a placement may be left out if one of another offer beats it.
    """
    survey, contact, merger = local_record(SURVEY), local_record(CONTACT), local_record(MERGER)
    groups, bounds = local_array(MAX_OFFERS, GROUPS), local_array(MAX_OFFERS, BOUNDS)
    before, after = local_array(MAX_LABELS, np.float64), local_array(SIDES, np.float64)
    survey_areas(seat, survey)
    survey_sites(seat, survey)
    total = 0.0
    for label in range(1, survey.area_count + 1):
        before[label] = area_score(weights, context, survey.colours[label], survey.summaries[label])
        total += before[label]
    placements, winner = 0, -np.inf
    for index in chosen:
        orient_groups(offers[index].face, groups[index])
        bound_tile(weights, context, survey, groups[index], bounds[index])
        counts[index] = 0
        for orientation in range(ORIENTATION_COUNT):
            placements += survey.site_count * (not groups[index].repeats[orientation])

    for site in range(survey.site_count):
        touch_site(survey, site, contact)
        unjoined = total
        for entry in range(contact.count):
            label = contact.labels[entry]
            after[entry] = area_score(weights, context, survey.colours[label], contact.summaries[entry])
            unjoined += after[entry] - before[label]
        for index in chosen:
            best = ranked[index * per_tile :]
            most = unjoined + most_added(survey, contact, after, bounds[index])
            if counts[index] == per_tile and most < best[per_tile - 1].score:
                continue
            if winner_only and most + offers[index].score < winner:
                continue
            for orientation in range(ORIENTATION_COUNT):
                if groups[index].repeats[orientation]:
                    continue
                score = unjoined
                for area in range(merge_placement(contact, groups[index], orientation, merger)):
                    score += area_score(weights, context, merger.colours[area], merger.summaries[area])
                    absorbed = merger.absorbed[area]
                    while absorbed:
                        score -= after[lowest_bit(absorbed)]
                        absorbed &= absorbed - 1
                if counts[index] < per_tile or score > best[per_tile - 1].score:
                    action = placement_action(survey.sites[site], orientation)
                    counts[index] = rank_macro(best, counts[index], per_tile, score, action, NO_ACTION, False)
                    winner = max(winner, score + offers[index].score)
    return placements


@kernel
def add_placements(
    seat: Seat,
    context: Context,
    weights: Array,
    offers: Array,
    per_tile: int,
    macros: Array,
    count: int,
    cache: RankingCache,
) -> int:
    """Rank each offer's `per_tile` best placements into `macros[:count]`. Returns the new count."""
    ranked, counts = local_array(RANKED_ROOM, MACRO_ACTION), local_array(MAX_OFFERS, np.int64)
    per_tile = min(per_tile, MAX_PER_TILE)
    painting = painting_key(seat, context, per_tile)
    unknown, wanted = local_array(MAX_OFFERS, np.int64), 0
    for index in range(len(offers)):
        counts[index] = look_up_ranking(cache, mix(painting, offers[index].face), ranked[index * per_tile :])
        unknown[wanted] = index
        wanted += counts[index] == NOT_KNOWN
    if wanted > 0:
        unknown, winner_only = unknown[:wanted], len(macros) == 1
        cache.placements += _rank_placements(
            seat, context, weights, offers, unknown, per_tile, winner_only, ranked, counts
        )
        for index in unknown[: 0 if winner_only else wanted]:
            store_ranking(
                cache, mix(painting, offers[index].face), ranked[index * per_tile :][: counts[index]]
            )

    for index in range(len(offers)):
        offer = offers[index]
        for place in range(counts[index]):
            macro = ranked[index * per_tile + place]
            first, second = (
                (macro.first, NO_ACTION) if offer.action == NO_ACTION else (offer.action, macro.first)
            )
            count = rank_macro(
                macros, count, len(macros), macro.score + offer.score, first, second, offer.crossing
            )
    return count
