"""Every figure of a benchmark, in one dict that is ready for JSON."""

import platform
import shlex
import sys
from importlib.metadata import version
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

import ink_env
from ink_agents.evaluation.adjustment import adjusted_difference, adjusted_rate, adjusted_results
from ink_agents.evaluation.protocol import describe_deals
from ink_agents.evaluation.results import Results
from ink_agents.evaluation.statistics import across_runs, mean_interval, paired_difference, wilson
from ink_agents.play.entrants import Entrant
from ink_agents.play.loop import BATCH_SIZE, Outcomes
from ink_agents.players.base import track_of
from ink_agents.runs import read_metrics
from ink_env import LEVELS, Batch, Components, InkError
from ink_env.pieces import COLOURS
from ink_env.tasks import SOLO, is_reduced

Document = dict[str, Any]

FORMAT = 1
WORST_LOSSES = 5


def build_document(benchmark: Results) -> Document:
    played = {
        (entrant.name, level): outcomes
        for entrant in benchmark.entrants
        for level in benchmark.levels
        if len(outcomes := benchmark.outcomes(entrant.name, level))
    }
    cards, palettes = _cards_and_palettes(benchmark.seeds, benchmark.components)
    results = [
        _result(benchmark, entrant, level, played[entrant.name, level], cards, palettes)
        for entrant in benchmark.entrants
        for level in benchmark.levels
        if (entrant.name, level) in played
    ]
    whole = {key: outcomes for key, outcomes in played.items() if len(outcomes) == len(benchmark.seeds)}
    names = [entrant.name for entrant in benchmark.entrants]
    document = {
        "format": FORMAT,
        "complete": len(whole) == len(names) * len(benchmark.levels),
        "command": _command(benchmark),
        **provenance(benchmark.components, benchmark.env),
        "task": {
            "env": benchmark.env,
            "bottles": benchmark.components.bottles,
            "reduced": is_reduced(benchmark.env),
        },
        "deals": describe_deals(benchmark.seeds, benchmark.components),
        "levels": benchmark.levels,
        "agents": [_agent(entrant) for entrant in benchmark.entrants],
        "results": results,
        "paired": [
            {
                "first": first,
                "second": second,
                "level": level,
                **_paired(whole[first, level], whole[second, level]),
            }
            for first, second in combinations(names, 2)
            for level in benchmark.levels
            if (first, level) in whole and (second, level) in whole
        ],
        "groups": [
            {"group": group, "agents": runs, "level": level, **_pooled([whole[run, level] for run in runs])}
            for group, runs in benchmark.groups.items()
            for level in benchmark.levels
            if all((run, level) in whole for run in runs)
        ],
        "failures": [{"agent": name, "message": message} for name, message in benchmark.failures.items()],
    }
    _add_review(document, benchmark, played)
    return document


def _add_review(document: Document, benchmark: Results, played: dict[tuple[str, str], Outcomes]) -> None:
    if benchmark.review.judge:
        document["judge"] = benchmark.review.judge.to_dict()
    adjusted = {}
    for result in document["results"]:
        key = result["agent"], result["level"]
        if key in benchmark.mistakes:
            result["mistakes"] = benchmark.mistakes[key]
        if benchmark.review.luck_adjusted:
            luck = np.array([benchmark.luck[key][seed] for seed in played[key].seeds.tolist()])
            adjusted[key] = adjusted_results(played[key].won, luck)
            result["adjusted"] = adjusted_rate(played[key].won, adjusted[key])
    for pair in document["paired"] if adjusted else []:
        pair["adjusted"] = adjusted_difference(
            *(adjusted[pair[side], pair["level"]] for side in ("first", "second"))
        )


def provenance(components: Components, env: str = SOLO) -> Document:
    return {
        "versions": {
            "ink-env": ink_env.__version__,
            "environment": env,
            "python": platform.python_version(),
            **{name: version(name) for name in ("numpy", "numba")},
            **({"torch": version("torch")} if "torch" in sys.modules else {}),
            "platform": f"{platform.system()} {platform.machine()}",
        },
        "components": {
            "name": components.name,
            "fingerprint": components.fingerprint,
            "standard": components.is_standard,
        },
    }


def task_phrase(document: Document) -> str:
    """Words for the end of a heading. There are none for `InkSolo-v0`, the task of every older document."""
    task = document.get("task", {"env": SOLO})
    if task["env"] == SOLO:
        return ""
    return f", in {task['env']}" + (" (a reduced task, not the real game)" if task["reduced"] else "")


def without_games(document: Document) -> Document:
    """The document with the figures alone, and not the result of each game."""
    results = [{key: row[key] for key in row if key != "per_game"} for row in document["results"]]
    return document | {"results": results}


def _agent(entrant: Entrant) -> Document:
    try:
        curve = read_metrics(entrant.run_directory) if entrant.run_directory else None
    except InkError as error:  # not worth the games that were just played
        print(f"note: no learning curve for {entrant.name}: {error}", file=sys.stderr)
        curve = None
    return {
        "name": entrant.name,
        "track": track_of(entrant.agent),
        "fingerprint": entrant.fingerprint,
        "effort": getattr(entrant.agent, "effort", None),
        "encoding": str(encoding) if (encoding := getattr(entrant.agent, "encoding", None)) else None,
        "trained_on": entrant.agent.trained_on,
        "learning_curve": curve,
    }


