"""A batched search on the grid encoding, for a network in any library. It does not import torch."""

from ink_agents.planning.evaluator import Evaluator
from ink_agents.planning.search import Plan, Search

__all__ = ["Evaluator", "Plan", "Search"]
