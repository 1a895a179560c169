"""TD(λ) over afterstates: play a round of games with the network, then learn from the newest ones."""

import copy
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from ink_agents.agent import Agent
from ink_agents.algorithms.value.agent import ValueAgent
from ink_agents.algorithms.value.learning.module import ValueNetwork
from ink_agents.algorithms.value.learning.replay_buffer import ReplayBuffer
from ink_agents.algorithms.value.learning.rollouts import (
    FEWEST_GAMES_PER_PART,
    Experience,
    RolloutTask,
    play_parts,
    play_task,
)
from ink_agents.algorithms.value.network.network import Architecture, architecture_of, flatten
from ink_agents.algorithms.value.settings import ValueSettings
from ink_agents.algorithms.zero.muon import Muon
from ink_agents.training import torch_state
from ink_agents.training.config.schema import Config
from ink_agents.training.devices import check_memory, flushed_denormals, torch_threads
from ink_agents.training.learner import Context, Learner
from ink_agents.weights import Tensors, Weights

GAMES_PER_ADVANCE = 512
# A round is cut the same way for any number of workers, so that results do not depend on it.
GAMES_PER_TASK = 32
PARTS_PER_ROUND = 64  # about the most, since each part holds Python's lock for a millisecond
THREADS_PER_LEARNER = 4  # learning is about a quarter of the work
TEACHER = "teacher/"
AFTERSTATES_A_GAME, AFTERSTATE_BYTES = 30, {1: 400, 2: 640, 3: 800}  # about; the bytes are by design

Losses = list[tuple[float, float]]


