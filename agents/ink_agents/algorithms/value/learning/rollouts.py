"""Playing the games that the value network learns from. Needs no torch, so workers stay light."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ink_agents.algorithms.baselines.heuristic import formula_weights, score_by_formula
from ink_agents.algorithms.shortlist.linear_score import LINEAR_FEATURES
from ink_agents.algorithms.shortlist.macro_actions import (
    MACRO_ACTION,
    MAX_MACROS,
    MacroAction,
    best_macro,
    copy_game,
    follow_macro,
)
from ink_agents.algorithms.shortlist.ranking_cache import RANKING_CACHE, clear_cache
from ink_agents.algorithms.shortlist.selection import CHANGES_PAINTING
from ink_agents.algorithms.value.network.encoder import encode
from ink_agents.algorithms.value.network.evaluator import (
    MARGIN_WEIGHT,
    chance_of,
    is_settled,
    play_macro,
    score_by_network,
    score_of,
    settled_value,
)
from ink_agents.algorithms.value.network.feature_indices import (
    ACTIVE_FEATURES,
    MAX_ENTRIES,
    SUM_BITS,
    ActiveFeatures,
)
from ink_agents.algorithms.value.network.network import forward
from ink_env import Batch, Components
from ink_env.kernels import (
    CROSSED,
    MAX_LEGAL,
    OVER,
    PLACE,
    SEAT,
    TABLE,
    VERB_OF,
    Array,
    Bool,
    Float64,
    Int64,
    Seats,
    Struct,
    Table,
    below,
    copy_bytes,
    copy_record,
    dtype_of,
    kernel,
    list_placements,
    local_array,
    local_record,
    mix,
)


class RolloutParams(Struct):
    shortlist: Int64
    per_tile: Int64
    trace_decay: Float64
    by_formula: Bool
    teaches_credits: Bool


ROLLOUT_PARAMS = dtype_of(RolloutParams)

# Room for each game, on average. Afterstates that do not fit are left out.
AFTERSTATES_PER_GAME = 320
ENTRIES_PER_GAME = 256 * AFTERSTATES_PER_GAME
FEWEST_GAMES_PER_PART = 4  # few, so that threads finish a round together
LINEAR_ERROR_LIMIT = 0.5
RANDOM_RIVAL_ODDS = 4  # one rival in so many is any placement, so that poor ones keep a poor score


@dataclass(frozen=True)
class RolloutTask:
    network: NDArray[np.float32]
    seeds: NDArray[np.int64]
    levels: list[str] | None
    sets: list[Components]
    params: tuple[int, int, float, bool]  # the first fields of a RolloutParams
    turns: int | None = None  # in place of levels
    teacher: NDArray[np.float32] | None = None  # another network, that plays and predicts in its place
    games_per_part: int = FEWEST_GAMES_PER_PART

    def parts(self) -> list["RolloutTask"]:
        size = self.games_per_part
        spans = (slice(first, first + size) for first in range(0, len(self.seeds), size))
        return [
            replace(self, seeds=self.seeds[span], levels=self.levels and self.levels[span]) for span in spans
        ]


@dataclass(frozen=True)
class Experience:
    """Afterstate `i` has the entries from `ends[i - 1]` to `ends[i]`, and a chance and a margin to learn."""

    entries: NDArray[np.int32]
    ends: NDArray[np.int64]
    targets: NDArray[np.float32]
    linear_gradient: NDArray[np.float32]
    steps: int
    wins: int

    @classmethod
    def joined(cls, parts: Sequence["Experience"]) -> "Experience":
        starts = np.cumsum([0, *(len(part.entries) for part in parts[:-1])])
        return cls(
            np.concatenate([part.entries for part in parts]),
            np.concatenate([start + part.ends for start, part in zip(starts, parts, strict=True)]),
            np.concatenate([part.targets for part in parts]),
            np.sum([part.linear_gradient for part in parts], axis=0),
            sum(part.steps for part in parts),
            sum(part.wins for part in parts),
        )


@kernel
def _encode_macro(
    table: Table, seats: Seats, macro: MacroAction, network: Array, active: ActiveFeatures
) -> bool:
    """Encode the macro's afterstate, unless it is settled."""
    after_table, after_seats = local_record(TABLE), local_array(1, SEAT)
    copy_game(after_table, after_seats, table, seats)
    follow_macro(after_table, after_seats, macro)
    if is_settled(after_table, after_seats, 0):
        return False
    encode(after_table, after_seats, 0, macro.crossing, network, active)
    return True


@kernel
def _is_ranked(macro: MacroAction) -> bool:
    """Whether the linear score decides if the macro is shortlisted."""
    return macro.second >= 0 or VERB_OF[macro.first] == PLACE or CHANGES_PAINTING[macro.first]


@kernel
def _linear_score(network: Array, active: ActiveFeatures) -> float:
    total = 0.0
    for entry in active.entries[: active.count]:
        if entry >> SUM_BITS < LINEAR_FEATURES:
            total += network[entry >> SUM_BITS]
    return total


@kernel
def _add_gradient(gradient: Array, active: ActiveFeatures, amount: float) -> None:
    for entry in active.entries[: active.count]:
        if entry >> SUM_BITS < LINEAR_FEATURES:
            gradient[entry >> SUM_BITS] += amount


