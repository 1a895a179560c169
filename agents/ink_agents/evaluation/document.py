"""Every figure of a benchmark, in one dict that is ready for JSON."""

import platform
import sys
from importlib.metadata import version
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import ink_env
from ink_agents.adapters.text.conversations import totals
from ink_agents.agent import track_of
from ink_agents.evaluation import schema
from ink_agents.evaluation.adjustment import adjusted_difference, adjusted_rate, adjusted_results
from ink_agents.evaluation.methods import interquartile_means, paired_groups
from ink_agents.evaluation.reproduction import benchmark_command, replay_command
from ink_agents.evaluation.results import Results
from ink_agents.evaluation.statistics import across_runs, mean_interval, paired_difference, wilson
from ink_agents.evaluation.transcripts import said_in
from ink_agents.matches.deals import describe_deals
from ink_agents.matches.entrants import Entrant
from ink_agents.matches.loop import BATCH_SIZE
from ink_agents.matches.outcomes import Outcomes, deals_of
from ink_agents.migrations.results import current_results
from ink_agents.offline.records import moves_of
from ink_agents.runs import read_metrics
from ink_env import InkError, Task, load_components
from ink_env.checks.containers import plain_data
from ink_env.components import name_of_all, names_of
from ink_env.deals import drawn_set
from ink_env.ids import MINI, SOLO
from ink_env.kernels import EFFECTS
from ink_env.pieces import COLOURS
from ink_env.storage.schemas import validated

Document = dict[str, Any]
Played = dict[tuple[str, str], Outcomes]  # by agent and level

WORST_LOSSES = 5


def build_document(benchmark: Results) -> Document:
    played = {
        (entrant.name, level): outcomes
        for entrant in benchmark.entrants
        for level in benchmark.levels
        if len(outcomes := benchmark.outcomes(entrant.name, level))
    }
    dealt = _dealt(benchmark.seeds, benchmark.task)
    results = [
        _result(benchmark, entrant, level, played[entrant.name, level], dealt)
        for entrant in benchmark.entrants
        for level in benchmark.levels
        if (entrant.name, level) in played
    ]
    whole = {key: outcomes for key, outcomes in played.items() if len(outcomes) == len(benchmark.seeds)}
    names = [entrant.name for entrant in benchmark.entrants]
    document = schema.ResultsDocument(
        format=schema.FORMAT,
        complete=len(whole) == len(names) * len(benchmark.levels),
        command=benchmark_command(benchmark),
        **provenance(benchmark.task),
        task=benchmark.task.to_dict(),
        deals=schema.Deals(**describe_deals(benchmark.seeds, benchmark.task.sets)),
        levels=benchmark.levels,
        agents=[_agent(each, benchmark.task_of(each, benchmark.levels[0])) for each in benchmark.entrants],
        results=results,
        paired=[
            _pair(first, second, level, whole)
            for first, second in combinations(names if benchmark.pairs_agents else [], 2)
            for level in benchmark.levels
            if (first, level) in whole and (second, level) in whole
        ],
        groups=[
            _group(group, runs, level, whole)
            for group, runs in benchmark.groups.items()
            for level in benchmark.levels
            if all((run, level) in whole for run in runs)
        ],
        paired_groups=paired_groups(benchmark.methods, benchmark.levels, whole, not benchmark.pairs_agents),
        interquartile_means=interquartile_means(benchmark.methods, benchmark.levels, whole),
        failures=[schema.Failure(agent=name, message=text) for name, text in benchmark.failures.items()],
    )
    _add_review(document, benchmark, played)
    _add_replies(document, benchmark)
    return document.model_dump(exclude_unset=True)


def read_document(document: object) -> Document:
    """A user's document, from any release, in today's layout."""
    checked = validated(schema.ResultsDocument, current_results(plain_data(document)), "the results document")
    return checked.model_dump(exclude_unset=True)


