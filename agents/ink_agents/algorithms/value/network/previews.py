"""The features for the next turn: what each tile on offer would do at its best placement."""

import numpy as np

from ink_agents.algorithms.shortlist.linear_score import (
    BOTTLES,
    CONTEXT,
    HORIZON_OF_TURNS,
    HORIZONS,
    PALETTE_TOO,
    PAYERS,
    SHAPES,
    SPOTS,
    Context,
    area_score,
    reserve_for,
    shape_of,
)
from ink_agents.algorithms.value.network.best_sites import find_best_sites
from ink_agents.algorithms.value.network.feature_indices import (
    EARNED_FEATURES,
    FIRST_TILE,
    GAIN_FEATURES,
    GAINS,
    GROWN_FEATURES,
    LEFT,
    LOST_FEATURES,
    MADE_FEATURES,
    OFFER_FEATURES,
    OFFER_TIMING_FEATURES,
    OFFERED,
    PLACED_FEATURES,
    REMAINING_FEATURES,
    SEQUEL_FEATURES,
    SPLIT_FEATURES,
    THREAT_FEATURES,
    THREATS,
    YIELDS,
    ActiveFeatures,
    activate,
)
from ink_agents.algorithms.value.network.objectives import PREVIEWED, earned_effects, encode_objectives
from ink_agents.algorithms.value.network.prospects import Prospects
from ink_env.kernels import (
    CONTACT,
    MERGER,
    ORIENTATIONS,
    PALETTE,
    WILD,
    Array,
    Seat,
    Survey,
    Table,
    can_complete,
    copy_record,
    kernel,
    local_array,
    local_record,
    lowest_number,
    merge_placement,
    open_sides_of,
    size_of,
    spots_of,
    sumi_match,
    touch_site,
)
from ink_env.pieces import COLOUR_COUNT, QUILLS

# Where a set of a tile's corners lies once it is laid: [orientation, set].
LAID = ((np.arange(16)[:, None] >> ORIENTATIONS[:, None, :] & 1) << np.arange(4)).sum(axis=-1)
LOWEST_GAIN, GAIN_STEP = -1.0, 0.2
KINDS = PAYERS * SHAPES * SPOTS


@kernel
def kind_of(context: Context, colour: int, summary: int) -> int:
    return (context.payers[colour] * SHAPES + shape_of(summary)) * SPOTS + min(spots_of(summary), SPOTS - 1)


@kernel
def _encode_growth(
    seat: Seat,
    context: Context,
    prospects: Prospects,
    tile: int,
    colour: int,
    summary: int,
    active: ActiveFeatures,
) -> None:
    """An area that the tile would join: its colour is told, and the tile learns which others complete it."""
    is_near = prospects.within_reach >> tile & 1
    activate(active, colour - 1, GROWN_FEATURES + is_near * KINDS + kind_of(context, colour, summary))
    if open_sides_of(summary) == 0 or context.turns_left < 2:
        return
    then_near = -2 << tile if tile < QUILLS else prospects.within_reach
    spots, near, far = -1, 0, 0
    for other in range(OFFERED):
        group = prospects.groups[colour * OFFERED + other]
        if (group != 0) & (other != tile) & can_complete(summary + group):
            spots = max(spots, spots_of(summary + group))
            near += then_near >> other & 1
            far |= ~then_near >> other & 1
    bottles = min(1 + spots, reserve_for(seat, context, colour), YIELDS - 1)
    if bottles > 0:
        kind = (context.payers[colour] * 2 + can_complete(summary)) * YIELDS + bottles
        activate(active, FIRST_TILE + tile, SEQUEL_FEATURES + (kind * 3 + min(near, 2)) * 2 + far)


