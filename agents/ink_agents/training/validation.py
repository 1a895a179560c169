"""Scoring an agent during training, on deals that neither training nor a benchmark uses."""

from statistics import fmean

import numpy as np

from ink_agents.play.loop import play_games
from ink_agents.players.base import Agent
from ink_agents.players.heuristic import HeuristicAgent
from ink_agents.training.config.schema import Config
from ink_env.components import Components
from ink_env.seeds import VALIDATION_START


def validate(agent: Agent, config: Config, components: Components) -> dict[str, float]:
    """Metrics for each level, or for the table, and their means. Every call plays the same deals."""
    results = {
        level or "table": _score(agent, level, config, components)
        for level in config.validation_levels() or [""]
    }
    metrics: dict[str, float] = {}
    for figure in ("win_rate", "bottles_left"):
        metrics |= {f"validation/{name}/{figure}": result[figure] for name, result in results.items()}
        metrics[f"validation/{figure}"] = fmean(result[figure] for result in results.values())
    return metrics


def _score(agent: Agent, level: str, config: Config, components: Components) -> dict[str, float]:
    """At a table the agent takes each seat in turn against `heuristic`, and a shared win counts in part."""
    games, players = config.validation.games, config.players
    seeds = VALIDATION_START + np.arange(games)
    opponent = HeuristicAgent(0)
    wins = bottles = 0.0
    for seat in range(min(players, games)):
        seating = [agent if other == seat else opponent for other in range(players)]
        outcomes = play_games(seating, seeds[seat::players], level or None, players, components)
        wins += float((outcomes.winners[:, seat] / np.maximum(outcomes.winners.sum(axis=1), 1)).sum())
        bottles += float(outcomes.bottles[:, seat].sum())
    return {"win_rate": wins / games, "bottles_left": bottles / games}
