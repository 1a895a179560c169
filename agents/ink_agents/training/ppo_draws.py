"""Sampling the policy, and what is kept of each decision to learn from.

A decision can have thousands of options. A few, drawn from the policy, stand for them all in the update:
weighted by how their logits have moved since, they estimate the new softmax. One of them is played.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from ink_agents.players.ppo_scores import Scorer, embedding_row, hash_slot, score_menu
from ink_env import Batch
from ink_env._compile.jit import kernel
from ink_env.core.chance import below, mix, uniform
from ink_env.core.facts import FIELD_COUNT, standing_fact
from ink_env.core.menu import MAX_OPTION_FACTS, list_facts
from ink_env.core.state import Array
from ink_env.pieces import MAX_CELLS

# One option, drawn `count` times.
DRAW = np.dtype([("action", "i8"), ("count", "i8"), ("fact_count", "i8"), ("log_chance", "f8")])
DECISION = np.dtype(
    [("action", "i8"), ("draw_count", "i8"), ("fact_count", "i8"), ("area_count", "i8"), ("standing", "i8")]
)


class Bags(NamedTuple):
    """Signed sums of the rows of a table, as `embedding_bag` takes them."""

    items: torch.Tensor
    starts: torch.Tensor
    signs: torch.Tensor


class Decisions(NamedTuple):
    """One decision of each game. A kind is a fact that occurs here; a use is a kind in one game."""

    kinds: torch.Tensor  # (kinds, fields) embedding rows
    standings: torch.Tensor  # (games,) kinds
    paintings: Bags  # of kinds, for each game; its standing included
    changes: Bags  # of kinds, for each option
    uses: torch.Tensor  # the use of each item of `changes`
    options: torch.Tensor  # the option of each item of `changes`
    use_kinds: torch.Tensor
    use_games: torch.Tensor
    games: torch.Tensor  # these four are by option
    actions: torch.Tensor
    shares: torch.Tensor  # of its game's draws
    log_chances: torch.Tensor  # when it was drawn


@kernel
def _draw_rows(
    tables: Array,
    seats: Array,
    keys: Array,
    decisions: Array,
    draws: Array,
    areas: Array,
    facts: Array,
    scorer: Scorer,
    menus: Array,
    all_scores: Array,
) -> None:
    """Draw at evenly spaced points of the distribution, which is fair to each option and varies least."""
    menu, scores, wanted = menus[0], all_scores[0], draws.shape[1]
    for row in range(len(tables)):
        score_menu(tables[row], seats[row], scorer, menu, scores)
        decision = decisions[row]
        decision.standing, decision.area_count = standing_fact(tables[row], seats[row]), menu.area_count
        for index in range(menu.area_count):
            areas[row, index] = menu.areas[index]
        offset, played = uniform(mix(keys[row], 0)), below(mix(keys[row], 1), wanted)
        spacing = scores.total / wanted
        drawn = decision.draw_count = decision.fact_count = 0
        reached = 0.0
        for index in range(menu.option_count):
            reached += scores.odds[index]
            earlier = drawn
            while drawn < wanted and (drawn + offset) * spacing < reached:
                drawn += 1
            if drawn > earlier:
                option, draw = menu.options[index], draws[row, decision.draw_count]
                draw.action, draw.count = option.action, drawn - earlier
                draw.log_chance = scores.logits[index] - np.log(scores.total)
                draw.fact_count = list_facts(menu, option, facts[row, decision.fact_count :])
                decision.draw_count += 1
                decision.fact_count += draw.fact_count
                if earlier <= played:
                    decision.action = option.action


@kernel
def _number_kinds(facts: Array, slots: Array, bits: int, kinds: Array, numbers: Array) -> int:
    """List the different facts in `kinds`, and where each of `facts` is in that list. `slots` is all -1."""
    count = 0
    for index in range(len(facts)):
        slot = hash_slot(facts[index], bits)
        while slots[slot] >= 0 and kinds[slots[slot]] != facts[index]:
            slot = slot + 1 & len(slots) - 1
        if slots[slot] < 0:
            slots[slot], kinds[count] = count, facts[index]
            count += 1
        numbers[index] = slots[slot]
    return count


def _distinct(facts: Array) -> tuple[Array, Array]:
    """As `np.unique(facts, return_inverse=True)`, unsorted and several times as fast."""
    bits = len(facts).bit_length() + 1
    kinds, numbers = np.empty((2, len(facts)), np.int64)
    return kinds[: _number_kinds(facts, np.full(1 << bits, -1, np.int32), bits, kinds, numbers)], numbers


@kernel
def _list_embedding_rows(kinds: Array, rows: Array) -> None:
    for index in range(len(kinds)):
        for field in range(FIELD_COUNT):
            rows[index, field] = embedding_row(kinds[index], field)


def _fronts(rows: Array, lengths: Array) -> Array:
    """The first `lengths[i]` items of each row, end to end."""
    longest = lengths.max()
    return rows[:, :longest][np.arange(longest) < lengths[:, None]]


def draw_decisions(
    scorer: Scorer, batch: Batch, keys: NDArray[np.int64], count: int, device: torch.device
) -> tuple[NDArray[np.int64], Decisions]:
    """An action sampled for each game, none of which is over, and the `count` draws that it came from."""
    size = len(batch)
    decisions, draws = np.empty(size, DECISION), np.empty((size, count), DRAW)
    areas, facts = (
        np.empty((size, 1 + MAX_CELLS), np.int64),
        np.empty((size, count * MAX_OPTION_FACTS), np.int64),
    )
    scorer.run(_draw_rows, batch, [keys, decisions, draws, areas, facts])

    draws, facts = _fronts(draws, decisions["draw_count"]), _fronts(facts, decisions["fact_count"])
    areas[np.arange(size), decisions["area_count"]] = decisions["standing"]
    painting_ends = np.cumsum(decisions["area_count"] + 1)
    kinds, numbers = _distinct(np.concatenate([np.abs(facts), _fronts(areas, decisions["area_count"] + 1)]))
    changes, paintings = numbers[: len(facts)], numbers[len(facts) :]
    used, uses = _distinct(np.repeat(np.arange(size), decisions["fact_count"]) << 32 | changes)
    rows = np.empty((len(kinds), FIELD_COUNT), np.int64)
    _list_embedding_rows(kinds, rows)

    def tensor(array: Array) -> torch.Tensor:
        return torch.from_numpy(np.array(array, np.float32 if array.dtype.kind == "f" else np.int64)).to(
            device
        )

    def bags(items: Array, lengths: Array, signs: Array) -> Bags:
        return Bags(tensor(items), tensor(np.cumsum(lengths) - lengths), tensor(signs))

    return decisions["action"].copy(), Decisions(
        kinds=tensor(rows),
        standings=tensor(paintings[painting_ends - 1]),
        paintings=bags(paintings, decisions["area_count"] + 1, np.ones(len(paintings))),
        changes=bags(changes, draws["fact_count"], np.where(facts > 0, 1.0, -1.0)),
        uses=tensor(uses),
        options=tensor(np.repeat(np.arange(len(draws)), draws["fact_count"])),
        use_kinds=tensor(used & 0xFFFFFFFF),
        use_games=tensor(used >> 32),
        games=tensor(np.repeat(np.arange(size), decisions["draw_count"])),
        actions=tensor(draws["action"]),
        shares=tensor(draws["count"] / count),
        log_chances=tensor(draws["log_chance"]),
    )
