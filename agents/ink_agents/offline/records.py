"""Games that have been played, as records that say who played which task."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ink_agents.matches.outcomes import Outcomes
from ink_env import Task
from ink_env.deals import deal_of_seed, level_of
from ink_env.notation.batched import move_texts
from ink_env.records import Record


def moves_of(outcomes: Outcomes, task: Task) -> list[list[str]]:
    """Each game's moves as text."""
    batch, texts = outcomes.starts(task), [list[str]() for _ in outcomes.seeds]
    for rows, moves in outcomes.replay(batch):
        for row, text in zip(rows.tolist(), move_texts(batch.tables, batch.seats, rows, moves), strict=True):
            texts[row].append(text)
    return texts


def records_of(outcomes: Outcomes, task: Task, notes: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """A record for each game, with its result and these `notes`."""
    if not len(outcomes):
        return
    starts, players = outcomes.starts(task), task.players
    for row, (seed, moves) in enumerate(zip(outcomes.seeds.tolist(), moves_of(outcomes, task), strict=True)):
        components = starts.components_of(row) if len(task.sets) > 1 else task.sets[0]
        deal, level = deal_of_seed(seed, players, components), level_of(starts.tables[row])
        record = Record(players, level, deal, tuple(moves), components, turns=task.turns).to_dict()
        result = {"winners": np.flatnonzero(outcomes.winners[row]), "bottles_left": outcomes.bottles[row]}
        lists = result | {"actions": outcomes.actions[row], "probabilities": outcomes.probabilities[row]}
        yield {**record, "seed": seed, **notes} | {
            key: each.tolist() for key, each in lists.items() if each is not None
        }
