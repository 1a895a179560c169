"""Mistakes and luck in solo games, move by move."""

from ink_agents.analysis.document import analyse
from ink_agents.analysis.judge import Judge
from ink_agents.analysis.results import GameAnalysis, MoveAnalysis

__all__ = ["GameAnalysis", "Judge", "MoveAnalysis", "analyse"]
