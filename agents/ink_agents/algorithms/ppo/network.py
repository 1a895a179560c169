"""The networks of `ppo`: a policy and a critic over the features of each candidate."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ink_agents.algorithms.ppo.samples import Bags, Decisions
from ink_agents.algorithms.ppo.scores import EMBEDDING_ROWS, VALUES, Scorer
from ink_env.features import FIELDS

CATEGORIES = ("verb", "effect")  # fields whose values have no order
# Adam moves every weight at about one pace, so these set how fast each network's output moves.
LOGIT_SCALE = 2.0
POOLING_SCALE = 0.25
VALUE_SCALE = 0.25


def _bases() -> Tensor:
    """For each field, what each value is made of: its near neighbours, and a slope. So rare counts learn."""
    values = np.arange(VALUES)
    bases = []
    for fields in FIELDS.values():
        for name, highest in fields.items():
            if name in CATEGORIES:
                near, slope = np.eye(VALUES), np.zeros(VALUES)
            else:
                near = np.exp(-np.abs(values[:, None] - values) * 8 / highest)
                slope = 2 * values / highest - 1
            bases.append(np.column_stack([near / near.sum(axis=1, keepdims=True), slope]))
    return torch.tensor(np.array(bases), dtype=torch.float32)


def _sum_bags(table: Tensor, bags: Bags) -> Tensor:
    return functional.embedding_bag(bags.items, table, bags.starts, mode="sum", per_sample_weights=bags.signs)


def _sum_by_game(decisions: Decisions, amounts: Tensor) -> Tensor:
    return amounts.new_zeros(len(decisions.global_kinds)).index_add(0, decisions.games, amounts)


class FeatureEmbedding(nn.Module):
    """A feature's vector is the sum of a vector for the value of each of its fields."""

    bases: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("bases", _bases(), persistent=False)
        self.weight = nn.Parameter(0.2 * torch.randn(len(self.bases), VALUES + 1, width))

    def table(self) -> Tensor:
        return (self.bases @ self.weight).reshape(EMBEDDING_ROWS, -1)

    def forward(self, kinds: Tensor) -> Tensor:
        return functional.embedding_bag(kinds, self.table(), mode="sum")


class Actor(nn.Module):
    """The logit of each candidate. `scores.py` computes the same without torch."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embedding = FeatureEmbedding(width)
        self.output = nn.Parameter(torch.zeros(width))

    def forward(self, decisions: Decisions) -> Tensor:
        kinds = self.embedding(decisions.kinds)
        global_kinds = kinds.index_select(0, decisions.global_kinds)
        hidden = kinds.index_select(0, decisions.use_kinds) + global_kinds.index_select(
            0, decisions.use_games
        )
        terms = hidden.relu_() @ (LOGIT_SCALE * self.output)
        signed = terms.index_select(0, decisions.uses) * decisions.changes.signs
        return torch.zeros_like(decisions.shares).index_add(0, decisions.candidates, signed)

    @torch.no_grad()
    def scorer(self) -> Scorer:
        return Scorer(self.embedding.table().cpu().numpy(), (LOGIT_SCALE * self.output).cpu().numpy())

    @torch.no_grad()
    def match(self, scorer: Scorer) -> None:
        """The inverse of `scorer`."""
        table, output = (torch.tensor(tensor) for tensor in scorer)
        bases = self.embedding.bases.cpu().double()
        weights = bases.pinverse() @ table.double().view(len(bases), VALUES, -1)
        self.embedding.weight.copy_(weights.float())  # MPS has no float64.
        self.output.copy_(output / LOGIT_SCALE)


class Critic(nn.Module):
    """The return to expect from each candidate, given the whole painting that it leaves."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # Checkpoints store these layers under this name.
        self.facts = nn.Sequential(FeatureEmbedding(width), nn.ReLU(), nn.Linear(width, width, bias=False))
        self.head = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1)
        )

    def forward(self, decisions: Decisions) -> Tensor:
        kinds = POOLING_SCALE * self.facts(decisions.kinds)
        paintings = _sum_bags(kinds, decisions.paintings).index_select(0, decisions.games)
        return VALUE_SCALE * self.head(paintings + _sum_bags(kinds, decisions.changes)).squeeze(1)


class CandidatePolicy(nn.Module):
    """Takes `Decisions` for observations. They hold only legal moves, so it needs no mask."""

    def __init__(self, width: int, critic_width: int) -> None:
        super().__init__()
        self.actor, self.critic = Actor(width), Critic(critic_width)

    def values(self, decisions: Decisions, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each game: its value, its action's value, and the share of the samples that the action has."""
        values = self.critic(decisions) * decisions.shares
        played = decisions.actions == actions[decisions.games]
        share = _sum_by_game(decisions, decisions.shares * played)
        return _sum_by_game(decisions, values), _sum_by_game(decisions, values * played) / share, share

    def evaluate_actions(self, decisions: Decisions, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each action's value and log-probability, and the entropy over the candidates."""
        games = decisions.games
        moved = self.actor(decisions) - decisions.log_chances
        moved = (moved - _sum_by_game(decisions, decisions.shares * moved.detach())[games]).clamp(-20, 20)
        moved = moved - _sum_by_game(decisions, decisions.shares * moved.exp()).log().index_select(0, games)
        shares = decisions.shares * moved.exp()
        log_probability = _sum_by_game(decisions, shares * (decisions.actions == actions[games])).log()
        entropy = -_sum_by_game(decisions, shares * (decisions.log_chances + moved))
        return self.values(decisions, actions)[1], log_probability, entropy