def _add_review(document: schema.ResultsDocument, benchmark: Results, played: Played) -> None:
    if benchmark.review.judge:
        document.judge = benchmark.review.judge.to_dict()
    adjusted = {}
    for result in document.results:
        key = result.agent, result.level
        if key in benchmark.mistakes:
            result.mistakes = benchmark.mistakes[key]
        if benchmark.review.luck_adjusted:
            luck = np.array([benchmark.luck[key][seed] for seed in played[key].seeds.tolist()])
            adjusted[key] = adjusted_results(played[key].won, luck)
            result.adjusted = schema.AdjustedRate(**adjusted_rate(played[key].won, adjusted[key]))
    for pair in document.paired if adjusted else []:
        sides = adjusted[pair.first, pair.level], adjusted[pair.second, pair.level]
        pair.adjusted = schema.Difference(**adjusted_difference(*sides))


def _add_replies(document: schema.ResultsDocument, benchmark: Results) -> None:
    entrants = {entrant.name: entrant for entrant in benchmark.entrants}
    for result in document.results:
        if result.agent in benchmark.conversations:
            said = said_in(benchmark, entrants[result.agent], result.level)
            result.replies = schema.Replies(**totals(list(said.values())))
            result.blunders = benchmark.blunders.get((result.agent, result.level))


def provenance(task: Task) -> Document:
    return {
        "versions": {
            "ink-env": ink_env.__version__,
            "environment": task.env,
            "python": platform.python_version(),
            **{name: version(name) for name in ("numpy", "numba")},
            **({"torch": version("torch")} if "torch" in sys.modules else {}),
            "platform": f"{platform.system()} {platform.machine()}",
        },
        "components": {
            "name": name_of_all(task.sets),
            "fingerprint": " ".join(each.fingerprint for each in task.sets),
            "standard": all(each.is_standard for each in task.sets),
        },
    }


def task_phrase(document: Document) -> str:
    """Words for the end of a heading. There are none for the whole game in `InkSolo-v0`."""
    task = document["task"]
    if task["env"] == SOLO and not task["reduced"]:
        return ""
    details = [f"{task['partner']['name']!r} as the partner"] if "partner" in task else []
    details += [f"{task['bottles']} bottles"] * (
        task["env"] != MINI and task["bottles"] != load_components().bottles
    )
    details += [f"a limit of {task['max_episode_steps']} steps"] if "max_episode_steps" in task else []
    reduced = " (a reduced task, not the real game)" * task["reduced"]
    return f", in {task['env']}{reduced}" + f", with {' and '.join(details)}" * bool(details)


def without_games(document: Document) -> Document:
    """The document with the figures alone, and not the result of each game."""
    results = [{key: row[key] for key in row if key != "per_game"} for row in document["results"]]
    tasks = {"other_tasks": [*map(without_games, document["other_tasks"])]} if "study" in document else {}
    return document | {"results": results} | tasks


def _agent(entrant: Entrant, task: Task) -> schema.Agent:
    try:
        curve = read_metrics(entrant.weights) if entrant.weights and entrant.weights.is_dir() else None
    except InkError as error:  # not worth the games that were just played
        print(f"note: no learning curve for {entrant.name}: {error}", file=sys.stderr)
        curve = None
    return schema.Agent(
        name=entrant.name,
        version=entrant.agent.version,
        track=track_of(entrant.agent),
        fingerprint=entrant.fingerprint,
        effort=getattr(entrant.agent, "effort", None),
        encoding=str(task.encoding) if hasattr(entrant.agent, "encoding") else None,
        trained_on=entrant.agent.trained_on,
        learning_curve=curve,
    )


class _Dealt(NamedTuple):
    """What each deal has, as numbers. A card's number tells its effect too, which may differ between sets."""

    cards: NDArray[Any]
    palettes: NDArray[Any]
    sets: NDArray[Any]  # places in the task's list


def _dealt(seeds: range, task: Task) -> _Dealt:
    cards, palettes = [], []
    for start in range(0, len(seeds), BATCH_SIZE):
        batch = deals_of(task, np.array(seeds[start : start + BATCH_SIZE]))
        cards.append(batch.tables["cards"].astype(np.int64) * len(EFFECTS) + batch.tables["effects"] - 1)
        palettes.append(batch.seats["palette"][:, 0] @ np.array([len(COLOURS) + 1, 1]))
    count = len(task.sets)
    sets = [drawn_set(seed, count) for seed in seeds] if count > 1 else np.zeros(len(seeds), np.int64)
    return _Dealt(np.concatenate(cards), np.concatenate(palettes), np.array(sets))


