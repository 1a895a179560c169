"""The training loop that every algorithm shares."""

import contextlib
import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ink_agents.adapters.importing import import_reward
from ink_agents.matches.workers import MAX_WORKERS, worker_pool
from ink_agents.matches.workers.pool import Pool
from ink_agents.training.clock import Clock
from ink_agents.training.config.files import ConfigSource
from ink_agents.training.config.schema import MAX_INTEGER
from ink_agents.training.devices import explained_lack_of_memory, find_device, single_precision, torch_threads
from ink_agents.training.learner import Context, Learner, TrainingSeeds, learner_class
from ink_agents.training.run import checkpoints, plans, segments, starts
from ink_agents.training.run.checkpoints import Position, Score
from ink_agents.training.run.interrupts import deferred_signals
from ink_agents.training.run.log import Log
from ink_agents.training.validation import validate
from ink_agents.weights import NotFinite
from ink_env.checks.messages import show
from ink_env.checks.numbers import plain, whole_number, without_point
from ink_env.components import Components
from ink_env.errors import InkError
from ink_env.ids import SOLO
from ink_env.storage.files import AnyPath, CannotWrite
from ink_env.storage.locks import Lock

Callback = Callable[[dict[str, float]], bool | None]


@dataclass(frozen=True)
class Outcome:
    """Where a run stands when `train` returns."""

    directory: Path  # This is the run directory, which loads as an agent.
    steps: int  # These are the decisions that the run has learned from, over all its resumes.
    games: int  # These are the training games that it has finished.
    seconds: float  # This is its time of training, without start-up, compiling and sleep.
    win_rate: float | None  # The best checkpoint won this share of the validation games, if any were played.
    finished: bool  # This is False if the callback stopped the run before its budget was spent.


def train(
    config: ConfigSource | None,
    callback: Callback | None = None,
    *,
    out: AnyPath | None = None,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    workers: int = 1,
    ray: str | bool | None = None,
    quiet: bool = False,
) -> Outcome:
    """Train an agent, as `ink train` does.

    ```
    outcome = train("ppo", out="runs/first", overrides={"minutes": 3})
    agent = ink_agents.load(outcome.directory)
    ```

    - `config` is the name of a shipped config, a TOML file, a dict or a `Config`. To resume with the run's
      own config, pass None.
    - `callback` is called with each new row of the log, and stops the run by returning False. By default
      there is none.
    - `out` is the run directory. By default it is a new folder under `./runs`.
    - `overrides` replaces keys of the config, such as `{"validation.games": 100}`. By default there are none.
    - `resume` goes on from the last checkpoint in `out`, and starts the run if there is none. By default it
      is False, and a folder that already holds a run is refused.
    - `workers` is the number of processes that play, for an algorithm that can use several. It is 1 by
      default.
    - `ray` plays on Ray instead: True for a local instance, or a cluster's address. By default Ray is unused.
    - `quiet` hides the lines of progress on standard error. By default they are shown.

    Returns an `Outcome`, which says where the run stands.

    Raises `InkError` for a bad config or argument, if another process is training in `out`, if the network
    turns to NaN or infinity, or if the run cannot be saved at its start or its end. Ctrl-C saves the run and
    then raises `KeyboardInterrupt`.
    """
    if out is None and resume:
        raise InkError("name the run directory to resume")
    if out is not None and not str(out).strip():
        raise InkError(f"{out!r} is not a folder's name")
    plan = plans.plan(config, overrides or {}, None if out is None else Path(out), resume)
    device = find_device(plan.config.device)
    _check_is_taken(
        plan, wants_workers=ray not in (None, False) or whole_number(workers, "workers", 1, MAX_WORKERS) > 1
    )
    with explained_lack_of_memory(), contextlib.ExitStack() as stack:
        signals = stack.enter_context(deferred_signals(quiet))
        stack.enter_context(plan.config.own_code or single_precision())
        stack.enter_context(torch_threads(plan.config.threads))
        learner = _new_learner(plan, device, stack.enter_context(worker_pool(workers, ray)))
        if plan.is_new:
            starts.begin(learner)

        directory = segments.fresh_directory(plan.config.algorithm) if out is None else Path(out)
        lock = stack.enter_context(segments.held(directory, plan))
        position = checkpoints.restore_last(directory, learner)
        best = checkpoints.best_score(directory)
        segments.record(directory, plan, device, learner.task())
        log = Log(directory, position, quiet)
        if position.steps:
            log.say(f"Resuming {directory} at step {position.steps:,}, on {device}.")
        else:
            found = "There is no checkpoint to resume from. " if resume else ""
            log.say(f"{found}Training {plan.config.algorithm} into {directory}, on {device}.")
        return _Loop(directory, learner, plan.validation_sets, position, best, log, lock).run(
            callback, signals
        )


