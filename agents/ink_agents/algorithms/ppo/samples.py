"""Sampling the policy, and what is kept of each decision to learn from.

A decision can have thousands of candidates. A few, sampled from the policy, stand for them all in the update:
self-normalised importance sampling estimates the new softmax from them. One of them is played.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from ink_agents.algorithms.ppo.scores import Scorer, embedding_row, hash_slot, score_candidates
from ink_env import Batch
from ink_env.features import FIELD_COUNT, MAX_CANDIDATE_FEATURES, global_feature, list_features
from ink_env.kernels import Array, Float64, Int64, Struct, below, dtype_of, kernel, mix, uniform
from ink_env.pieces import MAX_CELLS


class Sample(Struct):
    """One candidate, drawn `count` times."""

    action: Int64
    count: Int64
    feature_count: Int64
    log_chance: Float64


SAMPLE = dtype_of(Sample)


class Decision(Struct):
    action: Int64
    sample_count: Int64
    feature_count: Int64
    area_count: Int64
    overall: Int64


DECISION = dtype_of(Decision)


class Bags(NamedTuple):
    """Signed sums of the rows of a table, as `embedding_bag` takes them."""

    items: torch.Tensor
    starts: torch.Tensor
    signs: torch.Tensor


class Decisions(NamedTuple):
    """One decision of each game. A kind is a feature that occurs here; a use is a kind in one game."""

    kinds: torch.Tensor  # (kinds, fields) embedding rows
    global_kinds: torch.Tensor  # (games,) kinds
    paintings: Bags  # of kinds, for each game; its global feature included
    changes: Bags  # of kinds, for each candidate
    uses: torch.Tensor  # the use of each item of `changes`
    candidates: torch.Tensor  # the candidate of each item of `changes`
    use_kinds: torch.Tensor
    use_games: torch.Tensor
    games: torch.Tensor  # these four are by candidate
    actions: torch.Tensor
    shares: torch.Tensor  # of its game's samples
    log_chances: torch.Tensor  # when it was drawn


@kernel
def _sample_rows(
    tables: Array,
    seats: Array,
    keys: Array,
    decisions: Array,
    samples: Array,
    areas: Array,
    features: Array,
    scorer: Scorer,
    buffers: Array,
    all_scores: Array,
) -> None:
    """Systematic sampling: evenly spaced points are fair to each candidate, and vary least."""
    candidates, scores, wanted = buffers[0], all_scores[0], samples.shape[1]
    for row in range(len(tables)):
        score_candidates(tables[row], seats[row], scorer, candidates, scores)
        decision = decisions[row]
        decision.overall, decision.area_count = global_feature(tables[row], seats[row]), candidates.area_count
        for index in range(candidates.area_count):
            areas[row, index] = candidates.areas[index]
        offset, played = uniform(mix(keys[row], 0)), below(mix(keys[row], 1), wanted)
        spacing = scores.total / wanted
        drawn = decision.sample_count = decision.feature_count = 0
        reached = 0.0
        for index in range(candidates.count):
            reached += scores.weights[index]
            earlier = drawn
            while drawn < wanted and (drawn + offset) * spacing < reached:
                drawn += 1
            if drawn > earlier:
                candidate, sample = candidates.items[index], samples[row, decision.sample_count]
                sample.action, sample.count = candidate.action, drawn - earlier
                sample.log_chance = scores.logits[index] - np.log(scores.total)
                sample.feature_count = list_features(
                    candidates, candidate, features[row, decision.feature_count :]
                )
                decision.sample_count += 1
                decision.feature_count += sample.feature_count
                if earlier <= played:
                    decision.action = candidate.action


@kernel
def _number_kinds(features: Array, slots: Array, bits: int, kinds: Array, numbers: Array) -> int:
    """List the different `features` in `kinds`, and where each is in that list. `slots` is all -1."""
    count = 0
    for index in range(len(features)):
        slot = hash_slot(features[index], bits)
        while slots[slot] >= 0 and kinds[slots[slot]] != features[index]:
            slot = slot + 1 & len(slots) - 1
        if slots[slot] < 0:
            slots[slot], kinds[count] = count, features[index]
            count += 1
        numbers[index] = slots[slot]
    return count


def _distinct(features: Array) -> tuple[Array, Array]:
    """As `np.unique(features, return_inverse=True)`, unsorted and several times as fast."""
    bits = len(features).bit_length() + 1
    kinds, numbers = np.empty((2, len(features)), np.int64)
    return kinds[: _number_kinds(features, np.full(1 << bits, -1, np.int32), bits, kinds, numbers)], numbers


@kernel
def _list_embedding_rows(kinds: Array, rows: Array) -> None:
    for index in range(len(kinds)):
        for field in range(FIELD_COUNT):
            rows[index, field] = embedding_row(kinds[index], field)


def _fronts(rows: Array, lengths: Array) -> Array:
    """The first `lengths[i]` items of each row, end to end."""
    longest = lengths.max()
    return rows[:, :longest][np.arange(longest) < lengths[:, None]]


def sample_decisions(
    scorer: Scorer, batch: Batch, keys: NDArray[np.int64], count: int, device: torch.device
) -> tuple[NDArray[np.int64], Decisions]:
    """An action sampled for each game, none of which is over, and the `count` samples that it came from."""
    size = len(batch)
    decisions, samples = np.empty(size, DECISION), np.empty((size, count), SAMPLE)
    areas, features = (
        np.empty((size, 1 + MAX_CELLS), np.int64),
        np.empty((size, count * MAX_CANDIDATE_FEATURES), np.int64),
    )
    scorer.run(_sample_rows, batch, [keys, decisions, samples, areas, features])

    samples, features = (
        _fronts(samples, decisions["sample_count"]),
        _fronts(features, decisions["feature_count"]),
    )
    areas[np.arange(size), decisions["area_count"]] = decisions["overall"]
    painting_ends = np.cumsum(decisions["area_count"] + 1)
    kinds, numbers = _distinct(
        np.concatenate([np.abs(features), _fronts(areas, decisions["area_count"] + 1)])
    )
    changes, paintings = numbers[: len(features)], numbers[len(features) :]
    used, uses = _distinct(np.repeat(np.arange(size), decisions["feature_count"]) << 32 | changes)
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
        global_kinds=tensor(paintings[painting_ends - 1]),
        paintings=bags(paintings, decisions["area_count"] + 1, np.ones(len(paintings))),
        changes=bags(changes, samples["feature_count"], np.where(features > 0, 1.0, -1.0)),
        uses=tensor(uses),
        candidates=tensor(np.repeat(np.arange(len(samples)), samples["feature_count"])),
        use_kinds=tensor(used & 0xFFFFFFFF),
        use_games=tensor(used >> 32),
        games=tensor(np.repeat(np.arange(size), decisions["sample_count"])),
        actions=tensor(samples["action"]),
        shares=tensor(samples["count"] / count),
        log_chances=tensor(samples["log_chance"]),
    )
