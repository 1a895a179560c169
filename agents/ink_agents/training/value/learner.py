"""TD(λ) over afterstates: play a round of games with the network, then learn from the newest ones."""

import copy
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ink_agents.players.base import Agent
from ink_agents.players.value import ValueAgent
from ink_agents.players.value_net.network import DESIGN, flatten
from ink_agents.training import torch_state
from ink_agents.training.config.schema import Config
from ink_agents.training.learner import Context, Learner
from ink_agents.training.value.network import ValueNetwork
from ink_agents.training.value.replay_buffer import ReplayBuffer
from ink_agents.training.value.rollouts import Experience, RolloutTask, play_task
from ink_agents.training.value.settings import ValueSettings
from ink_agents.weights import Tensors, Weights
from ink_env import InkError

GAMES_PER_ADVANCE = 512
# A round is cut the same way for any number of workers, so that results do not depend on it.
GAMES_PER_TASK = 32


class ValueLearner(Learner):
    settings: ValueSettings

    def __init__(self, config: Config, context: Context) -> None:
        super().__init__(config, context)
        if config.players != 1:
            raise InkError(f"the value algorithm learns solo games, and players is {config.players}")
        settings = self.settings
        self._network = ValueNetwork().to(context.device)
        self._average = copy.deepcopy(self._network).requires_grad_(False)
        layers = [parameter for name, parameter in self._network.named_parameters() if name != "credits"]
        self._optimiser = torch.optim.AdamW(layers, weight_decay=settings.weight_decay, fused=True)
        self._linear_optimiser = torch.optim.Adam([self._network.credits])
        self._replay = ReplayBuffer(settings.memory)
        self.resize_games(None, None)

    def advance(self, progress: float, levels: Sequence[str]) -> dict[str, float]:
        settings = self.settings
        rate = float(np.interp(progress, (0, 1), (settings.learning_rate, settings.final_learning_rate)))
        trace_decay = float(np.interp(progress, (0, 1), (settings.trace_decay, settings.final_trace_decay)))
        for group in (*self._optimiser.param_groups, *self._linear_optimiser.param_groups):
            group["lr"] = rate
        rounds = max(1, GAMES_PER_ADVANCE // settings.games_per_round)
        wins, losses = 0, []
        for _ in range(rounds):
            with self.context.clock.part("environment"):
                experiences = list(self._play(levels, trace_decay))
            with self.context.clock.part("learning"):
                losses.append(self._learn(experiences))
            wins += sum(experience.wins for experience in experiences)
        win_loss, margin_loss = np.mean(losses, axis=0).tolist()
        return {
            "win_rate": wins / (rounds * settings.games_per_round),
            "win_loss": win_loss,
            "margin_loss": margin_loss,
            "learning_rate": rate,
        }

    def _play(self, levels: Sequence[str], trace_decay: float) -> Iterable[Experience]:
        settings, context = self.settings, self.context
        network = flatten(self._tensors())
        warming_up = self.games < settings.warm_up_games and self.config.warm_start is None
        style = (settings.shortlist, settings.per_tile, trace_decay, warming_up)
        tasks = []
        for first in range(0, settings.games_per_round, GAMES_PER_TASK):
            games = min(GAMES_PER_TASK, settings.games_per_round - first)
            seeds, drawn = (
                context.seeds.take(games),
                context.draw_levels([] if self._turns else levels, games),
            )
            tasks.append(RolloutTask(network, seeds, drawn, self._components, style, self._turns))
        self.games += settings.games_per_round
        if context.workers > 1 or context.threads == 1:
            return context.pool.map(play_task, tasks)
        with ThreadPoolExecutor(context.threads) as threads:
            return threads.map(play_task, tasks)

    def _learn(self, experiences: list[Experience]) -> tuple[float, float]:
        settings = self.settings
        fresh = sum(len(experience.ends) for experience in experiences)
        self.steps += fresh
        for experience in experiences:
            self._replay.add(experience)
        losses = [self._update() for _ in range(max(1, round(settings.reuse * fresh / settings.batch_size)))]

        gradient = np.sum([experience.linear_gradient for experience in experiences], axis=0) / max(fresh, 1)
        self._network.credits.grad = torch.from_numpy(gradient).to(self.context.device)
        self._linear_optimiser.step()

        share = max(settings.averaging, min(1, 10 * settings.games_per_round / self.games))
        with torch.no_grad():
            for average, latest in zip(self._average.parameters(), self._network.parameters(), strict=True):
                average.lerp_(latest, share)
        return losses[0]

    def _update(self) -> tuple[float, float]:
        batch = self._replay.draw(self.settings.batch_size, self.context.rng)
        entries, ends, targets = (torch.from_numpy(array).to(self.context.device) for array in batch)
        logits, margins = self._network(entries, ends).unbind(dim=1)
        win_loss = functional.binary_cross_entropy_with_logits(logits, targets[:, 0])
        margin_loss = functional.huber_loss(margins, targets[:, 1], delta=2.0)
        self._optimiser.zero_grad()
        (win_loss + self.settings.margin_loss * margin_loss).backward()
        self._optimiser.step()
        return win_loss.item(), margin_loss.item()

    def _tensors(self) -> Tensors:
        return {name: tensor.cpu().numpy() for name, tensor in self._average.state_dict().items()}

    @classmethod
    def load_agent(cls, tensors: Tensors, settings: dict[str, Any]) -> Agent:
        return ValueAgent(tensors)

    def resize_games(self, turns: int | None, bottles: int | None) -> None:
        self._turns, self._components = turns, self.context.components.with_bottles(bottles)

    def warm_start(self, weights: Weights) -> None:
        for network in (self._network, self._average):
            torch_state.load_weights_into(network, weights)

    def weights(self) -> tuple[Tensors, dict[str, Any]]:
        return {name: tensor.copy() for name, tensor in self._tensors().items()}, {"design": DESIGN}

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        return torch_state.pack(**self._parts()), {}

    def restore(self, state: tuple[Tensors, dict[str, Any]]) -> None:
        torch_state.unpack(state[0], **self._parts())

    def _parts(self) -> dict[str, torch_state.Part]:
        return {
            "network": self._network,
            "average": self._average,
            "optimiser": self._optimiser,
            "credit_optimiser": self._linear_optimiser,
        }
