"""One line on standard error for all the runs of a study, read from their logs."""

import contextlib
import json
import os
import sys
import time
from collections.abc import Collection, Mapping
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Protocol, Self

from tqdm import tqdm

from ink_agents.evaluation.studies.recipes import Recipe
from ink_agents.runs import METRICS

_TAIL_BYTES = 1 << 14
_SECONDS_BETWEEN_LOG_LINES = 30


class Watched(Protocol):
    label: str
    recipe: Recipe
    directory: Path
    failure: str | None

    def ending(self) -> str: ...


class Spent(NamedTuple):
    share: float = 0.0  # of the budget
    seconds: float = 0.0


class Progress:
    def __init__(
        self, runs: Collection[Watched], waiting: Collection[Watched], slots: int, quiet: bool
    ) -> None:
        self._runs, self._slots, self._quiet = {run.label: run for run in runs}, slots, quiet
        self._left, self._running = {run.label for run in waiting}, list[str]()
        self._spent = {run.label: _spent(run.directory) for run in runs}
        live = sys.stderr.isatty()
        self._pause, self._shown_at = 0 if live else _SECONDS_BETWEEN_LOG_LINES, time.monotonic()
        self._bar = tqdm(
            total=len(runs),
            file=sys.stderr,
            disable=quiet or not live,
            leave=False,
            dynamic_ncols=True,
            bar_format="{percentage:3.0f}% |{bar:12}| {desc}",
        )

    def __enter__(self) -> Self:
        self._say(f"Training {len(self._left)} of {len(self._runs)} runs, {self._slots} at a time.")
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def begin(self, run: Watched) -> None:
        self._running.append(run.label)

    def end(self, run: Watched) -> None:
        self._running.remove(run.label)
        self._left.remove(run.label)
        self._spent[run.label] = _spent(run.directory)
        self._say(f"{run.label} {run.ending()}. {self._summary()}.")

    def refresh(self) -> None:
        running = list(self._running)
        self._spent |= {label: _spent(self._runs[label].directory) for label in running}
        if time.monotonic() - self._shown_at < self._pause:
            return
        text = "; ".join([self._summary(), *(f"{each} {self._spent[each].share:.0%}" for each in running)])
        if self._bar.disable:
            self._say(text)
        else:
            self._bar.n = len(self._runs) - sum(1 - self._spent[label].share for label in self._left)
            self._bar.set_description_str(text)

    def _summary(self) -> str:
        failed = sum(run.failure is not None and label not in self._left for label, run in self._runs.items())
        text = f"{len(self._runs) - len(self._left) - failed} of {len(self._runs)} runs done"
        recipes = {label: run.recipe for label, run in self._runs.items()}
        seconds = seconds_left(recipes, self._spent, self._left, self._slots)
        text += f", {failed} failed" * bool(failed)
        return text + (f", about {tqdm.format_interval(seconds)} left" if seconds else "")

    def _say(self, text: str) -> None:
        self._shown_at = time.monotonic()
        if not self._quiet:
            with contextlib.suppress(OSError):  # a closed terminal must not end a study
                tqdm.write(text, file=sys.stderr)


def seconds_left(
    recipes: Mapping[str, Recipe], spent: Mapping[str, Spent], left: Collection[str], slots: int
) -> float | None:
    """A run is taken to last as long as those of its recipe, or else to step as fast as the others do."""
    lengths: dict[str, list[float]] = {}
    paces = []
    for label, recipe in recipes.items():
        if spent[label].share and recipe.steps:
            lengths.setdefault(recipe.digest, []).append(spent[label].seconds / spent[label].share)
            paces.append(lengths[recipe.digest][-1] / recipe.steps)
    rests = []
    for label in left:
        if (recipe := recipes[label]).minutes:
            length = 60 * recipe.minutes
        elif paces:
            length = fmean(lengths.get(recipe.digest) or [fmean(paces) * (recipe.steps or 0)])
        else:
            return None
        rests.append(length * (1 - spent[label].share))
    return max([sum(rests) / slots, *rests])


def _spent(directory: Path) -> Spent:
    """From the last whole row of a run's log. Only its end is read, since it may be long."""
    try:
        with open(directory / METRICS, "rb") as stream:
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
            row = json.loads(stream.read().split(b"\n")[-2])
        return Spent(float(row["progress"]), float(row["seconds"]))
    except (OSError, LookupError, TypeError, ValueError):
        return Spent()
