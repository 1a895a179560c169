"""The commands that give a benchmark's figures, and one of its games, again."""

import json
from typing import Any

from ink_agents.evaluation.results import Results
from ink_agents.matches.entrants import Entrant
from ink_agents.matches.loop import everyone_in
from ink_agents.matches.outcomes import Outcomes
from ink_env import LEVELS
from ink_env.checks.commands import command_line, in_sequence
from ink_env.checks.containers import as_list
from ink_env.checks.numbers import plain
from ink_env.ids import SOLO


def benchmark_command(benchmark: Results) -> str | None:
    """Return the `ink eval` command that gives the figures of `benchmark` again.

    The result is None if an agent or an option was given as an object, which no command can name.
    """
    words = {entrant.name: _word(entrant.source) for entrant in benchmark.entrants}
    options = ["--games", str(len(benchmark.seeds)), "--seed", str(benchmark.seeds.start)]
    options += benchmark.review.options()
    if benchmark.levels != list(LEVELS):
        options += [word for level in benchmark.levels for word in _length(benchmark, level)]
    groups = [
        word for name, runs in benchmark.groups.items() for word in ("--group", name, *map(words.get, runs))
    ]
    return _shell("ink", "eval", *words.values(), *options, *groups, *_task_options(benchmark))


def replay_command(benchmark: Results, entrant: Entrant, level: str, game: Outcomes) -> str | None:
    """Return the commands that record and then show `game`, which `entrant` played at `level` in `benchmark`.

    A user's agent may sample in ways that do not repeat, so its command holds the moves that it made.
    The result is None if an agent or an option was given as an object.
    """
    if entrant.name in benchmark.conversations:
        return None  # Its games are in its transcripts, and a command would need its server.
    seed, task = int(game.seeds[0]), benchmark.task_of(entrant, level)
    file = f"loss-{level.replace(' ', '-')}-{seed}.jsonl"
    options = [*_length(benchmark, level), "--seed", str(seed), "--games", "1", "--out", file]
    if any(each.is_users for each in everyone_in([entrant.agent], task)):
        options += [f"--moves={','.join(map(str, game.moves[0].tolist()))}"]
    rollout = _shell("ink", "rollout", _word(entrant.source), *options, *_task_options(benchmark))
    return rollout and in_sequence(rollout, command_line(["ink", "replay", file]))


def _length(benchmark: Results, level: str) -> list[str]:
    return (
        ["--level", level] if level in LEVELS else ["--env-option", f"turns={benchmark.tasks[level].turns}"]
    )


def _task_options(benchmark: Results) -> list[str | None]:
    is_default = benchmark.env == SOLO and not any(each.agent.task for each in benchmark.entrants)
    words: list[str | None] = [] if is_default else ["--env", benchmark.env]
    for name, value in benchmark.options.items():
        if name == "components":
            is_standard = [each.is_standard for each in benchmark.task.components] == [True]
            named = [word for each in as_list(value) for word in ("--components", _word(_text(each)))]
            words[:0] = [] if is_standard else named
        elif name not in ("level", "turns"):
            words += ["--env-option", (text := _text(value)) and f"{name}={text}"]
    return words


def _text(value: Any) -> str | None:
    def jsonable(part: Any) -> Any:
        if (converted := part.__fspath__() if hasattr(part, "__fspath__") else plain(part)) is part:
            raise TypeError
        return converted

    try:
        text = json.dumps(value, default=jsonable, ensure_ascii=False)
    except TypeError:
        return None
    return json.loads(text) if text.startswith('"') else text


def _word(path: str | None) -> str | None:
    return f"./{path}" if path and path.startswith("-") else path


def _shell(*words: str | None) -> str | None:
    return None if None in words else command_line(words)