def _cards_and_palettes(seeds: range, components: Components) -> tuple[NDArray[Any], NDArray[Any]]:
    cards, palettes = [], []
    for start in range(0, len(seeds), BATCH_SIZE):
        part = seeds[start : start + BATCH_SIZE]
        batch = Batch(len(part), seed=part.start, components=components)
        cards.append(batch.tables["cards"].copy())
        palettes.append(batch.seats["palette"][:, 0] @ np.array([len(COLOURS) + 1, 1]))
    return np.concatenate(cards), np.concatenate(palettes)


def _rate(won: NDArray[np.bool_]) -> Document:
    games, wins = len(won), int(won.sum())
    return {"games": games, "wins": wins, "interval": list(wilson(wins, games)), "win_rate": wins / games}


def _result(
    benchmark: Results,
    entrant: Entrant,
    level: str,
    outcomes: Outcomes,
    cards: NDArray[Any],
    palettes: NDArray[Any],
) -> Document:
    rows = outcomes.seeds - benchmark.seeds.start
    won, bottles, cards, palettes = outcomes.won, outcomes.bottles_left, cards[rows], palettes[rows]
    worst = [row for row in np.argsort(-bottles, kind="stable")[:WORST_LOSSES] if not won[row]]
    return {
        "agent": entrant.name,
        "env": benchmark.env,
        "level": level,
        **_rate(won),
        "complete": len(outcomes) == len(benchmark.seeds),
        "mean_bottles_left": float(bottles.mean()),
        "bottles_left": np.bincount(bottles).tolist(),
        "mean_turns": float(outcomes.turns.mean()),
        "seconds_per_game": float(outcomes.seconds.mean()),
        "by_card": [
            {
                "card": card,
                "effect": benchmark.components.effect_of(card),
                **_rate(won[(cards == card).any(1)]),
            }
            for card in np.unique(cards).tolist()
        ],
        "by_palette": [
            {
                "palette": "".join(COLOURS[code - 1] for code in divmod(palette, len(COLOURS) + 1)),
                **_rate(won[palettes == palette]),
            }
            for palette in np.unique(palettes).tolist()
        ],
        "worst_losses": [
            {
                "seed": int(outcomes.seeds[row]),
                "bottles_left": int(bottles[row]),
                "command": _replay_command(benchmark, entrant, level, int(outcomes.seeds[row])),
            }
            for row in worst
        ],
        "per_game": {
            "seed": outcomes.seeds.tolist(),
            "won": won.tolist(),
            "bottles_left": bottles.tolist(),
            "turns": outcomes.turns.tolist(),
            "steps": outcomes.steps.tolist(),
        },
    }


def _paired(one: Outcomes, other: Outcomes) -> Document:
    first, second, gaps = one.won, other.won, one.bottles_left - other.bottles_left
    only_first, only_second = int((first & ~second).sum()), int((second & ~first).sum())
    return {
        "games": len(first),
        "difference": (only_first - only_second) / len(first),
        "interval": list(paired_difference(only_first, only_second, len(first))),
        "only_first": only_first,
        "only_second": only_second,
        "bottles_difference": float(gaps.mean()),
        "bottles_interval": list(mean_interval(gaps)),
    }


def _pooled(runs: list[Outcomes]) -> Document:
    won = [run.won for run in runs]
    rates = np.mean(won, axis=1)
    return {
        "runs": len(won),
        "games": len(won[0]),
        "win_rate": float(rates.mean()),
        "interval": list(across_runs(won)),
        "deviation": float(rates.std(ddof=1)),
        "win_rates": rates.tolist(),
        "mean_bottles_left": float(np.mean([run.bottles_left for run in runs])),
    }


def _command(benchmark: Results) -> str | None:
    """None if an agent or the components were given as objects, which no command can name."""
    words = {entrant.name: _word(entrant.source) for entrant in benchmark.entrants}
    options = ["--games", str(len(benchmark.seeds)), "--seed", str(benchmark.seeds.start)]
    options += benchmark.review.options()
    if benchmark.levels != list(LEVELS):
        options += [word for level in benchmark.levels for word in ("--level", level)]
    groups = [
        word for name, runs in benchmark.groups.items() for word in ("--group", name, *map(words.get, runs))
    ]
    return _shell("ink", "eval", *words.values(), *options, *groups, *_task_options(benchmark))


def _replay_command(benchmark: Results, entrant: Entrant, level: str, seed: int) -> str | None:
    file = f"loss-{level}-{seed}.jsonl"
    options = ["--level", level, "--seed", str(seed), "--games", "1", "--out", file]
    rollout = _shell("ink", "rollout", _word(entrant.source), *options, *_task_options(benchmark))
    return rollout and f"{rollout} && ink replay {file}"


def _task_options(benchmark: Results) -> list[str | None]:
    components = [] if benchmark.full_set.is_standard else ["--components", _word(benchmark.components_file)]
    return components if benchmark.env == SOLO else [*components, "--env", benchmark.env]


def _word(path: str | None) -> str | None:
    return f"./{path}" if path and path.startswith("-") else path


def _shell(*words: str | None) -> str | None:
    return None if None in words else shlex.join(map(str, words))
