"""An upper bound on the linear score of a tile at a site, whichever way it is laid.

Most sites cannot beat the best placements found so far, and the bound spares trying their orientations.
"""

from typing import Annotated

import numpy as np

from ink_agents.algorithms.shortlist.linear_score import OPEN_SIDES, Context, area_indices
from ink_env.kernels import (
    MAX_LABELS,
    ONE_OPEN_SIDE,
    Array,
    Contact,
    Float64,
    Groups,
    Struct,
    Survey,
    dtype_of,
    inlined_kernel,
    kernel,
    open_sides_of,
    size_of,
)
from ink_env.pieces import COLOUR_COUNT

ROUNDING = 1e-4  # the bound adds its terms in another order than the score does


class Bounds(Struct):
    """For one tile. Each is the most that a group can score, over the open sides that it might have."""

    apart: Float64  # all its groups, if they join nothing
    alone: Annotated[Array, "f8", COLOUR_COUNT + 1]  # by colour; NaN where it has no group
    joined: Annotated[Array, "f8", MAX_LABELS]  # by area: together with the group of that colour


BOUNDS = dtype_of(Bounds)


@inlined_kernel
def _best_score(weights: Array, context: Context, colour: int, summary: int, most_open: int) -> float:
    """The highest `area_score` with up to `most_open` open sides. `summary` has none."""
    form, timing, bonus, supply = area_indices(context, colour, summary)
    _, open_timing, open_bonus, _ = area_indices(context, colour, summary + ONE_OPEN_SIDE)
    best = weights[np.uint64(form + 1)]
    for sides in range(2, OPEN_SIDES):
        best = max(best, weights[np.uint64(form + min(sides, most_open))])
    best += weights[np.uint64(open_timing)] + weights[np.uint64(open_bonus)]
    closed = weights[np.uint64(form)] + weights[np.uint64(timing)] + weights[np.uint64(bonus)]
    return np.float64(max(best, closed) + weights[np.uint64(supply)])


@kernel
def bound_tile(weights: Array, context: Context, survey: Survey, groups: Groups, bounds: Bounds) -> None:
    bounds.apart = ROUNDING
    for colour in range(COLOUR_COUNT + 1):
        bounds.alone[colour] = np.nan
    for group in range(groups.count):
        colour, summary = groups.colours[group], groups.summaries[group]
        if not np.isnan(bounds.alone[colour]):  # two groups of one colour might join each other
            bounds.apart = np.inf
        bounds.alone[colour] = _best_score(weights, context, colour, summary, 2 * size_of(summary))
        bounds.apart += bounds.alone[colour]
        for label in range(1, survey.area_count + 1):
            sides = open_sides_of(survey.summaries[label])
            if (survey.colours[label] == colour) & (sides > 0):
                merged = summary + survey.summaries[label] - sides * ONE_OPEN_SIDE
                most_open = sides + 2 * size_of(summary) - 2
                bounds.joined[label] = _best_score(weights, context, colour, merged, max(most_open, 1))


@inlined_kernel
def most_added(survey: Survey, contact: Contact, scores: Array, bounds: Bounds) -> float:
    """The most that the tile adds to the site's score. `scores` are those of the areas in `contact`."""
    total = bounds.apart
    for entry in range(contact.count):
        label = contact.labels[entry]
        colour = survey.colours[label]
        if not np.isnan(bounds.alone[colour]):
            if contact.of_colour[colour] != 1 << entry:  # it could join two areas
                return np.inf
            total += max(0.0, bounds.joined[label] - scores[entry] - bounds.alone[colour])
    return total
