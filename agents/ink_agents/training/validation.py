"""Scoring an agent during training, on deals that neither training nor a benchmark uses."""

from statistics import fmean

import numpy as np

from ink_agents.agent import Agent
from ink_agents.loading import load
from ink_agents.matches.loop import play_games
from ink_agents.matches.tasks import as_seen_by, task_for
from ink_agents.training.config.schema import Config
from ink_env.components import Components, names_of
from ink_env.ids import SOLO
from ink_env.levels import LEVELS
from ink_env.seeds import VALIDATION_START


def validate(agent: Agent, config: Config, sets: list[Components], env: str = SOLO) -> dict[str, float]:
    """Metrics for each level or the table, for each of several sets, and in all. The deals never change."""
    levels = config.validation_levels() or [""]
    results = [[_score(agent, level, config, components, env) for level in levels] for components in sets]
    metrics: dict[str, float] = {}
    for figure in ("win_rate", "bottles_left"):
        table = np.array([[result[figure] for result in row] for row in results])
        names = [level or "table" for level in levels]
        parts = dict(zip(names, table.mean(axis=0).tolist(), strict=True))
        if len(sets) > 1:
            parts |= dict(zip(names_of(sets, [*LEVELS, "table"]), table.mean(axis=1).tolist(), strict=True))
        metrics |= {f"validation/{name}/{figure}": mean for name, mean in parts.items()}
        metrics[f"validation/{figure}"] = fmean(table.ravel())
    return metrics


def _score(agent: Agent, level: str, config: Config, components: Components, env: str) -> dict[str, float]:
    """At a table the agent takes each seat in turn against `heuristic`, and a shared win counts in part."""
    games, players = config.validation.games, config.players
    seeds = VALIDATION_START + np.arange(games)
    opponent, named = (
        load("builtin:heuristic"),
        None if env == SOLO else env,
    )  # else the agent says what it takes
    task = as_seen_by(
        agent, task_for([agent], named, level=level or None, players=players, components=components)
    )
    wins = bottles = 0.0
    for seat in range(min(players, games)):
        seating = [agent if other == seat else opponent for other in range(players)]
        outcomes = play_games(seating, seeds[seat::players], task)
        wins += float((outcomes.winners[:, seat] / np.maximum(outcomes.winners.sum(axis=1), 1)).sum())
        bottles += float(outcomes.bottles[:, seat].sum())
    return {"win_rate": wins / games, "bottles_left": bottles / games}