def rehearse(plan: plans.Plan, checks_device: bool) -> str | None:
    """Refuse now what `train` would. Returns the environment that the run's agent needs, if it needs one.

    A user's learner is not made, since whatever goes wrong in that belongs to a run.
    """
    _check_is_taken(plan, wants_workers=False)
    if checks_device:
        find_device(plan.config.device)
    if own := plan.config.own_learner:
        return None if own.env == SOLO else own.env
    with explained_lack_of_memory(), single_precision():
        learner = _new_learner(plan, "cpu", Pool())
        starts.begin(learner)
        return learner.env if learner.agent().takes_observations else None


def _check_is_taken(plan: plans.Plan, wants_workers: bool) -> None:
    """Refuse what the learner would ignore."""
    config, learner = plan.config, learner_class(plan.config)
    for is_asked, key, flag, habit in [
        (config.reward, "reward", "takes_reward", "has a reward of its own"),
        (len(plan.sets) > 1, "components", "takes_several_sets", "learns on one set"),
        (config.players > 1, "players", "takes_tables", "learns solo games"),
        (wants_workers, "workers and ray", "takes_workers", "plays in one process, on its threads"),
    ]:
        if is_asked and not getattr(learner, flag):
            raise InkError(f"{key}: {learner.__name__} {habit}; its {flag} is False")
    # A run's own config has every default written out, and one that has begun must be able to go on.
    for key, when in learner.unused_settings(config).items() if plan.is_new else ():
        if getattr(config.settings, key) != (default := type(config.settings).model_fields[key].default):
            raise InkError(f"{config.settings_key}.{key}: it has no effect {when}; leave it at {default}")


def _new_learner(plan: plans.Plan, device: str, pool: Pool) -> Learner:
    config, segment = plan.config, len(plan.earlier)
    rng = np.random.default_rng([config.seed, segment])
    torch.manual_seed(int(rng.integers(1 << 62)))
    seeds = TrainingSeeds(config.seed, segment)
    reward = import_reward(config.reward, config.own_code)
    context = Context(device, config.threads, plan.sets, reward, pool, pool.workers, seeds, rng, Clock())
    made = learner_class(config)(config, context)
    for stage in filter(attrgetter("is_smaller"), config.curriculum):  # so that none fails hours from now
        for components in plan.sets:
            components.with_bottles(stage.bottles)
        made.resize_games(stage.turns, stage.bottles)
    return made


def _figures(metrics: object, source: str) -> dict[str, float]:
    """A learner's metrics as a row of the log. JSON has no NaN or infinity, so those are left out."""
    if not isinstance(metrics, Mapping | None):
        raise InkError(f"{source} must return a dict of numbers, not {show(metrics)}")
    figures = {}
    for key, value in (metrics or {}).items():
        number = plain(value)
        if isinstance(number, list) and len(number) == 1:
            [number] = number
        if not isinstance(number, int | float):
            raise InkError(f"{source}: the metric {show(key)} must be a number, not {show(value)}")
        if abs(number) <= sys.float_info.max:
            figures[f"train/{key}"] = float(number)
    return figures


def _periods(progress: float, every: float) -> int:
    return int(progress / every + 1e-9)  # 0.3 / 0.1 is a hair under 3