@kernel
def _teach_linear_score(
    table: Table,
    seats: Seats,
    network: Array,
    macros: Array,
    key: int,
    best: ActiveFeatures,
    lead: float,
    gradient: Array,
) -> None:
    """Regress the linear score on the network's gap between the best macro, at `lead`, and a rival."""
    rival, active = local_record(MACRO_ACTION), local_record(ACTIVE_FEATURES)
    copy_record(rival, macros[below(mix(key, 0), len(macros))])
    if not _is_ranked(rival):
        return
    if table.phase <= CROSSED and below(mix(key, 1), RANDOM_RIVAL_ODDS) == 0:
        placements = local_array(MAX_LEGAL, np.int16)
        rival.second = placements[below(mix(key, 2), list_placements(seats[0], placements))]
    if _encode_macro(table, seats, rival, network, active):
        logit, margin = forward(network, active)
        error = (
            _linear_score(network, best) - _linear_score(network, active) - (lead - score_of(logit, margin))
        )
        error = max(-LINEAR_ERROR_LIMIT, min(error, LINEAR_ERROR_LIMIT))
        _add_gradient(gradient, best, error)
        _add_gradient(gradient, active, -error)


@kernel
def _to_returns(targets: Array, chance: float, margin: float, trace_decay: float) -> None:
    """Replace the predictions for one game's afterstates with their λ-returns, given how it ended."""
    for index in range(len(targets) - 1, -1, -1):
        predicted_chance, predicted_margin = targets[index, 0], targets[index, 1]
        targets[index, 0], targets[index, 1] = chance, margin
        chance += (1 - trace_decay) * (predicted_chance - chance)
        margin += (1 - trace_decay) * (predicted_margin - margin)


@kernel
def _keep(
    table: Table,
    seats: Seats,
    macro: MacroAction,
    network: Array,
    active: ActiveFeatures,
    entries: Array,
    ends: Array,
    kept: int,
) -> bool:
    """Store the macro's afterstate as number `kept`, unless it is settled or there is no room."""
    used = ends[kept - 1] if kept else 0
    if kept == len(ends) or used + MAX_ENTRIES > len(entries):
        return False
    if not _encode_macro(table, seats, macro, network, active):
        return False
    copy_bytes(entries[used:], active.entries, entries.itemsize * active.count)
    ends[kept] = used + active.count
    return True


@kernel
def _play_rows(
    tables: Array,
    seats: Array,
    keys: Array,
    network: Array,
    player: Array,
    formula: Array,
    params: RolloutParams,
    entries: Array,
    ends: Array,
    targets: Array,
    gradient: Array,
) -> int:
    macros, cache = local_array(MAX_MACROS, MACRO_ACTION), local_record(RANKING_CACHE)
    clear_cache(cache)
    active = local_record(ACTIVE_FEATURES)
    kept = 0
    for row in range(len(tables)):
        table, players, first = tables[row], seats[row], kept
        while table.phase != OVER:
            if params.by_formula:
                count = score_by_formula(table, players, formula, 1, macros, cache)
            else:
                count = score_by_network(
                    table, players, player, params.shortlist, params.per_tile, macros, cache
                )
            key = mix(keys[row], first - kept - 1)
            macro = macros[best_macro(macros, count)]
            if _keep(table, players, macro, network, active, entries, ends, kept):
                logit, margin = macro.logit, (macro.score - macro.logit) / MARGIN_WEIGHT
                if params.by_formula:
                    logit, margin = forward(network, active)
                targets[kept, 0], targets[kept, 1] = chance_of(logit), margin
                kept += 1
                if _is_ranked(macro) and params.teaches_credits:
                    _teach_linear_score(
                        table, players, network, macros[:count], key, active, macro.score, gradient
                    )
            play_macro(table, players, macro)
        logit, margin = settled_value(table, players, 0)
        _to_returns(targets[first:kept], chance_of(logit), margin, params.trace_decay)
    return kept


def play_task(task: RolloutTask) -> Experience:
    games = len(task.seeds)
    batch = Batch(games, level=task.levels, turns=task.turns, components=task.sets[0])
    batch.deal(task.seeds, components=task.sets)
    entries = np.empty(games * ENTRIES_PER_GAME, np.int32)
    ends = np.empty(games * AFTERSTATES_PER_GAME, np.int64)
    targets = np.empty((len(ends), 2), np.float32)
    gradient = np.zeros(LINEAR_FEATURES, np.float32)
    # An array that came through Ray is read-only, which would compile every kernel again.
    player = task.network if task.teacher is None else task.teacher
    inputs = [np.require(array, requirements="W") for array in (task.seeds, task.network, player)]
    teaches_credits = task.teacher is None and not task.params[-1]
    params = np.array([(*task.params, teaches_credits)], ROLLOUT_PARAMS)[0]
    outputs = entries, ends, targets, gradient
    kept = _play_rows(batch.tables, batch.seats, inputs[0], inputs[1], inputs[2], _FORMULA, params, *outputs)
    used = ends[kept - 1] if kept else 0
    return Experience(
        entries[:used].copy(),
        ends[:kept].copy(),
        targets[:kept].copy(),
        gradient,
        kept,
        int(batch.winners.sum()),
    )


def play_parts(task: RolloutTask) -> list[Experience]:
    return [play_task(part) for part in task.parts()]


_FORMULA = formula_weights()
