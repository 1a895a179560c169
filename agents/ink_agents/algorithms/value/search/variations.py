"""A beam search over the rest of a turn, as far as the next thing to be revealed."""

from typing import Annotated

import numpy as np

from ink_agents.algorithms.shortlist.macro_actions import (
    MACRO_ACTION,
    MAX_MACROS,
    NO_ACTION,
    MacroAction,
    copy_game,
    follow_macro,
)
from ink_agents.algorithms.shortlist.ranking_cache import RankingCache
from ink_agents.algorithms.shortlist.selection import shortlist
from ink_agents.algorithms.value.network.evaluator import evaluate, score_of
from ink_env.kernels import (
    CROSS,
    OVER,
    PASS,
    SEAT,
    SKIP,
    TABLE,
    Array,
    Bool,
    Float64,
    Int16,
    Int64,
    Seats,
    Struct,
    Table,
    clear,
    copy_record,
    dtype_of,
    kernel,
    local_array,
    local_record,
    make_move,
)
from ink_env.pieces import MAX_PLAYERS

MAX_LENGTH = 16
MAX_VARIATIONS = 64


class Variation(Struct):
    """Macro-actions in a row, scored where they end. A search adds up its `rollouts` and their outcomes."""

    score: Float64
    logit: Float64
    rollouts: Int64
    chances: Float64
    margins: Float64
    signature: Int64  # the same for variations that differ only within the painting
    length: Int16
    firsts: Annotated[Array, "i2", MAX_LENGTH]
    seconds: Annotated[Array, "i2", MAX_LENGTH]
    crossing: Bool


VARIATION = dtype_of(Variation)


class Breadth(Struct):
    shortlist: Int64  # at the first decision
    later_shortlist: Int64
    per_tile: Int64
    beam: Int64  # unfinished variations that are kept
    gap: Float64  # unfinished variations that score this far below the best are dropped
    per_opening: Int64  # finished variations that may begin with the same move
    eager: Bool  # whether `pass` and `skip` are tried only when there is nothing else


BREADTH = dtype_of(Breadth)


def breadth_of(eager: bool = False, **fields: float) -> tuple[float, ...]:
    """The value of a BREADTH record."""
    return tuple((fields | {"eager": eager})[name] for name in BREADTH.names or ())


def actions_of(variation: Variation) -> list[int]:
    """The variation's actions. Only the last can reveal anything."""
    if variation["crossing"]:
        return [CROSS]
    pairs = np.stack([variation["firsts"], variation["seconds"]], axis=1)[: variation["length"]]
    return list(pairs[pairs != NO_ACTION].tolist())


def single_moves(actions: Array) -> Array:
    """Shape (N,): a variation of each action alone, with no score yet. NO_ACTION gives an empty one."""
    variations = np.zeros(len(actions), VARIATION)
    variations["length"] = actions != NO_ACTION
    variations["firsts"][:, 0], variations["seconds"][:, 0] = actions, NO_ACTION
    return variations


@kernel
def opening_of(variation: Variation) -> int:
    return CROSS if variation.crossing else variation.firsts[0]


@kernel
def follow_variation(table: Table, seats: Seats, variation: Variation) -> None:
    """Play the variation without revealing anything. A crossing stops before its token."""
    if variation.crossing:
        make_move(table, seats, CROSS)
        return
    macro = local_record(MACRO_ACTION)
    for index in range(variation.length):
        macro.first, macro.second = variation.firsts[index], variation.seconds[index]
        follow_macro(table, seats, macro)


@kernel
def _rank_variation(variations: Array, count: int, variation: Variation, per_opening: int) -> int:
    """Insert it into `variations[:count]`, best first, with at most `per_opening` that begin alike."""
    alike, dropped = 0, min(count, len(variations) - 1)
    for index in range(count):
        if variations[index].score == variation.score:  # the same position by another path
            return count
        if opening_of(variations[index]) == opening_of(variation):
            alike += 1
            if alike == per_opening:
                dropped = index
    if dropped < count and variations[dropped].score > variation.score:
        return count
    place = dropped
    while place > 0 and variations[place - 1].score < variation.score:
        copy_record(variations[place], variations[place - 1])
        place -= 1
    copy_record(variations[place], variation)
    return max(count, dropped + 1)


@kernel
def _extend_variation(variation: Variation, macro: MacroAction, logit: float, margin: float) -> None:
    variation.firsts[variation.length], variation.seconds[variation.length] = macro.first, macro.second
    variation.score, variation.logit, variation.crossing = score_of(logit, margin), logit, macro.crossing
    variation.length += 1


@kernel
def _is_finished(variation: Variation, after: Table, player: int) -> bool:
    """Whether `player`'s variation can go no further than its afterstate `after`."""
    return (
        variation.crossing or after.phase >= OVER or after.player != player or variation.length == MAX_LENGTH
    )


@kernel
def beam_search(
    table: Table, seats: Seats, network: Array, breadth: Breadth, variations: Array, cache: RankingCache
) -> int:
    """Fill `variations` with the best ways to go on, best first. Returns how many there are."""
    beam, next_beam = (
        local_array(MAX_VARIATIONS, VARIATION)[: breadth.beam],
        local_array(MAX_VARIATIONS, VARIATION)[: breadth.beam],
    )
    variation, macros = local_record(VARIATION), local_array(MAX_MACROS, MACRO_ACTION)
    here, here_seats = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    there, there_seats = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    clear(beam[0])
    unfinished, finished = 1, 0
    while unfinished > 0:
        going_on = 0
        best = max(beam[0].score, variations[0].score) if finished > 0 else beam[0].score
        for parent in beam[:unfinished]:
            if parent.score < best - breadth.gap:
                break
            copy_game(here, here_seats, table, seats)
            follow_variation(here, here_seats, parent)
            width = breadth.later_shortlist if parent.length > 0 else breadth.shortlist
            count = shortlist(here, here_seats, network, width, breadth.per_tile, macros, cache)
            declines = macros[count - 1].first == PASS or macros[count - 1].first == SKIP
            count -= breadth.eager and declines and count > 1
            cache.positions += count
            for macro in macros[:count]:
                copy_game(there, there_seats, here, here_seats)
                follow_macro(there, there_seats, macro)
                logit, margin = evaluate(there, there_seats, here.player, macro.crossing, network)
                copy_record(variation, parent)
                _extend_variation(variation, macro, logit, margin)
                if _is_finished(variation, there, table.player):
                    finished = _rank_variation(
                        variations, finished, variation, 1 if variation.crossing else breadth.per_opening
                    )
                else:
                    going_on = _rank_variation(next_beam, going_on, variation, max(2, breadth.beam // 2))
        beam, next_beam = next_beam, beam
        unfinished = going_on
    return finished