def _rate(won: NDArray[np.bool_]) -> Document:
    games, wins = len(won), int(won.sum())
    return {"games": games, "wins": wins, "interval": list(wilson(wins, games)), "win_rate": wins / games}


def _result(
    benchmark: Results,
    entrant: Entrant,
    level: str,
    outcomes: Outcomes,
    dealt: _Dealt,
) -> schema.Result:
    rows = outcomes.seeds - benchmark.seeds.start
    won, bottles = outcomes.won, outcomes.bottles_left
    cards, palettes, sets = (column[rows] for column in dealt)
    worst = [row for row in np.argsort(-bottles, kind="stable")[:WORST_LOSSES] if not won[row]]
    return schema.Result(
        agent=entrant.name,
        env=benchmark.task.env,
        task=benchmark.task_of(entrant, level).fingerprint,
        level=level,
        **_rate(won),
        complete=len(outcomes) == len(benchmark.seeds),
        mean_bottles_left=float(bottles.mean()),
        bottles_left=np.bincount(bottles).tolist(),
        mean_turns=float(outcomes.turns.mean()),
        seconds_per_game=float(outcomes.seconds.mean()),
        by_card=[
            schema.CardRate(
                card=card // len(EFFECTS),
                effect=EFFECTS[card % len(EFFECTS)],
                **_rate(won[(cards == card).any(1)]),
            )
            for card in np.unique(cards).tolist()
        ],
        by_palette=[
            schema.PaletteRate(
                palette="".join(COLOURS[code - 1] for code in divmod(palette, len(COLOURS) + 1)),
                **_rate(won[palettes == palette]),
            )
            for palette in np.unique(palettes).tolist()
        ],
        by_set=_by_set(benchmark.task, sets, outcomes),
        worst_losses=[_loss(benchmark, entrant, level, outcomes[[row]]) for row in worst],
        per_game=schema.PerGame(
            seed=outcomes.seeds.tolist(),
            won=won.tolist(),
            bottles_left=bottles.tolist(),
            turns=outcomes.turns.tolist(),
            steps=outcomes.steps.tolist(),
        ),
    )


def _by_set(task: Task, places: NDArray[Any], outcomes: Outcomes) -> list[schema.SetRate]:
    names = names_of(task.components)
    return [
        schema.SetRate(
            name=names[place],
            fingerprint=task.sets[place].fingerprint,
            **_rate(outcomes.won[places == place]),
            mean_bottles_left=float(outcomes.bottles_left[places == place].mean()),
        )
        for place in (np.unique(places).tolist() if len(names) > 1 else [])
    ]


def _loss(benchmark: Results, entrant: Entrant, level: str, game: Outcomes) -> schema.Loss:
    return schema.Loss(
        seed=int(game.seeds[0]),
        bottles_left=int(game.bottles_left[0]),
        command=replay_command(benchmark, entrant, level, game),
        moves=None if game.moves[0] is None else moves_of(game, benchmark.task_of(entrant, level))[0],
    )


def _pair(first: str, second: str, level: str, played: Played) -> schema.Pair:
    one, other = played[first, level], played[second, level]
    only_first, only_second = int((one.won & ~other.won).sum()), int((other.won & ~one.won).sum())
    gaps = one.bottles_left - other.bottles_left
    return schema.Pair(
        first=first,
        second=second,
        level=level,
        games=len(one),
        difference=(only_first - only_second) / len(one),
        interval=list(paired_difference(only_first, only_second, len(one))),
        only_first=only_first,
        only_second=only_second,
        bottles_difference=float(gaps.mean()),
        bottles_interval=list(mean_interval(gaps)),
    )


def _group(group: str, names: list[str], level: str, played: Played) -> schema.Group:
    runs = [played[name, level] for name in names]
    won = [run.won for run in runs]
    rates = np.mean(won, axis=1)
    return schema.Group(
        group=group,
        agents=names,
        level=level,
        runs=len(won),
        games=len(won[0]),
        win_rate=float(rates.mean()),
        interval=list(across_runs(won)),
        deviation=float(rates.std(ddof=1)),
        win_rates=rates.tolist(),
        mean_bottles_left=float(np.mean([run.bottles_left for run in runs])),
    )