class ValueLearner(Learner):
    settings: ValueSettings
    takes_several_sets = takes_workers = True

    def __init__(self, config: Config, context: Context) -> None:
        super().__init__(config, context)
        settings = self.settings
        afterstates = min(settings.memory, config.steps or settings.memory)
        afterstates += AFTERSTATES_A_GAME * settings.games_per_round
        check_memory(
            AFTERSTATE_BYTES[settings.design] * afterstates, "cpu", "value.memory and value.games_per_round"
        )
        architecture = Architecture(settings.design, settings.width, settings.hidden)
        self._network = network = ValueNetwork(architecture).to(context.device)
        self._average = copy.deepcopy(network).requires_grad_(False)
        dense = ("mixing", "refining") if settings.design > 1 else ()
        others = [
            parameter for name, parameter in network.named_parameters() if name not in ("credits", *dense)
        ]
        self._optimisers: dict[str, torch.optim.Optimizer] = {
            "optimiser": torch.optim.AdamW(others, weight_decay=settings.weight_decay, fused=True)
        }
        if dense:
            self._optimisers["dense_optimiser"] = Muon(
                map(network.get_parameter, dense), settings.weight_decay
            )
        self._linear_optimiser = torch.optim.Adam([network.credits])
        self._replay = ReplayBuffer(settings.memory)
        self._unlearned: list[Experience] = []
        self._teacher: Tensors = {}
        self._flat: NDArray[np.float32] | None = None  # the average for kernels, made while games are played
        self.resize_games(None, None)

    def advance(self, progress: float, levels: Sequence[str]) -> dict[str, float]:
        settings = self.settings
        rate = float(np.interp(progress, (0, 1), (settings.learning_rate, settings.final_learning_rate)))
        trace_decay = float(np.interp(progress, (0, 1), (settings.trace_decay, settings.final_trace_decay)))
        for optimiser in (*self._optimisers.values(), self._linear_optimiser):
            optimiser.param_groups[0]["lr"] = rate
        rounds = max(1, GAMES_PER_ADVANCE // settings.games_per_round)
        wins, losses = 0, []
        threads = self.context.threads
        with torch_threads(-(-threads // THREADS_PER_LEARNER)), ThreadPoolExecutor(threads) as executor:
            for _ in range(rounds):
                experiences, loss = self._round(self._tasks(levels, trace_decay), executor)
                self._unlearned = experiences
                losses += loss
                self.steps += sum(experience.steps for experience in experiences)
                self.games += settings.games_per_round
                wins += sum(experience.wins for experience in experiences)
        win_loss, margin_loss = np.mean(losses or [(np.nan, np.nan)], axis=0).tolist()
        return {
            "win_rate": wins / (rounds * settings.games_per_round),
            "win_loss": win_loss,
            "margin_loss": margin_loss,
            "learning_rate": rate,
        }

    def _round(self, tasks: list[RolloutTask], executor: Executor) -> tuple[list[Experience], Losses]:
        """Play the tasks, and learn from the round before: side by side, if there are cores for it."""
        context, clock = self.context, self.context.clock
        learn = clock.part("learning")(self._learn)
        if context.threads == context.workers == 1:
            losses = learn()
            with clock.part("environment"):
                return self._play(tasks, executor), losses
        learning = executor.submit(learn)
        with clock.part("environment"):
            experiences = self._play(tasks, executor)
        return experiences, learning.result()

    def _play(self, tasks: list[RolloutTask], executor: Executor) -> list[Experience]:
        """Threads take a part at a time. Workers take whole tasks, since each task carries the network."""
        context = self.context
        if context.workers == 1 and context.threads > 1:
            return list(executor.map(play_task, [part for task in tasks for part in task.parts()]))
        return list(chain.from_iterable(context.pool.map(play_parts, tasks)))

    def _tasks(self, levels: Sequence[str], trace_decay: float) -> list[RolloutTask]:
        settings, context = self.settings, self.context
        network = flatten(self._average.tensors()) if self._flat is None else self._flat
        if self.games >= settings.warm_up_games:
            self._teacher = {}
        teacher = flatten(self._teacher) if self._teacher else None
        by_formula = self.games < settings.warm_up_games and not (self.config.warm_start or self._teacher)
        params = settings.shortlist, settings.per_tile, trace_decay, by_formula
        part, tasks = max(FEWEST_GAMES_PER_PART, settings.games_per_round // PARTS_PER_ROUND), []
        for first in range(0, settings.games_per_round, GAMES_PER_TASK):
            games = min(GAMES_PER_TASK, settings.games_per_round - first)
            seeds, drawn = (
                context.seeds.take(games),
                context.draw_levels([] if self._turns else levels, games),
            )
            tasks.append(RolloutTask(network, seeds, drawn, self._sets, params, self._turns, teacher, part))
        return tasks

    @flushed_denormals()
    def _learn(self) -> Losses:
        """Returns the losses of the first update, whose batch the network has seen least of."""
        if not (fresh := sum(len(part.ends) for part in self._unlearned)):
            return []
        settings, experience = self.settings, Experience.joined(self._unlearned)
        self._replay.add(experience)
        losses = [self._update() for _ in range(max(1, round(settings.reuse * fresh / settings.batch_size)))]

        gradient = experience.linear_gradient / fresh
        self._network.credits.grad = torch.from_numpy(gradient).to(self.context.device)
        self._linear_optimiser.step()

        share = max(settings.averaging, min(1, 10 * settings.games_per_round / self.games))
        with torch.no_grad():
            for average, latest in zip(self._average.parameters(), self._network.parameters(), strict=True):
                average.lerp_(latest, share)
        self._flat = flatten(self._average.tensors())
        return losses[:1]

    def _update(self) -> tuple[float, float]:
        batch = self._replay.draw(self.settings.batch_size, self.context.rng)
        entries, ends, targets = (torch.from_numpy(array).to(self.context.device) for array in batch)
        logits, margins = self._network(entries, ends).unbind(dim=1)
        win_loss = functional.binary_cross_entropy_with_logits(logits, targets[:, 0])
        margin_loss = functional.huber_loss(margins, targets[:, 1], delta=2.0)
        self._network.zero_grad()
        (win_loss + self.settings.margin_loss * margin_loss).backward()
        for optimiser in self._optimisers.values():
            optimiser.step()
        return win_loss.item(), margin_loss.item()

    @classmethod
    def load_agent(cls, tensors: Tensors, settings: dict[str, Any]) -> Agent:
        return ValueAgent(tensors)

    def resize_games(self, turns: int | None, bottles: int | None) -> None:
        self._turns, self._sets = (
            turns,
            [components.with_bottles(bottles) for components in self.context.sets],
        )

    @classmethod
    def shape_of(cls, weights: Weights) -> dict[str, Any]:
        return architecture_of(weights)._asdict()

    @classmethod
    def reconcile(cls, key: str, stored: Any, named: Any) -> Any:
        """Design 3 only adds features to design 2, so it serves for both."""
        return 3 if key == "design" and {stored, named} == {2, 3} else None

    def learn_from(self, teacher: Weights) -> None:
        self._teacher = teacher.checked(architecture_of(teacher).shapes)
        self._load({"credits": self._teacher["credits"]})

    def warm_start(self, weights: Weights) -> None:
        tensors = weights.checked(architecture_of(weights).shapes)
        unseen = len(self._network.embeddings) - len(tensors["embeddings"])
        self._load(tensors | {"embeddings": np.pad(tensors["embeddings"], ((0, unseen), (0, 0)))})

    def _load(self, tensors: Tensors) -> None:
        for network in (self._average, self._network):
            network.load_tensors(tensors)
        self._flat = None

    def weights(self) -> tuple[Tensors, dict[str, Any]]:
        tensors = {name: tensor.copy() for name, tensor in self._average.tensors().items()}
        return tensors, self._network.architecture._asdict()

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        teacher = {TEACHER + name: tensor for name, tensor in self._teacher.items()}
        return torch_state.pack(**self._parts()) | teacher, {}

    def restore(self, state: tuple[Tensors, dict[str, Any]]) -> None:
        torch_state.unpack(state[0], **self._parts())
        self._flat = None
        self._teacher = {
            name.removeprefix(TEACHER): state[0][name] for name in state[0] if name.startswith(TEACHER)
        }

    def _parts(self) -> dict[str, torch_state.Part]:
        return {
            "network": self._network,
            "average": self._average,
            **self._optimisers,
            "credit_optimiser": self._linear_optimiser,
        }
