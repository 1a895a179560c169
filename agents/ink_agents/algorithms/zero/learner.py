"""Expert iteration (Anthony and others, 2017) on `InkGrid-v0`, from the reward and the engine alone.

As in Gumbel AlphaZero (Danihelka and others, 2022), each move is the best of a few that are drawn from the
policy and searched. The policy learns to rank those as the search did. The critic learns the λ-return of
positions and, as in Stochastic MuZero (Antonoglou and others, 2022), of afterstates that wait for a reveal.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import softplus

from ink_agents.adapters.networks.base import GridModule, tensors_of
from ink_agents.agent import Agent
from ink_agents.algorithms.grid.learning import CHANNEL_BYTES, GridLearner
from ink_agents.algorithms.zero.agent import ZeroAgent
from ink_agents.algorithms.zero.memory import POSITION_BYTES, Memory
from ink_agents.algorithms.zero.muon import descend, optimisers_of
from ink_agents.algorithms.zero.settings import ZeroSettings
from ink_agents.planning import Evaluator, Search
from ink_agents.training import torch_state
from ink_agents.training.config.schema import Config
from ink_agents.training.devices import check_memory, flushed_denormals, torch_threads
from ink_agents.training.learner import Context
from ink_agents.weights import Tensors, Weights
from ink_env import Batch, Episodes
from ink_env.encodings import Legal
from ink_env.seeds import MAX_SEED

NO_ACTION = -1
VALIDATION_EFFORT = 6
WINDOW_SHARE = 0.08
LARGEST_COST = 4.0  # times the mean gap between two actions, so that the blunders do not drown the rest
THREADS_PER_LEARNER = 4  # its tensors are small, so more threads would only wait for each other
FIRST_ROUNDS = 8  # are not averaged, since each learns so much


class Samples(NamedTuple):
    """S positions and afterstates to learn from. An afterstate has no actions."""

    games: Batch
    actions: NDArray[np.int64]  # (S, search_width), padded with NO_ACTION
    q: NDArray[np.float32]  # (S, search_width)
    returns: NDArray[np.float32]  # (S,)


class Job(NamedTuple):
    """A round of one actor. It is all that a worker needs."""

    episodes: Episodes
    evaluator: Evaluator
    settings: ZeroSettings
    seed: int


class Played(NamedTuple):
    episodes: Episodes
    samples: Samples
    endings: NDArray[np.int64]  # (games that ended, 2): whether each was won, and its bottles left


@flushed_denormals()
def play(job: Job) -> Played:
    """Play `num_steps` steps of each game by searching, and work out the targets."""
    episodes, settings, rng = job.episodes, job.settings, np.random.default_rng(job.seed)
    size = len(episodes)
    search = Search(
        job.evaluator,
        episodes.tasks[0],
        width=settings.search_width,
        margin=settings.margin,
        prior_weight=settings.prior_weight,
    )
    shape = settings.num_steps, size
    actions = np.full((*shape, settings.search_width), NO_ACTION)
    q, (values, rewards, going) = np.zeros(actions.shape, np.float32), np.zeros((3, *shape), np.float32)
    positions, afterstates, endings = [], [], list[Any]()
    for step in range(settings.num_steps):
        positions.append(games := episodes.batch.copy())
        plan = search.plan(games, rng.integers(MAX_SEED, size=size), rng, settings.noise)
        tried = np.arange(settings.search_width) < np.diff(plan.searched.offsets)[:, None]
        actions[step][tried], q[step][tried] = plan.searched.actions, plan.q
        afterstates.append(games.afterstates(search.encoding.to_moves(games, plan.actions)))
        stepped = episodes.step(plan.actions, observe=False)
        values[step], rewards[step], going[step] = plan.values, stepped.rewards, ~stepped.terminated
        if stepped.finals:
            endings += zip(stepped.finals.won, stepped.finals.bottles_left, strict=True)

    # What follows a step is worth a mix of the next search's value and the return that it really brought.
    returns, later = values.copy(), np.zeros_like(values)
    for step in reversed(range(settings.num_steps - 1)):
        later[step] = values[step + 1] + settings.trace_decay * (returns[step + 1] - values[step + 1])
        returns[step] = rewards[step] + settings.gamma * going[step] * later[step]
    after = Batch.joined(afterstates)
    is_known = np.arange(len(after)) < len(after) - size  # the last step's sequel is still to be played
    ends = np.flatnonzero(after.waiting & (going.ravel() > 0) & is_known)
    none = np.full((len(ends), settings.search_width), NO_ACTION)
    samples = Samples(
        Batch.joined([*positions, after.copy(ends)]),
        np.concatenate([np.concatenate(actions), none]),
        np.concatenate([np.concatenate(q), np.zeros(none.shape, np.float32)]),
        np.concatenate([returns.ravel(), later.ravel()[ends]]),
    )
    return Played(episodes, samples, np.array(endings, np.int64).reshape(-1, 2))


class ZeroLearner(GridLearner):
    name = "zero"
    settings: ZeroSettings
    takes_workers = True

    def __init__(self, config: Config, context: Context) -> None:
        super().__init__(config, context)
        settings = self.settings
        fresh = settings.actors * settings.num_envs * settings.num_steps
        each = POSITION_BYTES + 12 * settings.search_width
        check_memory(
            each * (settings.memory + 4 * fresh), "cpu", "zero.memory, actors, num_envs and num_steps"
        )
        each = CHANNEL_BYTES * self.architecture.width
        check_memory(each * settings.batch_size, context.device, "zero.batch_size and width")
        self.network = self.architecture.module().train().to(context.device)
        # It plays, and is less noisy.
        self.average = self.architecture.module(tensors_of(self.network)).to(context.device)
        self.optimisers = optimisers_of(self.network, settings.weight_decay)
        self.actors = [
            Episodes(self.own_task, settings.num_envs, autoreset_mode="same_step")
            for _ in range(settings.actors)
        ]
        self.size: dict[str, int | None] = {"turns": None, "bottles": None}
        self.memory = Memory[Samples](settings.memory)
        self.unlearned: list[Played] = []

    @property
    def player(self) -> GridModule:
        return self.average

    @property
    def learns_beside_play(self) -> bool:
        """A GPU learns from the round before while the cores play, so that neither waits."""
        return self.context.device != "cpu"

    def advance(self, progress: float, levels: Sequence[str]) -> dict[str, float]:
        rate = self.settings.learning_rate * (1 - progress)
        jobs, clock = self.jobs(levels), self.context.clock
        if self.learns_beside_play:
            with ThreadPoolExecutor(1) as beside:
                learning = beside.submit(clock.part("learning")(self.learn), self.unlearned, rate)
                with clock.part("search"):
                    self.unlearned = played = self.play_round(jobs)
                losses = learning.result()
        else:
            with clock.part("search"):
                played = self.play_round(jobs)
            with clock.part("learning"), torch_threads(-(-self.context.threads // THREADS_PER_LEARNER)):
                losses = self.learn(played, rate)
        endings = np.concatenate([each.endings for each in played])
        self.steps += (steps := len(played) * self.settings.num_envs * self.settings.num_steps)
        share = max(self.settings.averaging, min(1, FIRST_ROUNDS * steps / self.steps))
        self.move_average(share)
        self.games += len(endings)
        results = (
            dict(zip(("win_rate", "bottles_left"), endings.mean(axis=0), strict=True)) if len(endings) else {}
        )
        return results | losses | {"learning_rate": rate}

    @torch.no_grad()
    def move_average(self, share: float) -> None:
        """Buffers, such as the statistics of batch normalisation, are averages already."""
        for average, latest in zip(self.average.parameters(), self.network.parameters(), strict=True):
            average.lerp_(latest, share)
        for kept, buffer in zip(self.average.buffers(), self.network.buffers(), strict=True):
            kept.copy_(buffer)

    def jobs(self, levels: Sequence[str]) -> list[Job]:
        """The games are the same on any number of threads or workers, since each actor has its own seed."""
        context, jobs = self.context, []
        evaluator = self.architecture.evaluator(self.tensors())
        length = {"turns": self.size["turns"]} if self.size["turns"] else {"level": list(levels)}
        for episodes in self.actors:
            episodes.change(length | {"bottles": self.size["bottles"]})
            if not episodes.started:
                episodes.reset(int(context.seeds.take(1)[0]))
            jobs.append(Job(episodes, evaluator, self.settings, int(context.rng.integers(MAX_SEED))))
        return jobs

    def play_round(self, jobs: list[Job]) -> list[Played]:
        context = self.context
        with torch_threads(1), ThreadPoolExecutor(context.threads) as threads:
            pool: Any = threads if context.workers == 1 and context.threads > 1 else context.pool
            played = list(pool.map(play, jobs))
        self.actors = [each.episodes for each in played]
        return played

    @flushed_denormals()
    def learn(self, played: list[Played], rate: float) -> dict[str, float]:
        if not (fresh := sum(self.memory.add(each.samples) for each in played)):
            return {}
        # Early targets go stale quickly, so the window grows with the run, as KataGo's does.
        window = min(len(self.memory), max(2 * fresh, int(WINDOW_SHARE * self.steps)))
        updates = max(1, round(self.settings.reuse * fresh / self.settings.batch_size))
        losses = torch.stack([self.update(window, rate) for _ in range(updates)]).mean(dim=0).tolist()
        return dict(zip(("policy_loss", "value_loss"), losses, strict=True))

    def update(self, window: int, rate: float) -> torch.Tensor:
        """Take one gradient step on the newest `window` samples, and return the two losses."""
        settings = self.settings
        drawn = self.memory.draw(settings.batch_size, window, self.context.rng)
        is_tried = drawn.actions != NO_ACTION
        searched = Legal(drawn.actions[is_tried], np.append(0, is_tried.sum(axis=1).cumsum()))
        logits, values = self.network.evaluate(self.network.observe(self.encoding, drawn.games), searched)
        tried, q, returns = (
            torch.from_numpy(each).to(values.device) for each in (is_tried, drawn.q, drawn.returns)
        )

        # Each pair of actions is to be put in order, and counts for as much as the wrong order would lose.
        gaps = (q[:, :, None] - q[:, None]).clamp(min=0) * (tried[:, :, None] & tried[:, None])
        costs = (gaps * (gaps > 0).sum() / gaps.sum().clamp(min=1e-8)).clamp(max=LARGEST_COST)
        priors = torch.zeros_like(q).masked_scatter(tried, logits)
        policy_loss = (costs * softplus(priors[:, None] - priors[:, :, None])).sum(dim=(1, 2)).mean()
        policy_loss = policy_loss / settings.search_width
        value_loss = (values - returns).square().mean()

        descend(
            self.optimisers, policy_loss + settings.value_weight * value_loss, rate, settings.max_grad_norm
        )
        return torch.stack([policy_loss, value_loss]).detach()

    @classmethod
    def agent_of(cls, weights: Weights) -> Agent:
        """It searches the present turn only, so that validation is quick."""
        return ZeroAgent(weights, effort=VALIDATION_EFFORT if weights.settings["reward"] else 0)

    def resize_games(self, turns: int | None, bottles: int | None) -> None:
        self.size = {"turns": turns, "bottles": bottles}

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        return torch_state.pack(network=self.network, average=self.average, **self.optimisers), {}

    def restore(self, state: tuple[Tensors, dict[str, Any]]) -> None:
        torch_state.unpack(state[0], network=self.network, average=self.average, **self.optimisers)