@kernel
def _encode_placement(
    seat: Seat,
    context: Context,
    survey: Survey,
    prospects: Prospects,
    weights: Array,
    tile: int,
    site: int,
    way: int,
    active: ActiveFeatures,
) -> tuple[int, int]:
    """Returns the bottles that it would let the player place, and a bit for each colour that it joins."""
    contact, merger, groups = local_record(CONTACT), local_record(MERGER), prospects.tiles[tile]
    total = FIRST_TILE + tile
    touch_site(survey, site, contact)
    for group in range(groups.count):
        groups.corners[way, group] = LAID[way, groups.corners[0, group]]
    gain, bottles, joined, absorbed = 0.0, 0, 0, 0
    palette, wild = int(seat.bottles[PALETTE]), int(seat.bottles[WILD])  # after its completions
    for area in range(merge_placement(contact, groups, way, merger)):
        colour, summary, joins = merger.colours[area], merger.summaries[area], merger.absorbed[area] != 0
        kind = kind_of(context, colour, summary) * 3 + min(open_sides_of(summary), 2)
        activate(active, total, MADE_FEATURES + kind * 2 + joins)
        number, shape = lowest_number(summary), shape_of(summary)
        if shape < 3:
            spare = min(max(size_of(summary) - 1 - spots_of(summary), 0), 3)
            activate(active, total, EARNED_FEATURES + (context.effects[number] * 3 + shape) * 4 + spare)
        if can_complete(summary):
            bottles += min(1 + spots_of(summary), reserve_for(seat, context, colour))
            from_palette, from_wild = min(1 + spots_of(summary), palette), min(1 + spots_of(summary), wild)
            if context.payers[colour] == PALETTE_TOO and from_palette >= max(from_wild - 1, 1):
                palette -= from_palette
            else:
                wild -= from_wild
        if prospects.design > 2 and joins:
            prospects.next_effects |= earned_effects(context, summary) * (prospects.within_reach >> tile & 1)
            encode_objectives(context, PREVIEWED, total, summary, active)
            _encode_growth(seat, context, prospects, tile, colour, summary, active)
        gain += area_score(weights, context, colour, summary)
        joined |= joins << colour
        absorbed |= merger.absorbed[area]
    for entry in range(contact.count):
        label, is_absorbed = contact.labels[entry], absorbed >> entry & 1
        colour, summary = survey.colours[label], survey.summaries[label]
        gain -= area_score(weights, context, colour, summary)
        if not is_absorbed:
            gain += area_score(weights, context, colour, contact.summaries[entry])
        if is_absorbed or open_sides_of(contact.summaries[entry]) == 0:
            kind = is_absorbed * PAYERS * SHAPES * SPOTS + kind_of(context, colour, summary)
            activate(active, total, LOST_FEATURES + kind)
    step = int(max(0.0, min((gain - LOWEST_GAIN) / GAIN_STEP, GAINS - 1)))
    activate(active, total, GAIN_FEATURES + step * HORIZONS + context.horizon)
    if prospects.design > 2 and bottles > 0:
        kind = min(context.turns_left - 1, 2) * BOTTLES + min(palette, BOTTLES - 1)
        activate(active, total, SPLIT_FEATURES + kind * BOTTLES + min(wild, BOTTLES - 1))
    return bottles, joined


@kernel
def _threat_index(table: Table, targets: Array, tile: int, joined: int) -> int:
    """The chances that Sumi marks the tile next, and that she does so in a colour that it would join."""
    deck = hits = harms = 0
    for colour in range(1, COLOUR_COUNT + 1):
        cards = table.x_unseen[colour - 1]
        deck += cards
        hits += cards * (targets[colour - 1] == tile)
        harms += cards * (targets[colour - 1] == tile) * (joined >> colour & 1)
    hit = min((4 * hits + deck - 1) // max(deck, 1), THREATS - 1) if hits else 0
    harm = min((6 * harms + deck - 1) // max(deck, 1), THREATS - 1) if harms else 0
    return (table.turn % 2 * THREATS + hit) * THREATS + harm


@kernel
def encode_previews(
    table: Table,
    seat: Seat,
    now: Context,
    survey: Survey,
    prospects: Prospects,
    weights: Array,
    left: int,
    active: ActiveFeatures,
) -> None:
    """`left` is the number of bottles that are still to be placed."""
    if now.turns_left == 0 or survey.site_count == 0:
        return
    context = local_record(CONTEXT)
    copy_record(context, now)
    context.horizon = HORIZON_OF_TURNS[now.turns_left - 1]
    sites, ways = local_array(OFFERED, np.int64), local_array(OFFERED, np.int64)
    find_best_sites(weights, context, survey, prospects, sites, ways)
    targets = local_array(COLOUR_COUNT, np.int64)
    for colour in range(1, COLOUR_COUNT + 1):
        targets[colour - 1] = sumi_match(table, colour, table.turn + 1)[0] if table.player_count == 1 else -1

    for tile in range(OFFERED):
        if prospects.tiles[tile].count == 0:
            continue
        total, is_near = FIRST_TILE + tile, prospects.within_reach >> tile & 1
        bottles, joined = _encode_placement(
            seat, context, survey, prospects, weights, tile, sites[tile], ways[tile], active
        )
        activate(active, total, OFFER_FEATURES + tile * (QUILLS + 1) + seat.inkwell)
        activate(active, total, OFFER_TIMING_FEATURES + (tile * 2 + is_near) * HORIZONS + context.horizon)
        activate(active, total, PLACED_FEATURES + min(bottles, YIELDS - 1) * HORIZONS + context.horizon)
        activate(
            active, total, REMAINING_FEATURES + min(now.turns_left - 1, 2) * LEFT + max(left - bottles, 0)
        )
        threat = _threat_index(table, targets, tile, joined)
        activate(active, total, THREAT_FEATURES + threat * 2 + (bottles > 0))
