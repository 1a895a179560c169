"""Targets from a search: the best few macro-actions of a decision, each played on through the next turn.

All meet the same future, and learn only how they fared against each other. That takes out most of the luck,
and teaches the differences that a choice depends on.
"""

from ink_agents.players.search.lookahead import play_on
from ink_agents.players.search.variations import Breadth
from ink_agents.players.shortlist.macro_actions import MACRO_ACTION, best_macro, copy_game, follow_macro
from ink_agents.players.shortlist.ranking_cache import RankingCache
from ink_agents.players.value_net.evaluator import MARGIN_WEIGHT, chance_of
from ink_env.kernels import (
    CROSS,
    SEAT,
    TABLE,
    Array,
    Seats,
    Table,
    copy_record,
    kernel,
    local_array,
    local_record,
    make_move,
    redraw,
)

MAX_RIVALS = 16
RIVAL_FLOATS = 2 * MAX_RIVALS
GAP = 1.5  # a macro-action that scores this far below the best is no rival


@kernel
def _bring_forward(macros: Array, most: int) -> int:
    """Put the rivals first, best first, and count them. Crossings are all one move, so only one counts."""
    moving, count, has_crossing = local_record(MACRO_ACTION), 0, False
    rest = len(macros)
    while count < min(most, rest):
        found = count + best_macro(macros[count:], rest - count)
        if count > 0 and macros[found].score < macros[0].score - GAP:
            break
        is_twin = count > 0 and macros[found].score == macros[count - 1].score
        is_rival = not is_twin and not (has_crossing and macros[found].crossing)
        has_crossing |= macros[found].crossing
        place = count if is_rival else rest - 1
        count, rest = count + is_rival, rest - (not is_rival)
        copy_record(moving, macros[found])
        copy_record(macros[found], macros[place])
        copy_record(macros[place], moving)
    return count


@kernel
def compare_rivals(
    table: Table,
    seats: Seats,
    macros: Array,
    most: int,
    key: int,
    network: Array,
    breadth: Breadth,
    cache: RankingCache,
    targets: Array,
) -> int:
    """Move up to `most` rivals to the front of `macros`, and write their chances and margins to `targets`.

    Their means are the network's own. Returns how many there are, or 0 if the best has no rival.
    """
    count = _bring_forward(macros, most)
    if count < 2:
        return 0
    future, played, played_seats = local_record(TABLE), local_record(TABLE), local_array(1, SEAT)
    copy_record(future, table)
    redraw(future, key)
    lucky_chance = lucky_margin = 0.0
    for index in range(count):
        macro = macros[index]
        copy_game(played, played_seats, future, seats)
        if macro.crossing:
            make_move(played, played_seats, CROSS)
        else:
            follow_macro(played, played_seats, macro)
        logit, margin = play_on(played, played_seats, 0, table.turn + 1, network, breadth, breadth, cache)
        targets[2 * index], targets[2 * index + 1] = chance_of(logit), margin
        lucky_chance += (chance_of(logit) - chance_of(macro.logit)) / count
        lucky_margin += (margin - (macro.score - macro.logit) / MARGIN_WEIGHT) / count
    for index in range(count):
        targets[2 * index] = max(0.0, min(targets[2 * index] - lucky_chance, 1.0))
        targets[2 * index + 1] -= lucky_margin
    return count
