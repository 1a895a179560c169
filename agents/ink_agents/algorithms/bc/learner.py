"""Behaviour cloning: the policy learns a teacher's moves, and the critic the returns of the games.

As in DAgger (Ross, Gordon and Bagnell, 2011), the network may play the games itself while the teacher labels
them. It then learns how to go on from its own mistakes, which a good teacher's games never show.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from ink_agents.agent import Agent
from ink_agents.algorithms.bc.lessons import Job, Samples, prepare
from ink_agents.algorithms.bc.settings import BcSettings
from ink_agents.algorithms.grid.agent import Snapshot
from ink_agents.algorithms.grid.learning import CHANNEL_BYTES, GridLearner, log_softmax
from ink_agents.algorithms.zero.memory import POSITION_BYTES, Memory
from ink_agents.algorithms.zero.muon import descend, optimisers_of
from ink_agents.matches.deals import HELD_OUT
from ink_agents.matches.entrants import Entrant
from ink_agents.offline.recorded import Recorded, read_games
from ink_agents.training import torch_state
from ink_agents.training.config.schema import Config
from ink_agents.training.devices import check_memory, flushed_denormals
from ink_agents.training.learner import Context
from ink_agents.weights import Tensors
from ink_env import InkError
from ink_env.checks.messages import show
from ink_env.encodings import Legal
from ink_env.encodings.base import NO_MOVE
from ink_env.seeds import VALIDATION_START

_VALIDATION_DEALS = range(VALIDATION_START, VALIDATION_START + 100_000)


class BcLearner(GridLearner):
    name = "bc"
    settings: BcSettings
    takes_tables = takes_workers = True

    def __init__(self, config: Config, context: Context) -> None:
        super().__init__(config, context)
        settings = self.settings
        fresh = 100 * config.players * settings.actors * settings.num_envs  # positions in a round, about
        kept = POSITION_BYTES * config.players * (settings.memory + 4 * fresh)
        check_memory(kept, "cpu", "bc.memory, actors and num_envs")
        each = CHANNEL_BYTES * self.architecture.width
        check_memory(each * settings.batch_size, context.device, "bc.batch_size and width")
        self.network = self.architecture.build().to(context.device)
        self.optimisers = optimisers_of(self.network, settings.weight_decay)
        self.memory = Memory[Samples](settings.memory)
        self.game_task = self.own_task.replace(encoding="flat", players=config.players, level=None)
        self.size: dict[str, int | None] = {"turns": None, "bottles": None}
        self.records_read = 0  # from the file, in this pass over it
        self.records, self.teacher = self.each_record(), _entrant(config.teacher) if config.teacher else None
        self.student_share = _share_for(self.teacher.agent, settings.student_share) if self.teacher else 0.0
        if settings.records:
            prepare(self.empty_job()._replace(records=[_checked(next(read_games(settings.records)))]))

    @flushed_denormals()
    def advance(self, progress: float, levels: Sequence[str]) -> dict[str, float]:
        settings, clock, fresh = self.settings, self.context.clock, 0
        with clock.part("teacher"):
            for lesson in itertools.chain.from_iterable(self.context.pool.map(prepare, self.jobs(levels))):
                fresh += self.memory.add(lesson.samples)
                self.steps, self.games = self.steps + lesson.steps, self.games + lesson.games
        if not fresh:
            raise InkError(f"{settings.records}: a whole round of its games has no move to learn from")
        rate = settings.learning_rate * (1 - progress)
        with clock.part("learning"):
            updates = max(1, round(settings.reuse * fresh / settings.batch_size))
            figures = torch.stack([self.update(rate) for _ in range(updates)]).mean(dim=0).tolist()
        names = "policy_loss", "value_loss", "chance_of_teachers_move"
        return dict(zip(names, figures, strict=True)) | {"learning_rate": rate}

    def empty_job(self) -> Job:
        network = self.architecture.evaluator(self.tensors())
        return Job(self.game_task, network, self.settings.trace_decay, self.settings.temperature)

    def jobs(self, levels: Sequence[str]) -> list[Job]:
        """The games are the same on any number of threads or workers, since each job has its own seeds."""
        settings, context, job = self.settings, self.context, self.empty_job()
        if self.teacher is None:
            batches = [[*itertools.islice(self.records, settings.num_envs)] for _ in range(settings.actors)]
            return [job._replace(records=records) for records in batches]
        length = {"turns": self.size["turns"]} if self.size["turns"] else {"level": list(levels) or None}
        task = self.game_task.replace(bottles=self.size["bottles"], **length)
        threads = context.threads if context.workers == 1 else 1
        job = job._replace(task=task, teacher=self.teacher, size=settings.num_envs, threads=threads)
        if self.student_share:
            job = job._replace(student=Snapshot(job.critic), student_share=self.student_share)
        return [job._replace(seed=seed) for seed in context.seeds.take(settings.actors).tolist()]

    def each_record(self) -> Iterator[Recorded]:
        """Those of the file, over and over, from where the run had got to."""
        while True:
            for record in itertools.islice(read_games(str(self.settings.records)), self.records_read, None):
                self.records_read += 1
                yield _checked(record)
            self.records_read = 0

    def update(self, rate: float) -> torch.Tensor:
        """Take one gradient step. Returns the two losses, and the policy's chance of the teacher's move."""
        settings, encoding = self.settings, self.encoding
        drawn = self.memory.draw(settings.batch_size, len(self.memory), self.context.rng)
        is_label = drawn.actions != NO_MOVE
        labelled = np.flatnonzero(is_label.any(axis=1))
        listed = encoding.legal_actions(drawn.games.copy(labelled))
        games = labelled[listed.games]
        legal = Legal(listed.actions, games.searchsorted(np.arange(len(is_label) + 1)))
        logits, values = self.network.evaluate(
            self.network.observe(encoding, drawn.games, drawn.players), legal
        )

        # Find each label among the legal actions, which are in ascending order.
        rows, ranks = np.nonzero(is_label)
        count = encoding.action_count
        places = (games * count + legal.actions).searchsorted(rows * count + drawn.actions[rows, ranks])
        games_of_actions, label_places, chances, is_played, returns = (
            torch.from_numpy(each).to(values.device)
            for each in (games, places, drawn.chances[rows, ranks], ranks == 0, drawn.returns)
        )
        log_probs = log_softmax(logits, games_of_actions, len(values)).index_select(0, label_places)
        policy_loss = -(chances * log_probs).sum() / max(len(labelled), 1)
        value_loss = ((values - returns.nan_to_num()) * returns.isfinite()).square().mean()
        descend(
            self.optimisers, policy_loss + settings.value_weight * value_loss, rate, settings.max_grad_norm
        )
        agreement = (log_probs.exp() * is_played).sum() / max(len(labelled), 1)
        return torch.stack([policy_loss, value_loss, agreement]).detach()

    def resize_games(self, turns: int | None, bottles: int | None) -> None:
        self.size = {"turns": turns, "bottles": bottles}

    @classmethod
    def unused_settings(cls, config: Config) -> dict[str, str]:
        of_teachers = ("temperature", "student_share") if config.settings.records else ()
        return config.settings.unused() | dict.fromkeys(of_teachers, "with records")

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        return torch_state.pack(network=self.network, **self.optimisers), {"records": self.records_read}

    def restore(self, state: tuple[Tensors, dict[str, Any]]) -> None:
        torch_state.unpack(state[0], network=self.network, **self.optimisers)
        self.records_read = max(int(state[1]["records"]), 0)


def _entrant(teacher: str) -> Entrant:
    try:
        return Entrant(teacher)
    except InkError as error:
        raise InkError(f"teacher: {error}") from None


def _share_for(teacher: Agent, given: float | None) -> float:
    """A teacher that keeps a plan between its moves cannot label a game that another plays."""
    if given and teacher.follows_a_game:
        raise InkError(
            f"bc.student_share: the teacher {show(teacher.name)} has begin_game, so it remembers its own "
            "moves and must play them all; leave this key out"
        )
    return float(not (teacher.is_users or teacher.remembers)) if given is None else given


def _checked(record: Recorded) -> Recorded:
    if record.seed is not None and (record.seed in HELD_OUT or record.seed in _VALIDATION_DEALS):
        raise InkError(
            f"{record.place}: this game is one of the test or validation deals, so a run that learned "
            "from it would be overrated; record other games, as `ink rollout` does by default"
        )
    return record
