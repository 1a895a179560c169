"""The training loop that every algorithm shares."""

import contextlib
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch

from ink_agents.players.importing import import_reward
from ink_agents.training.algorithms import ALGORITHMS
from ink_agents.training.clock import Clock
from ink_agents.training.config.files import ConfigSource
from ink_agents.training.devices import find_device, torch_threads
from ink_agents.training.learner import Context, Learner, TrainingSeeds
from ink_agents.training.run import checkpoints, segments
from ink_agents.training.run.checkpoints import Position, Score
from ink_agents.training.run.interrupts import deferred_signals
from ink_agents.training.run.log import Log
from ink_agents.training.validation import validate
from ink_agents.weights import LAST
from ink_agents.workers import worker_pool
from ink_agents.workers.pool import Pool
from ink_env._io.files import AnyPath
from ink_env._io.locks import Lock
from ink_env.components import Components
from ink_env.errors import InkError

Callback = Callable[[dict[str, float]], bool | None]


@dataclass(frozen=True)
class Outcome:
    """Where a run stands when `train` returns."""

    directory: Path
    steps: int
    games: int
    seconds: float
    win_rate: float | None  # of the best checkpoint, on the validation deals
    finished: bool  # False if the callback stopped the run before its budget was spent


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
    """Train into the run directory `out`, by default a new one under ./runs.

    `config` and `overrides` are as for `load_config`; to resume with the run's own config, pass None.
    `callback` gets each row of the log, and stops the run by returning False. Ctrl-C saves the run and
    then raises KeyboardInterrupt.
    """
    if out is None and resume:
        raise InkError("name the run directory to resume")
    if out is not None and not str(out).strip():
        raise InkError(f"{out!r} is not a folder's name")
    plan = segments.plan(config, overrides or {}, None if out is None else Path(out), resume)
    device = find_device(plan.config.device)
    with contextlib.ExitStack() as stack:
        signals = stack.enter_context(deferred_signals(quiet))
        stack.enter_context(plan.config.own_code or contextlib.nullcontext())
        stack.enter_context(torch_threads(plan.config.threads))
        learner = _new_learner(plan, device, stack.enter_context(worker_pool(workers, ray)))
        if plan.config.warm_start is not None and not (out and plan.earlier and Path(out, LAST).exists()):
            checkpoints.warm_start(plan.config.warm_start, learner)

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


def _new_learner(plan: segments.Plan, device: str, pool: Pool) -> Learner:
    config, segment = plan.config, len(plan.earlier)
    rng = np.random.default_rng([config.seed, segment])
    torch.manual_seed(int(rng.integers(1 << 62)))
    seeds = TrainingSeeds(config.seed, segment)
    learner = config.own_learner or resolve_name(ALGORITHMS[config.algorithm].learner)
    if config.reward and not learner.takes_reward:
        raise InkError(f"reward: {learner.__name__} has a reward of its own; its takes_reward is False")
    if len(plan.sets) > 1 and not learner.takes_several_sets:
        raise InkError(f"components: {learner.__name__} learns on one set; its takes_several_sets is False")
    reward = import_reward(config.reward)
    context = Context(device, config.threads, plan.sets, reward, pool, pool.workers, seeds, rng, Clock())
    made: Learner = learner(config, context)
    for stage in filter(attrgetter("is_smaller"), config.curriculum):  # so that none fails hours from now
        for components in plan.sets:
            components.with_bottles(stage.bottles)
        made.resize_games(stage.turns, stage.bottles)
    return made


def _periods(progress: float, every: float) -> int:
    return int(progress / every + 1e-9)  # 0.3 / 0.1 is a hair under 3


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
        self.saved_at = 0.0
        self.validated_progress = self.progress

    def run(self, callback: Callback | None, signals: list[int]) -> Outcome:
        with self.clock.running(self.position.seconds):
            if self.progress >= 1:
                self.log.say("Its budget is already spent; give a larger one to go on.")
            self.save()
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

    @property
    def progress(self) -> float:
        """The share of the budget that was spent at the last update."""
        if self.config.minutes is not None:
            return min(self.position.seconds / (60 * self.config.minutes), 1.0)
        return min(self.position.steps / (self.config.steps or 1), 1.0)

    def update(self, signals: list[int]) -> dict[str, float]:
        position, learner = self.position, self.learner
        self.follow_curriculum()
        if any(stage.is_smaller for stage in self.config.curriculum):
            stage = self.config.stage_at(position.stage)
            learner.resize_games(stage.turns, stage.bottles)
        start = self.clock.seconds
        metrics = learner.advance(self.progress, self.config.levels_at(position.stage))
        if learner.steps <= position.steps:
            raise InkError(f"{type(learner).__name__}.advance must add the steps that it took to self.steps")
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
            **{
                f"train/{key}": float(value) for key, value in (metrics or {}).items() if math.isfinite(value)
            },
            **{f"time/{key}": round(seconds, 3) for key, seconds in self.clock.parts.items()},
            **scores,
        }
        self.lock.check()
        self.log.add(row)
        if scores:
            self.follow_curriculum(scores["validation/win_rate"])
        if scores or time.monotonic() - self.saved_at >= self.config.checkpoint_seconds:
            position.checkpoints += 1
            if self.config.keep_every and position.checkpoints % self.config.keep_every == 0:
                checkpoints.keep(self.directory, learner)
            self.save()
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
            checkpoints.save_best(self.directory, self.learner, score)
            self.best = score
        return scores

    def save(self) -> None:
        self.lock.check()
        self.position.time_split, self.position.log_bytes = dict(self.clock.parts), self.log.size
        with self.clock.part("checkpoints"):
            checkpoints.save_last(self.directory, self.learner, self.position)
        self.saved_at = time.monotonic()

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
