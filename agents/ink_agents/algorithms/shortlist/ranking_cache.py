"""What an agent keeps between shortlists: counts of its work, and the best placements of recent tiles.

A search meets the same painting and tile in many rollouts, and ranking placements is most of its work.
"""

from typing import Annotated

import numpy as np

from ink_agents.algorithms.shortlist.linear_score import Context
from ink_env.kernels import Array, Int64, Seat, Struct, clear, dtype_of, kernel, mix

SLOTS = 1024
MOST_KEPT = 4  # a search asks for longer rankings only once
NOT_KNOWN = -1


class RankingCache(Struct):
    """One cache serves one table of weights. A new ranking takes the slot of an old one."""

    placements: Int64  # scored by the weights
    positions: Int64  # judged by the network
    keys: Annotated[Array, "i8", SLOTS]
    scores: Annotated[Array, "f8", (SLOTS, MOST_KEPT)]
    actions: Annotated[Array, "i2", (SLOTS, MOST_KEPT)]
    counts: Annotated[Array, "i1", SLOTS]


RANKING_CACHE = dtype_of(RankingCache)


@kernel
def clear_cache(cache: RankingCache) -> None:
    cache.placements = cache.positions = 0
    clear(cache.keys)


@kernel
def painting_key(seat: Seat, context: Context, per_tile: int) -> int:
    """A hash of all that a ranking depends on, besides the tile."""
    key = mix(context.horizon, per_tile)
    for supply in context.supplies[1:]:
        key = mix(key, supply)
    for effect in context.effects:
        key = mix(key, effect)
    for tile in range(seat.tile_count):
        laid = int(seat.rows[tile]) << 8 | seat.columns[tile]
        for cell in range(4 * tile, 4 * tile + 4):
            laid = laid << 8 | np.int64(seat.cells[cell])
        key = mix(key, laid)
    return key


@kernel
def look_up_ranking(cache: RankingCache, key: int, macros: Array) -> int:
    """Copy the ranking under `key` to `macros`, and return its length or NOT_KNOWN."""
    slot = key % SLOTS
    if cache.keys[slot] != key:
        return NOT_KNOWN
    for place in range(cache.counts[slot]):
        macros[place].score, macros[place].first = cache.scores[slot, place], cache.actions[slot, place]
    return cache.counts[slot]


@kernel
def store_ranking(cache: RankingCache, key: int, macros: Array) -> None:
    if len(macros) <= MOST_KEPT:
        slot = key % SLOTS
        cache.keys[slot], cache.counts[slot] = key, len(macros)
        for place in range(len(macros)):
            cache.scores[slot, place], cache.actions[slot, place] = macros[place].score, macros[place].first