def _is_divergence(error: BaseException | None, learner: Learner) -> bool:
    """A network that has turned to NaN often fails in some other way before it is next saved."""
    while error is not None:
        if isinstance(error, NotFinite):
            return True
        error = error.__context__
    try:
        return not all(np.isfinite(plain(each)).all() for each in learner.weights()[0].values())
    except Exception:  # The first error is the one to report.
        return False


class _Loop:
    def __init__(
        self,
        directory: Path,
        learner: Learner,
        validation_sets: list[Components],
        position: Position,
        best: Score | None,
        log: Log,
        lock: Lock,
    ) -> None:
        self.directory, self.learner, self.position, self.best, self.log = (
            directory,
            learner,
            position,
            best,
            log,
        )
        self.validation_sets, self.lock = validation_sets, lock
        self.config, self.clock = learner.config, learner.context.clock
        self.clock.parts.update(position.time_split)
        self.clock.overlap = position.time_overlap
        self.saved_at = 0.0
        self.unsaved_best: checkpoints.Contents | None = None
        self.owes_a_kept_copy = False
        self.warnings: set[str] = set()
        self.validated_progress = self.progress

    def run(self, callback: Callback | None, signals: list[int]) -> Outcome:
        with self.clock.running(self.position.seconds):
            if self.progress >= 1:
                self.log.say("Its budget is already spent; give a larger one to go on.")
            self.save()
            with self.noting_divergence():
                while self.progress < 1 and not signals:
                    row = self.update(signals)
                    try:
                        verdict = callback(row) if callback else None
                    except BaseException:
                        self.save()
                        raise
                    if verdict is not None and not verdict:
                        break
                self.save()
        return self.outcome()

    @contextlib.contextmanager
    def noting_divergence(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not _is_divergence(error, self.learner):
                raise
            self.lock.check()
            with contextlib.suppress(NotFinite):  # The best that waits to be saved may be the unsound one.
                self.attempt(self.save_best)
            segments.record_divergence(self.directory)
            raise NotFinite(
                f"{self.directory}: training diverged to NaN or infinity near step {self.learner.steps:,}, "
                "and the last sound checkpoint stands. A lower learning rate is the usual cure"
            ) from error

    @property
    def progress(self) -> float:
        """The share of the budget that was spent at the last update."""
        return self.position.progress(self.config.steps, self.config.minutes)

    def update(self, signals: list[int]) -> dict[str, float]:
        position, learner = self.position, self.learner
        self.follow_curriculum()
        if any(stage.is_smaller for stage in self.config.curriculum):
            stage = self.config.stage_at(position.stage)
            learner.resize_games(stage.turns, stage.bottles)
        start, steps_before = self.clock.seconds, position.steps
        name = type(learner).__name__
        metrics = learner.advance(self.progress, self.config.levels_at(position.stage))
        figures = _figures(metrics, f"{name}.advance")
        learner.steps = whole_number(without_point(learner.steps), f"{name}.steps", 0, MAX_INTEGER)
        learner.games = whole_number(without_point(learner.games), f"{name}.games", 0, MAX_INTEGER)
        if learner.steps <= position.steps:
            raise InkError(f"{name}.advance must add the steps that it took to self.steps")
        rate = (learner.steps - position.steps) / max(self.clock.seconds - start, 1e-9)
        position.steps, position.games, position.seconds = learner.steps, learner.games, self.clock.seconds

        scores = self.validate() if self.progress >= 1 or (self.validation_is_due() and not signals) else {}
        row = {
            "steps": position.steps,
            "games": position.games,
            "seconds": round(position.seconds, 3),
            "progress": self.progress,
            "stage": position.stage,
            "steps_per_second": round(rate, 1),
            **figures,
            **{f"time/{key}": round(seconds, 3) for key, seconds in self.clock.parts.items()},
            **scores,
        }
        self.lock.check()
        self.log.add(row)
        self.attempt(self.log.flush)
        if scores:
            self.follow_curriculum(scores["validation/win_rate"])
        every = self.config.keep_every_steps
        is_milestone = every is not None and position.steps // every > steps_before // every
        if scores or is_milestone or time.monotonic() - self.saved_at >= self.config.checkpoint_seconds:
            position.checkpoints += 1
            is_kth = self.config.keep_every is not None and position.checkpoints % self.config.keep_every == 0
            self.owes_a_kept_copy |= is_milestone or is_kth
            self.save(may_fail=True)
        return row

    def follow_curriculum(self, win_rate: float = 0.0) -> None:
        stages, position = self.config.curriculum, self.position
        before = position.stage
        if position.stage < len(stages) and win_rate >= (stages[position.stage].win_rate or math.inf):
            position.stage += 1
        while position.stage < len(stages) and self.progress >= stages[position.stage].until:
            position.stage += 1
        if position.stage != before:
            stage, levels = self.config.stage_at(position.stage), self.config.levels_at(position.stage)
            length = f"{stage.turns} turns" if stage.turns else ", ".join(dict.fromkeys(levels))
            self.log.say(
                f"Now training at {length}{f', with {stage.bottles} bottles' * bool(stage.bottles)}."
            )

    def validation_is_due(self) -> bool:
        settings = self.config.validation
        if _periods(self.progress, settings.every) <= _periods(self.validated_progress, settings.every):
            return False
        # Under a budget of steps nothing depends on the time, so that the run reproduces.
        allowed = math.inf if self.config.minutes is None else settings.time_share * self.position.seconds
        return self.clock.parts.get("validation", 0.0) <= allowed

    def validate(self) -> dict[str, float]:
        with self.clock.part("validation"):
            scores = validate(self.learner.agent(), self.config, self.validation_sets, self.learner.env)
        self.validated_progress = self.progress
        score = Score(scores["validation/win_rate"], scores["validation/bottles_left"])
        if score.beats(self.best):
            self.lock.check()
            self.best, self.unsaved_best = score, checkpoints.as_best(self.learner, score)
            self.attempt(self.save_best)
        return scores

    def save(self, may_fail: bool = False) -> None:
        """Each file is tried, whichever others fail. What `may_fail` is written with the next save."""
        self.lock.check()
        failures = []
        with self.clock.part("checkpoints"):
            for write in (self.log.flush, self.save_best, self.save_kept_copy, self.save_last):
                try:
                    if may_fail:
                        self.attempt(write)
                    else:
                        write()
                except CannotWrite as failure:
                    failures.append(failure)
        self.saved_at = time.monotonic()
        if failures:
            raise failures[-1]

    def attempt(self, write: Callable[[], None]) -> None:
        """A full disk, or a reader that holds a file open, may have gone by the next time."""
        try:
            write()
        except CannotWrite as failure:
            if str(failure) not in self.warnings:
                self.warnings.add(str(failure))
                self.log.say(f"warning: {failure}. Training goes on, and will try again.", is_warning=True)

    def save_best(self) -> None:
        if self.unsaved_best:
            checkpoints.save_best(self.directory, self.unsaved_best)
            self.unsaved_best = None

    def save_kept_copy(self) -> None:
        if self.owes_a_kept_copy:
            checkpoints.keep(self.directory, self.learner)
            self.owes_a_kept_copy = False

    def save_last(self) -> None:
        position, clock = self.position, self.clock
        position.time_split, position.time_overlap = dict(clock.parts), clock.overlap
        position.log_bytes = self.log.size
        checkpoints.save_last(self.directory, self.learner, position)

    def outcome(self) -> Outcome:
        position = self.position
        if position.steps:
            self.log.say(f"Time: {self.clock.split()}.")
        hint = "" if self.progress >= 1 else " Go on with --resume."
        self.log.say(f"Saved {self.directory} at step {position.steps:,}.{hint}")
        win_rate = self.best.win_rate if self.best else None
        return Outcome(
            self.directory, position.steps, position.games, position.seconds, win_rate, self.progress >= 1
        )
