"""What an agent keeps between shortlists: counts of its work, and the best placements of recent tiles.

A search meets the same painting and tile in many futures, and ranking placements is most of its work.
"""

from typing import Any, TypeAlias

import numpy as np

from ink_agents.players.credit import Outlook
from ink_env.kernels import Array, Seat, clear, kernel, mix

Memo: TypeAlias = Any

SLOTS = 1024
MOST_KEPT = 4  # a search asks for longer rankings only once
NOT_KNOWN = -1
# One memo serves one table of credits. A new ranking takes the slot of an old one.
MEMO = np.dtype(
    [
        ("placements", "i8"),  # scored by the credits
        ("positions", "i8"),  # judged by the network
        ("keys", "i8", SLOTS),
        ("scores", "f8", (SLOTS, MOST_KEPT)),
        ("actions", "i2", (SLOTS, MOST_KEPT)),
        ("counts", "i1", SLOTS),
    ]
)


@kernel
def begin_memo(memo: Memo) -> None:
    memo.placements = memo.positions = 0
    clear(memo.keys)


@kernel
def painting_key(seat: Seat, outlook: Outlook, per_tile: int) -> int:
    """A hash of all that a ranking depends on, besides the tile."""
    key = mix(outlook.horizon, per_tile)
    for supply in outlook.supplies[1:]:
        key = mix(key, supply)
    for effect in outlook.effects:
        key = mix(key, effect)
    for tile in range(seat.tile_count):
        laid = int(seat.rows[tile]) << 8 | seat.columns[tile]
        for cell in range(4 * tile, 4 * tile + 4):
            laid = laid << 8 | np.int64(seat.cells[cell])
        key = mix(key, laid)
    return key


@kernel
def recall(memo: Memo, key: int, plans: Array) -> int:
    """Copy the ranking under `key` to `plans`, and return its length or NOT_KNOWN."""
    slot = key % SLOTS
    if memo.keys[slot] != key:
        return NOT_KNOWN
    for place in range(memo.counts[slot]):
        plans[place].score, plans[place].first = memo.scores[slot, place], memo.actions[slot, place]
    return memo.counts[slot]


@kernel
def remember(memo: Memo, key: int, plans: Array) -> None:
    if len(plans) <= MOST_KEPT:
        slot = key % SLOTS
        memo.keys[slot], memo.counts[slot] = key, len(plans)
        for place in range(len(plans)):
            memo.scores[slot, place], memo.actions[slot, place] = plans[place].score, plans[place].first
