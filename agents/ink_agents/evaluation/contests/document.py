"""Every figure of a finished contest, in one dict that is ready for JSON."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.evaluation import schema
from ink_agents.evaluation.contests.contest import Contest
from ink_agents.evaluation.contests.entry import Entry
from ink_agents.evaluation.contests.rules import Limits
from ink_agents.evaluation.contests.schema import ContestDocument, FirstForfeit, Standing
from ink_agents.evaluation.document import Document, provenance
from ink_agents.evaluation.statistics import mean_interval, paired_difference, share_interval, wilson
from ink_agents.matches.deals import describe_deals
from ink_env.checks.commands import command_line


class _Sheet:
    """An entry's scores. A column has the shape (rounds, seats), since the round is the independent unit."""

    def __init__(self, contest: Contest, entry: Entry) -> None:
        self.entry, self.players = entry, contest.task.players
        self.games = [game for seed in contest.seeds for game in contest.scores[entry.name][seed]]
        self.forfeits = [score.forfeit for _, score in self.games if score.forfeit]
        self.shares, self.bottles = self.column("share"), self.column("bottles_left")
        self.wins = int((self.shares == 1).sum())
        self.order = -round(float(self.shares.sum()), 6), int(self.bottles.sum()), len(self.forfeits)

    def column(self, field: str) -> NDArray[Any]:
        return np.array([getattr(score, field) for _, score in self.games]).reshape(-1, self.players)

    def figures(self) -> Document:
        solo = self.players == 1
        interval = wilson(self.wins, len(self.games)) if solo else share_interval(self.shares.mean(axis=1))
        return {
            "agent": self.entry.name,
            "games": len(self.games),
            "wins": self.wins,
            "win_rate": float(self.shares.mean()),
            "interval": list(interval),
            "mean_bottles_left": float(self.bottles.mean()),
        }


def contest_document(contest: Contest, components: str | None = None) -> Document:
    """The `ContestDocument` of a finished `contest`. `components` is the file that its commands name."""
    task, sheets = contest.task, [_Sheet(contest, entry) for entry in contest.entries]
    level = task.level[0] if task.level else f"{task.players} players"
    ranked = sorted(sheets, key=lambda sheet: sheet.order)
    pairs = [_pair(one, other, level) for one, other in pairwise(ranked)]
    ranking = [
        Standing(
            **sheet.figures(),
            rank=1 + sum(other.order < sheet.order for other in sheets),
            ties=int(((sheet.shares > 0) & (sheet.shares < 1)).sum()),
            forfeits=len(sheet.forfeits),
            differs_from_next=_differs(pair) if pair else None,
            causes=dict(Counter(forfeit.cause for forfeit in sheet.forfeits)),
            first_forfeit=_first_forfeit(contest, sheet, components),
            printed=sheet.entry.printed,
        )
        for sheet, pair in zip_longest(ranked, pairs)
    ]
    deals = describe_deals(contest.seeds, task.sets)
    if task.players > 1:  # the seeds are then those of the rounds, from which the deals are drawn
        deals |= {"name": None, "held_out": False}
    document = ContestDocument(
        format=schema.FORMAT,
        complete=True,
        command=_command(contest, contest.entries, len(contest.seeds), components),
        **provenance(task),
        task=task.to_dict(),
        deals=schema.Deals(**deals),
        levels=[level],
        agents=[
            schema.Agent(
                name=each.name, track=each.track, fingerprint=None, trained_on=None, learning_curve=None
            )
            for each in contest.entries
        ],
        results=[_result(contest, sheet, level) for sheet in sheets],
        paired=pairs,
        groups=[],
        failures=[],
        players=task.players,
        limits=asdict(contest.limits),
        ranking=ranking,
    )
    return document.model_dump(exclude_unset=True)


def _result(contest: Contest, sheet: _Sheet, level: str) -> schema.Result:
    """Forfeits would blur a benchmark's breakdowns, so those are left empty."""
    return schema.Result(
        **sheet.figures(),
        env=contest.task.env,
        task=contest.task.fingerprint,
        level=level,
        complete=True,
        bottles_left=np.bincount(sheet.bottles.ravel()).tolist(),
        mean_turns=float(sheet.column("turns").mean()),
        seconds_per_game=float(sheet.column("seconds").mean()),
        by_card=[],
        by_palette=[],
        worst_losses=[],
    )


def _pair(one: _Sheet, other: _Sheet, level: str) -> schema.Pair:
    leads = (one.shares - other.shares).mean(axis=1)
    gaps = (one.bottles - other.bottles).mean(axis=1)
    only_first, only_second = int((leads > 0).sum()), int((leads < 0).sum())
    if one.players == 1:
        interval = list(paired_difference(only_first, only_second, len(leads)))
    else:
        interval = [2 * end - 1 for end in share_interval((leads + 1) / 2)]
    return schema.Pair(
        first=one.entry.name,
        second=other.entry.name,
        level=level,
        games=len(one.games),
        difference=float(leads.mean()),
        interval=interval,
        only_first=only_first,
        only_second=only_second,
        bottles_difference=float(gaps.mean()),
        bottles_interval=list(mean_interval(gaps)),
    )


def _differs(pair: schema.Pair) -> bool:
    """By the figure that put the two in their order."""
    low, high = pair.interval if round(pair.difference, 9) else pair.bottles_interval or (0, 0)
    return not low <= 0 <= high


def _first_forfeit(contest: Contest, sheet: _Sheet, components: str | None) -> FirstForfeit | None:
    """Its command plays the games before it too, since an entry may fail by what it kept from those."""
    for number, (seed, score) in enumerate(sheet.games):
        if forfeit := score.forfeit:
            entries = [sheet.entry] if sheet.players == 1 else contest.entries
            command = _command(contest, entries, number // sheet.players + 1, components)
            told = {key: value for key, value in asdict(forfeit).items() if key != "costly"}
            return FirstForfeit(game=number, seed=seed, command=command, **told)
    return None


def _command(contest: Contest, entries: Sequence[Entry], rounds: int, components: str | None) -> str:
    task, sources = contest.task, [entry.source for entry in entries]
    options = ["--level", task.level[0]] if task.level else ["--players", str(task.players)]
    options += ["--seed", str(contest.seeds.start), "--games", str(rounds * task.players)]
    for name, value in asdict(contest.limits).items():
        if value != getattr(Limits, name):
            options += [f"--{name.replace('_', '-')}", str(value).removesuffix(".0")]
    options += [f"--components={components}"] if components else []
    looks_like_options = any(source.startswith("-") for source in sources)
    return command_line(
        ["ink", "contest", *([*options, "--", *sources] if looks_like_options else sources + options)]
    )
