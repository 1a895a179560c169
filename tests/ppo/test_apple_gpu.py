"""The operations that stand in for `embedding_bag` on Apple's GPUs, checked on the CPU."""

import torch

from ink_agents.players.ppo_scores import EMBEDDING_ROWS
from ink_agents.training.ppo import policy
from ink_agents.training.ppo.samples import Bags


def test_the_sums_and_their_gradients_are_those_of_embedding_bag(monkeypatch):
    torch.manual_seed(0)
    embedding, kinds = policy.FeatureEmbedding(4), torch.randint(EMBEDDING_ROWS, (5, 3), dtype=torch.int32)
    items, starts = torch.randint(5, (7,), dtype=torch.int32), torch.tensor([0, 2, 2, 7], dtype=torch.int32)
    bags = Bags(items, starts, torch.randn(7))

    def sums_and_gradients():
        sums = policy._sum_bags(embedding(kinds), bags)
        return sums, *torch.autograd.grad(sums.square().sum(), embedding.weight)

    expected = sums_and_gradients()
    monkeypatch.setattr(policy, "_has_embedding_bag", lambda _: False)
    monkeypatch.delattr(torch.nn.functional, "embedding_bag")
    torch.testing.assert_close(sums_and_gradients(), expected)
