"""The figures of a results document that compare methods, and the words for them."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ink_agents.evaluation import comparison, schema
from ink_agents.matches.outcomes import Outcomes

Played = Mapping[tuple[str, str], Outcomes]  # by agent and level


class Method(NamedTuple):
    """The agents of a benchmark that stand for one method."""

    name: str
    agents: list[str]
    is_fixed: bool = False  # one agent, which is judged as it is and not as a sample of runs
    runs: tuple[object, ...] = ()  # what trained them, if another method may play the same runs another way


def paired_groups(
    methods: Sequence[Method], levels: list[str], played: Played, with_fixed_pairs: bool
) -> list[schema.GroupPair]:
    return [
        _pair(first, second, level, played)
        for first, second in combinations(methods, 2)
        if with_fixed_pairs or not (first.is_fixed and second.is_fixed)
        for level in levels
        if all((agent, level) in played for agent in (*first.agents, *second.agents))
    ]


def interquartile_means(
    methods: Sequence[Method], levels: list[str], played: Played
) -> list[schema.InterquartileMean]:
    means = []
    for name, agents, *_ in methods:
        if all((agent, level) in played for agent in agents for level in levels):
            won = [[played[agent, level].won for level in levels] for agent in agents]
            mean, interval = comparison.interquartile_mean(won)
            sizes = {"runs": len(agents), "games": len(won[0][0])}
            means.append(schema.InterquartileMean(group=name, win_rate=mean, interval=[*interval], **sizes))
    return means


def verdict(pair: Mapping[str, Any]) -> str:
    """What an entry of `paired_groups` shows, in a sentence or two."""
    first, second = pair["first"], pair["second"]
    (low, high), better = pair["interval"], first if pair["difference"] > 0 else second
    if not pair["covers_seeds"]:
        finding = "The difference in wins is within the noise."
        if not low <= 0 <= high:
            finding = f"In these runs {better} wins more often, by more than the luck of the deals."
        return f"{finding} One run says nothing about the spread over seeds, so train at least three."
    if not pair["within_noise"]:
        return f"{better} wins more often."
    assumption = "If it and the spread between seeds stayed as measured"
    if pair["seeds_needed"]:
        advice = f"{assumption}, about {pair['seeds_needed']} seeds would show it four times in five."
    elif not pair["difference"]:
        advice = "Both won equally often."
    elif max(pair["runs"]) == 1:
        advice = "It would take more games to show a difference of this size."
    else:
        advice = (
            f"{assumption}, it would take more games or over {comparison.MOST_SEEDS:,} seeds to show it. "
            "Both are rough estimates, so more seeds may yet find a larger difference."
        )
    low, high = pair["bottles_interval"]
    bottles = "" if low <= 0 <= high else f" {first if high < 0 else second} leaves fewer bottles, though."
    return f"The difference in wins is within the noise. {advice}{bottles}"


def _pair(first: Method, second: Method, level: str, played: Played) -> schema.GroupPair:
    def tables(figure: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        one, other = ([getattr(played[agent, level], figure) for agent in each.agents] for each in sides)
        return np.array(one, float), np.array(other, float)

    sides, matched = (first, second), bool(first.runs) and first.runs == second.runs
    won, bottles = tables("won"), tables("bottles_left")
    low, high = comparison.rate_difference(*won, matched)
    covers_seeds = all(each.is_fixed or len(each.agents) > 1 for each in sides)
    is_noise = low <= 0 <= high
    has_runs = covers_seeds and not (first.is_fixed and second.is_fixed)
    chance, chances = comparison.improvement(*(table.mean(axis=1) for table in won))
    return schema.GroupPair(
        first=first.name,
        second=second.name,
        level=level,
        runs=[len(each.agents) for each in sides],
        games=won[0].shape[1],
        difference=float(won[0].mean() - won[1].mean()),
        interval=[low, high],
        bottles_difference=float(bottles[0].mean() - bottles[1].mean()),
        bottles_interval=list(comparison.mean_difference(*bottles, matched)),
        probability_of_improvement=chance if has_runs else None,
        improvement_interval=list(chances) if has_runs else None,
        covers_seeds=covers_seeds,
        within_noise=is_noise,
        seeds_needed=comparison.seeds_needed(*won, matched) if is_noise and has_runs else None,
    )
